// One process's lists and watches. They lag, and may break, expire, fall silent or be refused.
import type { WatchOptions } from "../../src/kube/client.ts";
import { after, anyOf, between, cancel } from "./clock.ts";
import { type Cluster, GATEWAYS, kindAt, RESOURCES } from "./cluster.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Network } from "./network.ts";
import { KINDS } from "./view.ts";
import { KubeError } from "./wiring.ts";
import type { World } from "./world.ts";

export interface Outage {
  kind: "silent" | "broken" | "expired" | "forbidden";
  plurals: readonly string[];
}

/** The real client gives up on a watch that outlives its timeout by this much. */
const SILENCE_GRACE_MS = 5000;
const STATUSES = { broken: 0, expired: 410, forbidden: 403 };

interface Stream {
  plural: string;
  options: WatchOptions;
  /** The last resourceVersion that it has passed. */
  position: number;
  isOpen: boolean;
  isDue: boolean;
  end: (error?: unknown) => void;
}

export class Watches {
  readonly #world: World;
  readonly #cluster: Cluster;
  readonly #network: Network;
  readonly #knowledge: Knowledge;
  readonly #streams = new Set<Stream>();
  #outage: Outage | undefined;

  constructor(world: World, cluster: Cluster, network: Network, knowledge: Knowledge) {
    this.#world = world;
    this.#cluster = cluster;
    this.#network = network;
    this.#knowledge = knowledge;
    this.#outage = world.fault([{ kind: "forbidden", plurals: [anyOf(Object.values(KINDS)).plural] }] as const, 2);
    cluster.onChange = (plural) => this.#stir([plural]);
  }

  get isUpset() {
    return this.#outage !== undefined;
  }

  isWatching(plural: string) {
    return [...this.#streams].some((stream) => stream.plural === plural);
  }

  /** The process has dropped its copy of a kind. */
  noteDropped(plural: string) {
    if (this.#knowledge.view.askers.some(({ kind }) => kind === kindAt(plural)))
      this.#world.counts["watches ended for want of use"]++;
    this.#knowledge.watchFailed(plural);
    this.#knowledge.learnAskers(plural, undefined);
    if (plural === GATEWAYS) this.#knowledge.learnReferents({ gateways: undefined });
  }

  upset(outage: Outage) {
    this.#outage = outage;
    this.#stir(outage.plurals);
  }

  recover() {
    const plurals = this.#outage?.plurals ?? [];
    this.#outage = undefined;
    this.#stir(plurals);
  }

  async list(plural: string) {
    const { resourceVersion, items, resources, askers, referents } = await this.#network.exchange(undefined, () => {
      const trouble = this.#troubleWith(plural);
      if (trouble && trouble !== "expired") return new KubeError(trouble === "forbidden" ? 403 : 0, trouble);
      return this.#cluster.list(plural);
    });
    for (const resource of resources ?? []) this.#knowledge.learnResource(resource);
    this.#knowledge.learnAskers(plural, askers);
    if (referents) this.#knowledge.learnReferents(referents);
    return { metadata: { resourceVersion }, items };
  }

  watch(plural: string, options: WatchOptions) {
    return new Promise<void>((resolve, reject) => {
      const { signal, timeoutSeconds, resourceVersion } = options;
      if (signal.aborted) return resolve();
      const close = () => end();
      const end = (error?: unknown) => {
        this.#streams.delete(stream);
        cancel(timeout);
        signal.removeEventListener("abort", close);
        if (!this.#network.isUp) return;
        if (!error) return resolve();
        this.#world.note?.(`${this.#cluster.name} loses its watch of ${plural}`);
        this.#knowledge.watchFailed(plural);
        reject(error);
      };
      const stream = { plural, options, position: Number(resourceVersion), isOpen: false, isDue: false, end };
      let timeout = after(timeoutSeconds * 1000, () => {
        if (this.#troubleWith(plural) === "silent")
          timeout = after(SILENCE_GRACE_MS, () => end(new KubeError(0, "the connection went silent")));
        // Reconnecting is most of a history's cost, so watches stay open at rest, and on kinds that seldom change.
        else if (this.#world.faultRate > 0 && (plural === RESOURCES || kindAt(plural))) end();
      });
      signal.addEventListener("abort", close);
      this.#streams.add(stream);
      this.#deliverSoon(stream);
    });
  }

  #troubleWith(plural: string) {
    return this.#outage?.plurals.includes(plural) ? this.#outage.kind : undefined;
  }

  #stir(plurals: readonly string[]) {
    for (const stream of this.#streams) if (plurals.includes(stream.plural)) this.#deliverSoon(stream);
  }

  #deliverSoon(stream: Stream) {
    if (stream.isDue) return;
    stream.isDue = true;
    after(between(5, 120), () => {
      stream.isDue = false;
      const trouble = this.#troubleWith(stream.plural);
      if (!this.#network.isUp || !this.#streams.has(stream) || trouble === "silent") return;
      if (trouble) stream.end(new KubeError(STATUSES[trouble], trouble));
      else this.#deliver(stream);
    });
  }

  #deliver(stream: Stream) {
    const { plural, options } = stream;
    if (!stream.isOpen) {
      stream.isOpen = true;
      this.#knowledge.watchSpoke(plural);
      options.onOpen();
    }
    for (const change of this.#cluster.changesSince(plural, stream.position)) {
      const { version, type, object, resource, askers, referents } = change;
      stream.position = version;
      this.#knowledge.watchSpoke(plural);
      if (resource) this.#knowledge.learnResource(resource);
      if (askers) this.#knowledge.learnAskers(plural, askers);
      if (referents) this.#knowledge.learnReferents(referents);
      options.onEvent({ type, object });
    }
  }
}
