// One life of one installation's controller: the real queue and pass, on a network that fails.
import type { Logger } from "pino";
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { backoffMs } from "../../src/cloudflare/backoff.ts";
import type { ApiReply, ApiRequest } from "../../src/cloudflare/transport.ts";
import { WorkQueue } from "../../src/controller/queue.ts";
import { KubeError } from "../../src/kube/client.ts";
import { modelRequest } from "../cloudflare/model-transport.ts";
import { failure } from "../support/cloudflare/reply.ts";
import { after, anyOf, between } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { takeOverByHand } from "./person.ts";
import { Referee } from "./safety.ts";
import { Watches, type WatchState } from "./watches.ts";
import { TIMES, TOKEN, type World } from "./world.ts";

const SILENT = { info() {}, warn() {}, debug() {} } as unknown as Logger;
const SECRET = { CLOUDFLARE_API_TOKEN: TOKEN };
const SAVE_FAULTS = ["conflict", "conflict", "dropped", "reply lost", "slow", "crash before", "crash after"] as const;
const READ_FAULTS = ["dropped", "dropped", "500", "429", "403", "slow", "crash before"] as const;
const BATCH_FAULTS = [
  ...READ_FAULTS,
  "reply lost",
  "500 after",
  "crash after",
  "late",
  "late",
  "late",
  "late crash",
  "raced",
] as const;
const REFUSALS: Partial<Record<string, ApiReply>> = {
  500: failure(500, 10001, "Internal error"),
  403: failure(403, 10000, "Authentication error"),
  429: { ...failure(429, 971, "Slow down"), headers: new Map([["retry-after", "20"]]) as ApiReply["headers"] },
};

interface Tracked {
  uid: string;
  memory: Memory;
  referee: Referee;
  environment: Environment;
  failures: number;
}

export class Process {
  readonly watches: Watches;
  readonly #world: World;
  readonly #cluster: Cluster;
  readonly #onCrash: () => void;
  readonly #queue = new WorkQueue((name) => this.#work(name));
  readonly #tracked = new Map<string, Tracked>();
  readonly #accounts = new Accounts({
    connect: () => (request) => this.#request(request),
    budget: 1000,
    resyncMs: TIMES.resyncMs,
    onRequest() {},
  });
  /** When each zone was last listed whole. */
  readonly #listedAt = new Map<string, number>();
  /** Whose pass last asked for leave to write, which it does just before it sends a batch. */
  #writer: Referee | undefined;
  #alive = true;

  constructor(world: World, cluster: Cluster, state: WatchState, onCrash: () => void) {
    this.#world = world;
    this.#cluster = cluster;
    this.#onCrash = onCrash;
    this.watches = new Watches(cluster, state, (name, nudged) => {
      const tracked = this.#tracked.get(name);
      if (tracked && nudged) tracked.memory.nudged = true;
      this.#queue.add(name);
    });
  }

  /** What is on the wire still arrives, but no answer does. */
  crash() {
    if (!this.#alive) return;
    this.#alive = false;
    this.#world.counts.crashes++;
    this.#world.note?.(`${this.#cluster.name} crashes`);
    void this.#queue.stop();
    this.#onCrash();
  }

  /** Whether the resource has had a pass since this process saw everything that others did to its zones. */
  isInformed({ metadata, status }: CloudflareDns, zoneNames: string[]) {
    const seenAt = this.#tracked.get(metadata.name)?.referee.seenAt;
    return this.#world.zones
      .filter(({ id, name }) => zoneNames.includes(name) || status?.zones?.some((zone) => zone.id === id))
      .every((zone) => (seenAt?.get(zone.id) ?? 0) > this.#world.lastChangeByOthers(zone, status?.ownerId ?? ""));
  }

  async #work(name: string) {
    const watched = this.watches.resources.get(name);
    if (!watched || !this.#alive) return undefined;
    const known = this.#tracked.get(name);
    const tracked = known?.uid === watched.metadata.uid ? known : this.#track(watched);
    const { environment, memory, referee } = tracked;
    const resource = memory.latest(watched);
    if (resource.metadata.deletionTimestamp && !resource.metadata.finalizers?.length) return undefined;
    this.#world.counts.passes++;
    this.#world.note?.(`${this.#cluster.name}/${name} begins a pass`);
    const listedBefore = new Map(this.#listedAt);
    referee.passBegins(resource);
    try {
      const result = await runPass(environment, resource, memory, SILENT);
      tracked.failures = 0;
      if (result.outcome === "released") return undefined;
      // A neighbour's listing may have come too late for this pass.
      if (result.outcome === "reported") referee.passReported(this.#tracked.size > 1 ? listedBefore : this.#listedAt);
      this.#world.note?.(`${this.#cluster.name}/${name} sleeps for ${(result.wakeAt - Date.now()) / 1000} s`);
      return result.wakeAt;
    } catch (error) {
      if (!(error instanceof KubeError)) this.#world.violate("convergence", `a pass threw ${(error as Error).stack}`);
      return Date.now() + (++tracked.failures <= 3 ? 100 : backoffMs(tracked.failures, 15_000));
    }
  }

  #track(resource: CloudflareDns) {
    const referee = new Referee(this.#world, this.#cluster, this.watches, resource);
    const environment: Environment = {
      settings: { ...TIMES, installationUid: this.#cluster.name },
      cluster: this.watches,
      accounts: this.#accounts,
      store: {
        secret: async () => (this.#world.fault(["missing"], 0.1) ? undefined : SECRET),
        patchMetadata: (base, metadata) => this.#save(base, { metadata }),
        patchStatus: (base, status) => {
          referee.saveBegins(base);
          return this.#save(base, { status }).finally(() => referee.saveEnds());
        },
      },
      mayWrite: () => {
        this.#writer = referee;
        return true;
      },
      beforeRelease: async () => {},
    };
    const tracked = { uid: resource.metadata.uid, memory: new Memory(resource), referee, environment, failures: 0 };
    this.#tracked.set(resource.metadata.name, tracked);
    return tracked;
  }

  /** `serve` runs on arrival, and its result travels back. */
  #exchange<T>(fault: string | undefined, serve: () => T | Error): Promise<T> {
    return new Promise((resolve, reject) => {
      if (fault === "crash before") this.crash();
      if (!this.#alive) return;
      const slowness = fault === "slow" ? 7000 : 100;
      after(between(2, slowness), () => {
        const result = serve();
        if (fault === "crash after" || fault === "late crash") this.crash();
        after(between(2, slowness), () => {
          if (this.#alive) (result instanceof Error ? reject : resolve)(result as T & Error);
        });
      });
    });
  }

  #save(base: CloudflareDns, patch: object): Promise<CloudflareDns> {
    const world = this.#world;
    const fault = world.fault(SAVE_FAULTS, 0.5);
    return this.#exchange<CloudflareDns>(fault, () => {
      if (fault === "conflict") this.#cluster.edit(base.metadata.name, {});
      const result = fault === "dropped" ? new KubeError(0, "no reply") : this.#cluster.patch(base, patch);
      const outcome = result instanceof Error ? result.message : (fault ?? "ok");
      world.note?.(`${this.#cluster.name}/${base.metadata.name} saves (${outcome}) ${JSON.stringify(patch)}`);
      if (fault !== "reply lost") return result;
      world.counts["unanswered saves"]++;
      return new KubeError(0, "no reply");
    });
  }

  #request(request: ApiRequest): Promise<ApiReply> {
    if (!this.#alive) return new Promise(() => {});
    const world = this.#world;
    const isBatch = request.operation === "batch";
    const fault = isBatch ? world.fault(BATCH_FAULTS, 3) : world.fault(READ_FAULTS);
    const landed = isBatch ? this.#writer?.batchSent(request.zoneId, request.body) : undefined;
    const handle = (late: boolean) => {
      const serve = () => world.cloudflare.handle(modelRequest(request, TOKEN));
      const lag = request.operation === "list_records" ? world.lags.get(request.zoneId) : undefined;
      const reply = lag ? lag.behind(between(0, world.lagMs), serve) : serve();
      if (lag?.isBehind) world.counts["lagging reads"]++;
      world.note?.(`${this.#cluster.name} is served (${fault ?? "ok"}, ${reply.status}) ${JSON.stringify(request)}`);
      if (reply.body.success) landed?.(late);
      return reply;
    };
    return this.#exchange<ApiReply>(fault, () => {
      if (fault === "raced" && isBatch) takeOverByHand(world, request.zoneId, request.body);
      const isLate = fault === "late" || fault === "late crash";
      if (isLate) after(between(0, anyOf([1000, 20_000, TIMES.settleMs - 100])), () => handle(true));
      const refusal = isLate || fault === "dropped" ? new Error("no reply") : REFUSALS[fault ?? ""];
      if (refusal) {
        world.note?.(`${this.#cluster.name} is not served (${fault}) ${JSON.stringify(request)}`);
        return refusal;
      }
      const reply = handle(false);
      if (request.operation === "list_records" && !request.filter)
        this.#listedAt.set(request.zoneId, Date.now() - world.lagMs);
      if (fault !== "reply lost" && fault !== "500 after") return reply;
      world.counts["lost replies"]++;
      return fault === "reply lost" ? new Error("no reply") : failure(502, 10001, "Bad gateway");
    });
  }
}

/** A cluster, and whichever process serves it now. */
export class Installation {
  readonly cluster: Cluster;
  process: Process;
  readonly #world: World;

  constructor(world: World, cluster: Cluster) {
    this.#world = world;
    this.cluster = cluster;
    this.process = this.#start();
  }

  #start(): Process {
    const state = this.#world.fault(["routes unreadable"] as const) ?? "current";
    return new Process(this.#world, this.cluster, state, () =>
      after(between(100, 5000), () => {
        this.process = this.#start();
      }),
    );
  }
}
