import { availableParallelism, cpus } from "node:os";
import { Command, InvalidArgumentError } from "commander";
import { churn } from "./churn.ts";
import { fleet } from "./fleet.ts";
import { lifecycle } from "./lifecycle.ts";
import { imageNodeOptions, type Options, Rig } from "./rig.ts";

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError("Use a whole number.");
  return Number(text);
}

const flags = new Command("npm run bench --")
  .description("Measures the built command against a real API server and the Cloudflare stand-in. Linux only.")
  .option(
    "--routes <counts>",
    "comma list of sizes for the one-resource run",
    (text) => text.split(",").map(wholeNumber),
    [100, 1000, 10_000],
  )
  .option("--resources <count>", "size of the many-resource run; 0 skips it", wholeNumber, 100)
  .option("--churn <minutes>", "instead, churn routes at each size for this long", wholeNumber)
  .option("--latency-ms <ms>", "added to every Cloudflare request", wholeNumber, 0)
  .option("--samples <count>", "routes timed at each size", wholeNumber, 21)
  .option("--profile <folder>", "write the controller's CPU profiles there")
  .parse()
  .opts<Options & { routes: number[]; resources: number; churn?: number }>();

async function section(title: string, work: (rig: Rig) => Promise<void>): Promise<void> {
  console.log(`## ${title}\n`);
  await Rig.use(flags, work);
}

console.log(
  `Node ${process.version} with ${imageNodeOptions()}; ${availableParallelism()} cores of ${cpus()[0]?.model}.`,
);
console.log(`${flags.latencyMs} ms added to each Cloudflare request. Lease requests are not counted.\n`);
const minutes = flags.churn;
for (const count of flags.routes.filter((size) => size > 0)) {
  if (minutes) await section(`${count} routes, churning`, (rig) => churn(rig, count, minutes));
  else await section(`${count} routes`, (rig) => lifecycle(rig, count));
}
if (!minutes && flags.resources > 0)
  await section(`${flags.resources} resources`, (rig) => fleet(rig, flags.resources));
