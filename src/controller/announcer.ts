import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { describeSource, routeOf } from "../api/kinds.ts";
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
      const key = `${routeOf(this.#cache.view, notice.about)?.uid} ${describeSource(notice.about)} ${notice.message}`;
      const isNew = !standing.has(key) && !this.#standing.has(key);
      if (isNew && notice.about.kind === "CloudflareDNS") this.#log.warn({ reason: notice.reason }, notice.message);
      if (!isNew || this.#record(resource, notice, "Warning")) standing.add(key);
    }
    this.#standing = standing;
  }

  inform(resource: CloudflareDns, notices: readonly Notice[]): void {
    for (const notice of notices) this.#record(resource, notice, "Normal");
  }

  #record(
    { metadata }: CloudflareDns,
    { about: { kind, namespace, name }, reason, message }: Notice,
    type: KubeEvent["type"],
  ): boolean {
    const route = routeOf(this.#cache.view, { kind, namespace, name });
    const [apiVersion, uid] =
      kind === "CloudflareDNS"
        ? [RESOURCE_API_VERSION, metadata.uid]
        : [route && this.#cache.apiVersion(route.kind), route?.uid];
    if (apiVersion === undefined || uid === undefined) return false;
    return this.#recorder.record({ about: { apiVersion, kind, namespace, name, uid }, type, reason, message });
  }
}
