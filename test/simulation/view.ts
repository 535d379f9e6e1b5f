// A cluster's objects, in the judges' terms.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { Family } from "./sets.ts";

/** For each kind that asks for names: its field under `spec.source`, and its path. */
export const KINDS = {
  HTTPRoute: { field: "gatewayRoutes", plural: "httproutes" },
  Ingress: { field: "ingresses", plural: "ingresses" },
  Service: { field: "services", plural: "services" },
  DNSEndpoint: { field: "dnsEndpoints", plural: "dnsendpoints" },
} as const;
export type Kind = keyof typeof KINDS;
export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export type Namespace = "red" | "green" | "blue";

/** An object's label and annotation `side`, an Ingress's class, and the name of a route's Gateway. */
export const SIDES = ["edge", "inner"] as const;
export type Side = (typeof SIDES)[number];

/** The `sectionName` of every route. */
export const LISTENER = "http";
export const GATEWAY_ADDRESSES = ["192.0.2.1", "192.0.2.3", "2001:db8::1"];
/** No type takes it as a value. */
export const BAD_VALUE = "heritage=cfgate";

/** An object that asks for one name. */
export interface Asker {
  kind: Kind;
  namespace: Namespace;
  name: string;
  side: Side;
  hostname: string;
  family: Family;
  /** A DNSEndpoint's targets, or a load balancer's addresses, of which there may be none yet. */
  values: readonly string[];
  isValid: boolean;
  createdAt: number;
}

/** Only `edge` is annotated as the tunnel's. */
export interface Gateway {
  name: Side;
  listener: string;
}

/** A cluster's one CloudflareTunnel. Without `isStated`, only Cloudflare knows its domain. */
export interface Tunnel {
  name: string;
  domain: string;
  isStated: boolean;
}

/** What objects and resources refer to. */
export interface Referents {
  /** Undefined while they have not been read. */
  gateways: readonly Gateway[] | undefined;
  tunnel: Tunnel | undefined;
}

/** What is known of a cluster's objects. */
export interface View extends Referents {
  askers: readonly Asker[];
  unread: readonly Kind[];
}

export function kindsOf({ spec }: CloudflareDns) {
  return ALL_KINDS.filter((kind) => spec.source?.[KINDS[kind].field]?.enabled);
}

export function isSameObject(a: Asker, b: Asker) {
  return a.namespace === b.namespace && a.name === b.name && a.createdAt === b.createdAt;
}
