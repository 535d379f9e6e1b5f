// Which of the planned changes go out now, and why each of the others waits.

import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { isDeleted } from "../api/cloudflare-dns.ts";
import type { Hold } from "../api/hold.ts";
import { pending } from "../api/hold.ts";
import type { PlanChange, Status } from "../api/status.ts";
import { MAX_PLAN_CHANGES } from "../api/status.ts";
import { isMarked } from "../ownership/ownership.ts";
import type { Change } from "./change.ts";
import { placeOf } from "./change.ts";
import type { Decision } from "./decision.ts";
import { awaitsHandover } from "./decision.ts";
import type { GateResult } from "./gates.ts";
import { applyGates, unspent } from "./gates.ts";
import { behindDelegations, behindReplacements } from "./order.ts";
import type { Plan } from "./plan.ts";
import type { Withdrawn } from "./recent-withdrawals.ts";

const SUSPENDED = pending("spec.suspend is true, so nothing is written", "Suspended");
const AWAITING_APPROVAL = pending("awaiting approval of status.plan", "AwaitingApproval");
const DELAYED = pending("no longer wanted; it is withdrawn once that has lasted for the withdraw delay");
const UNWATCHED = pending("no longer wanted, but kept until every watch is healthy again");
const HANDING_OVER = pending(
  "no longer wanted, but kept for the settle time at most, so that another member can take it over",
);
export const UNCONFIRMED = pending("written, but not yet confirmed by reading the zone");

/** Why, and until when, a refused change is not to be sent again. */
export interface BackoffWait {
  readonly hold: Hold;
  readonly until: number;
  readonly isZoneFull?: boolean;
}

export interface ScheduleInput {
  readonly resource: CloudflareDns;
  readonly status: Status;
  readonly plan: Plan;
  readonly now: number;
  /** When to look again at each withdrawal that is still in the withdraw delay. */
  readonly delayed: ReadonlyMap<Change, number>;
  /** What was withdrawn within the time that the limit on deletions covers. */
  readonly recentlyWithdrawn: Withdrawn;
  /** Changes seen to have landed, whose approval is spent. */
  readonly applied: readonly Change[];
  /** Changes that were sent, and that no read has answered for. */
  readonly unconfirmed: readonly Change[];
  /** When each change that `awaitsFellow` stops waiting. */
  readonly fellowsAwaited: ReadonlyMap<Change, number>;
  readonly isUnconfirmed: (change: Change) => boolean;
  readonly backoffOf: (change: Change) => BackoffWait | undefined;
}

export interface Schedule {
  readonly due: readonly Change[];
  readonly waiting: ReadonlyMap<Change, Hold>;
  readonly gates: GateResult;
  /** When a waiting change may become due. */
  readonly nextDueAt: number;
}

type GatesInput = Pick<ScheduleInput, "resource" | "status" | "plan" | "delayed" | "recentlyWithdrawn" | "applied">;

/** Whether any change, and one of the saved plan in particular, may be missing only because something cannot be read. */
function mayBeHidden({ status, plan }: GatesInput): { readonly saved: boolean; readonly any: boolean } {
  // A diverted name has no change until its namespace has lapsed, which a restart begins again.
  const isLapsing = (decision: Decision): boolean => awaitsHandover(decision) && plan.deselected.has(decision.setKey);
  const isUnknown = ({ verdict }: Decision): boolean => ["held", "unknown"].includes(verdict.kind);
  const held = new Set(
    plan.decisions.open.filter(plan.isComplete ? isLapsing : isUnknown).map(({ hostname }) => hostname),
  );
  const any = held.size > 0 || plan.hasUnreadZone;
  const shown = status.plan?.changes ?? [];
  const isHidden = ({ hostname }: PlanChange): boolean => held.has(hostname) || plan.isOutOfSight(hostname);
  return { saved: any && (shown.length === MAX_PLAN_CHANGES || shown.some(isHidden)), any };
}

export function gatesOf(input: GatesInput): GateResult {
  const { resource, status, plan, delayed } = input;
  if (isDeleted(resource) && !resource.spec.safety?.approveCleanup) return { kept: new Set() };
  const { changes, ownedNames } = plan.decisions;
  const withdrawals = changes.filter(({ kind }) => kind === "withdraw");
  const planned = new Set(withdrawals.map(placeOf));
  // One that is planned again is counted as planned, and one that is back is not counted again among those owned.
  const { places, unnamed, ownedBefore } = input.recentlyWithdrawn;
  const recent = planned.size > 0 ? places.filter((place) => !planned.has(placeOf(place))) : [];
  const republished = recent.filter(({ zoneId, setKey }) =>
    plan.decisions.about(setKey).some((decision) => decision.zoneId === zoneId && isMarked(decision.ownership)),
  );
  const hidden = mayBeHidden(input);
  const gates = applyGates({
    resource,
    status,
    changes,
    withdrawalsDue: withdrawals.filter((change) => !delayed.has(change)).length,
    ownedNames: Math.min(ownedNames - republished.length, ownedBefore),
    recentlyWithdrawn: recent.length + unnamed,
    deselected: plan.deselected,
    mayHideChanges: hidden.any,
  });
  if (gates.usedAnnotation) return gates;
  return {
    ...gates,
    plan: gates.plan ?? (hidden.saved ? status.plan : undefined),
    approval: hidden.any ? unspent(status.approval, input.applied) : gates.approval,
  };
}

export function scheduleOf(input: ScheduleInput): Schedule {
  const { resource, plan, now, delayed, isUnconfirmed, backoffOf } = input;
  const gates = gatesOf(input);
  let nextDueAt = Number.POSITIVE_INFINITY;

  const obstacleTo = (change: Change): Hold | undefined => {
    if (isUnconfirmed(change)) return UNCONFIRMED;
    if (gates.kept.has(change)) return AWAITING_APPROVAL;
    const delayedUntil = delayed.get(change);
    if (delayedUntil !== undefined) nextDueAt = Math.min(nextDueAt, delayedUntil);
    if (resource.spec.suspend && !isDeleted(resource)) return SUSPENDED;
    if (delayedUntil !== undefined) return Number.isFinite(delayedUntil) ? DELAYED : UNWATCHED;
    if (change.waitsFor) return change.waitsFor;
    // Fellows take a leaver's names at once, so it does not say that it leaves until that is approved.
    if (change.kind === "membership" && isDeleted(resource) && gates.plan) return AWAITING_APPROVAL;
    const awaitedUntil = input.fellowsAwaited.get(change) ?? 0;
    if (awaitedUntil > now) {
      nextDueAt = Math.min(nextDueAt, awaitedUntil);
      return HANDING_OVER;
    }
    const backoff = backoffOf(change);
    if (!backoff || backoff.until <= now) return undefined;
    nextDueAt = Math.min(nextDueAt, backoff.until);
    return backoff.hold;
  };

  const { changes } = plan.decisions;
  const replaced = behindReplacements(plan.decisions.open, (change) =>
    Boolean(change.needsRoom ?? backoffOf(change)?.isZoneFull),
  );
  const waiting = new Map<Change, Hold>();
  for (const change of changes) {
    const obstacle = obstacleTo(change) ?? replaced.get(change);
    if (obstacle) waiting.set(change, obstacle);
  }
  const ready = changes.filter((change) => !waiting.has(change));
  for (const [change, hold] of behindDelegations(ready, input.unconfirmed)) waiting.set(change, hold);
  return { due: ready.filter((change) => !waiting.has(change)), waiting, gates, nextDueAt };
}
