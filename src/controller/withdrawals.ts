import { type Change, placeOf } from "../plan/change.ts";

const HISTORY_MS = 600_000;

/** How long each name has been unwanted, and which were withdrawn lately. Kept in memory, so a restart resets both. */
export class Withdrawals {
  #unwantedSince = new Map<string, number>();
  #zoneIds = new Set<string>();
  readonly #withdrawnAt = new Map<string, number>();

  /** Starts the clock for each of these, and drops every other clock. */
  track(withdrawals: readonly Change[]): void {
    const now = Date.now();
    this.#zoneIds = new Set(withdrawals.map(({ zoneId }) => zoneId));
    this.#unwantedSince = new Map(
      withdrawals.map(placeOf).map((place) => [place, this.#unwantedSince.get(place) ?? now]),
    );
  }

  /** These names have been wanted since their clocks started. */
  restart(hostnames: readonly string[]): void {
    for (const zoneId of this.#zoneIds)
      for (const hostname of hostnames) this.#unwantedSince.delete(placeOf({ zoneId, hostname }));
  }

  unwantedSince(change: Change): number {
    return this.#unwantedSince.get(placeOf(change)) ?? Date.now();
  }

  noteSent(changes: readonly Change[]): void {
    for (const change of changes) if (change.kind === "withdraw") this.#withdrawnAt.set(placeOf(change), Date.now());
  }

  /** The places withdrawn lately, apart from those that are `due` again and so are counted as such. */
  recentApartFrom(due: readonly Change[]): Set<string> {
    const oldest = Date.now() - HISTORY_MS;
    for (const [place, at] of this.#withdrawnAt) if (at <= oldest) this.#withdrawnAt.delete(place);
    const recent = new Set(this.#withdrawnAt.keys());
    for (const change of due) recent.delete(placeOf(change));
    return recent;
  }
}
