import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { ClusterLookup, Kind, SourceView } from "../api/kinds.ts";
import type { SourceObject } from "../api/source-object.ts";
import type { Spec } from "../api/spec.ts";
import { dnsEndpointSource } from "./dns-endpoints.ts";
import { FilteredReader } from "./hostname-filter.ts";
import { ingressSource } from "./ingresses.ts";
import { routeSource } from "./routes/source.ts";
import { serviceSource } from "./services.ts";
import type { Source, SourceReader } from "./source.ts";

export type SourceField = Exclude<
  keyof NonNullable<Spec["source"]>,
  "explicit" | "records" | "hostnameFilter" | "externalDnsPrefix"
>;

/** One source for each field of `spec.source` that selects cluster objects. */
const SOURCES: Record<SourceField, Source> = {
  gatewayRoutes: routeSource,
  ingresses: ingressSource,
  services: serviceSource,
  dnsEndpoints: dnsEndpointSource,
};

export const ALL_SOURCES = Object.entries(SOURCES) as readonly [SourceField, Source][];

export function isEnabled({ spec }: CloudflareDns, field: SourceField): boolean {
  return spec.source?.[field]?.enabled === true;
}

export function enabledSources(resource: CloudflareDns): Source[] {
  return ALL_SOURCES.filter(([field]) => isEnabled(resource, field)).map(([, source]) => source);
}

export function readerOf(source: Source, resource: CloudflareDns, view: SourceView): SourceReader {
  const [reader, filter] = [source.readerFor(resource, view), resource.spec.source?.hostnameFilter];
  return filter ? new FilteredReader(reader, filter, resource) : reader;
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

export function readsKind(resource: CloudflareDns, kind: string): boolean {
  return enabledSources(resource).some(({ kinds }) => kinds.some((each) => each === kind));
}
