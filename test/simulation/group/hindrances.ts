// When a member could not do its work.
import { trueTime } from "../clock.ts";

type Cause = "down" | "killed" | "partition" | "stranger";

export class Hindrances {
  readonly #causes = new Set<Cause>();
  /** The stretches in which nothing hindered it. The last may be open. */
  readonly #clear = [{ from: 0, to: Infinity }];

  has(cause: Cause) {
    return this.#causes.has(cause);
  }

  set(cause: Cause, isHindered: boolean) {
    if (isHindered === this.has(cause)) return;
    if (isHindered) this.#causes.add(cause);
    else this.#causes.delete(cause);
    this.noteFault();
  }

  noteFault() {
    const last = this.#clear.at(-1);
    if (last) last.to = Math.min(last.to, trueTime());
    if (this.#causes.size === 0) this.#clear.push({ from: trueTime(), to: Infinity });
  }

  longestClearMs(since: number, until: number) {
    return Math.max(...this.#clear.map(({ from, to }) => Math.min(to, until) - Math.max(from, since)));
  }
}
