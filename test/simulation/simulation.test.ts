import { expect, test } from "vitest";
import { loadSimulation } from "./load.ts";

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

test.each([
  {
    without: "the intent save",
    file: "src/controller/apply/intent-log.ts",
    replace: "pendingWrites: [...this.#unanswered, ...intents],",
    by: "",
    broken: /^intent: .* no saved intent/,
    seed: 1,
  },
  {
    without: "the ownership check",
    file: "src/ownership/ownership.ts",
    replace: "if (isOurRecord(record, owner.id)) records.push(record);",
    by: "if (isAddress(record)) records.push(record);",
    broken: /^ownership:/,
    seed: 1,
  },
  {
    without: "the settle wait",
    file: "src/controller/apply/intent-log.ts",
    replace: "new Date(Date.now() + this.#settleMs)",
    by: "new Date(Date.now())",
    broken: /^(leak|convergence):/,
    seed: 407,
  },
  {
    without: "the wait for a lagging read",
    file: "src/controller/apply/write-log.ts",
    replace: "passStart < accepted.until",
    by: "false",
    broken: /^(leak|convergence):/,
    seed: 110,
  },
  {
    without: "the approval gates",
    file: "src/plan/schedule.ts",
    replace: "if (gates.kept.has(change)) return AWAITING_APPROVAL;",
    by: "",
    broken: /^gate:/,
    seed: 1,
  },
  {
    without: "the wake-up after the withdraw delay",
    file: "src/plan/schedule.ts",
    replace: "if (delayedUntil !== undefined) nextDueAt = Math.min(nextDueAt, delayedUntil);",
    by: "",
    broken: /^convergence:/,
    seed: 14,
  },
  {
    without: "the wait before a name changes namespace",
    file: "src/desired/precedence.ts",
    replace: "namespace !== undefined && !hasLapsed",
    by: "false",
    broken: /^namespace:/,
    seed: 10,
  },
  {
    without: "the delegation check",
    file: "src/plan/planner.ts",
    replace: "if (delegation) return",
    by: "if (false) return",
    broken: /^delegation:/,
    seed: 6,
  },
  {
    without: "marking a changed route's names dirty",
    file: "src/desired/endpoint-index.ts",
    replace:
      "this.#dirtySets.add(hostname);\n    for (const { hostname } of reading?.endpoints ?? NONE) this.#dirtySets.add(hostname);",
    by: ";",
    broken: /^convergence:/,
    seed: 1,
  },
  {
    without: "the pass that a changed route asks for",
    file: "src/controller/worker.ts",
    replace: "noteClusterChange();\n    this.#options.requestPass();",
    by: "noteClusterChange();",
    broken: /^convergence:/,
    seed: 6,
  },
])("without $without, the simulation fails", { timeout: 180_000 }, async ({ broken, seed, ...mutation }) => {
  const { simulate } = await loadSimulation(mutation);
  const { failure } = await simulate({ runs: 2000, seed, shrink: false });
  expect(failure?.violation).toMatch(broken);
});

test("a mutation that no longer fits the source is an error", async () => {
  const mutation = { file: "src/controller/apply/intent-log.ts", replace: "no such line", by: "" };
  await expect(loadSimulation(mutation)).rejects.toThrow("0 matches");
});
