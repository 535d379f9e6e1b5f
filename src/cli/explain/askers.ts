// The entries and routes that mention one hostname, and whether each counts for a resource.
import type { Route } from "../../api/gateway.ts";
import { allRoutes, type ClusterView, describeSource, plainSource } from "../../api/kinds.ts";
import { keyOf, valueAt } from "../../api/metadata.ts";
import type { SourceRef } from "../../api/status.ts";
import { normalName, zoneOf } from "../../dns/names.ts";
import { commaList, compareText } from "../../dns/text.ts";
import { EXTERNAL_DNS_KEYS, KEYS } from "../../keys/registry.ts";
import { intersect } from "../../sources/attachment.ts";
import { RouteReader, type RouteReading } from "../../sources/routes.ts";
import { routeScope, sourceOf, zoneNames } from "../../sources/scope.ts";
import type { Preview } from "../preview/preview.ts";

export interface Asker extends SourceRef {
  /** Which explicit entry. */
  readonly field?: string;
  readonly counts: boolean;
  readonly reasons: readonly string[];
}

type Standing = Pick<Asker, "counts" | "reasons">;

function annotationLists({ annotations }: Route, key: string, hostname: string): boolean {
  // A list that is wrongly separated by spaces still shows what its author meant.
  return commaList(valueAt(annotations, key)?.replace(/[\s;]/g, ",")).map(normalName).includes(hostname);
}

/** Whether the route's author may expect this name, whatever keeps the route from getting it. */
export function mentions(route: Route, hostname: string, view: ClusterView): boolean {
  const stated = route.hostnames.map(normalName);
  const keys = [KEYS.hostname, ...EXTERNAL_DNS_KEYS.hostname];
  if (stated.includes(hostname) || keys.some((key) => annotationLists(route, key, hostname))) return true;
  if (stated.length > 0 && !stated.some((name) => intersect(name, { hostname }) === hostname)) return false;
  return route.parents.some((ref) => {
    const parents =
      ref.kind === "Gateway" || ref.kind === "ListenerSet" || ref.kind === "XListenerSet" ? view[ref.kind] : undefined;
    return parents?.get(keyOf(ref))?.listeners.some((listener) => normalName(listener.hostname ?? "") === hostname);
  });
}

function whyNot(route: Route, hostname: string, { exclusions, doubt }: RouteReading, externalDns: boolean): string[] {
  // An exclusion that is about one hostname begins with it.
  const aboutOther = (text: string): boolean => /^\S+\.\S+ /.test(text) && !text.startsWith(`${hostname} `);
  const reasons = [...new Set(exclusions.filter((text) => !aboutOther(text))), ...(doubt ? [doubt.reason] : [])];
  const foreignKey = EXTERNAL_DNS_KEYS.hostname.find((key) => annotationLists(route, key, hostname));
  if (valueAt(route.annotations, KEYS.hostname) !== undefined && !annotationLists(route, KEYS.hostname, hostname)) {
    reasons.push(`its annotation ${KEYS.hostname} replaces its other hostnames`);
  } else if (foreignKey && !externalDns) reasons.push(`${foreignKey} is read only with externalDnsAnnotations`);
  return reasons.length > 0 ? reasons : ["the listeners that admit it serve other hostnames"];
}

function standingOf(route: Route, hostname: string, reading: RouteReading, { resource, wanted }: Preview): Standing {
  const asked = reading.names.find((name) => name.hostname === hostname);
  const externalDns = resource.spec.source?.gatewayRoutes?.externalDnsAnnotations === true;
  if (!asked) return { counts: false, reasons: whyNot(route, hostname, reading, externalDns) };
  const want = wanted.names.get(hostname);
  const winner = want?.source;
  if (!winner) {
    return { counts: false, reasons: [want?.state === "held" ? want.hold.reason : "the resource is being deleted"] };
  }
  if (winner.kind === "CloudflareDNS") return { counts: false, reasons: ["an explicit entry beats a route"] };
  if (winner.namespace !== route.namespace) {
    return { counts: false, reasons: [`the name belongs to ${describeSource(winner)}, in another namespace`] };
  }
  return { counts: true, reasons: asked.hold ? [asked.hold.reason] : [] };
}

function routeAskers(hostname: string, preview: Preview, view: ClusterView): Asker[] {
  const scope = routeScope(preview.resource);
  const reader = scope && new RouteReader(view, scope);
  const source = preview.wanted.names.get(hostname)?.source;
  return allRoutes(view).flatMap((route) => {
    const reading = reader?.read(route);
    const asks = source === route || reading?.names.some((name) => name.hostname === hostname);
    if (!asks && !mentions(route, hostname, view)) return [];
    const off = { counts: false, reasons: ["spec.source.gatewayRoutes is absent or not enabled"] };
    return { ...plainSource(route), ...(reading ? standingOf(route, hostname, reading, preview) : off) };
  });
}

export function askersOf(hostname: string, preview: Preview, view: ClusterView): Asker[] {
  const { resource, wanted } = preview;
  const want = wanted.names.get(hostname);
  const standing = {
    counts: want !== undefined && zoneOf(hostname, zoneNames(resource)) !== undefined,
    reasons: want?.state === "held" ? [want.hold.reason] : [],
  };
  const entries = (resource.spec.source?.explicit ?? []).flatMap((entry, index) =>
    normalName(entry.hostname) === hostname
      ? { ...sourceOf(resource), field: `spec.source.explicit[${index}]`, ...standing }
      : [],
  );
  const routes = routeAskers(hostname, preview, view);
  return [...entries, ...routes.sort((a, b) => compareText(describeSource(a), describeSource(b)))];
}
