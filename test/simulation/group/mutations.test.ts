import { expect, test } from "vitest";
import { loadSimulation } from "../load.ts";
import { GROUP_MUTATIONS } from "./mutations.ts";

test.each(GROUP_MUTATIONS)(
  "without $without, a group history fails",
  { timeout: 180_000 },
  async ({ broken, seed, ...mutation }) => {
    const { simulateGroups } = await loadSimulation(mutation);
    const { failure } = await simulateGroups({ runs: 500, seed, shrink: false });
    expect(failure?.violation).toMatch(broken);
  },
);
