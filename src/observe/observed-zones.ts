// A resource's zones as one pass sees them.

import type { Hold } from "../api/hold.ts";
import { failed, pending } from "../api/hold.ts";
import type { Cause, Problem } from "../api/reasons.ts";
import { groupBy } from "../dns/collections.ts";
import type { SetKey } from "../dns/record-sets.ts";
import type { ZoneRecords } from "../dns/records.ts";
import { printable } from "../dns/text.ts";
import type { Place } from "../plan/change.ts";
import type { ObservedState } from "../plan/observed-state.ts";
import type { Rules } from "../plan/rules.ts";
import type { ZoneReader } from "./zone-reader.ts";

export function zoneCause(name: string, { reason, message }: Problem): Cause {
  return { reason, message: `zone ${printable(name)}: ${message}` };
}

export function zoneHold(name: string, problem: Problem): Hold {
  const { reason, message } = zoneCause(name, problem);
  return (reason === "ZoneMismatch" ? failed : pending)(message, reason);
}

export class ObservedZones {
  readonly readers: readonly ZoneReader[];
  readonly #unresolved: ReadonlyMap<string, Problem>;
  readonly #rules: Rules;

  constructor(readers: readonly ZoneReader[], unresolved: ReadonlyMap<string, Problem>, rules: Rules) {
    this.readers = readers;
    this.#unresolved = unresolved;
    this.#rules = rules;
  }

  /** What has been read so far, for the planner. */
  get state(): ObservedState {
    const zones = new Map<string, ZoneRecords>();
    const names = new Map(this.readers.map(({ zone }) => [zone.id, zone.name]));
    const homes = new Map<string, string | Hold>();
    const inactive = new Map<string, string>();
    const unverified = new Map<string, string>();
    const unread: string[] = [];
    for (const { zone, records, hasEveryMarker } of this.readers) {
      if (records) zones.set(zone.id, records);
      if (zone.origin !== "former") homes.set(zone.name, zone.id);
      if (zone.inactive) inactive.set(zone.name, zone.inactive);
      if (zone.unverified) unverified.set(zone.name, zone.unverified);
      if (!records || !hasEveryMarker) unread.push(zone.name);
    }
    for (const [name, problem] of this.failures) homes.set(name, zoneHold(name, problem));
    return { zones, names, homes, inactive, unverified, unread, unresolved: [...this.#unresolved.keys()] };
  }

  /** The configured zones that could not be read, by name. */
  get failures(): Map<string, Problem> {
    const failures = new Map(this.#unresolved);
    for (const { zone, problem } of this.readers)
      if (problem && zone.origin !== "former") failures.set(zone.name, problem);
    return failures;
  }

  /** One line for each zone that Cloudflare says is not active. */
  get inactiveRemarks(): string[] {
    return [...this.state.inactive].map(
      ([name, status]) => `zone ${name} is ${status} at Cloudflare, not active, so its records may not be served`,
    );
  }

  /** Undefined unless the zone could be read. */
  readerOf(zoneId: string): ZoneReader | undefined {
    return this.readers.find(({ zone, records }) => zone.id === zoneId && records);
  }

  /** The zone's records, if the name was read during this pass and after its last write there. */
  freshRecords({ zoneId, setKey }: Place): ZoneRecords | undefined {
    const reader = this.readerOf(zoneId);
    return reader?.isFresh(setKey, this.#rules) ? reader.records : undefined;
  }

  /** Makes these places fresh. */
  async read(places: readonly Place[]): Promise<void> {
    const byZone = groupBy(places, ({ zoneId }) => zoneId);
    const setsIn = (id: string): Set<SetKey> => new Set(byZone.get(id)?.map(({ setKey }) => setKey));
    await Promise.all(this.readers.map((reader) => reader.read(setsIn(reader.zone.id), this.#rules)));
  }
}
