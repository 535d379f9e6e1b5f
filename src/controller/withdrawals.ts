import { type Change, placeOf } from "../plan/change.ts";

const HISTORY_MS = 600_000;

/** How long each name has been unwanted, and which were withdrawn lately. Kept in memory, so a restart resets both. */
export class Withdrawals {
  #unwantedSince = new Map<string, number>();
  #zoneIds = new Set<string>();
  /** By hostname: since when the namespace that a name is published for has not asked for it. */
  #vacantSince = new Map<string, number>();
  readonly #withdrawnAt = new Map<string, number>();

  get vacantSince(): ReadonlyMap<string, number> {
    return this.#vacantSince;
  }

  /** Starts the clock for each of these, and drops every other clock. */
  track(withdrawals: readonly Change[], vacant: readonly string[]): void {
    const now = Date.now();
    this.#zoneIds = new Set(withdrawals.map(({ zoneId }) => zoneId));
    this.#unwantedSince = new Map(
      withdrawals.map(placeOf).map((place) => [place, this.#unwantedSince.get(place) ?? now]),
    );
    this.#vacantSince = new Map(vacant.map((hostname) => [hostname, this.#vacantSince.get(hostname) ?? now]));
  }

  /** These names have been wanted since their clocks started. */
  restart(hostnames: readonly string[]): void {
    for (const hostname of hostnames) {
      this.#vacantSince.delete(hostname);
      for (const zoneId of this.#zoneIds) this.#unwantedSince.delete(placeOf({ zoneId, hostname }));
    }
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
