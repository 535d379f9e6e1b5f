// The operations that turn the records at a name into the wanted ones, as far as the policy allows.
import { compareTargets, DATA_TYPES, type DnsRecord, type RecordValues, sameValues } from "../dns/records.ts";
import type { Foreign, Holding } from "../ownership/holding.ts";
import { claimName, readClaimComment } from "../ownership/markers.ts";
import { wantedRecords } from "../sources/settings.ts";
import type { PresentName } from "../sources/want.ts";
import type { Operation } from "./change.ts";
import type { Rules } from "./rules.ts";

export interface Convergence {
  readonly operations: readonly Operation[];
  /** The wanted types that the policy keeps from converging, and why. */
  readonly skipped?: { readonly types: readonly string[]; readonly reason: string };
}

const SETTLED: Convergence = { operations: [] };

export function remove(previous: DnsRecord): Operation {
  return { verb: "delete", previous };
}

function claimFor(hostname: string, { owner }: Rules): RecordValues {
  return { type: "TXT", name: claimName(owner.prefix, hostname), content: owner.claim, proxied: false, ttl: 1 };
}

/** Where the status cannot say whose each name is, its claim must. One with no comment gets it once that matters. */
function correctClaim({ hostname, source, isContested }: PresentName, { claims }: Holding, rules: Rules): Convergence {
  const [previous] = claims;
  if (!rules.isReportCut || !previous || rules.updateBan) return SETTLED;
  const stated = readClaimComment(previous.comment);
  const isWrong = stated ? stated.kind !== source.kind || stated.namespace !== source.namespace : isContested;
  return isWrong ? { operations: [{ verb: "update", previous, next: claimFor(hostname, rules) }] } : SETTLED;
}

/** Makes sure of our claim, reusing a former owner's, and removes the other markers of former owners. */
export function claimOperations(
  hostname: string,
  holding: Holding,
  adopted: readonly Foreign[],
  rules: Rules,
): Operation[] {
  const markers = adopted.filter(({ surface }) => surface !== "record");
  if (holding.claims.length > 0 || !rules.owner.writesClaims) return markers.map(({ record }) => remove(record));
  const next = claimFor(hostname, rules);
  const previous = markers.find(({ surface }) => surface === "claim")?.record;
  const obsolete = markers.filter(({ record }) => record !== previous).map(({ record }) => remove(record));
  return [...obsolete, previous ? { verb: "update", previous, next } : { verb: "create", next }];
}

/** Members that stay keep their ID; the others are edited in place as far as they go. */
function convergeSet(
  have: readonly DnsRecord[],
  want: readonly RecordValues[],
  ours: readonly DnsRecord[],
): Operation[] {
  const spare = have.filter((record) => !want.some(({ content }) => content === record.content)).sort(compareTargets);
  const operations = want.flatMap((next): Operation[] => {
    const previous = have.find(({ content }) => content === next.content) ?? spare.shift();
    if (!previous) return [{ verb: "create", next }];
    return sameValues(previous, next) && ours.includes(previous) ? [] : [{ verb: "update", previous, next }];
  });
  return [...operations, ...spare.map(remove)];
}

function isSettled(wanted: readonly RecordValues[], { records, claims }: Holding, { owner }: Rules): boolean {
  return (
    records.length === wanted.length &&
    (claims.length > 0 || !owner.writesClaims) &&
    wanted.every((next) => records.some((record) => sameValues(record, next)))
  );
}

export function converge(want: PresentName, holding: Holding, adopted: readonly Foreign[], rules: Rules): Convergence {
  const wanted = wantedRecords(want);
  if (adopted.length === 0 && isSettled(wanted, holding, rules)) return correctClaim(want, holding, rules);

  const ours = holding.records;
  const have = [...ours, ...adopted.filter(({ surface }) => surface === "record").map(({ record }) => record)];
  const refuse = (reason: string): Convergence => ({
    operations: adopted.length === 0 ? claimOperations(want.hostname, holding, [], rules) : [],
    skipped: { types: DATA_TYPES, reason },
  });
  if (rules.updateBan && adopted.length > 0)
    return refuse(`${rules.updateBan} forbids taking over the existing records`);
  const clash = have
    .toSorted(compareTargets)
    .find((record) => wanted.some(({ type }) => (type === "CNAME") !== (record.type === "CNAME")));
  if (rules.deleteBan && clash) {
    return refuse(
      `${rules.deleteBan} forbids deleting the ${clash.type} record that is in the way of ${wanted[0]?.type}`,
    );
  }

  const operations: Operation[] = [];
  const types: string[] = [];
  for (const type of DATA_TYPES) {
    const existing = have.filter((record) => record.type === type);
    const members = wanted.filter((record) => record.type === type);
    // A retained type is left as it is, apart from getting our marker when it is adopted.
    const needed = convergeSet(existing, members.length === 0 && rules.deleteBan ? existing : members, ours);
    if (rules.updateBan && existing.length > 0 && needed.length > 0) types.push(type);
    else operations.push(...needed);
  }
  return {
    operations: [...operations, ...claimOperations(want.hostname, holding, adopted, rules)],
    skipped:
      types.length > 0 ? { types, reason: `${rules.updateBan} forbids updating the existing record` } : undefined,
  };
}
