// Plays group histories: churn with faults, then recovery and rest, and then everyone leaves.
import { advance, anyOf, runWhile, trueTime } from "../clock.ts";
import { type Options, search } from "../search.ts";
import { type History, histories } from "./history.ts";
import { Member } from "./member.ts";
import { act, join } from "./person.ts";
import { disband, recover } from "./rest.ts";
import { GROUP_STATES, type GroupCounts, Stage } from "./stage.ts";

const CLUSTERS = ["east", "west", "north", "south"];

async function play({ members, faultRate, steps }: History, counts: GroupCounts, trace?: string[]) {
  const stage = new Stage(faultRate, counts, trace);
  for (const name of CLUSTERS.slice(0, members)) {
    const member = new Member(stage, name);
    stage.members.push(member);
    join(stage, member);
    await advance(anyOf([0, 3000, 8000]));
  }
  for (const step of steps) {
    act(stage, step);
    const [{ batches }, latest] = [stage, trueTime() + 2 * stage.times.withdrawDelayMs];
    await (step.wait === "batch" ? runWhile((at) => at < latest && stage.batches === batches) : advance(step.wait));
    if (stage.violation) return stage.violation;
  }
  await recover(stage);
  if (!stage.violation) await disband(stage);
  return stage.violation;
}

export function simulateGroups(options: Options) {
  return search(histories, GROUP_STATES, play, options);
}
