// Backups in the ConfigMaps of the installation namespace. A resource is named by its `namespace/name`.

import { identitySchema } from "../api/metadata.ts";
import type { Backup, BackupHead } from "../backup/format.ts";
import { addToRestore } from "../backup/saved-sets.ts";
import type { SetKey } from "../dns/record-sets.ts";
import type { Parsed } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import type { Restore, SavedForm } from "../plan/restore.ts";
import type { Chunk } from "./backup-chunks.ts";
import { backupIn, chunkSchema, chunksOf, headsOf, labelOf } from "./backup-chunks.ts";
import type { KubeClient } from "./client.ts";
import { KubeError, unlessMissing } from "./client.ts";
import { listAll, pathOf } from "./listing.ts";

export class BackupStore {
  readonly namespace: string;
  readonly #client: KubeClient;
  readonly #mayWrite: () => boolean;

  constructor(client: KubeClient, namespace: string, mayWrite: () => boolean) {
    this.#client = client;
    this.namespace = namespace;
    this.#mayWrite = mayWrite;
  }

  /** Those of one resource, or of all. Oldest first. */
  async list(resource?: string): Promise<BackupHead[]> {
    const selector = resource === undefined ? KEYS.backupOf : `${KEYS.backupOf}=${labelOf(resource)}`;
    return headsOf(await this.#chunks(selector, true));
  }

  /** The error says that there is no such backup, or how it is damaged. */
  async read(resource: string, serial: number): Promise<Parsed<Backup>> {
    const chunks = await this.#chunks(`${KEYS.backupOf}=${labelOf(resource)},${KEYS.backupSerial}=${serial}`, false);
    if (chunks.length === 0)
      return {
        error: `there is no backup ${serial} of ${resource} in namespace ${this.namespace}; cfdns backups lists those that have not expired`,
      };
    const backup = await backupIn(chunks, resource, serial);
    return backup.value ? backup : { error: `backup ${serial} is damaged: ${backup.error}` };
  }

  /** A part of a backup is of no use, and may be what fills a quota, so a failed save takes it back. */
  async save(backup: Backup): Promise<BackupHead[]> {
    const chunks = await chunksOf(backup);
    const saved: string[] = [];
    try {
      for (const {
        metadata: { name, labels, annotations },
        binaryData,
      } of chunks) {
        await this.#write("POST", "", {
          apiVersion: "v1",
          kind: "ConfigMap",
          metadata: { name, labels, annotations },
          binaryData,
        });
        saved.push(name);
      }
    } catch (error) {
      await Promise.allSettled([this.remove(saved)]);
      throw error;
    }
    return headsOf(chunks);
  }

  async remove(chunks: readonly string[]): Promise<void> {
    for (const name of chunks) await this.#write("DELETE", name).catch(unlessMissing);
  }

  /** Whether the namespace is being deleted, so that nothing can be saved there ever again. */
  async isClosed(): Promise<boolean> {
    const found = await this.#client
      .request("GET", pathOf("v1", "namespaces", { namespace: "", name: this.namespace }))
      .catch(unlessMissing);
    return found === undefined || identitySchema.parse(found).metadata.deletionTimestamp !== undefined;
  }

  async #chunks(labelSelector: string, isMetadataOnly: boolean): Promise<Chunk[]> {
    const chunks: Chunk[] = [];
    await listAll(this.#client, this.#path(""), (object) => chunks.push(chunkSchema.parse(object)), {
      query: { labelSelector },
      isMetadataOnly,
    });
    return chunks;
  }

  async #write(method: "POST" | "DELETE", name: string, body?: object): Promise<unknown> {
    if (!this.#mayWrite()) throw new KubeError(0, "this replica is not the leader");
    return this.#client.request(method, this.#path(name), { body });
  }

  #path(name: string): string {
    return pathOf("v1", "configmaps", { namespace: this.namespace, name });
  }
}

/** All of these serials, in ascending order, or none. */
export async function readRestore(
  store: Pick<BackupStore, "read">,
  resource: string,
  serials: readonly number[],
): Promise<Parsed<Restore>> {
  const restore = new Map<SetKey, SavedForm[]>();
  for (const serial of serials) {
    const { value, error } = await store.read(resource, serial);
    if (!value) return { error };
    addToRestore(restore, value);
  }
  return { value: restore };
}
