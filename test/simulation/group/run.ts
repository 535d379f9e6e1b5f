// Plays group histories: churn with faults, then recovery and rest, and then everyone leaves.
import { advance, anyOf, runWhile, trueTime } from "../clock.ts";
import { type Options, search } from "../search.ts";
import { type History, histories, type Step } from "./history.ts";
import { Member } from "./member.ts";
import { act, join } from "./person.ts";
import { disband, recover } from "./rest.ts";
import { Stage } from "./stage.ts";
import { GROUP_STATES, type GroupCounts } from "./states.ts";
import { endRestore, startRestore } from "./undo.ts";

const CLUSTERS = ["east", "west", "north", "south"];

async function playSteps(stage: Stage, steps: readonly Step[]) {
  for (const step of steps) {
    if (stage.violation) return;
    act(stage, step);
    const [{ batches }, latest] = [stage, trueTime() + 2 * stage.times.withdrawDelayMs];
    await (step.wait === "batch" ? runWhile((at) => at < latest && stage.batches === batches) : advance(step.wait));
  }
}

async function play(history: History, counts: GroupCounts, trace?: string[]) {
  const { members, faultRate, steps, undo } = history;
  const stage = new Stage(history, counts, trace);
  for (const name of CLUSTERS.slice(0, members)) {
    const member = new Member(stage, name);
    stage.members.push(member);
    join(stage, member);
    await advance(anyOf([0, 3000, 8000]));
  }
  await playSteps(stage, steps);
  if (undo?.isAtRest && !stage.violation) await recover(stage);
  const restoring = undo && !stage.violation && (await startRestore(stage));
  if (restoring) {
    stage.faultRate = faultRate;
    await advance(anyOf([0, 500, 20_000]));
    await playSteps(stage, undo.steps);
  }
  if (!stage.violation) await recover(stage);
  if (restoring && !stage.violation) await endRestore(stage, restoring.member, restoring.restore);
  if (!stage.violation) await disband(stage);
  return stage.violation;
}

export function simulateGroups(options: Options) {
  return search(histories, GROUP_STATES, play, options);
}
