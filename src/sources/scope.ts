import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { ObjectName } from "../api/metadata.ts";
import type { GatewayRoutes } from "../api/spec.ts";
import type { SourceRef } from "../api/status.ts";
import { normalName } from "../dns/names.ts";

/** The part of a resource that decides what its routes ask for. */
export interface RouteScope {
  readonly namespace: string;
  readonly options: GatewayRoutes;
  readonly zones: readonly string[];
  readonly tunnel: ObjectName | undefined;
  readonly followsGateways: boolean;
}

export function sourceOf({ metadata: { namespace, name } }: CloudflareDns): SourceRef {
  return { kind: "CloudflareDNS", namespace, name };
}

export function zoneNames({ spec }: CloudflareDns): string[] {
  return spec.zones.map(({ name }) => normalName(name));
}

export function tunnelOf({ metadata, spec: { tunnelRef } }: CloudflareDns): ObjectName | undefined {
  return tunnelRef && { namespace: tunnelRef.namespace || metadata.namespace, name: tunnelRef.name };
}

/** Undefined when the resource reads no routes. */
export function routeScope(resource: CloudflareDns): RouteScope | undefined {
  const options = resource.spec.source?.gatewayRoutes;
  if (!options?.enabled) return undefined;
  return {
    namespace: resource.metadata.namespace,
    options,
    zones: zoneNames(resource),
    tunnel: tunnelOf(resource),
    followsGateways: resource.spec.gatewayTarget !== undefined,
  };
}
