// How much of a cluster `plan` and `explain` read.

import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { confinedTo } from "../../api/confinement.ts";
import { ALL_KINDS, type ClusterView, type Kind } from "../../api/kinds.ts";
import { hasStatus, type KubeClient } from "../../kube/client.ts";
import { type Snapshot, takeSnapshot } from "../../kube/snapshot.ts";
import { watchedKinds } from "../../sources/registry.ts";
import type { InputOptions, Inputs } from "./inputs.ts";

const REMEDY = "if it has rights in some namespaces only, name them in --watch-namespaces";

/** The kinds that the resource needs and the kubeconfig may not list. */
export function refusedKinds(resource: CloudflareDns, view: ClusterView): Kind[] {
  return view.unreadable.filter((kind) => watchedKinds(resource).includes(kind));
}

function isForbidden({ cause }: Error): boolean {
  return hasStatus(cause, 403);
}

function suffices({ view }: Snapshot, namespace: string): boolean {
  return [...view.CloudflareDNS.values()].every(
    (resource) => resource.metadata.namespace !== namespace || refusedKinds(resource, view).length === 0,
  );
}

export async function widestSnapshot(
  client: KubeClient,
  { watchNamespaces, namespace: chosen, fallbackNamespace: namespace }: InputOptions,
): Promise<Snapshot & Pick<Inputs, "isPartial">> {
  if (watchNamespaces) {
    if (chosen && !watchNamespaces.includes(chosen))
      throw new Error(`namespace ${chosen} is not in --watch-namespaces, so its resources cannot be seen`);
    const confined = await takeSnapshot(client, ALL_KINDS, confinedTo(watchNamespaces));
    if (!confined.view.unreadable.includes("CloudflareDNS")) return confined;
    throw new Error("this kubeconfig may not list CloudflareDNS objects in each of --watch-namespaces");
  }
  if (!namespace) {
    return takeSnapshot(client).catch((cause: Error) => {
      throw isForbidden(cause) ? new Error(`${cause.message}; ${REMEDY}`, { cause }) : cause;
    });
  }
  const whole = await takeSnapshot(client).catch((error: Error) => {
    if (!isForbidden(error)) throw error;
  });
  if (whole && suffices(whole, namespace)) return whole;
  const confinement = {
    namespaces: [namespace],
    cause: `this kubeconfig's rights limit the view to namespace ${namespace}`,
  };
  return { ...(await takeSnapshot(client, ALL_KINDS, confinement)), isPartial: true };
}
