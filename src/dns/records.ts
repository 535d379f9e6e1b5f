import ipaddr from "ipaddr.js";
import { groupBy } from "./collections.ts";
import { normalName, parseDomain } from "./names.ts";
import { compareText, type Parsed, quote } from "./text.ts";

export const DATA_TYPES = ["A", "AAAA", "CNAME"] as const;
export type DataType = (typeof DATA_TYPES)[number];

export const AUTO_TTL = 1;

export interface Target {
  readonly type: DataType;
  readonly content: string;
  /** Cloudflare's proxy cannot reach it. */
  readonly isPrivate: boolean;
}

/** What cfdns decides about a record. */
export interface RecordValues {
  readonly type: string;
  readonly name: string;
  readonly content: string;
  readonly proxied: boolean;
  readonly ttl: number;
}

/** A record in a zone, in normal form. */
export interface DnsRecord extends RecordValues {
  readonly id: string;
  readonly comment: string;
  readonly createdOn: string;
  readonly readOnly: boolean;
  /** Kept only so that the log of a change can restore the record. */
  readonly tags?: readonly unknown[];
  readonly settings?: object;
}

/** A zone's records by name. */
export type ZoneRecords = ReadonlyMap<string, readonly DnsRecord[]>;

const PRIVATE_RANGES = new Set(["private", "carrierGradeNat", "loopback", "linkLocal", "uniqueLocal"]);

export function isData({ type }: { readonly type: string }): boolean {
  return type === "A" || type === "AAAA" || type === "CNAME";
}

// A URL's host is in RFC 5952 form. ipaddr.js takes octal and zone suffixes, and reads `::1.2.3.4` as `::ffff:1.2.3.4`.
function normalIpv6(text: string): string | undefined {
  return URL.parse(`http://[${text}]`)?.hostname.slice(1, -1);
}

/** The value decides the type. */
export function parseTarget(text: string): Parsed<Target> {
  const value = text.trim();
  if (ipaddr.IPv4.isValidFourPartDecimal(value)) {
    return { value: { type: "A", content: value, isPrivate: PRIVATE_RANGES.has(ipaddr.IPv4.parse(value).range()) } };
  }
  const ipv6 = ipaddr.IPv6.isValid(value) ? normalIpv6(value) : undefined;
  if (ipv6 !== undefined) {
    return { value: { type: "AAAA", content: ipv6, isPrivate: PRIVATE_RANGES.has(ipaddr.IPv6.parse(ipv6).range()) } };
  }
  const name = parseDomain(value).value;
  if (name !== undefined) return { value: { type: "CNAME", content: name, isPrivate: false } };
  return { error: `${quote(text)} is not an IPv4 address, an IPv6 address or a DNS name` };
}

export function isIpAddress(text: string): boolean {
  return (parseTarget(text).value?.type ?? "CNAME") !== "CNAME";
}

export function normalContent(type: string, content: string): string {
  if (type === "CNAME") return normalName(content);
  if (type === "AAAA") return normalIpv6(content) ?? content;
  return content;
}

/** All the addresses; with none, the first hostname in name order, since a name can have only one CNAME. */
export function uniteTargets(targets: readonly Target[]): readonly Target[] {
  const distinct = [...new Map(targets.map((target) => [target.content, target])).values()].sort(compareTargets);
  const addresses = distinct.filter(({ type }) => type !== "CNAME");
  return addresses.length > 0 ? addresses : distinct.slice(0, 1);
}

export function compareTargets(a: Pick<RecordValues, "type" | "content">, b: typeof a): number {
  return compareText(a.type, b.type) || compareText(a.content, b.content);
}

export function isTunnel({ content }: Target): boolean {
  return content.endsWith(".cfargotunnel.com");
}

export function sameValues(a: Omit<RecordValues, "name">, b: typeof a): boolean {
  return a.type === b.type && a.content === b.content && a.proxied === b.proxied && a.ttl === b.ttl;
}

export function describeValues({ content, proxied, ttl }: Pick<RecordValues, "content" | "proxied" | "ttl">): string {
  return `${content} (${proxied ? "proxied" : `unproxied, TTL ${ttl === AUTO_TTL ? "auto" : ttl}`})`;
}

/** Oldest first. Cloudflare's times have microseconds, which a Date would lose. */
export function compareAge(a: DnsRecord, b: DnsRecord): number {
  const fraction = ({ createdOn }: DnsRecord): number => Number(/\.\d+/.exec(createdOn)?.[0] ?? 0);
  return Date.parse(a.createdOn) - Date.parse(b.createdOn) || fraction(a) - fraction(b) || compareText(a.id, b.id);
}

export function indexByName(records: Iterable<DnsRecord>): Map<string, DnsRecord[]> {
  return groupBy(records, ({ name }) => name);
}
