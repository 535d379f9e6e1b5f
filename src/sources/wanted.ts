import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { allRoutes, type ClusterView, describeSource, type Kind, routeOf } from "../api/kinds.ts";
import { isReportCut, type SourceRef, type Status } from "../api/status.ts";
import { zoneOf } from "../dns/names.ts";
import type { Published } from "../ownership/published.ts";
import { advise } from "./advice.ts";
import { type Contender, decideName, type Tenure } from "./contenders.ts";
import { explicitNames } from "./explicit.ts";
import { RouteReader } from "./routes.ts";
import { type RouteScope, routeScope, sourceOf, zoneNames } from "./scope.ts";
import { missingGatewayHold, selectorHold } from "./selection.ts";
import { complete, type Defaults, defaultsOf, outcomeOf } from "./settings.ts";
import { type Hold, pending, UNWANTED, unservedHold, type Want, type Wanted, type Warning } from "./want.ts";

export interface SourceInput {
  readonly resource: CloudflareDns;
  readonly view: ClusterView;
  readonly tunnelDomain: string | undefined;
  readonly prefix: string;
  /** What each name was last published for. */
  readonly sources: ReadonlyMap<string, SourceRef>;
  /** What the zones say of the names that `sources` lacks. */
  readonly published?: ReadonlyMap<string, Published>;
  /** The names that have waited out the withdraw delay for another namespace. By default, all have. */
  readonly lapsed?: ReadonlySet<string>;
}

interface RouteAsks {
  readonly contenders: Map<string, [Contender, ...Contender[]]>;
  readonly warnings: Warning[];
  readonly doubt: Hold | undefined;
}

function unreadableHold(kinds: readonly Kind[]): Hold {
  return pending(
    `${kinds.join(", ")} objects cannot be read, so it is not known what they ask for; see the controller's log`,
  );
}

/** Why an object of this kind may exist though the view lacks it. */
function kindHold({ unreadable, unserved }: ClusterView, kind: string): Hold | undefined {
  const hidden = unreadable.find((each) => each === kind);
  if (hidden) return unreadableHold([hidden]);
  return unserved?.some((each) => each === kind) ? unservedHold(kind) : undefined;
}

/** False if the report was cut, was not written by cfdns, or may have missed a write. */
function namesEverySource(status: Status = {}): boolean {
  const { records = [], pendingWrites = [] } = status;
  return (
    !isReportCut(status) &&
    pendingWrites.length === 0 &&
    records.every(({ source, error }) => source ?? error?.startsWith(UNWANTED))
  );
}

function askRoutes({ view, sources }: SourceInput, scope: RouteScope): RouteAsks {
  const reader = new RouteReader(view, scope);
  const contenders: RouteAsks["contenders"] = new Map();
  const warnings = new Map<string, Warning>();
  const doubts = new Map<string, Hold>();
  const passing = new Map<string, Hold>();
  const warn = (warning: Warning): unknown => warnings.set(describeSource(warning.about) + warning.message, warning);
  const enter = (contender: Contender): void => {
    const rivals = contenders.get(contender.asked.hostname);
    if (rivals) rivals.push(contender);
    else contenders.set(contender.asked.hostname, [contender]);
  };

  for (const route of allRoutes(view)) {
    const { names, doubt, mayAsk = [], warnings: ofRoute } = reader.read(route);
    for (const asked of names) {
      const source = asked.isUnusable && sources.get(asked.hostname);
      if (!source || describeSource(source) === describeSource(route)) enter({ route, asked });
    }
    // A name whose explicit entry has gone may be meant to pass to a route that a mistake in the spec hides.
    for (const hostname of mayAsk)
      if (doubt && sources.get(hostname)?.kind === "CloudflareDNS") passing.set(hostname, doubt);
    if (doubt) doubts.set(describeSource(route), doubt);
    const fault = doubt?.status === "Failed" ? doubt : names.find(({ hold }) => hold?.status === "Failed")?.hold;
    if (fault) warn({ about: route, reason: "InvalidValue", message: fault.reason });
    ofRoute.forEach(warn);
  }

  // A route that cannot be read goes on asking for the names last published for it.
  for (const [hostname, source] of sources) {
    const hold =
      kindHold(view, source.kind) ??
      (contenders.has(hostname) ? undefined : passing.get(hostname)) ??
      (doubts.size > 0 ? doubts.get(describeSource(source)) : undefined);
    if (!hold) continue;
    const [route, zone] = [routeOf(view, source), zoneOf(hostname, scope.zones)];
    if (zone === undefined || contenders.get(hostname)?.some((rival) => rival.route === route)) continue;
    enter({ route: route ?? { ...source, createdAt: "" }, asked: { hostname, zone, hold, isUnasked: true } });
  }
  const [doubt] = [...doubts.keys()].sort();
  const kinds = new Set([...sources.values()].map(({ kind }) => kind));
  const unserved = view.unserved?.find((kind) => kinds.has(kind));
  return {
    contenders,
    warnings: [...warnings.values()],
    doubt: doubt
      ? pending(`it may belong to ${doubt}, whose names cannot be read`)
      : unserved && unservedHold(unserved),
  };
}

function tenureOf(hostname: string, { sources, published, lapsed }: SourceInput): Tenure {
  const source = sources.get(hostname);
  const inZone = published?.get(hostname);
  const last = source ?? inZone?.source;
  if (!last) return { records: inZone?.records };
  if (last.kind === "CloudflareDNS") return {};
  return { namespace: last.namespace, source, hasLapsed: lapsed?.has(hostname) ?? true };
}

/** Where only a claim tells whose a name is, any route of that kind and namespace may be the one that asks for it. */
function holdClaimed(names: Map<string, Want>, asks: RouteAsks, input: SourceInput, zones: readonly string[]): void {
  for (const [hostname, { source }] of input.published ?? []) {
    const rivals = asks.contenders.get(hostname);
    if (!source || source.kind === "CloudflareDNS" || names.has(hostname)) continue;
    if (rivals?.some(({ route }) => route.namespace === source.namespace)) continue;
    const hold = kindHold(input.view, source.kind) ?? (rivals && asks.doubt);
    const zone = zoneOf(hostname, zones);
    if (!hold || zone === undefined) continue;
    names.set(hostname, { state: "held", hostname, zone, source: undefined, hold });
    asks.contenders.delete(hostname);
  }
}

function addRouteNames(names: Map<string, Want>, asks: RouteAsks, input: SourceInput, defaults: Defaults): void {
  for (const [hostname, contenders] of asks.contenders) {
    const explicit = names.get(hostname);
    if (!explicit) {
      names.set(hostname, decideName(contenders, tenureOf(hostname, input), defaults, asks.warnings));
      continue;
    }
    for (const { route, asked } of contenders) {
      if (asked.hold || outcomeOf(complete(asked, route, defaults)) === outcomeOf(explicit)) continue;
      const message = `${hostname} is set by an explicit entry of ${describeSource(sourceOf(input.resource))}, which beats a route`;
      asks.warnings.push({ about: route, reason: "HostnameTaken", message });
    }
  }
}

/** Every name that the resource's entries and routes ask for, each present or held. */
export function wantedNames(input: SourceInput): Wanted {
  const { resource, view, tunnelDomain, sources } = input;
  const defaults = defaultsOf(resource, tunnelDomain, input.prefix);
  const context = {
    source: sourceOf(resource),
    zones: zoneNames(resource),
    defaults,
    tunnelDomain,
    published: sources,
  };
  const names = explicitNames(resource.spec.source?.explicit ?? [], context);
  const scope = routeScope(resource);
  if (!scope) return { names, warnings: advise(names.values(), resource) };

  const asks = askRoutes(input, scope);
  holdClaimed(names, asks, input, scope.zones);
  addRouteNames(names, asks, input, defaults);
  const unreadable = view.unreadable.filter((kind) => dependsOn(resource, kind));
  return {
    names,
    warnings: asks.warnings.concat(advise(names.values(), resource)),
    holdUnasked: unreadable.length > 0 ? unreadableHold(unreadable) : undefined,
    holdUnattributed: namesEverySource(resource.status) ? undefined : asks.doubt,
    holdRouteNames: selectorHold(view, scope) ?? missingGatewayHold(view, scope),
  };
}

/** Whether objects of this kind can change which names the resource wants. */
export function dependsOn({ spec }: CloudflareDns, kind: Kind): boolean {
  if (kind === "CloudflareDNS") return true;
  if (kind === "CloudflareTunnel" || kind === "ReferenceGrant") return spec.tunnelRef !== undefined;
  return spec.source?.gatewayRoutes?.enabled === true;
}
