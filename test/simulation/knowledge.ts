// What the servers have told one process so far. Its writes are judged by that, not by what it could not know.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { GATEWAYS, kindAt, RESOURCES } from "./cluster.ts";
import { ALL_KINDS, type Asker, KINDS, kindsOf, type Referents, type View } from "./view.ts";

export class Knowledge {
  readonly startedAt = Date.now();
  /** By name, the newest copy that a watch or a save has returned. */
  readonly resources = new Map<string, CloudflareDns>();
  /** By zone ID, when the last listing began that came whole and undisturbed. */
  readonly listedAt = new Map<string, number>();
  /** A new object only when it says something new. */
  view: View = { askers: [], unread: ALL_KINDS, gateways: undefined, tunnel: undefined };
  readonly #healthySince = new Map<string, number>();
  readonly #heardAt = new Map<string, number>();
  readonly #onNews: (formerView: View | undefined) => void;

  constructor(onNews: (formerView: View | undefined) => void) {
    this.#onNews = onNews;
  }

  learnResource(resource: CloudflareDns) {
    const { name, resourceVersion } = resource.metadata;
    if (Number(resourceVersion) <= Number(this.resources.get(name)?.metadata.resourceVersion ?? 0)) return;
    this.resources.set(name, resource);
    this.#onNews(undefined);
  }

  /** With no `askers`, the process has forgotten the kind. */
  learnAskers(plural: string, askers: readonly Asker[] | undefined) {
    const [kind, former] = [kindAt(plural), this.view];
    if (!kind) return;
    const known = former.unread.includes(kind) ? undefined : former.askers.filter((asker) => asker.kind === kind);
    if (known?.length === askers?.length && (known ?? []).every((asker) => askers?.includes(asker))) return;
    this.view = {
      ...former,
      askers: former.askers.filter((asker) => asker.kind !== kind).concat(askers ?? []),
      unread: former.unread.filter((each) => each !== kind).concat(askers ? [] : kind),
    };
    this.#onNews(former);
  }

  learnReferents(referents: Partial<Referents>) {
    const [former, next] = [this.view, { ...this.view, ...referents }];
    if (next.gateways === former.gateways && next.tunnel === former.tunnel) return;
    this.view = next;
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

function watchedFor(resource: CloudflareDns) {
  const kinds = kindsOf(resource);
  return [RESOURCES, ...kinds.map((kind) => KINDS[kind].plural), ...(kinds.includes("HTTPRoute") ? [GATEWAYS] : [])];
}
