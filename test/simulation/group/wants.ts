// The values that a member is to publish, now and earlier: the person's, with a restore's in their place.
import { trueTime } from "../clock.ts";

/** By name. Those of `MAIL` are exchangers. */
export type Targets = ReadonlyMap<string, readonly string[]>;

/** The longest that a watch takes to deliver an edit. */
export const WATCH_LAG_MS = 200;

export class Wants {
  readonly #versions: { from: number; targets: Targets }[] = [{ from: 0, targets: new Map() }];

  set(targets: Targets) {
    this.#versions.push({ from: trueTime(), targets });
  }

  at(name: string) {
    return this.#versions.at(-1)?.targets.get(name) ?? [];
  }

  /** Since when the name has been wanted, if it is. */
  since(name: string) {
    return this.#versions[this.#versions.findLastIndex(({ targets }) => !targets.has(name)) + 1]?.from;
  }

  /** Every value that a pass which began at `time` may have been asked for. */
  knownAt(time: number, name: string) {
    const first = this.#versions.findLastIndex(({ from }) => from < time - WATCH_LAG_MS);
    return this.#versions.slice(first).flatMap(({ targets }) => targets.get(name) ?? []);
  }
}
