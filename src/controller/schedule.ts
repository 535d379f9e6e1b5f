// Which of the planned changes go out now, and why each of the others waits.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { MAX_PLAN_CHANGES, type PlanChange, type Status } from "../api/status.ts";
import { type Change, placeOf } from "../plan/change.ts";
import { applyGates, type GateResult, unspent } from "../plan/gates.ts";
import { type Decision, isMarked } from "../plan/planner.ts";
import { type Hold, pending, UNWANTED } from "../sources/want.ts";
import type { Round } from "./context.ts";
import { delayed, watchedKinds } from "./delay.ts";
import type { Survey } from "./survey.ts";

const SUSPENDED = pending("spec.suspend is true, so nothing is written", "Suspended");
const AWAITING_APPROVAL = pending("awaiting approval of status.plan", "AwaitingApproval");
const DELAYED = pending(`${UNWANTED}; it is withdrawn once that has held for the withdraw delay`);
const UNWATCHED = pending(`${UNWANTED}, but kept until every watch is healthy again`);
export const UNCONFIRMED = pending("written, but not yet confirmed by reading the zone");

export interface Schedule {
  readonly due: readonly Change[];
  readonly waiting: ReadonlyMap<Change, Hold>;
  readonly gates: GateResult;
  /** When a waiting change may become due. */
  readonly wakeAt: number;
}

export function isDeleted({ metadata }: CloudflareDns): boolean {
  return metadata.deletionTimestamp !== undefined;
}

interface GateHistory {
  /** How many withdrawals have waited out their delay. */
  readonly due: number;
  readonly recent: number;
  readonly republished?: number;
  /** Changes seen to have landed, whose approval is spent. */
  readonly applied?: readonly Change[];
}

/** Whether any change, and one of the saved plan in particular, may be missing only because something cannot be read. */
function mayBeHidden({ plan }: Status, survey: Survey): { readonly plan: boolean; readonly any: boolean } {
  if (survey.isComplete) return { plan: false, any: false };
  const held = new Set(
    survey.decisions
      .filter(({ verdict }) => ["held", "unknown"].includes(verdict.kind))
      .map(({ hostname }) => hostname),
  );
  const any =
    held.size > 0 || survey.visits.some(({ zone, hasEveryMarker }) => !survey.knows(zone.id) || !hasEveryMarker);
  const shown = plan?.changes ?? [];
  const isHidden = ({ hostname }: PlanChange): boolean => held.has(hostname) || survey.isOutOfSight(hostname);
  return { plan: any && (shown.length === MAX_PLAN_CHANGES || shown.some(isHidden)), any };
}

export function gatesOf(resource: CloudflareDns, status: Status, survey: Survey, history: GateHistory): GateResult {
  if (isDeleted(resource) || !resource.spec.safety) return { kept: new Set() };
  const hidden = mayBeHidden(status, survey);
  const gates = applyGates({
    resource,
    status,
    changes: survey.changes,
    withdrawalsDue: history.due,
    ownedNames: survey.decisions.filter(({ holding }) => isMarked(holding)).length - (history.republished ?? 0),
    recentlyWithdrawn: history.recent,
    mayHideChanges: hidden.any,
  });
  if (gates.usedAnnotation) return gates;
  return {
    ...gates,
    plan: gates.plan ?? (hidden.plan ? status.plan : undefined),
    approval: hidden.any ? unspent(status.approval, history.applied ?? []) : gates.approval,
  };
}

function awaitsHandover({ want }: Decision): boolean {
  return want?.state === "held" && want.awaitsHandover === true;
}

/** When a name may next be ready to go to another namespace. */
function handoverAt(round: Round): number {
  const hostnames = round.survey.decisions.filter(awaitsHandover).map(({ hostname }) => hostname);
  const waits = delayed(
    round,
    hostnames,
    (hostname) => round.memory.withdrawals.vacantSince.get(hostname) ?? Date.now(),
  );
  return hostnames.reduce((soonest, hostname) => Math.min(soonest, waits.get(hostname) ?? 0), Number.POSITIVE_INFINITY);
}

/** Keeps the clocks of the withdraw delay, and returns when to look again at each withdrawal that is still in it. */
function delays(round: Round, withdrawals: readonly Change[]): Map<Change, number> {
  const { journal, memory, survey } = round;
  const vacant = survey.decisions.filter(
    (decision) => awaitsHandover(decision) || (!decision.want && decision.verdict.kind !== "held"),
  );
  memory.withdrawals.track(
    withdrawals,
    vacant.map(({ hostname }) => hostname),
  );
  return delayed(round, isDeleted(journal.resource) ? [] : withdrawals, (change) =>
    memory.withdrawals.unwantedSince(change),
  );
}

export function scheduleOf(round: Round): Schedule {
  const { journal, memory, survey, refusals } = round;
  const { resource } = journal;
  const { changes } = survey;
  const withdrawals = changes.filter(({ kind }) => kind === "withdraw");
  const inDelay = delays(round, withdrawals);
  const recent = memory.withdrawals.recentApartFrom(withdrawals.filter((change) => !inDelay.has(change)));
  const isRepublished = ({ zoneId, hostname, holding }: Decision): boolean =>
    zoneId !== undefined && isMarked(holding) && recent.has(placeOf({ zoneId, hostname }));
  const gates = gatesOf(resource, journal.status, survey, {
    due: withdrawals.length - inDelay.size,
    applied: memory.applied,
    recent: recent.size,
    republished: recent.size > 0 && resource.spec.safety ? survey.decisions.filter(isRepublished).length : 0,
  });
  // A name that moves leaves its old zone only once every write to it has been seen.
  const unconfirmed = new Set(memory.unconfirmed.changes.map(({ hostname }) => hostname));
  let wakeAt = handoverAt(round);

  const obstacleTo = (change: Change): Hold | undefined => {
    if (memory.unconfirmed.has(change) || (change.kind === "withdraw" && unconfirmed.has(change.hostname)))
      return UNCONFIRMED;
    if (gates.kept.has(change)) return AWAITING_APPROVAL;
    const delayedUntil = inDelay.get(change);
    if (delayedUntil !== undefined) wakeAt = Math.min(wakeAt, delayedUntil);
    if (resource.spec.suspend && !isDeleted(resource)) return SUSPENDED;
    if (delayedUntil !== undefined) return Number.isFinite(delayedUntil) ? DELAYED : UNWATCHED;
    const refusal = refusals.of(change);
    if (!refusal || refusals.retryAt(change, refusal) <= Date.now()) return undefined;
    wakeAt = Math.min(wakeAt, refusals.retryAt(change, refusal));
    return refusal.hold;
  };

  const due: Change[] = [];
  const waiting = new Map<Change, Hold>();
  for (const change of changes) {
    const obstacle = obstacleTo(change);
    if (obstacle) waiting.set(change, obstacle);
    else due.push(change);
  }
  return { due, waiting, gates, wakeAt };
}

/** Drops the withdrawals that the cluster has put in doubt since the pass planned them. */
export function stillDue({ journal, cluster, survey }: Round, batch: readonly Change[]): readonly Change[] {
  if (isDeleted(journal.resource) || !batch.some(({ kind }) => kind === "withdraw")) return batch;
  const now = survey.wantedNow();
  const watched = cluster.healthySince(watchedKinds(journal.resource)) !== undefined;
  const inDoubt = ({ hostname }: Change): boolean =>
    !watched ||
    (now.holdRouteNames !== undefined && survey.wanted.holdRouteNames === undefined) ||
    (now.names.has(hostname) && !survey.wanted.names.has(hostname)) ||
    (now.holdUnattributed !== undefined && !now.names.has(hostname) && !survey.basis.sources.has(hostname));
  return batch.filter((change) => change.kind !== "withdraw" || !inDoubt(change));
}
