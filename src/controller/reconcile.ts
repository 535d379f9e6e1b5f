// From a survey to the zones and back: settle, plan, write, confirm. Syncing and cleaning up both go through here.
import { backoffMs } from "../cloudflare/backoff.ts";
import { groupBy } from "../dns/collections.ts";
import { actionOf, type Change, placeOf } from "../plan/change.ts";
import { type Decision, isMarked } from "../plan/planner.ts";
import { pending } from "../sources/want.ts";
import type { Round } from "./context.ts";
import { type Schedule, scheduleOf } from "./schedule.ts";
import type { Place } from "./survey.ts";
import { ZoneWriter } from "./writer.ts";

/** A live rival withdraws within seconds. After this many looks, the drift check is enough. */
const MAX_CONTEST_LOOKS = 5;

/** We have won the name, and the loser's markers are still there. */
function isContested({ verdict, holding }: Decision): boolean {
  return verdict.kind === "blocked" && verdict.holder.kind === "resource" && isMarked(holding);
}

/** The names whose decision must not rest on an earlier pass's read. */
function suspects(round: Round): Place[] {
  const { journal, memory, survey } = round;
  const { due, gates } = scheduleOf(round);
  const stuck = survey.decisions.filter(
    ({ verdict, change }) => verdict.kind === "blocked" || (change && gates.kept.has(change)),
  );
  const lookAgain = memory.contest !== undefined && memory.contest.nextAt <= Date.now();
  const doubtful = stuck.filter(
    (decision) => !memory.examined.has(decision.hostname) || (lookAgain && isContested(decision)),
  );
  return [...due, ...doubtful, ...journal.openIntents, ...memory.unconfirmed.changes, ...memory.unconfirmed.suspected];
}

function noteStuck({ memory, survey }: Round, { gates }: Schedule): void {
  const blocked = survey.decisions.filter(({ verdict }) => verdict.kind === "blocked");
  memory.examined = new Set([...blocked, ...gates.kept].map(({ hostname }) => hostname));
  const { looks = 0, nextAt = 0 } = memory.contest ?? {};
  if (!blocked.some(isContested)) memory.contest = undefined;
  else if (nextAt <= Date.now()) {
    const wait = looks < MAX_CONTEST_LOOKS ? backoffMs(looks + 1) : Number.POSITIVE_INFINITY;
    memory.contest = { looks: looks + 1, nextAt: Date.now() + wait };
  }
}

/** A change that Cloudflare accepted and that is still needed afterwards must back off, or it would loop. */
function backOffIneffective({ survey, refusals }: Round, accepted: readonly Change[]): void {
  const outcomeOf = (change: Change): string =>
    placeOf(change) + JSON.stringify(change.operations.flatMap(({ next }) => next ?? []));
  const outcomes = new Set(accepted.map(outcomeOf));
  refusals.add(
    survey.changes.filter((change) => outcomes.has(outcomeOf(change))),
    "unconfirmed",
    pending("Cloudflare accepted the change, but the zone does not show it"),
  );
}

/** Reads `places`, and from that tells what became of this pass's writes and of earlier ones. */
async function readAndSettle(round: Round, places: readonly Place[]): Promise<void> {
  const { journal, memory, survey } = round;
  await survey.reread(places);
  journal.settle(survey);
  const resolved = memory.unconfirmed.resolve(survey, journal.openedAt);
  if (resolved.length === 0) return;
  const marked = new Map(
    survey.decisions.flatMap(({ zoneId, hostname, holding, change }) =>
      zoneId && isMarked(holding) ? [[placeOf({ zoneId, hostname }), change ? "changing" : "settled"] as const] : [],
    ),
  );
  const landed = resolved
    .map(({ change }) => change)
    .filter((change) => marked.get(placeOf(change)) === (actionOf(change) === "delete" ? undefined : "settled"));
  memory.applied = memory.applied.concat(landed);
  backOffIneffective(
    round,
    resolved.flatMap(({ change, wasAccepted }) => (wasAccepted ? change : [])),
  );
}

async function write(round: Round, changes: readonly Change[]): Promise<void> {
  for (const [zoneId, ofZone] of groupBy(changes, (change) => change.zoneId)) {
    const visit = round.survey.visitOf(zoneId);
    if (visit) await new ZoneWriter(round, visit).write(ofZone);
  }
}

/** Returns what remains to be done. */
export async function reconcile(round: Round): Promise<Schedule> {
  const { journal, memory, survey, refusals } = round;
  await readAndSettle(round, suspects(round));

  const { due, gates } = scheduleOf(round);
  const writable = due.filter((change) => survey.isFresh(change));
  if (gates.usedAnnotation)
    await journal.useApproval(gates.usedAnnotation, { plan: gates.plan, approval: gates.approval });
  await write(round, writable);

  if (writable.length > 0) await readAndSettle(round, memory.unconfirmed.changes);
  const unconfirmed = new Set(memory.unconfirmed.changes.map(({ zoneId }) => zoneId));
  await survey.confirmVacated((zoneId) => journal.isUnsettled(zoneId) || unconfirmed.has(zoneId));
  journal.updateZones(survey);
  refusals.retain(survey.changes);
  const remaining = scheduleOf(round);
  noteStuck(round, remaining);
  return remaining;
}
