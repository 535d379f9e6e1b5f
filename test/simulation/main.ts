import { Command, InvalidArgumentError } from "commander";
import { loadSimulation } from "./load.ts";

function whole(text: string) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

const { runs, seed, groups } = new Command("npm run simulate --")
  .description("Plays random histories of edits and faults against the real controller, on virtual time.")
  .option("--runs <count>", "how many histories", whole, 10_000)
  .option("--seed <number>", "the same seed plays the same histories", whole, 1)
  .option("--groups", "play histories of clusters that serve the same names")
  .parse()
  .opts<{ runs: number; seed: number; groups?: true }>();

const { simulate, simulateGroups } = await loadSimulation();
const began = performance.now();
const { counts, failure, runs: played } = await (groups ? simulateGroups : simulate)({ runs, seed, shrink: true });

if (failure) {
  console.log([...failure.trace, JSON.stringify(failure.history)].join("\n"));
  console.log(`\nHistory ${played} of seed ${seed} fails; its shortest form is above.\n${failure.violation}`);
  process.exitCode = 1;
} else {
  for (const [state, count] of Object.entries(counts)) console.log(count.toLocaleString("en").padStart(11), state);
  const seconds = Math.round((performance.now() - began) / 1000);
  console.log(`\n${played.toLocaleString("en")} histories of seed ${seed} broke no invariant, in ${seconds} s.`);
}
