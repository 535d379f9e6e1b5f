import type { DnsRecord } from "./record.ts";
import type { Zone } from "./zone.ts";

/** Lets listings run behind a zone's writes. What one listing has shown, no later one takes back. */
export class ReadLag {
  readonly #zone: Zone;
  readonly #states: { at: number; records: readonly DnsRecord[] }[];
  #shown = 0;

  constructor(zone: Zone) {
    this.#zone = zone;
    this.#states = [{ at: 0, records: zone.records }];
  }

  /** Whether the last listing missed a change. */
  get isBehind() {
    return this.#shown < this.#states.length - 1;
  }

  noteChange() {
    this.#states.push({ at: Date.now(), records: this.#zone.records });
  }

  /** Runs `serve` with listings up to `ms` old. */
  behind<T>(ms: number, serve: () => T): T {
    this.#shown = Math.max(
      this.#shown,
      this.#states.findLastIndex(({ at }) => at <= Date.now() - ms),
    );
    this.#zone.listsInstead = this.#states[this.#shown]?.records;
    try {
      return serve();
    } finally {
      this.#zone.listsInstead = undefined;
    }
  }
}
