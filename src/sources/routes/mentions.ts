// Which names a route's author may expect, for `cfdns explain`.

import type { Route } from "../../api/gateway.ts";
import type { SourceView } from "../../api/kinds.ts";
import { keyOf, valueAt } from "../../api/metadata.ts";
import { normalName } from "../../dns/names.ts";
import { commaList } from "../../dns/text.ts";
import { EXTERNAL_DNS_KEYS, KEYS } from "../../keys/registry.ts";
import { readAnnotation } from "../annotations.ts";
import { intersect } from "./attachment.ts";

function annotationLists({ annotations }: Route, key: string, hostname: string): boolean {
  // A list that is wrongly separated by spaces still shows what its author meant.
  return commaList(valueAt(annotations, key)?.replace(/[\s;]/g, ",")).map(normalName).includes(hostname);
}

/** Whether the route's author may expect this name, whatever keeps the route from getting it. */
export function mentions(route: Route, hostname: string, view: SourceView): boolean {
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

/** How the route's hostname annotations keep it from asking for a name that it mentions. */
export function annotationReasons(route: Route, hostname: string, externalDns: boolean): string[] {
  if (valueAt(route.annotations, KEYS.hostname) !== undefined && !annotationLists(route, KEYS.hostname, hostname)) {
    return [`its annotation ${KEYS.hostname} replaces its other hostnames`];
  }
  const foreignKey = EXTERNAL_DNS_KEYS.hostname.find((key) => annotationLists(route, key, hostname));
  if (foreignKey && !externalDns) return [`${foreignKey} is read only with externalDnsAnnotations`];
  const source = readAnnotation(route.annotations, "hostnameSource", externalDns);
  return source?.value ? [`its annotation ${source.key} is ${source.value}`] : [];
}
