import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { describeSource, type Kind, plainSource, uidOf } from "../api/kinds.ts";
import type { ClusterCache } from "../kube/cache.ts";
import type { EventRecorder, KubeEvent } from "../kube/events.ts";
import { RESOURCE_API_VERSION } from "../kube/store.ts";
import type { Notice } from "./notices.ts";

/** Records one resource's Events. A Warning is recorded when it arises, and not again while it stands. */
export class Announcer {
  readonly #recorder: EventRecorder;
  readonly #cache: ClusterCache;
  readonly #log: Logger;
  #standing = new Set<string>();

  constructor(recorder: EventRecorder, cache: ClusterCache, log: Logger) {
    this.#log = log;
    this.#recorder = recorder;
    this.#cache = cache;
  }

  warn(resource: CloudflareDns, warnings: readonly Notice[]): void {
    const standing = new Set<string>();
    for (const notice of warnings) {
      const key = `${uidOf(this.#cache.view, notice.about)} ${describeSource(notice.about)} ${notice.message}`;
      const isNew = !standing.has(key) && !this.#standing.has(key);
      if (isNew && notice.about.kind === "CloudflareDNS") this.#log.warn({ reason: notice.reason }, notice.message);
      if (!isNew || this.#record(resource, notice, "Warning")) standing.add(key);
    }
    this.#standing = standing;
  }

  inform(resource: CloudflareDns, notices: readonly Notice[]): void {
    for (const notice of notices) this.#record(resource, notice, "Normal");
  }

  #record(resource: CloudflareDns, { about, reason, message }: Notice, type: KubeEvent["type"]): boolean {
    const [apiVersion, uid] =
      about.kind === "CloudflareDNS"
        ? [RESOURCE_API_VERSION, resource.metadata.uid]
        : [this.#cache.apiVersion(about.kind as Kind), uidOf(this.#cache.view, about)];
    if (apiVersion === undefined || uid === undefined) return false;
    return this.#recorder.record({ about: { ...plainSource(about), apiVersion, uid }, type, reason, message });
  }
}
