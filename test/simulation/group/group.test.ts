import { expect, test } from "vitest";
import { RUNS_SLOW_TESTS } from "../../support/slow.ts";
import { loadSimulation } from "../load.ts";
import { GROUP_MUTATIONS } from "./mutations.ts";

test("40 group histories break no invariant, and reach every common state", async () => {
  const { simulateGroups } = await loadSimulation();
  const { counts, failure } = await simulateGroups({ runs: 40, seed: 1, shrink: false });
  expect(failure?.violation, failure?.trace.join("\n")).toBeUndefined();
  expect(failure).toBeUndefined();
  // Excused gaps are too rare for a sample.
  expect(Object.entries(counts).filter(([state, count]) => count === 0 && !state.startsWith("gaps"))).toEqual([]);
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
