// The rules of ownership, written again without the controller's code, to judge it by.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { DnsRecord } from "../support/cloudflare/record.ts";
import { concerns, type Fields, isData, isMarker, type RecordSet } from "./sets.ts";

export const EXTERNAL_DNS = "external-dns:legacy";
export const SWEEP = "cfgate.io/sweep";

export type Standing = ReturnType<typeof standing>;

export function markerOf(record: Fields) {
  const text = (isMarker(record) ? record.content : record.comment) ?? "";
  return text.includes("heritage=external-dns") ? EXTERNAL_DNS : /cfgate\/owner=([^,"]+)/.exec(text)?.[1];
}

export function ownerIdOf({ status }: CloudflareDns) {
  return status?.ownerId ?? "not yet saved";
}

/** The resource as one that may adopt just what it sweeps. Undefined if it sweeps nothing. */
export function asSweeper(resource: CloudflareDns): CloudflareDns | undefined {
  const owners = resource.metadata.annotations?.[SWEEP];
  if (owners === undefined) return undefined;
  return { ...resource, metadata: { ...resource.metadata, annotations: { "cfgate.io/adopt-from": owners } } };
}

/** The NS records at the name or above it, but for the set's own. The simulated zones have none at their apex. */
export function delegationsOver(zone: readonly DnsRecord[], set: RecordSet) {
  return zone.filter(
    (record) => record.type === "NS" && `.${set.hostname}`.endsWith(`.${record.name}`) && !concerns(set, record),
  );
}

/** The records that the set would hide, if it is a delegation that the zone does not have yet. */
export function hiddenBy(zone: readonly DnsRecord[], set: RecordSet) {
  if (set.family !== "NS" || zone.some((record) => isData(record) && concerns(set, record))) return [];
  return zone.filter(({ name }) => `.${name}`.endsWith(`.${set.hostname}`));
}

/** The records that concern one set, as one resource must regard them. */
export function standing(resource: CloudflareDns, zone: readonly DnsRecord[], set: RecordSet) {
  const { annotations = {}, deletionTimestamp } = resource.metadata;
  const listed = (key: string) => (deletionTimestamp ? [] : (annotations[key]?.split(",") ?? []));
  const formerOwners = listed("cfgate.io/adopt-from");
  const takesUnmarked = listed("cfgate.io/adopt-existing").some((item) => item === "true" || item === set.hostname);
  const records = zone.filter((record) => concerns(set, record));
  const registered = records.some((record) => markerOf(record) === EXTERNAL_DNS);
  // The marker of a name's texts is not this set's to take while it covers another.
  const isShared =
    set.family === "TXT" &&
    zone.some((each) => each.name === set.hostname && each.type === "TXT" && !markerOf(each) && !concerns(set, each));
  const found = { own: [] as DnsRecord[], adoptable: [] as DnsRecord[], obstacles: [] as DnsRecord[] };
  for (const record of records.filter((each) => isData(each) || !isShared)) {
    const isCovered = registered && (set.family !== "address" || record.type === "A");
    const holder = markerOf(record) ?? (isCovered ? EXTERNAL_DNS : undefined);
    const adoptable = holder
      ? formerOwners.includes(holder)
      : takesUnmarked && (!registered || formerOwners.includes(EXTERNAL_DNS));
    if (holder === ownerIdOf(resource)) found.own.push(record);
    else if (adoptable) found.adoptable.push(record);
    else if (holder !== EXTERNAL_DNS || isData(record)) found.obstacles.push(record);
  }
  const rivals = found.obstacles.filter((record) => markerOf(record) !== undefined);
  return { ...found, rivals, registered };
}

function byAge(a: DnsRecord, b: DnsRecord) {
  return `${a.created_on} ${a.id}` < `${b.created_on} ${b.id}` ? -1 : 1;
}

function oldestOf(records: DnsRecord[]) {
  const sorted = records.toSorted(byAge);
  return { claim: sorted.find(isMarker), record: sorted.find(isData) };
}

/** A record beats a bare claim. Otherwise the older claim wins, or without two claims the older record. */
export function hasLost({ own, rivals }: Standing) {
  const ours = oldestOf(own);
  return [...new Set(rivals.map(markerOf))].some((owner) => {
    const theirs = oldestOf(rivals.filter((record) => markerOf(record) === owner));
    if (!ours.record !== !theirs.record) return own.length > 0 && !ours.record;
    const [a, b] = ours.claim && theirs.claim ? [theirs.claim, ours.claim] : [theirs.record, ours.record];
    return a !== undefined && b !== undefined && byAge(a, b) < 0;
  });
}
