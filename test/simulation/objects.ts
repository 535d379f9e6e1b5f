// The Gateway API objects of a cluster, as its API server returns them.
import { GATEWAY_ADDRESSES, NAMESPACES, type Route } from "./oracle.ts";

export const GATEWAY = {
  metadata: { namespace: "dns", name: "gateway", uid: "gateway", resourceVersion: "0" },
  spec: { listeners: [{ name: "http", protocol: "HTTP", port: 80, allowedRoutes: { namespaces: { from: "All" } } }] },
  status: { addresses: GATEWAY_ADDRESSES.map((value) => ({ value })) },
};

export function routeObject({ namespace, hostname, isValid, createdAt }: Route, version: number) {
  const { proxied, ttl } = NAMESPACES[namespace];
  return {
    metadata: {
      namespace,
      name: hostname,
      uid: `${namespace}-${hostname}-${createdAt}`,
      resourceVersion: String(version),
      creationTimestamp: new Date(createdAt).toISOString(),
      annotations: { "cfgate.io/cloudflare-proxied": String(proxied), "cfgate.io/ttl": isValid ? String(ttl) : "soon" },
    },
    spec: { hostnames: [hostname], parentRefs: [{ namespace: "dns", name: "gateway" }] },
  };
}
