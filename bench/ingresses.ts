// Whether Ingresses cost what routes do. Both publish the same A records, from an address in a status.
import { hostnames } from "./lifecycle.ts";
import { residentMiB } from "./process.ts";
import { type Cost, PATIENCE, type Rig } from "./rig.ts";

export interface KindCost {
  first: Cost;
  added: Cost;
  peakMiB: number;
}

const ADDRESS = "203.0.113.10";

export async function costOfRoutes(rig: Rig, count: number): Promise<KindCost> {
  const { s } = rig;
  const gateway = await s.create(s.make.gateway());
  await s.kube.patchStatus(gateway, { addresses: [{ type: "IPAddress", value: ADDRESS }] });
  const spec = { gatewayTarget: {}, source: { gatewayRoutes: { gatewayRefs: [{ name: gateway.metadata.name }] } } };
  return measure(rig, count, spec, (names) => rig.createRoutes(names));
}

export function costOfIngresses(rig: Rig, count: number): Promise<KindCost> {
  const spec = { externalTarget: undefined, source: { ingresses: {} } };
  return measure(rig, count, spec, (names) => rig.createIngresses(names, ADDRESS));
}

async function measure(
  rig: Rig,
  count: number,
  spec: Record<string, unknown>,
  create: (names: string[]) => Promise<void>,
): Promise<KindCost> {
  const { s } = rig;
  await create(hostnames(count));
  const dns = await s.create(s.make.dns(spec));
  const synced = (total: number) => s.ready(dns, { synced: total, ...PATIENCE });
  const first = await rig.cost("First sync", () => rig.start().then(() => synced(count)));
  const added = await rig.cost("One more", () => create(["extra.example.com"]).then(() => synced(count + 1)));
  const peakMiB = residentMiB(rig.controller, "VmHWM");
  await rig.controller.stop("SIGTERM");
  return { first, added, peakMiB };
}
