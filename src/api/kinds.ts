import { type CloudflareDns, toCloudflareDns } from "./cloudflare-dns.ts";
import {
  EXPERIMENTAL_GATEWAY_GROUP,
  GATEWAY_GROUP,
  type Gateway,
  type Grant,
  type ListenerSet,
  type Namespace,
  PARENT_KINDS,
  ROUTE_KINDS,
  type Route,
  type RouteKind,
  toGateway,
  toGrant,
  toListenerSet,
  toNamespace,
  toRoute,
} from "./gateway.ts";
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
}

export type Kind = keyof Projections;

export interface KindInfo<T> {
  readonly group: string;
  readonly plural: string;
  /** Throws a ZodError for an object that cannot be used at all. */
  readonly project: (object: unknown) => T;
}

function routeKind(kind: RouteKind): KindInfo<Route> {
  return { group: GATEWAY_GROUP, plural: `${kind.toLowerCase()}s`, project: (object) => toRoute(kind, object) };
}

export const KINDS: { readonly [K in Kind]: KindInfo<Projections[K]> } = {
  CloudflareDNS: { group: CFGATE_GROUP, plural: "cloudflarednses", project: toCloudflareDns },
  CloudflareTunnel: { group: CFGATE_GROUP, plural: "cloudflaretunnels", project: (o) => tunnelSchema.parse(o) },
  Namespace: { group: "", plural: "namespaces", project: toNamespace },
  ReferenceGrant: { group: GATEWAY_GROUP, plural: "referencegrants", project: toGrant },
  Gateway: { group: GATEWAY_GROUP, plural: "gateways", project: toGateway },
  ListenerSet: { group: GATEWAY_GROUP, plural: "listenersets", project: toListenerSet },
  XListenerSet: { group: EXPERIMENTAL_GATEWAY_GROUP, plural: "xlistenersets", project: toListenerSet },
  HTTPRoute: routeKind("HTTPRoute"),
  GRPCRoute: routeKind("GRPCRoute"),
  TLSRoute: routeKind("TLSRoute"),
  TCPRoute: routeKind("TCPRoute"),
  UDPRoute: routeKind("UDPRoute"),
};

export const ALL_KINDS = Object.keys(KINDS) as readonly Kind[];

/** Objects by kind, then by `namespace/name`. */
export type ClusterObjects = { readonly [K in Kind]: ReadonlyMap<string, Projections[K]> };

export interface ClusterView extends ClusterObjects {
  /** Kinds that are served but cannot be read: an object missing from these may still exist. */
  readonly unreadable: readonly Kind[];
  /** Kinds that the API server does not serve, though objects from when it did may still be stored and in use. */
  readonly unserved?: readonly Kind[];
}

export type ClusterChange = {
  [K in Kind]: { kind: K; key: string; before?: Projections[K]; after?: Projections[K] };
}[Kind];

export function emptyObjects(): { [K in Kind]: Map<string, Projections[K]> } {
  return Object.fromEntries(ALL_KINDS.map((kind) => [kind, new Map()])) as ReturnType<typeof emptyObjects>;
}

export function isRouteKind(kind: string): kind is RouteKind {
  return (ROUTE_KINDS as readonly string[]).includes(kind);
}

export function allRoutes(view: ClusterObjects): Route[] {
  return ([] as Route[]).concat(...ROUTE_KINDS.map((kind) => [...view[kind].values()]));
}

export function routeOf(view: ClusterObjects, source: SourceRef): Route | undefined {
  return isRouteKind(source.kind) ? view[source.kind].get(keyOf(source)) : undefined;
}

/** The UID of a route, a Gateway or a ListenerSet. */
export function uidOf(view: ClusterObjects, source: SourceRef): string | undefined {
  const parentKind = PARENT_KINDS.find((kind) => kind === source.kind);
  return (parentKind ? view[parentKind].get(keyOf(source)) : routeOf(view, source))?.uid;
}

export function describeSource(source: SourceRef): string {
  return `${source.kind} ${keyOf(source)}`;
}

export function isRouteChange(change: ClusterChange): change is Extract<ClusterChange, { kind: RouteKind }> {
  return isRouteKind(change.kind);
}

/** A route serves as its own reference; this leaves the rest of it behind. */
export function plainSource({ kind, namespace, name }: SourceRef): SourceRef {
  return { kind, namespace, name };
}
