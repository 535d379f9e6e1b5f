// Routes come and go without pause, to show whether memory stays flat.
import { setTimeout as sleep } from "node:timers/promises";
import { hostnames } from "./lifecycle.ts";
import { cpuSeconds, residentMiB } from "./process.ts";
import { printTable } from "./report.ts";
import { PATIENCE, type Rig } from "./rig.ts";

const STEP_MS = 1000;

/** Every second the oldest route is deleted and a new one is created. The controller has its default flags. */
export async function churn(rig: Rig, count: number, minutes: number): Promise<void> {
  const { s } = rig;
  const live = hostnames(count);
  await s.create(s.make.gateway());
  await rig.createRoutes(live);
  const dns = await s.create(s.make.dns());
  await rig.start({ "resync-interval": undefined, "withdraw-delay": undefined, "cloudflare-budget": undefined });
  await s.ready(dns, { synced: count, ...PATIENCE });

  const rows: (string | number)[][] = [];
  for (let minute = 1; minute <= minutes; minute++) {
    const [cpu, requests] = [cpuSeconds(rig.controller), s.cloudflare.requests.length];
    const resident: number[] = [];
    for (let step = 0; step < 60_000 / STEP_MS; step++) {
      const [oldest = ""] = live.splice(0, 1);
      const newest = `churn${minute}-${step}.example.com`;
      live.push(newest);
      await Promise.all([s.kube.delete(s.make.route(oldest)), rig.createRoutes([newest]), sleep(STEP_MS)]);
      resident.push(residentMiB(rig.controller, "VmRSS"));
    }
    const used = (cpuSeconds(rig.controller) - cpu).toFixed(1);
    rows.push([minute, Math.min(...resident), Math.max(...resident), s.cloudflare.requests.length - requests, used]);
  }
  await s.published(live, PATIENCE);
  printTable(["Minute", "Lowest RSS, MiB", "Highest RSS, MiB", "Cloudflare requests", "CPU seconds"], rows);
  console.log(`Peak RSS: ${residentMiB(rig.controller, "VmHWM")} MiB.\n`);
  await rig.controller.stop("SIGTERM");
}
