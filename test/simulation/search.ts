// Plays random histories until one breaks an invariant, and plays that one again for its trace.
import fc from "fast-check";
import { onVirtualTime } from "./clock.ts";

export interface Options {
  runs: number;
  seed: number;
  /** Whether to look for a shorter history that fails too. */
  shrink: boolean;
}

export interface Result<History, State extends string> {
  runs: number;
  counts: Record<State, number>;
  failure?: { violation: string | undefined; history: History; trace: string[] };
}

export async function search<History extends { seed: number }, State extends string>(
  histories: fc.Arbitrary<History>,
  states: readonly State[],
  play: (history: History, counts: Record<State, number>, trace?: string[]) => Promise<string | undefined>,
  { runs, seed, shrink }: Options,
): Promise<Result<History, State>> {
  const counts = Object.fromEntries(states.map((state) => [state, 0])) as Record<State, number>;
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
