import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { ClusterLookup, Kind, SourceObject } from "../api/kinds.ts";
import type { Spec } from "../api/spec.ts";
import { routeSource } from "./routes/source.ts";
import type { Source } from "./source.ts";

export type SourceField = Exclude<keyof NonNullable<Spec["source"]>, "explicit">;

/** One source for each field of `spec.source` that selects cluster objects. */
const SOURCES: Record<SourceField, Source> = { gatewayRoutes: routeSource };

export const ALL_SOURCES = Object.entries(SOURCES) as readonly [SourceField, Source][];

export function isEnabled({ spec }: CloudflareDns, field: SourceField): boolean {
  return spec.source?.[field]?.enabled === true;
}

export function enabledSources(resource: CloudflareDns): Source[] {
  return ALL_SOURCES.filter(([field]) => isEnabled(resource, field)).map(([, source]) => source);
}

export function objectsOf({ kinds }: Source, view: ClusterLookup): SourceObject[] {
  return kinds.flatMap((kind): SourceObject[] => [...view[kind].values()]);
}

/** The kinds whose objects can change which names the resource wants. */
export function watchedKinds(resource: CloudflareDns): Kind[] {
  const ofTunnel: Kind[] = resource.spec.tunnelRef ? ["CloudflareTunnel", "ReferenceGrant"] : [];
  const ofSources = enabledSources(resource).flatMap(({ kinds, lookups }) => [...kinds, ...lookups]);
  return [...new Set<Kind>(["CloudflareDNS", ...ofTunnel, ...ofSources])];
}
