// From a survey to the zones and back: settle, plan, write, confirm. Syncing and cleaning up both go through here.
import { groupBy } from "../dns/collections.ts";
import { type Change, placeOf } from "../plan/change.ts";
import { pending } from "../sources/want.ts";
import type { Round } from "./context.ts";
import { type Schedule, scheduleOf } from "./schedule.ts";
import type { Place } from "./survey.ts";
import { ZoneWriter } from "./writer.ts";

export interface Reconciled {
  /** What remains to be done. */
  readonly schedule: Schedule;
  /** The changes that this pass made and saw in the zone. */
  readonly applied: readonly Change[];
}

/** The names whose decision must not rest on an earlier pass's read. */
function suspects(round: Round): Place[] {
  const { journal, memory, survey } = round;
  const { due, gates } = scheduleOf(round);
  const stuck = survey.decisions.filter(
    ({ verdict, change }) => verdict.kind === "blocked" || (change && gates.kept.has(change)),
  );
  const newlyStuck = stuck.filter(({ hostname }) => !memory.examined.has(hostname));
  memory.examined = new Set(stuck.map(({ hostname }) => hostname));
  return [...due, ...newlyStuck, ...journal.openIntents, ...memory.unconfirmed.values()];
}

async function readAndSettle({ journal, memory, survey }: Round, places: readonly Place[]): Promise<void> {
  await survey.reread(places);
  journal.settle(survey);
  for (const [key, place] of memory.unconfirmed) {
    const visited = survey.visits.some(({ zone }) => zone.id === place.zoneId);
    if (!visited || survey.isFresh(place)) memory.unconfirmed.delete(key);
  }
}

async function write(round: Round, changes: readonly Change[]): Promise<ZoneWriter[]> {
  const writers: ZoneWriter[] = [];
  for (const [zoneId, ofZone] of groupBy(changes, (change) => change.zoneId)) {
    const visit = round.survey.visitOf(zoneId);
    if (!visit) continue;
    const writer = new ZoneWriter(round, visit);
    writers.push(writer);
    await writer.write(ofZone);
  }
  return writers;
}

/** Returns the changes that the read-back shows. One that was accepted but does not show backs off, or it would loop. */
function confirm({ memory, survey, refusals }: Round, writers: readonly ZoneWriter[]): Change[] {
  const remaining = new Map(survey.changes.map((change) => [placeOf(change), change]));
  const wasRead = (change: Change): boolean => !memory.unconfirmed.has(placeOf(change));
  const ineffective = writers
    .flatMap(({ accepted }) => accepted)
    .filter(wasRead)
    .flatMap((change) => {
      const left = remaining.get(placeOf(change));
      return left && (left.kind !== "yield" || change.kind === "yield") ? [left] : [];
    });
  refusals.add(
    ineffective,
    "unconfirmed",
    pending("Cloudflare accepted the change, but the zone does not show it yet"),
  );
  refusals.retain(survey.changes);
  return writers.flatMap(({ sent }) => sent).filter((change) => wasRead(change) && !remaining.has(placeOf(change)));
}

export async function reconcile(round: Round): Promise<Reconciled> {
  const { journal, memory, survey } = round;
  await readAndSettle(round, suspects(round));

  const { due, gates } = scheduleOf(round);
  const writable = due.filter((change) => survey.isFresh(change));
  if (gates.usedAnnotation)
    await journal.useApproval(gates.usedAnnotation, { plan: gates.plan, approval: gates.approval });
  const writers = await write(round, writable);

  if (writers.length > 0) await readAndSettle(round, [...memory.unconfirmed.values()]);
  await survey.confirmVacated((zoneId) => journal.isUnsettled(zoneId));
  journal.updateZones(survey);
  const applied = confirm(round, writers);
  return { schedule: scheduleOf(round), applied };
}
