import { isDeepStrictEqual } from "node:util";
import { qualify, type RecordInput } from "./cloudflare/record.ts";
import { textOf } from "./cloudflare/text.ts";
import type { Batch, Zone } from "./cloudflare/zone.ts";
import type { Dns } from "./manifests.ts";

export interface Violation {
  invariant: "intent-first" | "foreign-unchanged";
  message: string;
}

const ADOPTION = ["cfgate.io/adopt-existing", "cfgate.io/adopt-from"];

/** Judges a batch, before it is applied, against the resources as the cluster has them at that moment. */
export function auditBatch(batch: Batch, zone: Zone, resources: Dns[]): Violation[] {
  const patches = batch.patches?.filter((patch) => !isTouch(patch, zone, resources));
  const edits = [batch.deletes, patches, batch.puts].flatMap((list) => list ?? []);
  const edited = edits.flatMap(({ id }) => zone.get(id) ?? []);
  const created = (batch.posts ?? []).map((post) => ({ ...post, name: qualify(post.name, zone.name) }));
  const writers = resources.map((dns) => ({ dns, operationFor: savedOperations(dns, zone) }));
  const violations: Violation[] = [];
  const report = (invariant: Violation["invariant"], { type, name }: RecordInput, problem: string) =>
    violations.push({ invariant, message: `${type} ${name} ${problem}` });

  for (const record of [...edited, ...created]) {
    if (!writers.some(({ operationFor }) => operationFor(record))) {
      report("intent-first", record, "was written with no pendingWrites entry");
    }
  }
  for (const record of created.filter((post) => !isMarker(post))) {
    // A restore gives someone else's record back with its own comment.
    if (writers.some(({ dns, operationFor }) => operationFor(record) && restores(dns) && !owns(dns, record))) continue;
    const saved = writers.flatMap(({ operationFor }) => operationFor(record) ?? []);
    if (saved.length > 0 && !saved.some((id) => record.comment?.endsWith(`,op=${id}`))) {
      report("intent-first", record, "does not carry its saved operation ID");
    }
  }
  for (const record of edited) {
    const intending = writers.filter(({ operationFor }) => operationFor(record));
    const isDeleted = batch.deletes?.some(({ id }) => id === record.id);
    const mayDelete = (dns: Dns) => sweeps(dns, record, zone) || takesOver(dns, record, zone);
    const mayEdit = (dns: Dns) => owns(dns, record) || adopts(dns) || (isDeleted && mayDelete(dns));
    if (!(intending.length > 0 ? intending : writers).some(({ dns }) => mayEdit(dns))) {
      report("foreign-unchanged", record, "was changed by a resource that does not own it");
    }
  }
  return violations;
}

/** Finds the operation ID under which a resource has announced a write to a record. */
function savedOperations({ status }: Dns, zone: Zone): (record: RecordInput) => string | undefined {
  const intents = status?.pendingWrites?.filter(({ zoneId }) => zoneId === zone.id) ?? [];
  const forData = new Map(intents.map(({ type, hostname, operationId }) => [`${type} ${hostname}`, operationId]));
  const forClaims = new Map(intents.map((intent) => [`${status?.ownershipPrefix}.${intent.hostname}`, intent]));
  return (record) => {
    if (!isMarker(record) || isMemberRecord(record)) return forData.get(`${record.type} ${record.name}`);
    // An external-dns marker is removed along with an adoption, and its name depends on that tool's settings.
    const isTheirs = textOf(record.content ?? "").includes("heritage=external-dns");
    return (isTheirs ? intents[0] : forClaims.get(record.name))?.operationId;
  };
}

/** A claim, or another tool's like it. Any other TXT record is data, which is marked by its comment. */
function isMarker({ type, content = "" }: RecordInput): boolean {
  return type === "TXT" && textOf(content).includes("heritage=");
}

function isMemberRecord(record: RecordInput): boolean {
  return isMarker(record) && record.name.startsWith("_members.");
}

/** A heartbeat changes only the comment of a member's own record, and needs no intent. */
function isTouch(patch: { id: string }, zone: Zone, resources: Dns[]): boolean {
  const record = zone.get(patch.id);
  if (!record || !isMemberRecord(record) || !record.content.includes("cfgate/fail-after=")) return false;
  const isKept = isDeepStrictEqual({ ...record, ...patch, comment: record.comment }, record);
  return isKept && resources.some((dns) => owns(dns, record));
}

/** A member may delete a record, but no marker, of one that the zone shows in its group. */
function takesOver({ status }: Dns, record: RecordInput, zone: Zone): boolean {
  const groupOf = (owner: string | undefined) => {
    const member = zone.at(`_members.${status?.ownershipPrefix}.${zone.name}`).find((each) => ownerOf(each) === owner);
    return /,cfgate\/group=([^,]+),/.exec(textOf(member?.content ?? ""))?.[1];
  };
  const [owner, group] = [ownerOf(record), groupOf(status?.ownerId)];
  return !isMarker(record) && owner !== undefined && group !== undefined && group === groupOf(owner);
}

/** The owner that a record's own text names, as the annotations write it. */
function ownerOf(record: RecordInput): string | undefined {
  const marker = isMarker(record) ? textOf(record.content ?? "") : record.comment;
  const [, tool, owner] = /(?:^|,)(cfgate|external-dns)\/owner=([^,]+)/.exec(marker ?? "") ?? [];
  return tool === "external-dns" ? `${tool}:${owner}` : owner;
}

function owns({ status }: Dns, record: RecordInput): boolean {
  return status?.ownerId !== undefined && ownerOf(record) === status.ownerId;
}

function restores({ metadata }: Dns): boolean {
  return Boolean(metadata.annotations?.["cfgate.io/restore"]);
}

/** A sweep needs an approval, and reaches only the owners that it lists. */
function sweeps({ metadata, status }: Dns, record: RecordInput, zone: Zone): boolean {
  const listed = (metadata.annotations?.["cfgate.io/sweep"] ?? "").split(",").map((item) => item.trim());
  const owners = listed.includes("predecessor") ? listed.concat((status?.predecessors as string[]) ?? []) : listed;
  // A record of external-dns is known by a marker, whose name has the record's first label somewhere in it.
  const [label] = record.name.replace("*.", "").split(".");
  const markers = ownerOf(record)
    ? [record]
    : zone.records.filter((other) => isMarker(other) && other.name.includes(label));
  return Boolean(status?.approval) && markers.some((marker) => owners.includes(ownerOf(marker)));
}

function adopts({ metadata }: Dns): boolean {
  return ADOPTION.some((key) => metadata.annotations?.[key]);
}
