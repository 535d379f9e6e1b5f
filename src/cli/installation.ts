import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Metadata } from "../api/metadata.ts";
import { identitySchema } from "../api/metadata.ts";
import type { KubeClient } from "../kube/client.ts";
import { hasStatus } from "../kube/client.ts";
import { listAll, pathOf } from "../kube/listing.ts";
import { takeSnapshot } from "../kube/snapshot.ts";
import { ownStatus } from "../ownership/owner.ts";

const REMEDY = "backups are in the controller's namespace; name it with --installation-namespace";

function installationUid(resource: CloudflareDns): string | undefined {
  return ownStatus(resource).ownerId?.split("/")[0];
}

/** The namespace that holds a resource's backups: the one stated, else the one whose UID is in its owner ID. */
export async function installationOf(
  client: KubeClient,
  stated: string | undefined,
  resource: CloudflareDns | undefined,
): Promise<string> {
  if (stated) return stated;
  const uid = resource && installationUid(resource);
  const namespaces: Metadata[] = [];
  if (uid) {
    await listAll(
      client,
      pathOf("v1", "namespaces"),
      (object) => namespaces.push(identitySchema.parse(object).metadata),
      { isMetadataOnly: true },
    ).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
    });
  }
  const found = namespaces.find((namespace) => namespace.uid === uid);
  if (found) return found.name;
  throw new Error(REMEDY);
}

/** For a `namespace/name` that may be gone, or for all resources: the others tell, as long as they agree. */
export async function installationFor(client: KubeClient, key: string | undefined): Promise<string> {
  const { view } = await takeSnapshot(client, ["CloudflareDNS"]).catch((cause: Error) => {
    // The flag does without the resources, but not without the cluster.
    throw hasStatus(cause.cause, 0, 401) ? cause : new Error(`${cause.message}; ${REMEDY}`, { cause });
  });
  const named = key === undefined ? undefined : view.CloudflareDNS.get(key);
  const telling = named && installationUid(named) ? [named] : [...view.CloudflareDNS.values()].filter(installationUid);
  if (new Set(telling.map(installationUid)).size > 1)
    throw new Error(`the resources belong to several installations, and ${REMEDY}`);
  return installationOf(client, undefined, telling[0]);
}
