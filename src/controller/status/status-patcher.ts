// The only writer of a resource's status and metadata. Each write carries the resourceVersion, so a
// stale leader or a stale cache fails here, before anything reaches Cloudflare.

import { isDeepStrictEqual } from "node:util";
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { Problem } from "../../api/reasons.ts";
import type { Status } from "../../api/status.ts";
import { KEYS } from "../../keys/registry.ts";
import { hasStatus } from "../../kube/client.ts";
import type { MetadataPatch, Store } from "../../kube/store.ts";
import type { Owner } from "../../ownership/owner.ts";
import { ownerIdOf, ownerOf, ownStatus, prefixOf } from "../../ownership/owner.ts";
import { timestamp } from "./conditions.ts";

const DISPENSABLE = [
  "adoption",
  "backups",
  "predecessors",
  "members",
  "restored",
  "reappliedRestores",
  "ownedBeforeDeletions",
  "selections",
  "recentDeletions",
  "replacedTexts",
  "unclaimedSources",
] as const;

function crdOutdated(): Problem {
  return new Problem(
    "CRDOutdated",
    "the installed CloudflareDNS CRD drops status.zones, so writes could not be tracked; apply the CRD that comes with this release",
  );
}

/** The top-level fields in which `next` differs, as a merge patch. */
function difference(stored: Status, next: Status): Record<string, unknown> {
  const patch: Record<string, unknown> = {};
  for (const field of new Set([...Object.keys(stored), ...Object.keys(next)]) as Set<keyof Status>) {
    const [before, after] = [stored[field], next[field]];
    if (before === after) continue;
    // Spares a long list the comparison.
    if (Array.isArray(after) && after.length !== (before as unknown[] | undefined)?.length) {
      patch[field] = after;
      continue;
    }
    const plain: unknown = JSON.parse(JSON.stringify(after ?? null));
    if (isDeepStrictEqual(before ?? null, plain)) continue;
    // Objects are merged, so the keys that one has lost must be named.
    const lost =
      before && after && typeof before === "object" && !Array.isArray(before) ? Object.keys(before) : undefined;
    patch[field] = lost ? { ...Object.fromEntries(lost.map((key) => [key, null])), ...(plain as object) } : plain;
  }
  return patch;
}

export class StatusPatcher {
  readonly #store: Store;
  #resource: CloudflareDns;
  #status: Status;
  /** Fields that an older CRD lacks. Saving them at every pass would not help. */
  readonly #dropped = new Set<string>();
  /** The resourceVersions that our own writes have replaced. They have no order: a restore of etcd lowers them. */
  readonly #superseded = new Set<string>();

  constructor(resource: CloudflareDns, store: Store) {
    this.#store = store;
    this.#resource = resource;
    this.#status = ownStatus(resource);
  }

  get resource(): CloudflareDns {
    return this.#resource;
  }

  get status(): Status {
    return this.#status;
  }

  /** Takes the watch's copy, unless the reply to our last write is newer. */
  load(watched: CloudflareDns): void {
    if (!this.#superseded.has(watched.metadata.resourceVersion)) {
      this.#resource = watched;
      this.#superseded.clear();
    }
    this.#status = ownStatus(this.#resource);
  }

  /** Finds out who the resource is as an owner. That is saved with whichever write comes first. */
  async identify(installationUid: string): Promise<Owner> {
    await this.#checkCrd();
    const prefix = prefixOf(this.#resource);
    if (prefix.error !== undefined) throw new Problem("InvalidPrefix", prefix.error);
    const owner = ownerOf(this.#resource, ownerIdOf(this.#resource, installationUid), prefix.value);
    this.#status = { ...this.#status, ownerId: owner.id, ownershipPrefix: owner.prefix };
    return owner;
  }

  async addFinalizer(): Promise<void> {
    const { finalizers = [] } = this.#resource.metadata;
    if (!finalizers.includes(KEYS.finalizer))
      await this.#patchMetadata({ finalizers: [...finalizers, KEYS.finalizer] });
  }

  removeFinalizer(): Promise<void> {
    return this.#patchMetadata({
      finalizers: this.#resource.metadata.finalizers?.filter((name) => name !== KEYS.finalizer),
    });
  }

  removeAnnotation(key: string): Promise<void> {
    return this.#patchMetadata({ annotations: { [key]: null } });
  }

  /** Saves the fields that differ, if any do. A report, which is a save with conditions, then also moves `lastSyncTime`. */
  async patch(fields: Status): Promise<void> {
    const patch = difference(this.#resource.status ?? {}, { ...this.#status, ...fields });
    const changed = Object.keys(patch).filter((field) => !this.#dropped.has(field));
    if (changed.length > 0) {
      if (fields.conditions && changed.some((field) => field !== "adoption")) patch.lastSyncTime = timestamp();
      await this.#write(this.#store.patchStatus(this.#resource, patch));
      this.#status = this.#resource.status ?? {};
      for (const field of DISPENSABLE.filter((each) => patch[each])) {
        if (this.#status[field]) this.#dropped.delete(field);
        else this.#dropped.add(field);
      }
    }
    if (fields.zones && !this.#status.zones) throw crdOutdated();
  }

  /** After `CRDOutdated`, a dry run tells whether the CRD has been upgraded, with no write and no call to Cloudflare. */
  async #checkCrd(): Promise<void> {
    if (!this.#status.conditions?.some(({ reason }) => reason === "CRDOutdated")) return;
    const trial = await this.#store.patchStatus(
      this.#resource,
      { zones: [{ id: "trial", name: "trial" }] },
      { dryRun: true },
    );
    if (!trial.status?.zones) throw crdOutdated();
  }

  #patchMetadata(patch: MetadataPatch): Promise<void> {
    return this.#write(this.#store.patchMetadata(this.#resource, patch));
  }

  async #write(request: Promise<CloudflareDns>): Promise<void> {
    const before = this.#resource.metadata.resourceVersion;
    this.#resource = await request.catch((error: unknown) => {
      // The server has another version than ours, and after a restore of etcd that may be one that we replaced.
      if (hasStatus(error, 409)) this.#superseded.clear();
      throw error;
    });
    if (this.#resource.metadata.resourceVersion !== before) this.#superseded.add(before);
  }
}
