// The rules of ownership and of what is wanted, written again without the controller's code, to judge it by.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { type DnsRecord, isAddressRecord } from "../support/cloudflare/record.ts";

export const GATEWAY_ADDRESSES = ["192.0.2.1", "192.0.2.3", "2001:db8::1"];
export const EXTERNAL_DNS = "external-dns:legacy";

/** Each route has one hostname. Undefined when routes cannot be read. */
export type Routes = ReadonlyMap<string, "valid" | "mistyped"> | undefined;
export type Wish = { zone: string; targets: string[] } | "held" | undefined;

export function wishFor({ spec }: CloudflareDns, routes: Routes, hostname: string): Wish {
  const zone = spec.zones
    .map(({ name }) => name)
    .sort((a, b) => b.length - a.length)
    .find((name) => hostname.endsWith(`.${name}`));
  const entry = spec.source?.explicit?.find((each) => each.hostname === hostname);
  if (entry) return zone && entry.target ? { zone, targets: [entry.target] } : "held";
  if (!spec.source?.gatewayRoutes?.enabled) return undefined;
  if (!routes) return "held";
  if (!zone || !routes.has(hostname)) return undefined;
  if (routes.get(hostname) === "mistyped") return "held";
  return { zone, targets: spec.externalTarget ? [spec.externalTarget.value] : GATEWAY_ADDRESSES };
}

export function hostnameOf({ name }: { name: string }) {
  return name.replace(/^(_cfgate\.|a-)/, "");
}

export function markerOf({ type, content, comment }: DnsRecord) {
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
  const records = zone.filter((record) => record.type !== "MX" && hostnameOf(record) === hostname);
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
