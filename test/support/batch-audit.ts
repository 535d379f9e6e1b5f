import { isAddressRecord, qualify, type RecordInput } from "./cloudflare/record.ts";
import type { Batch, Zone } from "./cloudflare/zone.ts";
import type { Dns } from "./manifests.ts";

export interface Violation {
  invariant: "intent-first" | "foreign-unchanged";
  message: string;
}

const ADOPTION = ["cfgate.io/adopt-existing", "cfgate.io/adopt-from"];

/** Judges a batch, before it is applied, against the resources as the cluster has them at that moment. */
export function auditBatch(batch: Batch, zone: Zone, resources: Dns[]): Violation[] {
  const edits = [batch.deletes, batch.patches, batch.puts].flatMap((list) => list ?? []);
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
  for (const record of created.filter(isAddressRecord)) {
    const saved = writers.flatMap(({ operationFor }) => operationFor(record) ?? []);
    if (saved.length > 0 && !saved.some((id) => record.comment?.endsWith(`,op=${id}`))) {
      report("intent-first", record, "does not carry its saved operation ID");
    }
  }
  for (const record of edited) {
    const intending = writers.filter(({ operationFor }) => operationFor(record));
    if (!(intending.length > 0 ? intending : writers).some(({ dns }) => owns(dns, record) || adopts(dns))) {
      report("foreign-unchanged", record, "was changed by a resource that does not own it");
    }
  }
  return violations;
}

/** Finds the operation ID under which a resource has announced a write to a record. */
function savedOperations({ status }: Dns, zone: Zone): (record: RecordInput) => string | undefined {
  const intents = status?.pendingWrites?.filter(({ zoneId }) => zoneId === zone.id) ?? [];
  const operations = new Map<string, string>();
  for (const { type, hostname, operationId } of intents) {
    operations.set(`${type} ${hostname}`, operationId);
    operations.set(`TXT ${status?.ownershipPrefix}.${hostname}`, operationId);
  }
  // An external-dns marker is removed along with an adoption, and its name depends on that tool's settings.
  return ({ type, name, content }) =>
    operations.get(`${type} ${name}`) ??
    (content.includes("heritage=external-dns") ? intents[0]?.operationId : undefined);
}

function owns({ status }: Dns, { type, content, comment }: RecordInput): boolean {
  const marker = type === "TXT" ? content.replaceAll('" "', "").replaceAll('"', "") : comment;
  return marker?.split(",").includes(`cfgate/owner=${status?.ownerId}`) ?? false;
}

function adopts({ metadata }: Dns): boolean {
  return ADOPTION.some((key) => metadata.annotations?.[key]);
}
