// Runs one resource's passes, and what follows each of them: Events, route stamps and metrics.
import { nanoid } from "nanoid";
import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { type ClusterChange, isRouteChange } from "../api/kinds.ts";
import { keyOf } from "../api/metadata.ts";
import { backoffMs } from "../cloudflare/backoff.ts";
import { KEYS } from "../keys/registry.ts";
import type { ClusterCache } from "../kube/cache.ts";
import { hasStatus, KubeError } from "../kube/client.ts";
import type { EventRecorder } from "../kube/events.ts";
import { type KubeStore, SaveError } from "../kube/store.ts";
import { actionOf } from "../plan/change.ts";
import { isOrphaned } from "../plan/rules.ts";
import { namesAskedBy } from "../sources/relevance.ts";
import { sourceOf } from "../sources/scope.ts";
import { Announcer } from "./announcer.ts";
import type { Environment } from "./context.ts";
import { Memory } from "./memory.ts";
import type { Metrics } from "./metrics.ts";
import { causeWarnings, news, standingWarnings } from "./notices.ts";
import { type PassResult, runPass } from "./pass.ts";
import { isDeleted } from "./schedule.ts";
import { Stamper } from "./stamper.ts";

const MAX_KUBE_RETRY_MS = 15_000;
const STALE_RETRY_MS = 100;

export interface WorkerOptions extends Pick<Environment, "settings" | "accounts" | "mayWrite"> {
  readonly cache: ClusterCache;
  readonly store: KubeStore;
  readonly recorder: EventRecorder;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly requestPass: () => void;
  /** Hears of names that this resource has given up, for which another may be waiting. */
  readonly onVacated: (hostnames: readonly string[]) => void;
}

export class Worker {
  readonly uid: string;
  readonly memory: Memory;
  lastSuccessAt: number | undefined;
  /** Saves keep failing, so the status may say anything. */
  isUnsaved = false;
  readonly #options: WorkerOptions;
  readonly #log: Logger;
  readonly #announcer: Announcer;
  readonly #stamper: Stamper;
  #failures = 0;
  #passesRunning = 0;

  constructor(resource: CloudflareDns, options: WorkerOptions) {
    this.uid = resource.metadata.uid;
    this.memory = new Memory(resource);
    this.#options = options;
    this.#log = options.log.child({ resource: keyOf(resource.metadata) });
    this.#announcer = new Announcer(options.recorder, options.cache, this.#log);
    this.#stamper = new Stamper({ ...options, log: this.#log });
  }

  /** Notes a change in the cluster, and asks for a pass if the change calls for one. */
  hear(resource: CloudflareDns, change: ClusterChange, altersWants: boolean): void {
    const { before, after } = isRouteChange(change) ? change : {};
    if (!altersWants && !(before && after && this.#stamper.isDisturbed(resource, before, after))) return;
    // A name may come back and go again between two passes, and its delay must then start over.
    if (before) this.memory.withdrawals.restart(namesAskedBy(before, resource, this.#options.cache.view));
    this.memory.nudged = true;
    this.#options.requestPass();
  }

  /** An orphaned resource goes at once, even while a pass waits on Cloudflare. That pass can then save nothing. */
  releaseIfOrphaned(resource: CloudflareDns): void {
    if (this.#passesRunning > 0 && isDeleted(resource) && isOrphaned(resource)) void this.work(resource);
  }

  /** Returns when the next pass is due, if one is. */
  async work(watched: CloudflareDns): Promise<number | undefined> {
    const resource = this.memory.latest(watched);
    if (isDeleted(resource) && !resource.metadata.finalizers?.includes(KEYS.finalizer)) return undefined;
    const pass = nanoid(6);
    const log = this.#log.child({ pass });
    this.#passesRunning++;
    const timed = this.#options.metrics.passDuration.startTimer();
    try {
      if (isDeleted(resource)) await this.#stamper.pause();
      const { settings, cache: cluster, store, accounts, mayWrite } = this.#options;
      const environment = { settings, cluster, store, accounts, mayWrite, beforeRelease: this.#removeStamps };
      const result = await runPass(environment, resource, this.memory, log);
      this.#failures = 0;
      this.isUnsaved = false;
      timed({ result: this.#follow(result, log) });
      return result.outcome === "released" ? undefined : result.wakeAt;
    } catch (error) {
      timed({ result: "error" });
      // The resource changed or went away during the pass, and the watch is about to say so.
      const stale = hasStatus(error, 404, 409) && this.#failures < 3;
      if (error instanceof KubeError)
        log[stale ? "debug" : "warn"]({ error: error.message }, "the pass will be repeated");
      else log.error({ err: error }, "the pass failed");
      this.#failures++;
      if (error instanceof SaveError && !stale) this.#noteUnsaved(resource, error);
      return Date.now() + (stale ? STALE_RETRY_MS : backoffMs(this.#failures, MAX_KUBE_RETRY_MS));
    } finally {
      this.#passesRunning--;
    }
  }

  readonly #removeStamps = (resource: CloudflareDns): Promise<void> =>
    this.#stamper.removeAll(resource).catch((error: unknown) => {
      if (!isOrphaned(resource)) throw error;
    });

  #noteUnsaved(resource: CloudflareDns, error: SaveError): void {
    this.#options.metrics.saveFailures.inc();
    if (this.#failures < 2) return;
    this.isUnsaved = true;
    const message = `the resource cannot be saved, so its status is out of date and nothing is written to Cloudflare: ${error.message}`;
    this.#announcer.warn(resource, [{ about: sourceOf(resource), reason: "SaveFailed", message }]);
  }

  /** A success is a pass that could read all that it needed, and was not held up by the rate limit. */
  #follow(result: PassResult, log: Logger): "success" | "deferred" | "error" {
    const { resource } = result;
    if (result.outcome === "halted") {
      this.#announcer.warn(resource, causeWarnings(resource, [result.problem]));
      return "error";
    }
    const { findings } = result;
    if (result.outcome === "released") log.info("released the finalizer");
    if (!findings) return "success";
    for (const change of findings.applied) this.#options.metrics.changes.inc({ action: actionOf(change) });
    this.#options.onVacated(
      findings.applied.filter((change) => actionOf(change) === "delete").map(({ hostname }) => hostname),
    );
    this.#announcer.inform(resource, news(resource, findings));
    if (result.outcome === "released") return "success";
    if (!isDeleted(resource)) this.#stamper.update(resource, findings.survey);
    const message = this.#stamper.refusal;
    const unstamped = message ? [{ about: sourceOf(resource), reason: "RouteMetadataRefused", message }] : [];
    this.#announcer.warn(resource, [...unstamped, ...standingWarnings(resource, findings)]);
    if (findings.survey.failedZones.size > 0) return "error";
    if (findings.isDeferred) return "deferred";
    this.lastSuccessAt = Date.now();
    return "success";
  }
}
