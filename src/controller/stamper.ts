import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Route } from "../api/gateway.ts";
import { describeSource } from "../api/kinds.ts";
import { backoffMs } from "../cloudflare/backoff.ts";
import type { ClusterCache } from "../kube/cache.ts";
import { hasStatus } from "../kube/client.ts";
import type { KubeStore } from "../kube/store.ts";
import { RouteReader } from "../sources/routes.ts";
import { routeScope } from "../sources/scope.ts";
import { patchFor, type RoutePatch, removalPatches, type Stamp, stampOf, stampPatches } from "./stamps.ts";
import type { Survey } from "./survey.ts";

const REFUSALS = [403, 422];
const REFUSAL_RETRY_MS = 60_000;
/** One refusal may be that route's own. This many are the spec's or RBAC's, and every other route would get one too. */
const MAX_RECENT_REFUSALS = 20;

interface Refusal {
  readonly message: string;
  readonly retryAt: number;
}

function describeRefusal(route: Route, error: Error): string {
  const cause = hasStatus(error, 403)
    ? "the controller may not patch routes; set the chart value rbac.patchRoutes"
    : `${describeSource(route)}: ${error.message}`;
  return `spec.routeMetadata is not applied: ${cause}`;
}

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
  /** By the route's UID. */
  readonly #refusals = new Map<string, Refusal>();
  #waiting: RoutePatch[] = [];
  #draining: Promise<void> | undefined;
  /** Passing faults in a row. */
  #faults = 0;
  #retry: NodeJS.Timeout | undefined;

  constructor(options: StamperOptions) {
    this.#options = options;
  }

  /** Why some route cannot be patched, if one cannot. */
  get refusal(): string | undefined {
    const [first] = this.#refusals.values();
    return first?.message;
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
      this.#refusals.clear();
    }
    const patches = stampPatches(resource, this.#stamp.value, this.#options.cache.view, survey);
    const needed = new Set(patches.map(({ route }) => route.uid));
    for (const uid of this.#refusals.keys()) if (!needed.has(uid)) this.#refusals.delete(uid);
    // Taken from the end, so routes that were never refused go first.
    const retryAt = ({ route }: RoutePatch): number => this.#refusals.get(route.uid)?.retryAt ?? 0;
    this.#waiting = patches.filter((patch) => retryAt(patch) <= Date.now()).sort((a, b) => retryAt(b) - retryAt(a));
    this.#draining ??= this.#drain().finally(() => {
      this.#draining = undefined;
    });
  }

  async pause(): Promise<void> {
    this.#waiting = [];
    await this.#draining;
  }

  /** A refused patch leaves nothing to wait for, so only a passing fault throws. */
  async removeAll(resource: CloudflareDns): Promise<void> {
    for (const patch of removalPatches(resource, this.#options.cache.view)) {
      const error = await this.#apply(patch);
      if (error && !hasStatus(error, 404, ...REFUSALS)) throw error;
    }
  }

  get #isBackingOff(): boolean {
    return [...this.#refusals.values()].filter(({ retryAt }) => retryAt > Date.now()).length >= MAX_RECENT_REFUSALS;
  }

  async #drain(): Promise<void> {
    const { mayWrite, requestPass, log } = this.#options;
    let outdated = false;
    for (let next = this.#waiting.pop(); next && mayWrite() && !this.#isBackingOff; next = this.#waiting.pop()) {
      const { route } = next;
      const error = await this.#apply(next);
      if (!error) {
        this.#refusals.delete(route.uid);
        this.#faults = 0;
      } else if (hasStatus(error, 404, 409)) outdated = true;
      else {
        log.warn({ error: error.message }, "a route could not be given spec.routeMetadata");
        if (!hasStatus(error, ...REFUSALS)) {
          clearTimeout(this.#retry);
          this.#retry = setTimeout(requestPass, backoffMs(++this.#faults, REFUSAL_RETRY_MS)).unref();
          return;
        }
        const retryAt = Date.now() + REFUSAL_RETRY_MS;
        this.#refusals.set(route.uid, { message: describeRefusal(route, error), retryAt });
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
