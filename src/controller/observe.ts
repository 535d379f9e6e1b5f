// The first step of a pass, and all that the read-only commands need: from a resource to a survey.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { ClusterView } from "../api/kinds.ts";
import type { SourceRef, Status, ZoneStatus } from "../api/status.ts";
import type { Owner } from "../ownership/owner.ts";
import type { Planned } from "../plan/replan.ts";
import { cleanupRules, syncRules } from "../plan/rules.ts";
import { NOTHING_WANTED } from "../sources/want.ts";
import { type SourceInput, wantedNames } from "../sources/wanted.ts";
import { type Access, tunnelDomainOf } from "./access.ts";
import { referencedTunnel } from "./credentials.ts";
import { Survey, type SurveyBasis } from "./survey.ts";
import { zoneMismatch } from "./visit.ts";
import { formerVisits, itineraryOf } from "./zones.ts";

export interface ObserveInput {
  readonly resource: CloudflareDns;
  readonly owner: Owner;
  readonly access: Access;
  readonly cluster: { readonly view: ClusterView };
  readonly sources: ReadonlyMap<string, SourceRef>;
  readonly recordedZones: readonly ZoneStatus[];
  /** How old a shared listing may be. */
  readonly maxAgeMs: number;
  /** How long one zone may keep the others waiting. */
  readonly patienceMs?: number;
  readonly earlier?: Planned;
  readonly wasOurs?: SurveyBasis["wasOurs"];
  readonly lapsed?: SourceInput["lapsed"];
  /** Stated zone IDs that a write has shown to be wrong. */
  readonly wrongZoneIds?: ReadonlySet<string>;
}

export interface Observation {
  readonly survey: Survey;
  readonly tunnelDomain: string | undefined;
}

export function recordedSources({ records = [] }: Status): Map<string, SourceRef> {
  return new Map(records.flatMap(({ hostname, source }) => (source ? [[hostname, source] as const] : [])));
}

export function hasSettled(zone: ZoneStatus | undefined, time: number): boolean {
  return zone?.settlesAt !== undefined && Date.parse(zone.settlesAt) <= time;
}

export async function observe(input: ObserveInput): Promise<Observation> {
  const { resource, owner, access, cluster, sources, recordedZones, wasOurs, lapsed } = input;
  const tunnel = referencedTunnel(resource, cluster.view);
  const tunnelDomain = tunnel && (await tunnelDomainOf(resource, tunnel, access));
  const itinerary = await itineraryOf(resource, recordedZones, access);
  await Promise.all(
    itinerary.visits.map((visit) => {
      const { zone } = visit;
      if (zone.origin === "stated" && input.wrongZoneIds?.has(zone.id)) visit.fail(zoneMismatch(zone));
      const recorded = recordedZones.find(({ id }) => id === zone.id);
      // Only a listing of this very pass ends the settling, so that one cannot be left to a later pass.
      if (hasSettled(recorded, Date.now())) return visit.readAll();
      const reading = visit.observe(input.maxAgeMs);
      return input.patienceMs && itinerary.visits.length > 1 ? visit.waitAtMost(input.patienceMs, reading) : reading;
    }),
  );
  const want: SurveyBasis["want"] = (published) =>
    wantedNames({ resource, tunnelDomain, prefix: owner.prefix, sources, published, lapsed, view: cluster.view });
  const survey = new Survey(itinerary, { rules: syncRules(resource, owner), sources, want, wasOurs }, input.earlier);
  return { survey, tunnelDomain };
}

/** For a deleted resource: nothing is wanted, and each zone in its status is listed afresh. */
export async function observeRemains(
  input: Pick<ObserveInput, "resource" | "owner" | "access" | "sources" | "recordedZones">,
): Promise<Survey> {
  const visits = formerVisits(input.resource, input.recordedZones, input.access);
  await Promise.all(visits.map((visit) => visit.readAll()));
  const basis = { rules: cleanupRules(input.owner), sources: input.sources, want: () => NOTHING_WANTED };
  return new Survey({ visits, unresolved: new Map() }, basis);
}
