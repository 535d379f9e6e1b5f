// The restore and sweep annotations go once their work is done.

import { KEYS } from "../../keys/registry.ts";
import type { ZoneReader } from "../../observe/zone-reader.ts";
import { namesExternalDns, PREDECESSOR } from "../../ownership/adoption.ts";
import { predecessorsOf } from "../../ownership/claimants.ts";
import { isRestored } from "../../plan/restore.ts";
import { planInput } from "../apply/planning.ts";
import type { ObservedPass } from "../pass.ts";

/** Only a listing of this pass can show that nothing is left. */
async function isSweptClean(pass: ObservedPass): Promise<boolean> {
  const { zones, rules, sweepErrors } = pass;
  const { patcher, plan, writes, intents } = pass.state;
  // A pinned set may be a leftover too.
  const hasLeftovers = (): boolean =>
    plan.decisions.open.some(
      ({ verdict, change, pin }) => verdict.kind === "leftover" || change?.kind === "sweep" || pin,
    );
  const isQuiet = writes.unconfirmed.length === 0 && intents.unanswered.length === 0;
  if (!rules.sweep || sweepErrors.length > 0 || !isQuiet || !plan.isComplete || hasLeftovers()) return false;
  // Such a listing has the marked records alone, so it may lack those of external-dns.
  const mayLack = ({ changesBetweenPages }: ZoneReader): boolean =>
    changesBetweenPages && namesExternalDns(rules.sweep ?? []);
  if (zones.readers.some(mayLack)) return false;
  await Promise.all(zones.readers.filter(({ wasListed }) => !wasListed).map((reader) => reader.readAll()));
  plan.refresh(planInput(pass), []);
  const predecessors = rules.sweep.has(PREDECESSOR) ? predecessorsOf(patcher.resource, rules.owner, zones.state) : [];
  if (predecessors.some((id) => !rules.sweep?.has(id))) return false;
  return zones.readers.every((reader) => reader.wasListed && !mayLack(reader)) && !hasLeftovers();
}

/** Returns the annotations whose work is done. It may list the zones, and plan again. */
export async function finishedAnnotations(pass: ObservedPass): Promise<string[]> {
  const isSwept = await isSweptClean(pass);
  const isDone = pass.rules.restore !== undefined && !pass.restoreError && isRestored(pass.state.plan.decisions.open);
  return [...(isSwept ? [KEYS.sweep] : []), ...(isDone ? [KEYS.restore] : [])];
}
