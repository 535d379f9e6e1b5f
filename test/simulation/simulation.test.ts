import { expect, test } from "vitest";
import { loadSimulation } from "./load.ts";
import { MUTATIONS } from "./mutations.ts";

test("100 histories of edits and faults break no invariant, and reach every state of interest", async () => {
  const { simulate } = await loadSimulation();
  const { counts, failure } = await simulate({ runs: 100, seed: 1, shrink: false });
  expect(failure?.violation, failure?.trace.join("\n")).toBeUndefined();
  expect(failure).toBeUndefined();
  expect(Object.entries(counts).filter(([, count]) => count === 0)).toEqual([]);
}, 180_000);

test("a seed always plays the same histories", async () => {
  const { simulate } = await loadSimulation();
  const play = (seed: number) => simulate({ runs: 5, seed, shrink: false });
  const first = await play(2);
  expect(await play(3)).not.toEqual(first);
  expect(await play(2)).toEqual(first);
});

test.each(MUTATIONS)(
  "without $without, the simulation fails",
  { timeout: 180_000 },
  async ({ broken, seed, ...mutation }) => {
    const { simulate } = await loadSimulation(mutation);
    const { failure } = await simulate({ runs: 2000, seed, shrink: false });
    expect(failure?.violation).toMatch(broken);
  },
);

test("a mutation that no longer fits the source is an error", async () => {
  const mutation = { file: "src/controller/apply/intent-log.ts", replace: "no such line", by: "" };
  await expect(loadSimulation(mutation)).rejects.toThrow("0 matches");
});
