import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Metadata } from "../api/metadata.ts";
import { identitySchema } from "../api/metadata.ts";
import type { KubeClient } from "../kube/client.ts";
import { hasStatus } from "../kube/client.ts";
import { listAll, pathOf } from "../kube/listing.ts";
import { ownStatus } from "../ownership/owner.ts";

/** The namespace that holds a resource's backups: the one stated, else the one whose UID is in its owner ID. */
export async function installationOf(
  client: KubeClient,
  stated: string | undefined,
  resource: CloudflareDns | undefined,
): Promise<string> {
  if (stated) return stated;
  const [uid] = (resource && ownStatus(resource).ownerId?.split("/")) ?? [];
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
  throw new Error("backups are in the controller's namespace; name it with --installation-namespace");
}
