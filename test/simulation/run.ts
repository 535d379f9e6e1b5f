// Plays histories: churn with faults, then recovery, rest, undoing and deletion.
import { advance, anyOf, between, nth, runWhile } from "./clock.ts";
import { Cluster } from "./cluster.ts";
import { type History, histories, type Topic } from "./history.ts";
import { act, askerFor, create, makeTunnel, remove, SLOTS } from "./person.ts";
import { Installation } from "./process.ts";
import { checkConvergence, checkKinds, comeToRest, everyResource, recover } from "./rest.ts";
import { type Options, search } from "./search.ts";
import { HOSTNAMES } from "./sets.ts";
import { restore, sweep } from "./undo.ts";
import { type Counts, STATES, TIMES, World } from "./world.ts";

export { simulateGroups } from "./group/run.ts";

const FIRST_ASKERS = [["red"], ["green", "red"], ["blue", "green"]] as const;
const MAX_PASSES_IN_A_STEP = 100;
/** A new process begins its backoffs anew. */
const PASSES_AFTER_A_CRASH = 5;

function addFirstAskers(cluster: Cluster, hostname: string, topics: Topic[]) {
  for (const topic of new Set([anyOf(topics), anyOf(topics)])) {
    for (const namespace of anyOf(FIRST_ASKERS)) {
      const isPair = topic.family === "address" && topic.kind !== "HTTPRoute";
      const first = askerFor(topic, namespace, hostname, between(0, isPair ? 2 : 60));
      cluster.setAsker(first);
      // Load balancers come in pairs, whose addresses unite, and so do DNSEndpoints, often with one IP family each.
      const variant = topic.kind === "DNSEndpoint" ? between(2.5, 4.5) : between(1, 3);
      if (isPair) cluster.setAsker({ ...askerFor(topic, namespace, hostname, variant), name: `${first.name}-2` });
    }
  }
}

async function play({ faultRate, topics, names, steps, undoes }: History, counts: Counts, trace?: string[]) {
  const world = new World(faultRate, counts, trace);
  const clusters = ["east", "west"].map((name) => new Cluster(name, world));
  for (const cluster of clusters) makeTunnel(world, cluster, Math.random() < 0.3);
  for (const slot of SLOTS.slice(0, 2)) create(nth(clusters, slot.site), slot, topics);
  for (const hostname of HOSTNAMES.slice(HOSTNAMES.length - names)) addFirstAskers(nth(clusters, 0), hostname, topics);
  const installations = clusters.map((cluster) => new Installation(world, cluster));
  for (const action of ["setZones", "setSafety", "setAdoption", "setTarget"] as const)
    act(world, installations, topics, {
      action,
      who: 0,
      topic: 0,
      name: 0,
      variant: Math.floor(between(0, 60)),
      wait: 0,
    });

  for (const step of steps) {
    act(world, installations, topics, step);
    const [{ batches, passes, crashes }, latest] = [counts, Date.now() + 2 * TIMES.withdrawDelayMs];
    await (step.wait === "batch" ? runWhile((at) => at < latest && counts.batches === batches) : advance(step.wait));
    const allowed = MAX_PASSES_IN_A_STEP + PASSES_AFTER_A_CRASH * (counts.crashes - crashes);
    if (counts.passes - passes > allowed) world.violate("quiet", "passes keep following each other");
    if (world.violation) return world.violation;
  }
  await recover(world, installations);
  if (undoes === "sweep and restore" && !world.violation) await sweep(world, installations, topics);
  if (undoes !== "nothing" && !world.violation) await restore(world, installations, topics);
  if (world.violation) return world.violation;

  world.note?.("EVERYTHING IS DELETED");
  for (const { cluster, name } of everyResource(installations)) {
    cluster.edit(name, { spec: { policy: "sync" } });
    remove(cluster, name);
  }
  await comeToRest(world, installations);
  checkConvergence(world, installations, true);
  for (const installation of installations) checkKinds(world, installation);
  return world.violation;
}

export function simulate(options: Options) {
  return search(histories, STATES, play, options);
}
