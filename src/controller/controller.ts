// One term of leadership: turns changes in the cluster into passes.

import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { ClusterChange, Kind } from "../api/kinds.ts";
import { backoffMs } from "../cloudflare/backoff.ts";
import type { BackupStore } from "../kube/backup-store.ts";
import type { InformerState } from "../kube/informer.ts";
import type { ResourceReading } from "./metrics.ts";
import { WorkQueue } from "./queue.ts";
import { BackupCatalog } from "./undo/backup-catalog.ts";
import { neededKinds } from "./watch-demand.ts";
import { Worker, type WorkerOptions } from "./worker.ts";

/** After the last batch has its answer, how long a shutdown waits for passes to read back and report. */
const REPORT_GRACE_MS = 3000;

export interface ControllerOptions extends Omit<WorkerOptions, "catalog" | "mayWrite" | "requestPass" | "onVacated"> {
  readonly backupStore: BackupStore;
  readonly isLeader: () => boolean;
}

/** What a user can change; our own status writes are not among it. */
function inputsOf(resource: CloudflareDns | undefined): unknown {
  if (!resource) return undefined;
  const { uid, generation, labels, annotations, deletionTimestamp, finalizers } = resource.metadata;
  return [uid, generation, labels, annotations, deletionTimestamp, finalizers];
}

export class Controller {
  readonly #options: ControllerOptions;
  readonly #queue = new WorkQueue((key) => this.#work(key));
  readonly #workers = new Map<string, Worker>();
  readonly #catalog: BackupCatalog | undefined;
  #stopping = false;

  constructor(options: ControllerOptions, lastTerm: Controller | undefined) {
    this.#options = options;
    const { backupStore: store, settings, cache, log } = options;
    const onOutdated = (key: string): void => this.#queue.add(key);
    const catalog = {
      store,
      retentionMs: settings.backupRetentionMs,
      resources: cache.view.CloudflareDNS,
      onOutdated,
      log,
    };
    this.#catalog = catalog.retentionMs > 0 ? new BackupCatalog(catalog) : undefined;
    // Another leader may have written since this process's last term.
    options.clients.forgetRecords();
    options.cache.on("change", this.#onChange).on("state", this.#onState);
    for (const [key, resource] of options.cache.view.CloudflareDNS) {
      const earlier = lastTerm && lastTerm.#workers.get(key);
      this.#addWorker(key, resource, earlier?.uid === resource.metadata.uid ? earlier : undefined);
      this.#queue.add(key);
    }
  }

  get queueDepth(): number {
    return this.#queue.depth;
  }

  get resources(): ResourceReading[] {
    return [...this.#options.cache.view.CloudflareDNS].map(([key, resource]) => ({
      resource,
      ...this.#workers.get(key)?.health,
    }));
  }

  /** Sends no new batch, and waits for those in flight. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#catalog?.stop();
    for (const worker of this.#workers.values()) worker.stop();
    this.#options.cache.off("change", this.#onChange).off("state", this.#onState);
    const idle = this.#queue.stop();
    await Promise.allSettled([...this.#workers.values()].flatMap(({ inFlight }) => inFlight ?? []));
    await Promise.race([idle, sleep(REPORT_GRACE_MS, undefined, { ref: false })]);
  }

  readonly #onChange = (change: ClusterChange): void => {
    if (change.kind === "CloudflareDNS") {
      if (isDeepStrictEqual(inputsOf(change.before), inputsOf(change.after))) return;
      const worker = this.#workers.get(change.key);
      if (change.after && worker?.uid === change.after.metadata.uid) worker.noteEdit(change.after);
      this.#queue.add(change.key);
      return;
    }
    // A resource with no worker yet is already in the queue.
    for (const [key, resource] of this.#options.cache.view.CloudflareDNS)
      this.#workers.get(key)?.noteChange(resource, change);
  };

  readonly #onState = (kind: Kind, state: InformerState): void => {
    if (state !== "current" && state !== "unreadable") return;
    for (const [key, resource] of this.#options.cache.view.CloudflareDNS) {
      if (kind === "ReferenceGrant" || neededKinds(resource).includes(kind)) this.#queue.add(key);
    }
  };

  async #work(key: string): Promise<number | undefined> {
    const resource = this.#options.cache.view.CloudflareDNS.get(key);
    const known = this.#workers.get(key);
    if (known && known.uid !== resource?.metadata.uid) {
      known.stop();
      this.#options.clients.use(known.uid, []);
      this.#workers.delete(key);
    }
    if (!resource) return undefined;
    const worker = this.#workers.get(key) ?? this.#addWorker(key, resource);
    // A kind that the resource has just begun to use is not known yet, and `#onState` hears when it is.
    if (this.#options.cache.isStarting(neededKinds(resource))) return Date.now() + backoffMs(1);
    return this.#options.isLeader() ? worker.work(resource) : Date.now() + backoffMs(1);
  }

  #addWorker(key: string, resource: CloudflareDns, earlier?: Worker): Worker {
    const options: WorkerOptions = {
      ...this.#options,
      catalog: this.#catalog,
      mayWrite: () => !this.#stopping && this.#options.isLeader(),
      requestPass: () => this.#queue.add(key),
      onVacated: (setKeys) => {
        for (const [other, worker] of this.#workers) if (other !== key) worker.noteVacated(setKeys);
      },
    };
    const worker = new Worker(resource, options, earlier);
    this.#workers.set(key, worker);
    return worker;
  }
}
