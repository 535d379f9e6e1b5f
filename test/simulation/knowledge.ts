// What the servers have told one process so far. Its writes are judged by that, not by what it could not know.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { RESOURCES, ROUTES } from "./cluster.ts";
import type { Routes } from "./oracle.ts";

export class Knowledge {
  /** By name, the newest copy that a watch or a save has returned. */
  readonly resources = new Map<string, CloudflareDns>();
  /** By zone ID, when the last listing began that came whole and undisturbed. */
  readonly listedAt = new Map<string, number>();
  routes: Routes;
  readonly #healthySince = new Map<string, number>();
  readonly #heardAt = new Map<string, number>();
  readonly #onNews: (formerRoutes: Routes) => void;

  constructor(onNews: (formerRoutes: Routes) => void) {
    this.#onNews = onNews;
  }

  learnResource(resource: CloudflareDns) {
    const { name, resourceVersion } = resource.metadata;
    if (Number(resourceVersion) <= Number(this.resources.get(name)?.metadata.resourceVersion ?? 0)) return;
    this.resources.set(name, resource);
    this.#onNews(undefined);
  }

  learnRoutes(routes: Routes) {
    const former = this.routes;
    this.routes = routes;
    this.#onNews(former);
  }

  watchSpoke(plural: string) {
    this.#heardAt.set(plural, Date.now());
    if (!this.#healthySince.has(plural)) this.#healthySince.set(plural, Date.now());
  }

  watchFailed(plural: string) {
    this.#healthySince.delete(plural);
  }

  /** Since when the watches that the resource needs have not failed; undefined while one is down. */
  healthySince(resource: CloudflareDns) {
    const since = Math.max(...watchedFor(resource).map((plural) => this.#healthySince.get(plural) ?? Number.NaN));
    return Number.isNaN(since) ? undefined : since;
  }

  /** When the quietest of those watches last spoke. */
  aliveAt(resource: CloudflareDns) {
    return Math.min(...watchedFor(resource).map((plural) => this.#heardAt.get(plural) ?? 0));
  }
}

function watchedFor({ spec }: CloudflareDns) {
  return spec.source?.gatewayRoutes ? [RESOURCES, ROUTES] : [RESOURCES];
}
