// `spec.routeMetadata`: which routes should carry it, and the patch that gets each one there.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Route } from "../api/gateway.ts";
import { allRoutes, type ClusterView, describeSource } from "../api/kinds.ts";
import { type StringMap, valueAt } from "../api/metadata.ts";
import { extractOutdated, filter, type InfoLogger, mergeAnnotationsTracked } from "../keys/index.ts";
import { KEYS } from "../keys/registry.ts";
import { isReservedKey } from "../keys/reserved.ts";
import type { MetadataPatch } from "../kube/store.ts";
import { isSynced } from "../plan/planner.ts";
import { RouteReader } from "../sources/routes.ts";
import { routeScope } from "../sources/scope.ts";
import { parseAnnotationFilter } from "../sources/selection.ts";
import type { Survey } from "./survey.ts";

export interface Stamp {
  readonly labels: StringMap;
  readonly annotations: StringMap;
}

export interface RoutePatch {
  readonly route: Route;
  readonly patch: MetadataPatch;
}

const NO_STAMP: Stamp = { labels: {}, annotations: {} };
const TRACKING = { labels: KEYS.lastAppliedLabels, annotations: KEYS.lastAppliedAnnotations };

export function stampOf({ spec }: CloudflareDns, log: InfoLogger): Stamp {
  // Stamping the filter's own key would keep a route published for ever.
  const filterKey = parseAnnotationFilter(spec.source?.gatewayRoutes?.annotationFilter)?.key;
  const isReserved = (key: string): boolean => isReservedKey(key) || key === filterKey;
  return {
    labels: filter(log, "label", spec.routeMetadata?.labels, isReserved),
    annotations: filter(log, "annotation", spec.routeMetadata?.annotations, isReserved),
  };
}

/** Unreadable tracking proves nothing to be ours, so nothing is removed on its word. */
function tracked(route: Route, trackingKey: string): StringMap {
  try {
    return extractOutdated({}, route.annotations, trackingKey);
  } catch {
    return {};
  }
}

/** A key is ours while it has the value that we last gave it. Any other belongs to another writer. */
export function patchFor(route: Route, stamp: Stamp, uid: string): MetadataPatch | undefined {
  const patch = { labels: new Map<string, string | null>(), annotations: new Map<string, string | null>() };
  for (const field of ["labels", "annotations"] as const) {
    const trackingKey = `${TRACKING[field]}.${uid}`;
    const [live, last] = [route[field], tracked(route, trackingKey)];
    const isOurs = (key: string): boolean => valueAt(live, key) === valueAt(last, key);
    const entries = Object.entries(stamp[field]).filter(([key]) => valueAt(live, key) === undefined || isOurs(key));
    const applied = Object.fromEntries(entries);
    for (const key of Object.keys(last)) if (isOurs(key) && !Object.hasOwn(applied, key)) patch[field].set(key, null);
    for (const [key, value] of entries) if (valueAt(live, key) !== value) patch[field].set(key, value);
    const tracking = entries.length > 0 ? mergeAnnotationsTracked({}, applied, trackingKey)[trackingKey] : undefined;
    if (tracking !== valueAt(route.annotations, trackingKey)) patch.annotations.set(trackingKey, tracking ?? null);
  }
  if (patch.labels.size + patch.annotations.size === 0) return undefined;
  return { labels: Object.fromEntries(patch.labels), annotations: Object.fromEntries(patch.annotations) };
}

function patches(routes: readonly Route[], uid: string, stampFor: (route: Route) => Stamp | undefined): RoutePatch[] {
  return routes.flatMap((route) => {
    const stamp = stampFor(route);
    const patch = stamp && patchFor(route, stamp, uid);
    return patch ? [{ route, patch }] : [];
  });
}

function stampedRoutes(view: ClusterView, uid: string): Route[] {
  const keys = Object.values(TRACKING).map((stem) => `${stem}.${uid}`);
  return allRoutes(view).filter(
    ({ annotations }) => annotations && keys.some((key) => Object.hasOwn(annotations, key)),
  );
}

export function removalPatches({ metadata: { uid } }: CloudflareDns, view: ClusterView): RoutePatch[] {
  return patches(stampedRoutes(view, uid), uid, () => NO_STAMP);
}

export function stampPatches(resource: CloudflareDns, stamp: Stamp, view: ClusterView, survey: Survey): RoutePatch[] {
  const { uid } = resource.metadata;
  const routes = resource.spec.routeMetadata ? allRoutes(view) : stampedRoutes(view, uid);
  if (routes.length === 0) return [];
  const scope = routeScope(resource);
  const reader = scope && new RouteReader(view, scope);
  const synced = new Set(survey.decisions.filter(isSynced).map(({ hostname }) => hostname));
  // Wanted names count too: the view is live, so a route may have dropped them since the survey was made.
  const published = new Set(
    survey.decisions.flatMap(({ source, verdict }) =>
      source && verdict.kind !== "retained" ? [describeSource(source)] : [],
    ),
  );
  for (const [hostname, source] of survey.isComplete ? [] : survey.basis.sources) {
    if (survey.isOutOfSight(hostname)) published.add(describeSource(source));
  }
  return patches(routes, uid, (route) => {
    const { names = [], doubt } = reader?.read(route) ?? {};
    const own = names.filter(({ hostname }) => {
      const source = survey.wanted.names.get(hostname)?.source;
      return !source || source.kind === "CloudflareDNS" || source.namespace === route.namespace;
    });
    if (doubt) return undefined;
    if (own.length === 0)
      return !(survey.wanted.holdUnasked ?? survey.wanted.holdRouteNames) && !published.has(describeSource(route))
        ? NO_STAMP
        : undefined;
    return own.length === names.length && names.every(({ hostname, hold }) => !hold && synced.has(hostname))
      ? stamp
      : undefined;
  });
}
