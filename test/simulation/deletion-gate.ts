// How many of one resource's names may go without an approval. It outlives crashes.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { concerns, SETS } from "./sets.ts";
import { markerOf, ownerIdOf } from "./standing.ts";
import type { World } from "./world.ts";

const WINDOW_MS = 600_000;
/** With no `maxDeletions`, this many may go, or half of those owned. */
const FEW = 10;

export function allowedDeletions({ spec }: CloudflareDns, owned: number) {
  const limit = spec.safety?.maxDeletions;
  if (limit === undefined) return Math.max(FEW, owned / 2);
  return typeof limit === "number" ? limit : (Number.parseInt(limit, 10) * owned) / 100;
}

export class DeletionGate {
  readonly #world: World;
  /** By place, when the intent of its withdrawal was saved. */
  readonly #withdrawnAt = new Map<string, number>();

  constructor(world: World) {
    this.#world = world;
  }

  noteWithdrawn(place: string, savedAt: number) {
    this.#withdrawnAt.set(place, Math.max(savedAt, this.#withdrawnAt.get(place) ?? 0));
  }

  /** The places that count, with when each was withdrawn. */
  get recent() {
    return [...this.#withdrawnAt].filter(([, at]) => at > Date.now() - WINDOW_MS);
  }

  /** How many withdrawals these make with the recent ones, if that is too many even of all that was ever owned. */
  excess(resource: CloudflareDns, places: string[]) {
    const { size } = new Set([...this.recent.map(([place]) => place), ...places]);
    return size > allowedDeletions(resource, 0) && size > allowedDeletions(resource, this.#everOwned(resource))
      ? size
      : undefined;
  }

  #everOwned(resource: CloudflareDns) {
    return this.#world.zones.flatMap((zone) => {
      const records = [...new Set(this.#world.statesSince(zone, 0).flat())];
      const owned = records.filter((record) => markerOf(record) === ownerIdOf(resource));
      return SETS.filter((set) => owned.some((record) => concerns(set, record)));
    }).length;
  }
}
