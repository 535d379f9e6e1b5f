import { type CloudflareDns, toCloudflareDns } from "./cloudflare-dns.ts";
import type { Confinable } from "./confinement.ts";
import { type DnsEndpoint, toDnsEndpoint } from "./dns-endpoint.ts";
import {
  EXPERIMENTAL_GATEWAY_GROUP,
  GATEWAY_GROUP,
  type Gateway,
  type Grant,
  type ListenerSet,
  type Namespace,
  ROUTE_KINDS,
  type Route,
  type RouteKind,
  toGateway,
  toGrant,
  toListenerSet,
  toNamespace,
  toRoute,
} from "./gateway.ts";
import { type Ingress, type Service, toIngress, toService } from "./load-balancers.ts";
import { keyOf } from "./metadata.ts";
import type { SourceRef } from "./status.ts";
import { type Tunnel, tunnelSchema } from "./tunnel.ts";

export const CFGATE_GROUP = "cfgate.io";

/** Every kind that cfdns reads, and what it keeps of each. */
export interface Projections extends Record<RouteKind, Route> {
  CloudflareDNS: CloudflareDns;
  CloudflareTunnel: Tunnel;
  Namespace: Namespace;
  ReferenceGrant: Grant;
  Gateway: Gateway;
  ListenerSet: ListenerSet;
  XListenerSet: ListenerSet;
  Ingress: Ingress;
  Service: Service;
  DNSEndpoint: DnsEndpoint;
}

export type Kind = keyof Projections;

/** The kinds whose objects can ask for names. */
export type SourceKind = { [K in Kind]: Projections[K] extends { createdAt: string } ? K : never }[Kind];

export interface KindInfo<T> {
  readonly group: string;
  readonly plural: string;
  /** Its status says where names point, so that a manifest's status counts too. */
  readonly hasAddresses?: true;
  /** Undefined for an object of which nothing is kept. Throws a ZodError for one that cannot be used at all. */
  readonly project: (object: unknown) => T | undefined;
}

function routeKind(kind: RouteKind): KindInfo<Route> {
  return { group: GATEWAY_GROUP, plural: `${kind.toLowerCase()}s`, project: (object) => toRoute(kind, object) };
}

export const KINDS: { readonly [K in Kind]: KindInfo<Projections[K]> } = {
  CloudflareDNS: { group: CFGATE_GROUP, plural: "cloudflarednses", project: toCloudflareDns },
  CloudflareTunnel: { group: CFGATE_GROUP, plural: "cloudflaretunnels", project: (o) => tunnelSchema.parse(o) },
  Namespace: { group: "", plural: "namespaces", project: toNamespace },
  ReferenceGrant: { group: GATEWAY_GROUP, plural: "referencegrants", project: toGrant },
  Gateway: { group: GATEWAY_GROUP, plural: "gateways", hasAddresses: true, project: toGateway },
  ListenerSet: { group: GATEWAY_GROUP, plural: "listenersets", project: toListenerSet },
  XListenerSet: { group: EXPERIMENTAL_GATEWAY_GROUP, plural: "xlistenersets", project: toListenerSet },
  HTTPRoute: routeKind("HTTPRoute"),
  GRPCRoute: routeKind("GRPCRoute"),
  TLSRoute: routeKind("TLSRoute"),
  TCPRoute: routeKind("TCPRoute"),
  UDPRoute: routeKind("UDPRoute"),
  Ingress: { group: "networking.k8s.io", plural: "ingresses", hasAddresses: true, project: toIngress },
  Service: { group: "", plural: "services", hasAddresses: true, project: toService },
  DNSEndpoint: { group: "externaldns.k8s.io", plural: "dnsendpoints", project: toDnsEndpoint },
};

export const ALL_KINDS = Object.keys(KINDS) as readonly Kind[];

/** Objects by kind, then by `namespace/name`. */
export type ClusterObjects = { readonly [K in Kind]: ReadonlyMap<string, Projections[K]> };

/** The ways in which a source may look at the cluster. They are few, so that what it looked at can be tracked. */
export type ClusterLookup = {
  readonly [K in Kind]: Pick<ReadonlyMap<string, Projections[K]>, "get" | "has" | "values">;
};

export interface KindAvailability extends Confinable {
  /** Kinds that are served but cannot be read: an object missing from these may still exist. */
  readonly unreadable: readonly Kind[];
  /** Kinds that the API server does not serve or is removing, though objects from when it did may still be stored and in use. */
  readonly unserved?: readonly Kind[];
}

export interface ClusterView extends ClusterObjects, KindAvailability {}
export interface SourceView extends ClusterLookup, KindAvailability {}

export type ClusterChange = {
  [K in Kind]: { kind: K; key: string; before?: Projections[K]; after?: Projections[K] };
}[Kind];

export function emptyObjects(): { [K in Kind]: Map<string, Projections[K]> } {
  return Object.fromEntries(ALL_KINDS.map((kind) => [kind, new Map()])) as ReturnType<typeof emptyObjects>;
}

export function isKind(kind: string): kind is Kind {
  return Object.hasOwn(KINDS, kind);
}

export function isRouteKind(kind: string): kind is RouteKind {
  return (ROUTE_KINDS as readonly string[]).includes(kind);
}

export function allRoutes(view: ClusterLookup): Route[] {
  return ROUTE_KINDS.flatMap((kind) => [...view[kind].values()]);
}

export function objectOf(view: ClusterObjects, ref: SourceRef): Projections[Kind] | undefined {
  return isKind(ref.kind) ? view[ref.kind].get(keyOf(ref)) : undefined;
}

export function isSourceObject(object: Projections[Kind] | undefined): object is Projections[SourceKind] {
  return object !== undefined && "createdAt" in object;
}

export function describeSource(source: SourceRef): string {
  return `${source.kind} ${keyOf(source)}`;
}

/** An object serves as its own reference; this leaves the rest of it behind. */
export function plainSource({ kind, namespace, name }: SourceRef): SourceRef {
  return { kind, namespace, name };
}

export function isSameSource(a: SourceRef, b: SourceRef): boolean {
  return a.kind === b.kind && a.namespace === b.namespace && a.name === b.name;
}
