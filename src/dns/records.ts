import { groupBy } from "./collections.ts";
import type { RecordType } from "./record-types.ts";
import { ADDRESS_TYPES, rulesFor, standsAlone, TYPE_RULES } from "./record-types.ts";
import { compareText, type Parsed, quote } from "./text.ts";

export const AUTO_TTL = 1;

export interface Target {
  readonly type: RecordType;
  readonly content: string;
}

/** The records of one type at one name, which are planned as a whole. */
export interface RecordSet {
  readonly type: RecordType;
  readonly records: readonly RecordValues[];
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

/** The value decides the type. */
export function parseTarget(text: string): Parsed<Target> {
  for (const type of ADDRESS_TYPES) {
    const content = TYPE_RULES[type].parse(text.trim());
    if (content !== undefined) return { value: { type, content } };
  }
  return { error: `${quote(text)} is not an IPv4 address, an IPv6 address or a DNS name` };
}

export function isIpAddress(text: string): boolean {
  return (parseTarget(text).value?.type ?? "CNAME") !== "CNAME";
}

export function normalContent(type: string, content: string): string {
  return rulesFor(type)?.normalise(content) ?? content;
}

/** All that can share a name; with none of those, the first in name order. */
export function uniteTargets(targets: readonly Target[]): readonly Target[] {
  const distinct = [...new Map(targets.map((target) => [target.content, target])).values()].sort(compareTargets);
  const sharing = distinct.filter((target) => !standsAlone(target));
  return sharing.length > 0 ? sharing : distinct.slice(0, 1);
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
