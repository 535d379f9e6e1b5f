// Sorts the records at one name into ours and other people's.

import { isAddress } from "../dns/record-types.ts";
import type { DnsRecord, ZoneRecords } from "../dns/records.ts";
import { claimName, type Marker, ownersMentioned, readClaim, readComment } from "./markers.ts";
import type { Owner } from "./owner.ts";
import { type Affix, type RegistryOwner, registryMarkers } from "./registries.ts";

export type ForeignOwner =
  | { readonly kind: "resource"; readonly ownerId: string; readonly resource?: string }
  | RegistryOwner
  | { readonly kind: "cloudflare" }
  | { readonly kind: "delegation" }
  /** A marker that cannot be read, or a stray TXT where the claim belongs. */
  | { readonly kind: "unreadable" }
  | { readonly kind: "nobody" };

/** Where a record stands: at the name, at its claim's name, or in another tool's registry. */
export type Surface = "record" | "claim" | "registry";

export interface Foreign {
  readonly surface: Surface;
  readonly record: DnsRecord;
  readonly foreignOwner: ForeignOwner;
}

export interface Ownership {
  readonly records: readonly DnsRecord[];
  readonly claims: readonly DnsRecord[];
  readonly foreign: readonly Foreign[];
}

export interface Viewpoint {
  readonly owner: Pick<Owner, "id" | "prefix" | "claim">;
  readonly affix: Affix;
  /** Also report registry markers that stand beside no unmarked record. */
  readonly seeksRegistries: boolean;
}

const NO_RECORDS: readonly DnsRecord[] = [];

export function isOurRecord(record: DnsRecord, ownerId: string): boolean {
  if (!isAddress(record) || record.readOnly) return false;
  const marker = readComment(record.comment);
  return marker.kind === "owner" && marker.ownerId === ownerId;
}

export function isOurClaim(record: DnsRecord, owner: Viewpoint["owner"]): boolean {
  if (record.type !== "TXT" || record.readOnly) return false;
  if (record.content === owner.claim) return true;
  const marker = readClaim(record.content);
  return marker.kind === "owner" && marker.ownerId === owner.id;
}

function foreignOwnerOf(record: DnsRecord, marker: Marker, unmarked: ForeignOwner): ForeignOwner {
  if (record.readOnly) return { kind: "cloudflare" };
  switch (marker.kind) {
    case "owner":
      return { kind: "resource", ownerId: marker.ownerId, resource: marker.resource };
    case "malformed":
      return { kind: "unreadable" };
    case "none":
      return unmarked;
  }
}

/** Beside our claim, a garbled comment that names no other owner is one of ours that someone has edited. */
function unlessEdited(item: Foreign, ownerId: string): Foreign {
  if (item.surface !== "record" || item.foreignOwner.kind !== "unreadable") return item;
  const isOurs = ownersMentioned(item.record.comment).every((mentioned) => ownerId.startsWith(mentioned));
  return isOurs ? { ...item, foreignOwner: { kind: "nobody" } } : item;
}

function withRegistries(foreign: readonly Foreign[], zone: ZoneRecords, hostname: string, affix: Affix): Foreign[] {
  // With no record of theirs at `a-app`, what looks like its old-format marker may be the marker of `app`.
  const isOccupied = foreign.some(({ surface }) => surface === "record");
  const markers = registryMarkers(zone, hostname, affix).filter(({ type }) => type !== undefined || isOccupied);
  const attributed = foreign.map((item) => {
    const marker =
      item.foreignOwner.kind === "nobody" &&
      markers.find(({ type }) => (type ?? item.record.type) === item.record.type);
    return marker ? { ...item, foreignOwner: marker.foreignOwner } : item;
  });
  return [
    ...attributed,
    ...markers.map(({ record, foreignOwner }) => ({ surface: "registry" as const, record, foreignOwner })),
  ];
}

export function ownershipOf(
  zone: ZoneRecords,
  hostname: string,
  { owner, affix, seeksRegistries }: Viewpoint,
): Ownership {
  const records: DnsRecord[] = [];
  const claims: DnsRecord[] = [];
  const foreign: Foreign[] = [];
  for (const record of zone.get(hostname) ?? NO_RECORDS) {
    if (isOurRecord(record, owner.id)) records.push(record);
    else if (isAddress(record)) {
      foreign.push({
        surface: "record",
        record,
        foreignOwner: foreignOwnerOf(record, readComment(record.comment), { kind: "nobody" }),
      });
    }
  }
  for (const record of zone.get(claimName(owner.prefix, hostname)) ?? NO_RECORDS) {
    if (isOurClaim(record, owner)) claims.push(record);
    else if (record.type === "TXT") {
      foreign.push({
        surface: "claim",
        record,
        foreignOwner: foreignOwnerOf(record, readClaim(record.content), { kind: "unreadable" }),
      });
    }
  }
  const others = claims.length > 0 ? foreign.map((item) => unlessEdited(item, owner.id)) : foreign;
  const lookFurther = seeksRegistries || others.some(({ foreignOwner }) => foreignOwner.kind === "nobody");
  return { records, claims, foreign: lookFurther ? withRegistries(others, zone, hostname, affix) : others };
}

/** An NS record at the name or above it. Those of the zone's `apex` delegate nothing. */
export function delegationOver(zone: ZoneRecords, hostname: string, apex: string): Foreign | undefined {
  for (let name = hostname; name.length > apex.length; name = name.slice(name.indexOf(".") + 1)) {
    const record = zone.get(name)?.find(({ type }) => type === "NS");
    if (record) return { surface: "record", record, foreignOwner: { kind: "delegation" } };
  }
  return undefined;
}

/** The hostnames in a zone that carry one of the owner's markers, apart from those that `skip` has. */
export function markedNames(zone: ZoneRecords, owner: Viewpoint["owner"], skip: ReadonlySet<string>): Set<string> {
  const names = new Set<string>();
  const stem = claimName(owner.prefix, "");
  for (const [name, records] of zone) {
    if (name.startsWith(stem)) {
      const hostname = name.slice(stem.length);
      if (!skip.has(hostname) && records.some((record) => isOurClaim(record, owner))) names.add(hostname);
    }
    if (!skip.has(name) && records.some((record) => isOurRecord(record, owner.id))) names.add(name);
  }
  return names;
}

export function isMarked({ records, claims }: Ownership): boolean {
  return records.length > 0 || claims.length > 0;
}
