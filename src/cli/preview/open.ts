import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { keyOf, type ObjectName } from "../../api/metadata.ts";
import { compareText } from "../../dns/text.ts";
import { clusterWorld } from "./cluster.ts";
import { manifestWorld } from "./manifests.ts";
import type { World, WorldOptions } from "./world.ts";

export function openWorld(options: WorldOptions): Promise<World> {
  return options.filename ? manifestWorld(options.filename, options) : clusterWorld(options);
}

/** In a cluster, `--namespace` narrows the choice. With manifests, it only fills in for a missing namespace. */
export function inScope({ namespace }: ObjectName, options: WorldOptions): boolean {
  return options.filename !== undefined || (options.namespace ?? namespace) === namespace;
}

export function resourcesOf({ view }: World): CloudflareDns[] {
  return [...view.CloudflareDNS.values()].sort((a, b) => compareText(keyOf(a.metadata), keyOf(b.metadata)));
}
