// The zones that a pass visits: those in the spec, and those that only the status still names.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { asProblem, Problem } from "../api/reasons.ts";
import type { ZoneSpec } from "../api/spec.ts";
import type { Status, ZoneStatus } from "../api/status.ts";
import { SMALL_BATCH } from "../cloudflare/calls.ts";
import { normalName, parseDomain } from "../dns/names.ts";
import { KEYS } from "../keys/registry.ts";
import { forgottenZones } from "../plan/rules.ts";
import type { Access } from "./access.ts";
import { type ZoneIdentity, ZoneVisit } from "./visit.ts";

export interface Itinerary {
  readonly visits: readonly ZoneVisit[];
  /** Configured zones that have no ID, by name. */
  readonly unresolved: ReadonlyMap<string, Problem>;
}

/** Every zone that the status mentions. cfgate records no zone names, so the ID stands in for one. */
export function recordedZones({ zones = [], records = [], pendingWrites = [] }: Status): Map<string, ZoneStatus> {
  const recorded = new Map(zones.map((zone) => [zone.id, zone]));
  for (const { zoneId: id } of [...records, ...pendingWrites])
    if (id && !recorded.has(id)) recorded.set(id, { id, name: id });
  return recorded;
}

async function identify(spec: ZoneSpec, { account, session, accountRef }: Access): Promise<ZoneIdentity> {
  const { value: name, error } = parseDomain(spec.name);
  if (name === undefined) throw new Problem("ZoneNotFound", error);
  if (spec.id) return { id: spec.id, name, origin: "stated", batchLimit: SMALL_BATCH };
  const { id, batchLimit, inactive } = await account.zone(session, name, accountRef);
  return { id, name, origin: "looked-up", batchLimit, inactive };
}

export function formerVisits(resource: CloudflareDns, zones: readonly ZoneStatus[], access: Access): ZoneVisit[] {
  const forgotten = forgottenZones(resource).value;
  return zones.map(
    ({ id, name }) =>
      new ZoneVisit(
        { id, name, origin: "former", batchLimit: SMALL_BATCH, isForgotten: forgotten?.includes(id) },
        access,
      ),
  );
}

export async function itineraryOf(
  resource: CloudflareDns,
  recorded: readonly ZoneStatus[],
  access: Access,
): Promise<Itinerary> {
  const visits: ZoneVisit[] = [];
  const unresolved = new Map<string, Problem>();
  for (const spec of resource.spec.zones) {
    const name = normalName(spec.name);
    if (unresolved.has(name) || visits.some(({ zone }) => zone.name === name)) continue;
    const zone = await identify(spec, access).catch(asProblem);
    if (zone instanceof Problem) unresolved.set(name, zone);
    else visits.push(new ZoneVisit(zone, access));
  }
  const former = recorded.filter(({ id }) => !visits.some(({ zone }) => zone.id === id));
  return { visits: [...visits, ...formerVisits(resource, former, access)], unresolved };
}

/** A former zone's plan is worth a lookup only when there is much to delete there. */
export async function batchLimitOf(
  zone: ZoneIdentity,
  operations: number,
  { account, session, accountRef }: Access,
): Promise<number> {
  if (zone.origin !== "former" || operations <= zone.batchLimit || zone.name === zone.id) return zone.batchLimit;
  const found = await account.zone(session, zone.name, accountRef).catch(asProblem);
  return found instanceof Problem || found.id !== zone.id ? zone.batchLimit : found.batchLimit;
}

/** The end of a message about a former zone that cannot be read. */
export function forgetAdvice({ id }: ZoneIdentity, { reason }: Problem): string {
  return reason === "TokenRefused" ? `; to give this zone up, annotate the resource with ${KEYS.forgetZone}=${id}` : "";
}
