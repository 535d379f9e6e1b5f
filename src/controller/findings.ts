// What a round found, ready to be saved, and when the next pass is due.
import type { Cause, ConditionType, Problem } from "../api/reasons.ts";
import type { Change } from "../plan/change.ts";
import { describePlan } from "../plan/gates.ts";
import type { Decision } from "../plan/planner.ts";
import { annotationErrors } from "../plan/rules.ts";
import { type Hold, pending } from "../sources/want.ts";
import { type Assessment, entryCauses } from "./conditions.ts";
import type { Round } from "./context.ts";
import { type Entry, entriesOf } from "./entries.ts";
import { problemsFirst } from "./report.ts";
import { type Schedule, UNCONFIRMED } from "./schedule.ts";
import { type Survey, zoneCause, zoneHold } from "./survey.ts";
import { forgetAdvice } from "./zones.ts";

/** Secrets are never watched, so a resource that waits on the cluster looks again this often. */
const POLL_MS = 10_000;
/** Keeps a pass that cannot finish its work from spinning. */
const FOLLOW_UP_MS = 50;
const MAX_DEFERRAL_MS = 300_000;
const MAX_DEFERRED_CHECKS = 5;
const NEXT_IN_LINE = pending("about to be written");

export interface Findings extends Assessment {
  readonly schedule: Schedule;
  /** The changes seen to have landed since the last report. */
  readonly applied: readonly Change[];
  /** The rate limit or the budget kept the pass from a read or a write. */
  readonly isDeferred: boolean;
  readonly survey: Survey;
  readonly entries: readonly Entry[];
  readonly wakeAt: number;
}

export function retryAt({ reason, retryAt: at }: Problem): number {
  const poll = Date.now() + POLL_MS;
  return Math.max(reason === "TokenRefused" ? Math.min(at ?? poll, poll) : (at ?? poll), Date.now() + FOLLOW_UP_MS);
}

function wakeTime({ survey, journal, memory, settings }: Round, schedule: Schedule, causes: readonly Cause[]): number {
  const now = Date.now();
  const times = [schedule.wakeAt, now + settings.resyncMs, ...[...survey.failedZones.values()].map(retryAt)];
  const unfinished = new Set([...schedule.due, ...journal.openIntents].map(({ zoneId }) => zoneId));
  for (const { zone, problem, deferral, listedAt } of survey.visits) {
    const obstacle = problem ?? deferral;
    const settlesAt = journal.zones.find(({ id }) => id === zone.id)?.settlesAt;
    if (obstacle) times.push(retryAt(obstacle));
    else if (unfinished.has(zone.id)) times.push(now);
    else {
      times.push((listedAt ?? now) + settings.resyncMs, memory.unconfirmed.nextLookAt(zone.id, survey.changes));
      if (settlesAt) times.push(Date.parse(settlesAt));
    }
  }
  if (causes.some(({ reason }) => reason === "TokenRefused")) times.push(now + POLL_MS);
  if (memory.contest) times.push(memory.contest.nextAt);
  if (schedule.gates.usedAnnotation) times.push(now);
  return Math.max(Math.min(...times), now + FOLLOW_UP_MS);
}

function wasDeferred({ survey }: Round, { waiting }: Schedule): boolean {
  return (
    survey.visits.some(({ deferral }) => deferral?.reason === "RateLimited") ||
    [...waiting.values()].some(({ cause }) => cause === "RateLimited")
  );
}

/** A short wait for the rate limit is routine. After a long one, what the status says may no longer be so. */
function overdue({ memory, settings }: Round, isDeferred: boolean): Cause[] {
  memory.deferredSince = isDeferred ? (memory.deferredSince ?? Date.now()) : undefined;
  const limit = Math.max(MAX_DEFERRAL_MS, MAX_DEFERRED_CHECKS * settings.resyncMs);
  if (Date.now() - (memory.deferredSince ?? Date.now()) < limit) return [];
  const message = `Cloudflare's rate limit or this token's request budget has put off writes or drift checks for over ${Math.floor(limit / 60_000)} minutes`;
  return [{ reason: "RateLimited", message }];
}

export function inactiveZoneRemarks({ inactiveZones }: Survey): string[] {
  return [...inactiveZones].map(
    ([name, status]) => `zone ${name} is ${status} at Cloudflare, not active, so its records may not be served`,
  );
}

function uncheckedBy(survey: Survey): ConditionType[] {
  const failures = [...survey.failedZones.values()];
  if (failures.length === 0) return [];
  const answered =
    survey.visits.some(({ records }) => records) ||
    failures.some(({ reason }) => ["ZoneNotFound", "ZoneMismatch"].includes(reason));
  return answered ? ["ZonesResolved", "OwnershipVerified"] : ["CredentialsValid", "ZonesResolved", "OwnershipVerified"];
}

export function findingsOf(round: Round, schedule: Schedule): Findings {
  const { survey, journal, refusals, memory } = round;
  const { waiting, gates } = schedule;
  const holdOf = ({ zoneId, hostname, change }: Decision): Hold | undefined => {
    if (!change) return zoneId && memory.unconfirmed.mayBeStale({ zoneId, hostname }) ? UNCONFIRMED : undefined;
    const visit = survey.visitOf(change.zoneId);
    const deferred = visit?.deferral && zoneHold(visit.zone.name, visit.deferral);
    return waiting.get(change) ?? refusals.of(change)?.hold ?? deferred ?? NEXT_IN_LINE;
  };
  const recordedZones = new Set(journal.zones.map(({ id }) => id));
  const entries = problemsFirst(entriesOf({ survey, holdOf, recordedZones, previous: journal.status.records ?? [] }));
  const isDeferred = wasDeferred(round, schedule);
  const { cause: reason, reason: message = "" } = survey.wanted.holdRouteNames ?? {};
  const causes: Cause[] = [
    ...(reason ? [{ reason, message }] : []),
    ...overdue(round, isDeferred),
    ...[...survey.failedZones].map(([name, problem]) => zoneCause(name, problem)),
    ...(gates.plan
      ? [{ reason: "AwaitingApproval" as const, message: describePlan(journal.resource, gates.plan) }]
      : []),
    ...entryCauses(entries),
  ];
  const formerZones = survey.visits.flatMap(({ zone, problem }) =>
    problem && zone.origin === "former" && !survey.failedZones.has(zone.name)
      ? [`former ${zoneCause(zone.name, problem).message}${forgetAdvice(zone, problem)}`]
      : [],
  );
  const remarks = [
    survey.wanted.holdUnasked?.reason ?? [],
    formerZones,
    inactiveZoneRemarks(survey),
    annotationErrors(journal.resource).slice(0, 3),
  ].flat();
  return {
    schedule,
    applied: memory.applied,
    isDeferred,
    survey,
    entries,
    causes,
    unchecked: uncheckedBy(survey),
    remarks,
    wakeAt: wakeTime(round, schedule, causes),
  };
}
