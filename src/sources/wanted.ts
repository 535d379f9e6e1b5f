import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { allRoutes, type ClusterView, describeSource, type Kind, routeOf } from "../api/kinds.ts";
import { valueAt } from "../api/metadata.ts";
import { MAX_RECORDS, type SourceRef, type Status } from "../api/status.ts";
import { isDeep, zoneOf } from "../dns/names.ts";
import { isTunnel } from "../dns/records.ts";
import { KEYS } from "../keys/registry.ts";
import { parseBoolean } from "./annotations.ts";
import { type Contender, decideName } from "./contenders.ts";
import { explicitNames } from "./explicit.ts";
import { RouteReader } from "./routes.ts";
import { type RouteScope, routeScope, zoneNames } from "./scope.ts";
import { complete, type Defaults, defaultsOf, outcomeOf } from "./settings.ts";
import { type Hold, pending, UNWANTED, type Want, type Wanted, type Warning } from "./want.ts";

export interface SourceInput {
  readonly resource: CloudflareDns;
  readonly view: ClusterView;
  readonly tunnelDomain: string | undefined;
  readonly prefix: string;
  /** What each name was last published for. */
  readonly sources: ReadonlyMap<string, SourceRef>;
}

interface RouteAsks {
  readonly contenders: Map<string, [Contender, ...Contender[]]>;
  readonly warnings: Warning[];
  readonly doubt: Hold | undefined;
}

export function sourceOf({ metadata: { namespace, name } }: CloudflareDns): SourceRef {
  return { kind: "CloudflareDNS", namespace, name };
}

function unreadableHold(kinds: readonly Kind[]): Hold {
  return pending(
    `${kinds.join(", ")} objects cannot be read, so it is not known what they ask for; see the controller's log`,
  );
}

/** False if the report was cut, was not written by cfdns, or may have missed a write. */
function namesEverySource({ records = [], pendingWrites = [], ...counters }: Status = {}): boolean {
  const counted = (counters.syncedRecords ?? 0) + (counters.pendingRecords ?? 0) + (counters.failedRecords ?? 0);
  const isWhole = records.length < MAX_RECORDS && counted <= records.length;
  return (
    isWhole && pendingWrites.length === 0 && records.every(({ source, error }) => source ?? error?.startsWith(UNWANTED))
  );
}

function askRoutes({ view, sources }: SourceInput, scope: RouteScope): RouteAsks {
  const reader = new RouteReader(view, scope);
  const contenders: RouteAsks["contenders"] = new Map();
  const warnings: Warning[] = [];
  const doubts = new Map<string, Hold>();
  const enter = (contender: Contender): void => {
    const rivals = contenders.get(contender.asked.hostname);
    if (rivals) rivals.push(contender);
    else contenders.set(contender.asked.hostname, [contender]);
  };

  for (const route of allRoutes(view)) {
    const { names, doubt } = reader.read(route);
    for (const asked of names) enter({ route, asked });
    if (doubt) doubts.set(describeSource(route), doubt);
    const fault = doubt?.status === "Failed" ? doubt : names.find(({ hold }) => hold?.status === "Failed")?.hold;
    if (fault) warnings.push({ about: route, reason: "InvalidValue", message: fault.reason });
  }

  // A route that cannot be read goes on asking for the names last published for it.
  for (const [hostname, source] of doubts.size > 0 || view.unreadable.length > 0 ? sources : []) {
    const route = routeOf(view, source);
    const kind = view.unreadable.find((unreadable) => unreadable === source.kind);
    const hold = route ? doubts.get(describeSource(route)) : kind && unreadableHold([kind]);
    const zone = zoneOf(hostname, scope.zones);
    if (!hold || zone === undefined || contenders.get(hostname)?.some((rival) => rival.route === route)) continue;
    enter({ route: route ?? { ...source, createdAt: "" }, asked: { hostname, zone, hold } });
  }
  const [doubt] = [...doubts.keys()].sort();
  return {
    contenders,
    warnings,
    doubt: doubt ? pending(`it may belong to ${doubt}, whose names cannot be read`) : undefined,
  };
}

function addRouteNames(names: Map<string, Want>, asks: RouteAsks, { sources }: SourceInput, defaults: Defaults): void {
  for (const [hostname, contenders] of asks.contenders) {
    const explicit = names.get(hostname);
    if (!explicit) {
      const last = contenders.length > 1 ? sources.get(hostname) : undefined;
      const incumbent = last?.kind === "CloudflareDNS" ? undefined : last?.namespace;
      names.set(hostname, decideName(contenders, incumbent, defaults, asks.warnings));
      continue;
    }
    for (const { route, asked } of contenders) {
      if (asked.hold || outcomeOf(complete(asked, route, defaults)) === outcomeOf(explicit)) continue;
      const message = `${hostname} is set by an explicit entry of ${describeSource(explicit.source)}, which beats a route`;
      asks.warnings.push({ about: route, reason: "HostnameTaken", message });
    }
  }
}

function advise(names: Iterable<Want>, { metadata }: CloudflareDns): Warning[] {
  const allowDeep = parseBoolean(valueAt(metadata.annotations, KEYS.allowDeepSubdomains) ?? "").value;
  const warnings: Warning[] = [];
  for (const want of names) {
    if (want.state === "held") continue;
    const { hostname, zone, source: about } = want;
    if (want.proxied.value && !allowDeep && isDeep(hostname, zone)) {
      const message = `${hostname} is proxied and more than one label below ${zone}, so Universal SSL does not cover it. If a certificate does, annotate the CloudflareDNS with ${KEYS.allowDeepSubdomains}=true`;
      warnings.push({ about, reason: "DeepSubdomain", message });
    }
    if (!want.proxied.value && want.targets.value.some(isTunnel)) {
      const message = `${hostname} points at a tunnel but is unproxied (${want.proxied.origin}), so it will not resolve`;
      warnings.push({ about, reason: "TunnelNotProxied", message });
    }
  }
  return warnings;
}

/** Every name that the resource's entries and routes ask for, each present or held. */
export function wantedNames(input: SourceInput): Wanted {
  const { resource, view, tunnelDomain } = input;
  const defaults = defaultsOf(resource, tunnelDomain, input.prefix);
  const context = { source: sourceOf(resource), zones: zoneNames(resource), defaults, tunnelDomain };
  const names = explicitNames(resource.spec.source?.explicit ?? [], context);
  const scope = routeScope(resource);
  if (!scope) return { names, warnings: advise(names.values(), resource) };

  const asks = askRoutes(input, scope);
  addRouteNames(names, asks, input, defaults);
  const unreadable = view.unreadable.filter((kind) => dependsOn(resource, kind));
  return {
    names,
    warnings: asks.warnings.concat(advise(names.values(), resource)),
    holdUnasked: unreadable.length > 0 ? unreadableHold(unreadable) : undefined,
    holdUnattributed: namesEverySource(resource.status) ? undefined : asks.doubt,
  };
}

/** Whether objects of this kind can change which names the resource wants. */
export function dependsOn({ spec }: CloudflareDns, kind: Kind): boolean {
  if (kind === "CloudflareDNS") return true;
  if (kind === "CloudflareTunnel" || kind === "ReferenceGrant") return spec.tunnelRef !== undefined;
  return spec.source?.gatewayRoutes?.enabled === true;
}
