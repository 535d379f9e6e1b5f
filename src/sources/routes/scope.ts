import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { prefixesOf, tunnelOf } from "../../api/cloudflare-dns.ts";
import type { ObjectName } from "../../api/metadata.ts";
import type { GatewayRoutes } from "../../api/source-spec.ts";

/** The part of a resource that decides what its routes ask for. */
export interface RouteScope {
  readonly namespace: string;
  readonly options: GatewayRoutes;
  readonly prefixes: readonly string[];
  readonly tunnel: ObjectName | undefined;
  readonly followsGateways: boolean;
}

export function routeScope(resource: CloudflareDns): RouteScope {
  const options = resource.spec.source?.gatewayRoutes ?? { enabled: false };
  return {
    namespace: resource.metadata.namespace,
    options,
    prefixes: prefixesOf(resource, options),
    tunnel: tunnelOf(resource),
    followsGateways: resource.spec.gatewayTarget !== undefined,
  };
}
