import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Route } from "../api/gateway.ts";
import type { ClusterCache } from "../kube/cache.ts";
import { hasStatus } from "../kube/client.ts";
import type { KubeStore } from "../kube/store.ts";
import { RouteReader } from "../sources/routes.ts";
import { routeScope } from "../sources/scope.ts";
import { patchFor, type RoutePatch, removalPatches, type Stamp, stampOf, stampPatches } from "./stamps.ts";
import type { Survey } from "./survey.ts";

/** The API server has said no, and would say it again to every other route. */
const REFUSALS = [403, 422];
const REFUSAL_RETRY_MS = 60_000;

export interface StamperOptions {
  readonly store: KubeStore;
  readonly cache: ClusterCache;
  readonly mayWrite: () => boolean;
  readonly requestPass: () => void;
  readonly log: Logger;
}

/** Patches one resource's routes in the background, so that thousands of them never delay a sync. */
export class Stamper {
  readonly #options: StamperOptions;
  #stamp: { readonly spec: string; readonly value: Stamp } | undefined;
  #refusal: { readonly message: string; readonly at: number } | undefined;
  #waiting: RoutePatch[] = [];
  #draining: Promise<void> | undefined;

  constructor(options: StamperOptions) {
    this.#options = options;
  }

  /** Why routes cannot be patched, if they cannot. */
  get refusal(): string | undefined {
    return this.#refusal?.message;
  }

  /** Whether someone's edit of a route has left it without what it should carry. */
  isDisturbed(resource: CloudflareDns, before: Route, after: Route): boolean {
    const [stamp, scope, { uid }] = [this.#stamp?.value, routeScope(resource), resource.metadata];
    if (!stamp || !scope || !resource.spec.routeMetadata) return false;
    const patch = patchFor(after, stamp, uid);
    if (!patch || JSON.stringify(patch) === JSON.stringify(patchFor(before, stamp, uid))) return false;
    return new RouteReader(this.#options.cache.view, scope).read(after).names.length > 0;
  }

  update(resource: CloudflareDns, survey: Survey): void {
    const spec = JSON.stringify([resource.spec.routeMetadata, resource.spec.source?.gatewayRoutes?.annotationFilter]);
    if (this.#stamp?.spec !== spec) {
      this.#stamp = { spec, value: stampOf(resource, this.#options.log) };
      this.#refusal = undefined;
    }
    if (this.#refusal && Date.now() - this.#refusal.at < REFUSAL_RETRY_MS) return;
    this.#waiting = stampPatches(resource, this.#stamp.value, this.#options.cache.view, survey);
    if (this.#waiting.length === 0) this.#refusal = undefined;
    this.#draining ??= this.#drain().finally(() => {
      this.#draining = undefined;
    });
  }

  async pause(): Promise<void> {
    this.#waiting = [];
    await this.#draining;
  }

  /** Without the right to patch routes there is nothing to wait for, so only a passing fault throws. */
  async removeAll(resource: CloudflareDns): Promise<void> {
    for (const patch of removalPatches(resource, this.#options.cache.view)) {
      const error = await this.#apply(patch);
      if (hasStatus(error, 403)) return;
      if (error && !hasStatus(error, 404, 422)) throw error;
    }
  }

  async #drain(): Promise<void> {
    const { mayWrite, requestPass, log } = this.#options;
    let outdated = false;
    for (let next = this.#waiting.pop(); next && mayWrite(); next = this.#waiting.pop()) {
      const error = await this.#apply(next);
      if (!error) this.#refusal = undefined;
      else if (hasStatus(error, 404, 409)) outdated = true;
      else {
        log.warn({ error: error.message }, "a route could not be given spec.routeMetadata");
        this.#waiting = [];
        if (!hasStatus(error, ...REFUSALS)) return;
        const message = hasStatus(error, 403)
          ? "the controller may not patch routes; set the chart value rbac.patchRoutes"
          : error.message;
        this.#refusal = { message: `spec.routeMetadata is not applied: ${message}`, at: Date.now() };
        outdated = true;
      }
    }
    if (outdated) requestPass();
  }

  #apply({ route, patch }: RoutePatch): Promise<Error | undefined> {
    const { store, cache } = this.#options;
    return store.patchRoute(cache.apiVersion(route.kind) ?? "", route, patch).then(
      () => undefined,
      (error: Error) => error,
    );
  }
}
