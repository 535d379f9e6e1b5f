import { type HttpReply, tooManyRequests } from "./faults.ts";

/** A fixed window for each token. Going over it blocks the token for a whole window. */
export class RateLimit {
  quota = 1200;
  windowSeconds = 300;
  /** Some of Cloudflare's routes send none. */
  sendHeaders = true;
  readonly #windows = new Map<string | undefined, { used: number; endsAt: number }>();

  /** Counts requests, which may be another tool's. Returns the token's window. */
  spend(token: string | undefined, requests = 1): { used: number; endsAt: number } {
    const now = Date.now();
    const fresh = { used: 0, endsAt: now + this.windowSeconds * 1000 };
    const current = this.#windows.get(token);
    const window = current && current.endsAt > now ? current : fresh;
    if (window.used <= this.quota && window.used + requests > this.quota) window.endsAt = fresh.endsAt;
    window.used += requests;
    this.#windows.set(token, window);
    return window;
  }

  guard(token: string | undefined, handle: () => HttpReply): HttpReply {
    const { used, endsAt } = this.spend(token);
    const seconds = Math.ceil((endsAt - Date.now()) / 1000);
    const reply = used > this.quota ? tooManyRequests(seconds) : handle();
    if (!this.sendHeaders) return reply;
    const headers = {
      ratelimit: `"default";r=${Math.max(0, this.quota - used)};t=${seconds}`,
      "ratelimit-policy": `"default";q=${this.quota};w=${this.windowSeconds}`,
    };
    return { ...reply, headers: { ...reply.headers, ...headers } };
  }
}
