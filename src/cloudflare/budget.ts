import type { ApiReply } from "./transport.ts";

const WINDOW_MS = 300_000;
const DEFAULT_PAUSE_MS = 60_000;
const MAX_PAUSE_MS = 3_600_000;
/** Below this many requests left at Cloudflare, what remains is spread until the limit resets. */
const SCARCE = 100;
/** A read, a batch and a read-back. */
const SMALLEST_PASS = 3;
export const MIN_BUDGET = SMALLEST_PASS + 1;

export type Priority = "change" | "drift";

/** One token's requests over a sliding five minutes. Its answers are times; in the past, they mean now. */
export class Budget {
  readonly #limit: number;
  readonly #sent: number[] = [];
  #pausedUntil = 0;
  #scarceUntil = 0;
  #scarceGap = 0;
  #pacedUntil = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get remaining(): number {
    const oldest = Date.now() - WINDOW_MS;
    while ((this.#sent[0] ?? Number.POSITIVE_INFINITY) <= oldest) this.#sent.shift();
    return this.#limit - this.#sent.length;
  }

  /** When one more request is allowed at all. */
  get allowedAt(): number {
    return Math.max(this.#pausedUntil, this.#freeAt(1));
  }

  /** When one more request is considerate of other users of the limit. */
  get politeAt(): number {
    return Math.min((this.#sent.at(-1) ?? 0) + this.#scarceGap, this.#scarceUntil);
  }

  /** When a pass may start. It needs room to finish, and a drift check leaves room for changes. */
  startAt(priority: Priority): number {
    const [share, least] = priority === "drift" ? [0.3, 2 * SMALLEST_PASS] : [0.05, SMALLEST_PASS];
    const room = Math.min(Math.max(Math.ceil(this.#limit * share), least), this.#limit);
    const considerate = priority === "drift" ? this.#scarceUntil : this.politeAt;
    return Math.max(this.#pausedUntil, this.#freeAt(room), this.#pacedUntil, considerate);
  }

  spend(): void {
    const now = Date.now();
    this.#sent.push(now);
    // Past half of the budget, passes are spaced out, so that steady churn is coalesced and cannot drain the rest.
    if (this.remaining < this.#limit / 2)
      this.#pacedUntil = Math.min(Math.max(this.#pacedUntil, now) + 500, now + 3000);
  }

  heed({ status, headers }: ApiReply): void {
    const now = Date.now();
    const pause = (ms: number): void => {
      this.#pausedUntil = Math.max(this.#pausedUntil, now + Math.min(ms, MAX_PAUSE_MS));
    };
    const askedMs = Number(headers?.get("retry-after")) * 1000;
    if (status === 429) pause(askedMs > 0 ? askedMs : DEFAULT_PAUSE_MS);

    const [tightest] = (headers?.get("ratelimit") ?? "")
      .split(",")
      .map((item) => ({
        left: Number(/;\s*r=(\d+)/.exec(item)?.[1]),
        resetMs: Number(/;\s*t=(\d+)/.exec(item)?.[1]) * 1000,
      }))
      .filter(({ left, resetMs }) => left >= 0 && resetMs >= 0)
      .sort((a, b) => a.left - b.left);
    if (!tightest) return;
    if (tightest.left === 0) pause(tightest.resetMs);
    this.#scarceUntil = tightest.left < SCARCE ? now + Math.min(tightest.resetMs, WINDOW_MS) : 0;
    this.#scarceGap = tightest.resetMs / (tightest.left + 1);
  }

  #freeAt(count: number): number {
    const blocking = this.#sent[count - this.remaining - 1];
    return blocking === undefined ? 0 : blocking + WINDOW_MS;
  }
}
