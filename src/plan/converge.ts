// The operations that turn the records at a name into the desired record sets, as far as the policy allows.

import type { PresentName } from "../desired/desired-name.ts";
import { desiredRecords, desiredSets } from "../desired/desired-name.ts";
import { ADDRESS_TYPES, standsAlone } from "../dns/record-types.ts";
import type { DnsRecord, RecordValues } from "../dns/records.ts";
import { compareTargets, sameValues } from "../dns/records.ts";
import { claimName, readClaimComment } from "../ownership/markers.ts";
import type { Foreign, Ownership } from "../ownership/ownership.ts";
import type { Operation } from "./change.ts";
import type { Rules } from "./rules.ts";

export interface Convergence {
  readonly operations: readonly Operation[];
  /** The desired types that the policy keeps from converging, and why. */
  readonly skipped?: { readonly types: readonly string[]; readonly reason: string };
}

const IN_SYNC: Convergence = { operations: [] };

export function remove(previous: DnsRecord): Operation {
  return { verb: "delete", previous };
}

function claimFor(hostname: string, { owner }: Rules): RecordValues {
  return { type: "TXT", name: claimName(owner.prefix, hostname), content: owner.claim, proxied: false, ttl: 1 };
}

/** Where the status cannot say whose each name is, its claim must. One with no comment gets it once that matters. */
function correctClaim(
  { hostname, source, isContested }: PresentName,
  { claims }: Ownership,
  rules: Rules,
): Convergence {
  const [previous] = claims;
  if (!rules.isReportCut || !previous || rules.updateBan) return IN_SYNC;
  const stated = readClaimComment(previous.comment);
  const isWrong = stated ? stated.kind !== source.kind || stated.namespace !== source.namespace : isContested;
  return isWrong ? { operations: [{ verb: "update", previous, next: claimFor(hostname, rules) }] } : IN_SYNC;
}

/** Makes sure of our claim, reusing a former owner's, and removes the other markers of former owners. */
export function claimOperations(
  hostname: string,
  ownership: Ownership,
  adopted: readonly Foreign[],
  rules: Rules,
): Operation[] {
  const markers = adopted.filter(({ surface }) => surface !== "record");
  if (ownership.claims.length > 0 || !rules.owner.writesClaims) return markers.map(({ record }) => remove(record));
  const next = claimFor(hostname, rules);
  const previous = markers.find(({ surface }) => surface === "claim")?.record;
  const obsolete = markers.filter(({ record }) => record !== previous).map(({ record }) => remove(record));
  return [...obsolete, previous ? { verb: "update", previous, next } : { verb: "create", next }];
}

/** Members that stay keep their ID; the others are edited in place as far as they go. */
function convergeSet(
  have: readonly DnsRecord[],
  members: readonly RecordValues[],
  ours: readonly DnsRecord[],
): Operation[] {
  const spare = have
    .filter((record) => !members.some(({ content }) => content === record.content))
    .sort(compareTargets);
  const operations = members.flatMap((next): Operation[] => {
    const previous = have.find(({ content }) => content === next.content) ?? spare.shift();
    if (!previous) return [{ verb: "create", next }];
    return sameValues(previous, next) && ours.includes(previous) ? [] : [{ verb: "update", previous, next }];
  });
  return [...operations, ...spare.map(remove)];
}

function isInSync(desiredValues: readonly RecordValues[], { records, claims }: Ownership, { owner }: Rules): boolean {
  return (
    records.length === desiredValues.length &&
    (claims.length > 0 || !owner.writesClaims) &&
    desiredValues.every((next) => records.some((record) => sameValues(record, next)))
  );
}

export function converge(
  desired: PresentName,
  ownership: Ownership,
  adopted: readonly Foreign[],
  rules: Rules,
): Convergence {
  const desiredValues = desiredRecords(desired);
  if (adopted.length === 0 && isInSync(desiredValues, ownership, rules)) return correctClaim(desired, ownership, rules);

  const ours = ownership.records;
  const have = [...ours, ...adopted.filter(({ surface }) => surface === "record").map(({ record }) => record)];
  const refuse = (reason: string): Convergence => ({
    operations: adopted.length === 0 ? claimOperations(desired.hostname, ownership, [], rules) : [],
    skipped: { types: ADDRESS_TYPES, reason },
  });
  if (rules.updateBan && adopted.length > 0)
    return refuse(`${rules.updateBan} forbids taking over the existing records`);
  const clash = have
    .toSorted(compareTargets)
    .find((record) =>
      desiredValues.some((next) => next.type !== record.type && (standsAlone(next) || standsAlone(record))),
    );
  if (rules.deleteBan && clash) {
    return refuse(
      `${rules.deleteBan} forbids deleting the ${clash.type} record that is in the way of ${desiredValues[0]?.type}`,
    );
  }

  const operations: Operation[] = [];
  const types: string[] = [];
  for (const { type, records: members } of desiredSets(desired)) {
    const existing = have.filter((record) => record.type === type);
    // A retained type is left as it is, apart from getting our marker when it is adopted.
    const needed = convergeSet(existing, members.length === 0 && rules.deleteBan ? existing : members, ours);
    if (rules.updateBan && existing.length > 0 && needed.length > 0) types.push(type);
    else operations.push(...needed);
  }
  return {
    operations: [...operations, ...claimOperations(desired.hostname, ownership, adopted, rules)],
    skipped:
      types.length > 0 ? { types, reason: `${rules.updateBan} forbids updating the existing record` } : undefined,
  };
}
