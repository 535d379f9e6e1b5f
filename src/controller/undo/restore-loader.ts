import { isDeepStrictEqual } from "node:util";
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { keyOf } from "../../api/metadata.ts";
import { Problem } from "../../api/reasons.ts";
import { serialsToRestore } from "../../backup/serials.ts";
import type { Parsed } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import type { BackupStore } from "../../kube/backup-store.ts";
import { readRestore } from "../../kube/backup-store.ts";
import { KubeError } from "../../kube/client.ts";
import type { Restore } from "../../plan/restore.ts";

/** Reads the backups that a resource asks to restore, once for each list of serials. */
export class RestoreLoader {
  #loaded: { readonly serials: readonly number[]; readonly restore: Restore } | undefined;

  /** Undefined if it asks for none. A failed read halts the pass: names may be pinned, and it is not known which. */
  async load(resource: CloudflareDns, store: Pick<BackupStore, "read">): Promise<Parsed<Restore> | undefined> {
    const serials = serialsToRestore(resource);
    if (this.#loaded && isDeepStrictEqual(this.#loaded.serials, serials?.value)) return { value: this.#loaded.restore };
    this.#loaded = undefined;
    if (!serials?.value) return serials;
    const restore = await readRestore(store, keyOf(resource.metadata), serials.value).catch((cause: unknown) => {
      if (!(cause instanceof KubeError)) throw cause;
      throw new Problem(
        "RestoreFailed",
        `the backups cannot be read, so nothing is written until they can be, or ${KEYS.restore} is removed: ${cause.message}`,
        { cause },
      );
    });
    if (restore.value) this.#loaded = { serials: serials.value, restore: restore.value };
    return restore;
  }
}
