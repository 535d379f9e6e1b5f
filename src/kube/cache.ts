import { EventEmitter, setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { ALL_KINDS, type ClusterChange, type ClusterView, emptyObjects, type Kind } from "../api/kinds.ts";
import type { KubeClient } from "./client.ts";
import { Informer, type InformerState } from "./informer.ts";

interface CacheEvents {
  change: [ClusterChange];
  /** A kind's watch changed state. */
  state: [Kind, InformerState];
  restart: [Kind];
}

/** One informer for each kind that cfdns reads. */
export class ClusterCache extends EventEmitter<CacheEvents> {
  readonly #objects = emptyObjects();
  readonly #informers: readonly Informer<Kind>[];
  readonly #currentSince = new Map<Kind, number>();

  constructor(client: KubeClient, log: Logger) {
    super();
    this.#informers = ALL_KINDS.map((kind) => this.#inform(kind, client, log));
  }

  /** The maps are live: read them without an await in between. */
  get view(): ClusterView {
    const unreadable = this.#informers.filter(({ state }) => state !== "current" && state !== "broken");
    const unserved = this.#informers.filter(({ mayHideObjects }) => mayHideObjects);
    return {
      ...this.#objects,
      unreadable: unreadable.map(({ kind }) => kind),
      unserved: unserved.map(({ kind }) => kind),
    };
  }

  /** Every wanted kind has been tried, and CloudflareDNS objects can be read. */
  get isWarm(): boolean {
    return !this.isStarting(ALL_KINDS) && !this.unread.includes("CloudflareDNS");
  }

  /** The kinds that are wanted and have not been read. */
  get unread(): Kind[] {
    return this.#informers
      .filter(({ state }) => state === "starting" || state === "unreadable")
      .map(({ kind }) => kind);
  }

  /** Whether one of these kinds has yet to be tried. */
  isStarting(kinds: readonly Kind[]): boolean {
    return this.#of(kinds).some(({ state }) => state === "starting");
  }

  /** Every kind is watched until this says otherwise. One that is not counts as unreadable. */
  setWatched(kind: Kind, isWatched: boolean): void {
    for (const informer of this.#of([kind])) informer.setWanted(isWatched);
  }

  apiVersion(kind: Kind): string | undefined {
    return this.#of([kind])[0]?.apiVersion;
  }

  /** Since when all these kinds have been watched without a fault; undefined if one is not watched now. */
  healthySince(kinds: readonly Kind[]): number | undefined {
    const since = Math.max(...kinds.map((kind) => this.#currentSince.get(kind) ?? Number.POSITIVE_INFINITY));
    return Number.isFinite(since) ? since : undefined;
  }

  /** The last moment at which all these watches are known to have been alive. */
  aliveAt(kinds: readonly Kind[]): number {
    return Math.min(...this.#of(kinds).map(({ heardAt }) => heardAt));
  }

  /** Asks the watches that have been quiet since `time` for a sign of life. */
  probe(kinds: readonly Kind[], time: number): void {
    for (const informer of this.#of(kinds)) if (informer.heardAt < time) informer.probe();
  }

  async run(stop: AbortSignal): Promise<void> {
    // Every informer listens, which is more than Node allows without a warning.
    setMaxListeners(0, stop);
    await Promise.all(this.#informers.map((informer) => informer.run(stop)));
  }

  #of(kinds: readonly Kind[]): Informer<Kind>[] {
    return this.#informers.filter(({ kind }) => kinds.includes(kind));
  }

  #inform(kind: Kind, client: KubeClient, log: Logger): Informer<Kind> {
    const informer: Informer<Kind> = new Informer<Kind>(kind, this.#objects[kind], client, log, {
      onChange: (key, before, after) => this.emit("change", { kind, key, before, after } as ClusterChange),
      onRestart: () => this.emit("restart", kind),
      onState: () => {
        if (informer.state === "current") this.#currentSince.set(kind, Date.now());
        else this.#currentSince.delete(kind);
        this.emit("state", kind, informer.state);
      },
    });
    return informer;
  }
}
