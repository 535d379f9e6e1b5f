// Which names a route's author may expect, for `cfdns explain`.

import type { Route } from "../../api/gateway.ts";
import type { SourceView } from "../../api/kinds.ts";
import { keyOf } from "../../api/metadata.ts";
import { normalName } from "../../dns/names.ts";
import { isAnnotatedWith } from "../hostnames.ts";
import { intersect } from "./attachment.ts";

/** Whether the route's author may expect this name, whatever keeps the route from getting it. */
export function mentions(route: Route, hostname: string, view: SourceView): boolean {
  const stated = route.hostnames.map(normalName);
  if (stated.includes(hostname) || isAnnotatedWith(route, hostname)) return true;
  if (stated.length > 0 && !stated.some((name) => intersect(name, { hostname }) === hostname)) return false;
  return route.parents.some((ref) => {
    const parents =
      ref.kind === "Gateway" || ref.kind === "ListenerSet" || ref.kind === "XListenerSet" ? view[ref.kind] : undefined;
    return parents?.get(keyOf(ref))?.listeners.some((listener) => normalName(listener.hostname ?? "") === hostname);
  });
}
