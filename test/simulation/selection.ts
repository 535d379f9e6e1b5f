// Which objects a resource takes names from, written again without the controller's code.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { typeOf } from "./sets.ts";
import { type Asker, KINDS, LISTENER, type View } from "./view.ts";

/** By the options that every source has. Each selector here is `side=` and a side. */
export function matches({ spec }: CloudflareDns, { kind, namespace, side }: Asker) {
  const options = spec.source?.[KINDS[kind].field];
  if (!options?.enabled) return false;
  const { labelSelector, annotationSelector, annotationFilter, namespaceSelector } = options;
  return (
    [labelSelector, annotationSelector, annotationFilter].every((text) => !text || text === `side=${side}`) &&
    (namespaceSelector?.matchNames?.includes(namespace) ?? true)
  );
}

function passesOwnOptions({ spec: { source, tunnelRef } }: CloudflareDns, { kind, side, family, values }: Asker) {
  if (kind === "Ingress") return source?.ingresses?.ingressClassNames?.includes(side) ?? true;
  if (kind === "HTTPRoute")
    return source?.gatewayRoutes?.gatewayRefs?.some(({ name }) => name === side) ?? (!tunnelRef || side === "edge");
  const types: readonly string[] = source?.dnsEndpoints?.recordTypes ?? [];
  return kind === "Service" || values.every((value) => types.includes(typeOf(family, value)));
}

function passesFilter({ spec }: CloudflareDns, { hostname }: Asker) {
  return !spec.source?.hostnameFilter?.exclude?.includes(hostname);
}

export function selects(resource: CloudflareDns, asker: Asker) {
  return matches(resource, asker) && passesOwnOptions(resource, asker) && passesFilter(resource, asker);
}

export function isAttached({ gateways }: View, { kind, side }: Asker) {
  return (
    kind !== "HTTPRoute" || gateways?.some(({ name, listener }) => name === side && listener === LISTENER) === true
  );
}

/** A route that lacks its listener, or its Gateway, of which nobody can then say whether it would count. */
export function isStranded(resource: CloudflareDns, view: View, asker: Asker) {
  if (isAttached(view, asker) || !matches(resource, asker)) return false;
  return passesOwnOptions(resource, asker) || !view.gateways?.some(({ name }) => name === asker.side);
}

/** Whether an entry of `gatewayRefs` names no Gateway. */
export function lacksGateway({ spec }: CloudflareDns, { gateways = [] }: View) {
  const { enabled, gatewayRefs = [] } = spec.source?.gatewayRoutes ?? {};
  return enabled === true && gatewayRefs.some((ref) => !gateways.some(({ name }) => name === ref.name));
}

export function lacksTunnel({ spec }: CloudflareDns, { tunnel }: View) {
  return spec.tunnelRef !== undefined && !tunnel;
}
