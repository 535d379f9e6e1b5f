// The rules of ownership and of what is wanted, written again without the controller's code, to judge it by.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { type DnsRecord, isAddressRecord } from "../support/cloudflare/record.ts";

export const GATEWAY_ADDRESSES = ["192.0.2.1", "192.0.2.3", "2001:db8::1"];
export const EXTERNAL_DNS = "external-dns:legacy";

/** What each namespace's routes ask for. No two agree, so a record shows whose it is. */
export const NAMESPACES = {
  red: { proxied: true, ttl: 1 },
  green: { proxied: false, ttl: 120 },
  blue: { proxied: false, ttl: 300 },
};
export type Namespace = keyof typeof NAMESPACES;

export interface Route {
  namespace: Namespace;
  hostname: string;
  isValid: boolean;
  createdAt: number;
}

/** Undefined when routes cannot be read. */
export type Routes = readonly Route[] | undefined;
/** `askers` are the valid routes, of which one decides the settings. An explicit entry has none. */
export type Wish = { zone: string; targets: string[]; askers?: Route[] } | "held" | undefined;

export function zoneFor({ spec }: CloudflareDns, hostname: string) {
  return spec.zones
    .map(({ name }) => name)
    .sort((a, b) => b.length - a.length)
    .find((name) => hostname.endsWith(`.${name}`));
}

export function entryFor({ spec }: CloudflareDns, hostname: string) {
  return spec.source?.explicit?.find((each) => each.hostname === hostname);
}

export function wishFor(resource: CloudflareDns, routes: Routes, hostname: string): Wish {
  const { spec } = resource;
  const [zone, entry] = [zoneFor(resource, hostname), entryFor(resource, hostname)];
  if (entry) return zone && entry.target ? { zone, targets: [entry.target] } : "held";
  if (!spec.source?.gatewayRoutes?.enabled) return undefined;
  if (!routes) return "held";
  const asking = routes.filter((route) => route.hostname === hostname);
  if (!zone || asking.length === 0) return undefined;
  const askers = asking.filter(({ isValid }) => isValid);
  if (askers.length === 0) return "held";
  return { zone, targets: spec.externalTarget ? [spec.externalTarget.value] : GATEWAY_ADDRESSES, askers };
}

export function hasSettingsOf(namespace: Namespace, { proxied, ttl }: { proxied?: boolean; ttl?: number }) {
  return NAMESPACES[namespace].proxied === proxied && NAMESPACES[namespace].ttl === ttl;
}

/** The NS records at the name or above it. The simulated zones have none at their apex. */
export function delegationsOver(zone: readonly DnsRecord[], hostname: string) {
  return zone.filter(({ type, name }) => type === "NS" && `.${hostname}`.endsWith(`.${name}`));
}

export function hostnameOf({ name }: { name: string }) {
  return name.replace(/^(_cfgate\.|a-)/, "");
}

export function markerOf({ type, content, comment }: { type: string; content: string; comment?: string | null }) {
  if (content.includes("heritage=external-dns")) return EXTERNAL_DNS;
  return /cfgate\/owner=([^,"]+)/.exec((type === "TXT" ? content : comment) ?? "")?.[1];
}

export function ownerIdOf({ status }: CloudflareDns) {
  return status?.ownerId ?? "not yet saved";
}

export function mayDelete({ spec }: CloudflareDns) {
  return spec.policy === "sync" && spec.cleanupPolicy?.deleteOnRouteRemoval !== false;
}

export function leavesRecords({ metadata, spec }: CloudflareDns) {
  return spec.policy !== "sync" || metadata.annotations?.["cfgate.io/deletion-policy"] === "orphan";
}

/** The records that concern one name, as one resource must regard them. */
export function standing(resource: CloudflareDns, zone: readonly DnsRecord[], hostname: string) {
  const { annotations = {}, deletionTimestamp } = resource.metadata;
  const listed = (key: string) => (deletionTimestamp ? [] : (annotations[key]?.split(",") ?? []));
  const formerOwners = listed("cfgate.io/adopt-from");
  const takesUnmarked = listed("cfgate.io/adopt-existing").some((item) => item === "true" || item === hostname);
  const records = zone.filter((record) => !["MX", "NS"].includes(record.type) && hostnameOf(record) === hostname);
  const registered = records.some((record) => markerOf(record) === EXTERNAL_DNS);
  const found = { own: [] as DnsRecord[], adoptable: [] as DnsRecord[], obstacles: [] as DnsRecord[] };
  for (const record of records) {
    const holder = markerOf(record) ?? (registered && record.type === "A" ? EXTERNAL_DNS : undefined);
    const adoptable = holder
      ? formerOwners.includes(holder)
      : takesUnmarked && (!registered || formerOwners.includes(EXTERNAL_DNS));
    if (holder === ownerIdOf(resource)) found.own.push(record);
    else if (adoptable) found.adoptable.push(record);
    else if (holder !== EXTERNAL_DNS || isAddressRecord(record)) found.obstacles.push(record);
  }
  const rivals = found.obstacles.filter((record) => markerOf(record) !== undefined);
  return { ...found, rivals, registered };
}

export function typeOf(target: string): string {
  if (target.includes(":")) return "AAAA";
  return /^[\d.]+$/.test(target) ? "A" : "CNAME";
}
