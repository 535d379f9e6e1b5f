// A cluster's objects, as its API server returns them.
import { ipv6Ttl, NAMESPACES } from "./oracle.ts";
import { typeOf } from "./sets.ts";
import { type Asker, BAD_VALUE, GATEWAY_ADDRESSES, type Gateway, LISTENER, type Tunnel } from "./view.ts";

export const TUNNEL = "tunnel";

export const NAMESPACE_OBJECTS = ["dns", ...Object.keys(NAMESPACES)].map((name) => ({
  metadata: { name, uid: name, resourceVersion: "0" },
}));

export function gatewayObject({ name, listener }: Gateway, version: number) {
  const annotations = name === "edge" ? { "cfgate.io/tunnel-ref": TUNNEL } : {};
  const allowedRoutes = { namespaces: { from: "All" } };
  return {
    metadata: { namespace: "dns", name, uid: name, resourceVersion: String(version), annotations },
    spec: { listeners: [{ name: listener, protocol: "HTTP", port: 80, allowedRoutes }] },
    status: { addresses: GATEWAY_ADDRESSES.map((value) => ({ value })) },
  };
}

export function tunnelObject({ name, domain, isStated }: Tunnel, version: number) {
  return {
    metadata: { namespace: "dns", name: TUNNEL, uid: name, generation: 1, resourceVersion: String(version) },
    spec: { tunnel: { name } },
    status: isStated ? { tunnelDomain: domain } : {},
  };
}

/** An object as it is stored. Only a DNSEndpoint's generations are of interest. */
export interface Stored {
  asker: Asker;
  version: number;
  generation: number;
  observedGeneration?: number;
}

/** One item for each type. A mistake spoils only the last. */
function endpointsOf({ namespace, hostname, family, values, isValid }: Asker) {
  const types = [...new Set(values.map((value) => typeOf(family, value)))];
  return types.map((recordType) => {
    const targets = values.filter((value) => typeOf(family, value) === recordType);
    const isSpoilt = !isValid && recordType === types.at(-1);
    const recordTTL = recordType === "AAAA" ? ipv6Ttl(NAMESPACES[namespace]) : undefined;
    return { dnsName: hostname, recordType, recordTTL, targets: isSpoilt ? [...targets, BAD_VALUE] : targets };
  });
}

function bodyOf({ asker, observedGeneration }: Stored) {
  const { kind, side, hostname, values } = asker;
  if (kind === "HTTPRoute")
    return { spec: { hostnames: [hostname], parentRefs: [{ namespace: "dns", name: side, sectionName: LISTENER }] } };
  if (kind === "DNSEndpoint") return { spec: { endpoints: endpointsOf(asker) }, status: { observedGeneration } };
  const ingress = values.map((value) => (typeOf("address", value) === "CNAME" ? { hostname: value } : { ip: value }));
  const spec = kind === "Ingress" ? { ingressClassName: side, rules: [{ host: hostname }] } : { type: "LoadBalancer" };
  return { spec, status: { loadBalancer: { ingress } } };
}

export function objectOf(stored: Stored) {
  const { kind, namespace, name, side, hostname, isValid, createdAt } = stored.asker;
  const { proxied, ttl, tags } = NAMESPACES[namespace];
  return {
    metadata: {
      namespace,
      name,
      uid: `${namespace}-${name}-${createdAt}`,
      resourceVersion: String(stored.version),
      generation: stored.generation,
      creationTimestamp: new Date(createdAt).toISOString(),
      labels: { side },
      annotations: {
        side,
        "cfgate.io/cloudflare-proxied": String(proxied),
        "cfgate.io/ttl": isValid || kind === "DNSEndpoint" ? String(ttl) : "soon",
        ...(tags && { "cfgate.io/tags": tags.join() }),
        ...(kind === "Service" && { "cfgate.io/hostname": hostname }),
      },
    },
    ...bodyOf(stored),
  };
}
