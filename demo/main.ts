import { once } from "node:events";
import { Command } from "commander";
import { buildCommand } from "../test/support/bundle.ts";
import { ControlPlane } from "../test/support/kube/control-plane.ts";
import { Scenario } from "../test/support/scenario.ts";
import { stayUp, tour } from "./tour.ts";

const { keep } = new Command("npm run demo --")
  .description("A tour of cfdns on a local Kubernetes API server and a stand-in for Cloudflare.")
  .option("--keep", "stay up afterwards, and print how to point kubectl at it")
  .parse()
  .opts<{ keep?: true }>();

const interruption = new AbortController();
const interrupted = once(interruption.signal, "abort");
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());

async function play(plane: ControlPlane): Promise<void> {
  const scenario = await Scenario.start({ cluster: plane, command: await buildCommand(plane.access.folder) });
  await tour(scenario);
  if (keep) await stayUp(scenario);
  console.log("Only the hand-made record is left. To try things yourself: npm run demo -- --keep");
}

console.log("Starting etcd, kube-apiserver, a stand-in for Cloudflare and cfdns, all on loopback.");
let plane: ControlPlane | undefined;
try {
  plane = await ControlPlane.start();
  await Promise.race([play(plane), interrupted]);
} catch (error) {
  // Ctrl-C also reaches the programs that the tour is waiting on.
  if (!interruption.signal.aborted) throw error;
} finally {
  await plane?.stop();
}
// The stand-in lives in this process, and the controller ends with it.
process.exit();
