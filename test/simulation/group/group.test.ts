import { expect, test } from "vitest";
import { loadSimulation } from "../load.ts";
import { COMMON_STATES } from "./states.ts";

test("60 group histories break no invariant, and reach every common state", async () => {
  const { simulateGroups } = await loadSimulation();
  const { counts, failure } = await simulateGroups({ runs: 60, seed: 1, shrink: false });
  expect(failure?.violation, failure?.trace.join("\n")).toBeUndefined();
  expect(failure).toBeUndefined();
  expect(COMMON_STATES.filter((state) => counts[state] === 0)).toEqual([]);
}, 300_000);
