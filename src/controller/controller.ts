// One term of leadership: turns changes in the cluster into passes, and passes into Events, stamps and metrics.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { nanoid } from "nanoid";
import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { ClusterChange, Kind } from "../api/kinds.ts";
import type { Accounts } from "../cloudflare/accounts.ts";
import { backoffMs } from "../cloudflare/backoff.ts";
import { KEYS } from "../keys/registry.ts";
import type { ClusterCache } from "../kube/cache.ts";
import { hasStatus, KubeError } from "../kube/client.ts";
import type { EventRecorder } from "../kube/events.ts";
import type { InformerState } from "../kube/informer.ts";
import type { KubeStore } from "../kube/store.ts";
import { actionOf } from "../plan/change.ts";
import { affectedBy } from "../sources/relevance.ts";
import { dependsOn, sourceOf } from "../sources/wanted.ts";
import { Announcer } from "./announcer.ts";
import { isOrphaned } from "./cleanup.ts";
import type { Environment, Settings } from "./context.ts";
import { Memory } from "./memory.ts";
import type { Metrics } from "./metrics.ts";
import { causeWarnings, news, standingWarnings } from "./notices.ts";
import { type PassResult, runPass } from "./pass.ts";
import { WorkQueue } from "./queue.ts";
import { isDeleted } from "./schedule.ts";
import { Stamper } from "./stamper.ts";

const MAX_KUBE_RETRY_MS = 15_000;
const STALE_RETRY_MS = 100;
/** After the last batch has its answer, how long a shutdown waits for passes to read back and report. */
const REPORT_GRACE_MS = 3000;

export interface ControllerOptions {
  readonly settings: Settings;
  readonly cache: ClusterCache;
  readonly store: KubeStore;
  readonly accounts: Accounts;
  readonly recorder: EventRecorder;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly isLeader: () => boolean;
}

interface Tracked {
  readonly uid: string;
  readonly memory: Memory;
  readonly announcer: Announcer;
  readonly stamper: Stamper;
  failures: number;
  lastSuccessAt: number | undefined;
}

/** What a user can change; our own status writes are not among it. */
function inputsOf(resource: CloudflareDns | undefined): unknown {
  if (!resource) return undefined;
  const { uid, generation, annotations, deletionTimestamp, finalizers } = resource.metadata;
  return [uid, generation, annotations, deletionTimestamp, finalizers];
}

export class Controller {
  readonly #options: ControllerOptions;
  readonly #queue = new WorkQueue((key) => this.#work(key));
  readonly #tracked = new Map<string, Tracked>();
  #stopping = false;

  constructor(options: ControllerOptions) {
    this.#options = options;
    options.accounts.forgetRecords();
    options.cache.on("change", this.#onChange).on("state", this.#onState);
    for (const key of options.cache.view.CloudflareDNS.keys()) this.#queue.add(key);
  }

  get queueDepth(): number {
    return this.#queue.depth;
  }

  get resources(): { resource: CloudflareDns; lastSuccessAt: number | undefined }[] {
    return [...this.#options.cache.view.CloudflareDNS].map(([key, resource]) => ({
      resource,
      lastSuccessAt: this.#tracked.get(key)?.lastSuccessAt,
    }));
  }

  /** Sends no new batch, and waits for those in flight. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#options.cache.off("change", this.#onChange).off("state", this.#onState);
    const idle = this.#queue.stop();
    await Promise.allSettled([...this.#tracked.values()].flatMap(({ memory }) => memory.batch ?? []));
    await Promise.race([idle, sleep(REPORT_GRACE_MS, undefined, { ref: false })]);
  }

  readonly #mayWrite = (): boolean => !this.#stopping && this.#options.isLeader();

  readonly #onChange = (change: ClusterChange): void => {
    if (change.kind === "CloudflareDNS") {
      if (!isDeepStrictEqual(inputsOf(change.before), inputsOf(change.after))) this.#queue.add(change.key);
      return;
    }
    const { view } = this.#options.cache;
    const isAffected = affectedBy(change, view);
    const { before, after } = change;
    for (const [key, resource] of view.CloudflareDNS) {
      const tracked = this.#tracked.get(key);
      const unstamped =
        before &&
        after &&
        "parents" in before &&
        "parents" in after &&
        tracked?.stamper.isDisturbed(resource, before, after);
      if (!unstamped && !isAffected(resource)) continue;
      if (tracked) tracked.memory.nudged = true;
      this.#queue.add(key);
    }
  };

  readonly #onState = (kind: Kind, state: InformerState): void => {
    if (state === "broken") return;
    for (const [key, resource] of this.#options.cache.view.CloudflareDNS) {
      if (kind === "ReferenceGrant" || dependsOn(resource, kind)) this.#queue.add(key);
    }
  };

  async #work(key: string): Promise<number | undefined> {
    const { cache, metrics, isLeader } = this.#options;
    const watched = cache.view.CloudflareDNS.get(key);
    if (watched?.metadata.uid !== this.#tracked.get(key)?.uid) this.#tracked.delete(key);
    if (!watched) return undefined;
    const pass = nanoid(6);
    const log = this.#options.log.child({ resource: key, pass });
    const tracked = this.#tracked.get(key) ?? this.#track(key, watched);
    const resource = tracked.memory.latest(watched);
    if (isDeleted(resource) && !resource.metadata.finalizers?.includes(KEYS.finalizer)) return undefined;
    if (!isLeader()) return Date.now() + backoffMs(1);

    const timed = metrics.passDuration.startTimer();
    try {
      if (isDeleted(resource)) await tracked.stamper.pause();
      const result = await runPass(this.#environment(tracked), resource, tracked.memory, log);
      tracked.failures = 0;
      const succeeded = this.#follow(result, tracked, log);
      timed({ result: succeeded ? "success" : "error" });
      return result.outcome === "released" ? undefined : result.wakeAt;
    } catch (error) {
      timed({ result: "error" });
      // The resource changed or went away during the pass, and the watch is about to say so.
      const stale = hasStatus(error, 404, 409) && tracked.failures < 3;
      if (error instanceof KubeError)
        log[stale ? "debug" : "warn"]({ error: error.message }, "the pass will be repeated");
      else log.error({ err: error }, "the pass failed");
      tracked.failures++;
      return Date.now() + (stale ? STALE_RETRY_MS : backoffMs(tracked.failures, MAX_KUBE_RETRY_MS));
    }
  }

  /** Everything that comes after a pass and must not delay one. Returns whether the pass could read all it needed. */
  #follow(result: PassResult, tracked: Tracked, log: Logger): boolean {
    const { resource } = result;
    const { announcer, stamper } = tracked;
    if (result.outcome === "halted") {
      announcer.warn(resource, causeWarnings(resource, [result.problem]));
      return false;
    }
    const { findings } = result;
    if (result.outcome === "released") log.info("released the finalizer");
    if (!findings) return true;
    for (const change of findings.applied) this.#options.metrics.changes.inc({ action: actionOf(change) });
    announcer.inform(resource, news(resource, findings));
    if (result.outcome === "released") return true;
    if (!isDeleted(resource)) stamper.update(resource, findings.survey);
    const unstamped = stamper.refusal
      ? [{ about: sourceOf(resource), reason: "RouteMetadataRefused", message: stamper.refusal }]
      : [];
    announcer.warn(resource, [...unstamped, ...standingWarnings(resource, findings)]);
    const succeeded = findings.survey.failedZones.size === 0;
    if (succeeded) tracked.lastSuccessAt = Date.now();
    return succeeded;
  }

  #track(key: string, resource: CloudflareDns): Tracked {
    const { cache, store, recorder } = this.#options;
    const log = this.#options.log.child({ resource: key });
    const tracked = {
      uid: resource.metadata.uid,
      memory: new Memory(resource),
      announcer: new Announcer(recorder, cache, log),
      stamper: new Stamper({ store, cache, log, mayWrite: this.#mayWrite, requestPass: () => this.#queue.add(key) }),
      failures: 0,
      lastSuccessAt: undefined,
    };
    this.#tracked.set(key, tracked);
    return tracked;
  }

  #environment({ stamper }: Tracked): Environment {
    const { settings, cache, store, accounts } = this.#options;
    const beforeRelease = (resource: CloudflareDns): Promise<void> =>
      stamper.removeAll(resource).catch((error: unknown) => {
        if (!isOrphaned(resource)) throw error;
      });
    return { settings, cluster: cache, store, accounts, mayWrite: this.#mayWrite, beforeRelease };
  }
}
