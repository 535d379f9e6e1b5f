// What a cluster would have, and a set of manifests lacks.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { GATEWAY_GROUP, type ParentRef } from "../api/gateway.ts";
import { allRoutes, type ClusterView, describeSource } from "../api/kinds.ts";
import { keyOf } from "../api/metadata.ts";
import { addTo } from "../dns/collections.ts";
import { parseDomain } from "../dns/names.ts";
import { firstFew } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import { parentKindOf, resolveParent } from "../sources/routes/parents.ts";
import { routeScope } from "../sources/routes/scope.ts";

const SET_KINDS = ["ListenerSet", "XListenerSet"] as const;

export function missingParents(view: ClusterView): string[] {
  const children = new Map<string, string[]>();
  const check = (ref: ParentRef | undefined, child: string): void => {
    const kind = ref && parentKindOf(ref);
    if (ref && kind && !view[kind].has(keyOf(ref))) addTo(children, describeSource(ref), child);
  };
  for (const route of allRoutes(view)) for (const ref of route.parents) check(ref, describeSource(route));
  for (const kind of SET_KINDS) for (const [key, { parent }] of view[kind]) check(parent, `${kind} ${key}`);
  return [...children].map(
    ([parent, names]) =>
      `${parent} is not among the manifests, so nothing attaches to it: ${firstFew([...new Set(names)])}; add its manifest`,
  );
}

/** The CRD lets any text through, and offline no lookup fails on it. */
export function impossibleZones({ spec }: CloudflareDns): string[] {
  return spec.zones.flatMap(({ name }, index) => {
    const { error } = parseDomain(name);
    return error ? `spec.zones[${index}].name: ${error}` : [];
  });
}

export function addresslessGateways(resource: CloudflareDns, view: ClusterView): string[] {
  const scope = routeScope(resource);
  if (!scope.options.enabled || !scope.followsGateways) return [];
  return [...view.Gateway.values()].flatMap(({ namespace, name }) => {
    const parent = resolveParent(view, scope, { group: GATEWAY_GROUP, kind: "Gateway", namespace, name });
    if (parent.is !== "yes" || parent.value.hold?.status !== "Pending") return [];
    return `the manifest of ${parent.value.description} has no address, so its names cannot be planned; give it status.addresses or the annotation ${KEYS.target}`;
  });
}
