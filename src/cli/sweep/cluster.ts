import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import type { Parsed } from "../../dns/text.ts";
import { takeSnapshot } from "../../kube/snapshot.ts";
import { connectToCluster } from "../environment.ts";

/** Any failure is an answer, since the command must work where the cluster is gone. */
export async function liveResources(kubeconfig: string | undefined): Promise<Parsed<CloudflareDns[]>> {
  try {
    const { view } = await takeSnapshot(connectToCluster(kubeconfig), ["CloudflareDNS"]);
    return { value: [...view.CloudflareDNS.values()] };
  } catch (error) {
    return { error: (error as Error).message };
  }
}
