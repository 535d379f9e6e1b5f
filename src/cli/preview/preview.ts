// The reading half of a pass, for one resource: what it wants, and what the planner makes of its zones.
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import type { ClusterView } from "../../api/kinds.ts";
import { keyOf } from "../../api/metadata.ts";
import { Problem } from "../../api/reasons.ts";
import type { Accounts } from "../../cloudflare/accounts.ts";
import { type Access, accessWith } from "../../controller/access.ts";
import { needsCleanup } from "../../controller/cleanup.ts";
import { referencedTunnel } from "../../controller/credentials.ts";
import { inactiveZoneRemarks } from "../../controller/findings.ts";
import { observe, observeRemains, recordedSources } from "../../controller/observe.ts";
import { gatesOf, isDeleted } from "../../controller/schedule.ts";
import { type Survey, zoneCause } from "../../controller/survey.ts";
import { recordedZones } from "../../controller/zones.ts";
import { type Owner, ownerOf, ownStatus, prefixOf } from "../../ownership/owner.ts";
import type { GateResult } from "../../plan/gates.ts";
import { annotationErrors, deletionPolicyOf } from "../../plan/rules.ts";
import { Takeovers } from "../../plan/takeovers.ts";
import { tunnelOf } from "../../sources/scope.ts";
import { resourceTarget } from "../../sources/settings.ts";
import { NOTHING_WANTED, type Wanted } from "../../sources/want.ts";
import { wantedNames } from "../../sources/wanted.ts";
import { claimantsOf } from "./claimants.ts";
import type { Ownership, World } from "./world.ts";

/** No marker can spell this ID, so it owns nothing. */
const NO_OWNER = "(none)";
const UNKNOWN_TUNNEL = "tunnel-id.cfargotunnel.com";

export interface Preview {
  readonly resource: CloudflareDns;
  readonly wanted: Wanted;
  /** Absent when Cloudflare was not asked, or could not be. */
  readonly live?: { readonly owner: Ownership; readonly survey: Survey; readonly gates: GateResult };
  readonly warnings: readonly string[];
  readonly errors: readonly string[];
}

async function surveyOf(resource: CloudflareDns, view: ClusterView, owner: Owner, access: Access): Promise<Survey> {
  const status = ownStatus(resource);
  const zones = [...recordedZones(status).values()];
  const input = { resource, owner, access, sources: recordedSources(status), recordedZones: zones };
  if (isDeleted(resource)) return observeRemains(input);
  const takeovers = new Takeovers(status);
  takeovers.follow(resource);
  // Each zone is listed once, however many resources use it.
  const maxAgeMs = Number.POSITIVE_INFINITY;
  const { survey } = await observe({ ...input, cluster: { view }, maxAgeMs, wasOurs: takeovers.wasOurs });
  await survey.reread(survey.changes.filter(({ zoneId }) => survey.visitOf(zoneId)?.isRestless));
  return survey;
}

async function withOwner(
  resource: CloudflareDns,
  known: Ownership | undefined,
  surveyAs: (ownerId: string) => Promise<Survey>,
): Promise<[Ownership, Survey]> {
  const survey = await surveyAs(known?.id ?? NO_OWNER);
  if (known) return [known, survey];
  const [id, ...others] = claimantsOf(resource, survey);
  if (id === undefined) return [{ origin: "none" }, survey];
  if (others.length === 0) return [{ origin: "claims", id }, await surveyAs(id)];
  throw new Error(
    `claims of several owners name this resource: ${[id, ...others].join(", ")}; choose one with --owner`,
  );
}

function zoneErrors(survey: Survey): string[] {
  const former = survey.visits.flatMap(({ zone, problem }) =>
    problem && zone.origin === "former" ? [[zone.name, problem] as const] : [],
  );
  return [...new Map([...former, ...survey.failedZones])].map(([name, problem]) => zoneCause(name, problem).message);
}

async function online(resource: CloudflareDns, prefix: string, world: World, accounts: Accounts): Promise<Preview> {
  const known = await world.owner(resource);
  const [primary, fallback] = await world.tokens(resource);
  const readWith = (token: typeof primary): Promise<[Ownership, Survey]> =>
    withOwner(resource, known, (id) =>
      surveyOf(resource, world.view, ownerOf(resource, id, prefix), accessWith(accounts, token, "none")),
    );
  const first = await readWith(primary);
  const refused = first[1].visits.some(({ problem }) => problem?.reason === "TokenRefused");
  const [owner, survey] = refused && fallback ? await readWith(fallback) : first;
  const gates = gatesOf(resource, ownStatus(resource), survey, { due: Number.POSITIVE_INFINITY, recent: 0 });
  const warnings = inactiveZoneRemarks(survey).concat(primary.warning ?? []);
  return { resource, wanted: survey.wanted, live: { owner, survey, gates }, warnings, errors: zoneErrors(survey) };
}

function offline(resource: CloudflareDns, prefix: string, { view }: World): Preview {
  if (isDeleted(resource)) return { resource, wanted: NOTHING_WANTED, warnings: [], errors: [] };
  const tunnel = tunnelOf(resource);
  const tunnelDomain = tunnel && (view.CloudflareTunnel.get(keyOf(tunnel))?.status?.tunnelDomain || UNKNOWN_TUNNEL);
  const wanted = wantedNames({ resource, view, tunnelDomain, prefix, sources: recordedSources(ownStatus(resource)) });
  const warnings = tunnelDomain === UNKNOWN_TUNNEL ? [`${UNKNOWN_TUNNEL} stands in for the tunnel's domain`] : [];
  return { resource, wanted, warnings, errors: [] };
}

function describeFailure(error: Error, { place }: World): string {
  return error instanceof Problem && error.reason === "TunnelNotFound" ? `${error.message} in ${place}` : error.message;
}

async function look(resource: CloudflareDns, world: World, accounts: Accounts | undefined): Promise<Preview> {
  const prefix = prefixOf(resource);
  try {
    if (isDeleted(resource) && !needsCleanup(resource)) return offline(resource, "", world);
    const error = prefix.error ?? (isDeleted(resource) ? deletionPolicyOf(resource).error : undefined);
    if (prefix.error !== undefined || error !== undefined) throw new Error(error);
    if (accounts) return await online(resource, prefix.value, world, accounts);
    if (!isDeleted(resource)) referencedTunnel(resource, world.view);
    return offline(resource, prefix.value, world);
  } catch (error) {
    return { ...offline(resource, prefix.value ?? "", world), errors: [describeFailure(error as Error, world)] };
  }
}

/** A resource's faults are in its preview, so that they hide no other. Without `accounts`, Cloudflare is not asked. */
export async function previewOf(
  resource: CloudflareDns,
  world: World,
  accounts: Accounts | undefined,
): Promise<Preview> {
  const preview = await look(resource, world, accounts);
  const { warnings, errors } = preview;
  if (isDeleted(resource)) {
    const fate =
      needsCleanup(resource) && deletionPolicyOf(resource).value ? "its records go with it" : "no record goes with it";
    return { ...preview, warnings: [`the resource is being deleted, and ${fate}`, ...warnings] };
  }
  const invalidTarget = resourceTarget(resource, undefined)?.error ?? [];
  return {
    ...preview,
    warnings: warnings.concat(annotationErrors(resource)),
    errors: errors.concat(invalidTarget, preview.wanted.holdRouteNames?.reason ?? [], world.gaps(resource)),
  };
}
