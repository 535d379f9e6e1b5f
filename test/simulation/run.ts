// Plays histories: churn with faults, then recovery, rest and deletion.
import fc from "fast-check";
import { statusSchema } from "../../src/api/status.ts";
import { advance, anyOf, between, nth, onVirtualTime, runWhile } from "./clock.ts";
import { Cluster } from "./cluster.ts";
import { type History, histories, type Topic } from "./history.ts";
import { contestedSet, restFault } from "./liveness.ts";
import { ALL_KINDS, KINDS, kindsOf } from "./oracle.ts";
import { act, approve, askerFor, create, remove, SLOTS } from "./person.ts";
import { Installation } from "./process.ts";
import { HOSTNAMES } from "./sets.ts";
import { type Counts, STATES, TIMES, World } from "./world.ts";

/** Longer than the longest backoff, and far shorter than the resync. */
const IDLE_MS = 330_000;
const FIRST_ASKERS = [["red"], ["green", "red"], ["blue", "green"]] as const;
const MAX_RESYNCS = 4;
const MAX_PASSES_IN_A_STEP = 100;
const MAX_PASSES_TO_REST = 60;

function everyResource(installations: Installation[]) {
  return installations.flatMap(({ cluster, process }) =>
    [...cluster.resources.values()].map((resource) => ({ cluster, process, resource, name: resource.metadata.name })),
  );
}

/** Runs until only resyncs are due, approving each plan that appears. */
async function comeToRest(world: World, installations: Installation[]) {
  const limit = world.counts.passes + MAX_PASSES_TO_REST;
  do await runWhile((at) => at - Date.now() < IDLE_MS && world.counts.passes < limit);
  while (everyResource(installations).filter(({ cluster, name }) => approve(cluster, name)).length > 0);
  if (world.counts.passes >= limit) world.violate("quiet", "passes keep following each other");
}

/** A resource that has not listed its zones since others changed them has until its next resync. */
function checkConvergence(world: World, installations: Installation[], evenUninformed: boolean) {
  for (const { cluster, process, resource } of everyResource(installations)) {
    if (!evenUninformed && !process.observer.isInformed(resource)) continue;
    const fault = restFault(world, resource, cluster.view);
    if (fault) world.violate("convergence", `${cluster.name}/${resource.metadata.name}: ${fault}`);
  }
}

/** Each DNSEndpoint that is read has been acknowledged, and no kind is watched that nothing uses. */
function checkKinds(world: World, { cluster, process }: Installation) {
  const resources = [...cluster.resources.values()];
  const used = resources.flatMap(kindsOf);
  for (const [key, { asker, generation, observedGeneration }] of cluster.objects) {
    if (asker.kind === "DNSEndpoint" && used.includes(asker.kind) && generation !== observedGeneration)
      world.violate("convergence", `${cluster.name}: the generation of ${key} was not acknowledged`);
  }
  const published = resources.flatMap(({ status }) => status?.records ?? []).map(({ source }) => source?.kind);
  for (const kind of ALL_KINDS) {
    if (process.watches.isWatching(KINDS[kind].plural) && !used.includes(kind) && !published.includes(kind))
      world.violate("quiet", `${cluster.name} still watches ${KINDS[kind].plural}`);
  }
}

async function recover(world: World, installations: Installation[]) {
  world.note?.("FAULTS STOP");
  world.faultRate = 0;
  for (const zone of world.zones) [zone.quota, zone.plan] = [null, "pro"];
  for (const { process } of installations) process.watches.recover();
  for (const { cluster, name, resource } of everyResource(installations))
    if (resource.spec.suspend) cluster.edit(name, { spec: { suspend: false } });
  await comeToRest(world, installations);

  for (let resyncs = 0, writes = -1; writes !== world.writes && !world.violation; resyncs++) {
    if (resyncs === MAX_RESYNCS) world.violate("quiet", "every resync writes something");
    checkConvergence(world, installations, false);
    writes = world.writes;
    const { passes } = world.counts;
    await advance(TIMES.resyncMs);
    await comeToRest(world, installations);
    const allowed = 2 * world.zones.length * everyResource(installations).length;
    if (writes === world.writes && world.counts.passes - passes > allowed)
      world.violate("quiet", `${world.counts.passes - passes} passes in one resync with nothing to do`);
  }
  checkConvergence(world, installations, true);
  for (const installation of installations) checkKinds(world, installation);
  const resources = everyResource(installations).map(({ resource }) => resource);
  const contested = contestedSet(world, resources);
  if (contested) world.violate("convergence", `two owners still mark ${contested.label}`);
  for (const { status } of resources) statusSchema.parse(status);
}

function addFirstAskers(cluster: Cluster, hostname: string, topics: Topic[]) {
  for (const topic of new Set([anyOf(topics), anyOf(topics)])) {
    for (const namespace of anyOf(FIRST_ASKERS)) {
      if (topic.kind !== "Ingress" && topic.kind !== "Service") {
        cluster.setAsker(askerFor(topic, namespace, hostname, between(0, 60)));
        continue;
      }
      // Load balancers come in pairs, whose addresses unite.
      const first = askerFor(topic, namespace, hostname, between(0, 2));
      cluster.setAsker(first);
      cluster.setAsker({ ...askerFor(topic, namespace, hostname, between(1, 3)), name: `${first.name}-2` });
    }
  }
}

async function play({ faultRate, topics, names, steps }: History, counts: Counts, trace?: string[]) {
  const world = new World(faultRate, counts, trace);
  const clusters = ["east", "west"].map((name) => new Cluster(name, world));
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
    const [{ batches, passes }, latest] = [counts, Date.now() + 2 * TIMES.withdrawDelayMs];
    await (step.wait === "batch" ? runWhile((at) => at < latest && counts.batches === batches) : advance(step.wait));
    if (counts.passes - passes > MAX_PASSES_IN_A_STEP) world.violate("quiet", "passes keep following each other");
    if (world.violation) return world.violation;
  }
  await recover(world, installations);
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

export interface Options {
  runs: number;
  seed: number;
  /** Whether to look for a shorter history that fails too. */
  shrink: boolean;
}

export interface Result {
  runs: number;
  counts: Counts;
  failure?: { violation: string | undefined; history: History; trace: string[] };
}

export async function simulate({ runs, seed, shrink }: Options): Promise<Result> {
  const counts = Object.fromEntries(STATES.map((state) => [state, 0])) as Counts;
  const holds = async (history: History) => {
    await new Promise(setImmediate);
    return (await onVirtualTime(history.seed, () => play(history, counts))) === undefined;
  };
  const details = await fc.check(fc.asyncProperty(histories, holds), { numRuns: runs, seed, endOnFailure: !shrink });
  const [history] = details.counterexample ?? [];
  if (!history) return { runs: details.numRuns, counts };
  const trace: string[] = [];
  const violation = await onVirtualTime(history.seed, () => play(history, { ...counts }, trace));
  return { runs: details.numRuns, counts, failure: { violation, history, trace } };
}
