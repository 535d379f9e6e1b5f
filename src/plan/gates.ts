// The approval gates: which changes wait for a person, and what that person has already approved.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { valueAt } from "../api/metadata.ts";
import { type Approval, MAX_PLAN_CHANGES, type PlanChange, type PlanStatus, type Status } from "../api/status.ts";
import { shortHash } from "../dns/hash.ts";
import { describeValues, type RecordValues } from "../dns/records.ts";
import { clip, compareText, counted } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import { isData } from "../ownership/markers.ts";
import type { Action, Change } from "./change.ts";
import { actionOf, digestOf, mainOperations, subjectOf, typesOf } from "./change.ts";

/** An approval is stored whole; what does not fit forms the next plan. */
const MAX_APPROVED = 15_000;

export interface GateInput {
  readonly resource: CloudflareDns;
  readonly status: Pick<Status, "plan" | "approval">;
  readonly changes: readonly Change[];
  /** How many of the withdrawals have waited out the withdraw delay. */
  readonly withdrawalsDue: number;
  /** Not counting any that are among the recently withdrawn. */
  readonly ownedNames: number;
  readonly recentlyWithdrawn: number;
  /** Something cannot be read, so a withdrawal that is missing from `changes` may not have returned. */
  readonly mayHideChanges?: boolean;
}

export interface GateResult {
  readonly kept: ReadonlySet<Change>;
  readonly plan?: PlanStatus;
  readonly approval?: Approval;
  /** The annotation whose approval is now in `approval`. */
  readonly usedAnnotation?: string;
}

function approvalKey({ spec }: CloudflareDns): string {
  return spec.safety?.applyPolicy === "Manual" ? KEYS.approvePlan : KEYS.approveDestructivePlan;
}

export function describePlan(resource: CloudflareDns, { planHash, creates, updates, deletes }: PlanStatus): string {
  const { name, namespace } = resource.metadata;
  const key = approvalKey(resource);
  const what =
    key === KEYS.approvePlan
      ? `A plan of ${counted(creates, "create")}, ${counted(updates, "update")} and ${counted(deletes, "delete")} awaits approval`
      : `Withdrawing ${counted(deletes, "name")} would exceed safety.maxDeletions`;
  return `${what}. Review status.plan, then run: kubectl annotate cloudflaredns ${name} -n ${namespace} ${key}=${planHash} --overwrite`;
}

/** One line for each record type that a change touches. */
export function summarise(change: Change): PlanChange[] {
  const side = (records: (RecordValues | undefined)[]): string | undefined => {
    const text = records.flatMap((r) => (r ? [isData(r) ? describeValues(r) : r.content] : [])).join(", ");
    return text === "" ? undefined : clip(text, 300);
  };
  return typesOf(change).map((type) => {
    const operations = mainOperations(change).filter((operation) => subjectOf(operation).type === type);
    const [from, to] = [side(operations.map(({ previous }) => previous)), side(operations.map(({ next }) => next))];
    return { action: actionOf(change), hostname: change.hostname, type, from, to };
  });
}

/** The counts at which `maxDeletions` is exceeded. Once it is, they never fall, so that neither time nor a restart opens the gate. */
function tripped(input: GateInput, withdrawals: number): PlanStatus["tripped"] {
  const limit = input.resource.spec.safety?.maxDeletions;
  const earlier = input.status.plan?.tripped;
  // A restart begins every delay again, so a gate that has tripped counts the withdrawals that are not due as well.
  const due = earlier ? withdrawals : Math.min(withdrawals, input.withdrawalsDue);
  if (limit === undefined || due === 0) return undefined;
  if (earlier && input.mayHideChanges) return earlier;
  // A name that was withdrawn lately and was due again is counted as due, until it returns.
  const withdrawn = Math.max(earlier?.withdrawn ?? 0, input.recentlyWithdrawn);
  const counts = { withdrawn, owned: earlier?.owned ?? input.ownedNames + withdrawn };
  const allowed = String(limit).endsWith("%")
    ? (Number.parseInt(String(limit), 10) * counts.owned) / 100
    : Number(limit);
  return due + counts.withdrawn > allowed ? counts : undefined;
}

function planOf(kept: readonly Change[], digests: readonly string[], counts: PlanStatus["tripped"]): PlanStatus {
  const count = (action: Action): number => kept.filter((change) => actionOf(change) === action).length;
  const sorted = kept.toSorted((a, b) => compareText(a.setKey, b.setKey) || compareText(a.zoneId, b.zoneId));
  return {
    planHash: shortHash(digests.toSorted().join(), 16),
    creates: count("create"),
    updates: count("update"),
    deletes: count("delete"),
    changes: sorted.slice(0, MAX_PLAN_CHANGES).flatMap(summarise).slice(0, MAX_PLAN_CHANGES),
    tripped: counts,
  };
}

export function applyGates(input: GateInput): GateResult {
  const { resource, status, changes } = input;
  const manual = resource.spec.safety?.applyPolicy === "Manual";
  const withdrawals = changes.filter(({ kind }) => kind === "withdraw");
  const counts = manual ? undefined : tripped(input, withdrawals.length);
  const gated = manual ? changes.filter(({ kind }) => kind !== "yield") : counts || status.approval ? withdrawals : [];

  const approved = new Set(status.approval?.changes.split(" "));
  const digested = gated.map((change) => ({ change, digest: digestOf(change) }));
  const outstanding = digested.map(({ digest }) => digest).filter((digest) => approved.has(digest));
  const waiting = manual || counts ? digested.filter(({ digest }) => !approved.has(digest)) : [];
  const kept = waiting.map(({ change }) => change);
  const digests = waiting.map(({ digest }) => digest);
  const plan = kept.length > 0 ? planOf(kept, digests, counts) : undefined;

  const key = approvalKey(resource);
  const offered = resource.spec.suspend ? undefined : valueAt(resource.metadata.annotations, key)?.trim().toLowerCase();
  if (plan && offered === plan.planHash) {
    const changes = [...outstanding, ...digests].slice(0, MAX_APPROVED).join(" ");
    return { kept: new Set(), approval: { planHash: offered, changes }, usedAnnotation: key };
  }
  return {
    kept: new Set(kept),
    plan,
    approval:
      status.approval && outstanding.length > 0
        ? { ...status.approval, changes: outstanding.sort().join(" ") }
        : undefined,
    // A crash between saving an approval and removing its annotation leaves both.
    usedAnnotation: offered !== undefined && offered === status.approval?.planHash ? key : undefined,
  };
}

/** What is left of an approval once `applied` has been written. */
export function unspent(approval: Approval | undefined, applied: readonly Change[]): Approval | undefined {
  if (!approval) return undefined;
  const spent = new Set(applied.map(digestOf));
  const changes = approval.changes.split(" ").filter((digest) => !spent.has(digest));
  return changes.length > 0 ? { ...approval, changes: changes.join(" ") } : undefined;
}
