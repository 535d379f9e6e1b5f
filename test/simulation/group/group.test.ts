import { expect, test } from "vitest";
import { RUNS_SLOW_TESTS } from "../../support/slow.ts";
import { loadSimulation } from "../load.ts";
import { GROUP_MUTATIONS } from "./mutations.ts";
import { COMMON_STATES } from "./states.ts";

test("60 group histories break no invariant, and reach every common state", async () => {
  const { simulateGroups } = await loadSimulation();
  const { counts, failure } = await simulateGroups({ runs: 60, seed: 1, shrink: false });
  expect(failure?.violation, failure?.trace.join("\n")).toBeUndefined();
  expect(failure).toBeUndefined();
  expect(COMMON_STATES.filter((state) => counts[state] === 0)).toEqual([]);
}, 300_000);

test.runIf(RUNS_SLOW_TESTS).each(GROUP_MUTATIONS)(
  "without $without, a group history fails",
  { timeout: 180_000 },
  async ({ broken, seed, ...mutation }) => {
    const { simulateGroups } = await loadSimulation(mutation);
    const { failure } = await simulateGroups({ runs: 500, seed, shrink: false });
    expect(failure?.violation).toMatch(broken);
  },
);
