// A cluster's objects, as its API server returns them.
import { type Asker, BAD_VALUE, GATEWAY_ADDRESSES, NAMESPACES } from "./oracle.ts";
import { typeOf } from "./sets.ts";

export const GATEWAY = {
  metadata: { namespace: "dns", name: "gateway", uid: "gateway", resourceVersion: "0" },
  spec: { listeners: [{ name: "http", protocol: "HTTP", port: 80, allowedRoutes: { namespaces: { from: "All" } } }] },
  status: { addresses: GATEWAY_ADDRESSES.map((value) => ({ value })) },
};

/** An object as it is stored. Only a DNSEndpoint's generations are of interest. */
export interface Stored {
  asker: Asker;
  version: number;
  generation: number;
  observedGeneration?: number;
}

/** One item for each type. A mistake spoils only the last. */
function endpointsOf({ hostname, family, values, isValid }: Asker) {
  const types = [...new Set(values.map((value) => typeOf(family, value)))];
  return types.map((recordType) => {
    const targets = values.filter((value) => typeOf(family, value) === recordType);
    const isSpoilt = !isValid && recordType === types.at(-1);
    return { dnsName: hostname, recordType, targets: isSpoilt ? [...targets, BAD_VALUE] : targets };
  });
}

function bodyOf({ asker, observedGeneration }: Stored) {
  const { kind, hostname, values } = asker;
  if (kind === "HTTPRoute")
    return { spec: { hostnames: [hostname], parentRefs: [{ namespace: "dns", name: "gateway" }] } };
  if (kind === "DNSEndpoint") return { spec: { endpoints: endpointsOf(asker) }, status: { observedGeneration } };
  const ingress = values.map((value) => (typeOf("address", value) === "CNAME" ? { hostname: value } : { ip: value }));
  const spec = kind === "Ingress" ? { rules: [{ host: hostname }] } : { type: "LoadBalancer" };
  return { spec, status: { loadBalancer: { ingress } } };
}

export function objectOf(stored: Stored) {
  const { kind, namespace, name, hostname, isValid, createdAt } = stored.asker;
  const { proxied, ttl, tags } = NAMESPACES[namespace];
  return {
    metadata: {
      namespace,
      name,
      uid: `${namespace}-${name}-${createdAt}`,
      resourceVersion: String(stored.version),
      generation: stored.generation,
      creationTimestamp: new Date(createdAt).toISOString(),
      annotations: {
        "cfgate.io/cloudflare-proxied": String(proxied),
        "cfgate.io/ttl": isValid || kind === "DNSEndpoint" ? String(ttl) : "soon",
        ...(tags && { "cfgate.io/tags": tags.join() }),
        ...(kind === "Service" && { "cfgate.io/hostname": hostname }),
      },
    },
    ...bodyOf(stored),
  };
}
