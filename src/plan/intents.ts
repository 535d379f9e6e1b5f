// What is written down before a batch, and how a later read tells what became of it.
import type { PendingWrite } from "../api/status.ts";
import { isAddress } from "../dns/record-types.ts";
import type { ZoneRecords } from "../dns/records.ts";
import { readClaimComment, readComment } from "../ownership/markers.ts";
import type { Viewpoint } from "../ownership/ownership.ts";
import { isOurClaim, isOurRecord, ownershipOf } from "../ownership/ownership.ts";
import { type Change, subjectOf, typesOf } from "./change.ts";

export function intentsOf(change: Change, operationId: () => string, owner: Viewpoint["owner"]): PendingWrite[] {
  return typesOf(change).map((type) => {
    const previous = change.operations.find(
      (operation) => operation.previous && subjectOf(operation).type === type,
    )?.previous;
    return {
      zoneId: change.zoneId,
      hostname: change.hostname,
      type,
      operationId: operationId(),
      previousRecordId: previous?.id,
      previousOwned: previous && (isOurRecord(previous, owner.id) || isOurClaim(previous, owner)),
    };
  });
}

/** A `replaced` or `missing` write may still be on its way. */
export type Fate = "landed" | "replaced" | "missing";

/** `othersInFlight`: an earlier write to the zone is unaccounted for, and may be what left an unsigned trace. */
export function fateOf(intent: PendingWrite, zone: ZoneRecords, viewpoint: Viewpoint, othersInFlight: boolean): Fate {
  const { records, claims, foreign } = ownershipOf(zone, intent.hostname, { ...viewpoint, seeksRegistries: true });
  const signed = records.some(({ comment }) => {
    const marker = readComment(comment);
    return marker.kind === "owner" && marker.operationId === intent.operationId;
  });
  if (signed || claims.some(({ comment }) => readClaimComment(comment)?.operationId === intent.operationId)) {
    return "landed";
  }
  // A claim need not carry an operation ID, and then one that appeared is all the evidence there is.
  if (!isAddress(intent) && !intent.previousOwned && claims.length > 0 && !othersInFlight) return "landed";

  const theirs = foreign.filter(({ surface }) => surface !== "registry").map(({ record }) => record);
  if (intent.previousRecordId === undefined) return theirs.length > 0 ? "replaced" : "missing";
  const isPrevious = ({ id }: { readonly id: string }): boolean => id === intent.previousRecordId;
  // A batch that names a missing record fails whole, so once that record is gone the write is over either way.
  if (![...records, ...claims, ...foreign.map(({ record }) => record)].some(isPrevious)) return "landed";
  return intent.previousOwned && theirs.some(isPrevious) ? "replaced" : "missing";
}
