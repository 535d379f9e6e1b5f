// One member of a group: its cluster, its clock, its view of Cloudflare, and whichever process serves it now.
import { inspect } from "node:util";
import { ReadLag } from "../../support/cloudflare/lag.ts";
import { after, anyOf, between, trueTime, withSkew } from "../clock.ts";
import { Cluster } from "../cluster.ts";
import { Knowledge } from "../knowledge.ts";
import { KubeApi } from "../kube-api.ts";
import { Network } from "../network.ts";
import { Watches } from "../watches.ts";
import { startController } from "../wiring.ts";
import { requestCloudflare } from "./cloudflare-api.ts";
import { Hindrances } from "./hindrances.ts";
import type { Stage } from "./stage.ts";

export const RESOURCE = "main";
const SKEWS_MS = [0, 700, -45_000, 200_000, -3_600_000, 86_400_000];
const DEAF = { secretRead() {}, saveSent: () => () => {} };

/** What the person has asked of a member. */
export interface Wish {
  priority: number;
  failAfter: string | undefined;
  /** By name. Those of `MAIL` are exchangers. */
  targets: Map<string, readonly string[]>;
}

class WatchedNetwork extends Network {
  onFault = () => {};

  override exchange<T>(fault: string | undefined, serve: () => T | Error) {
    return fault ? super.exchange(fault, serve).finally(this.onFault) : super.exchange(fault, serve);
  }
}

export class Member {
  readonly cluster: Cluster;
  readonly lag: ReadLag;
  /** The most that its listings run behind the writes. */
  readonly lagMs = anyOf([0, 0, 500, 5000]);
  readonly hindrances = new Hindrances();
  /** Undefined before it joins, and once it is told to leave. */
  wish: Wish | undefined;
  /** By name, since when it has been wanted. */
  readonly wantedSince = new Map<string, number>();
  passBeganAt = 0;
  readonly #stage: Stage;
  readonly #skewMs = anyOf(SKEWS_MS);
  #network: Network | undefined;

  constructor(stage: Stage, name: string) {
    this.#stage = stage;
    this.cluster = new Cluster(name, stage);
    this.cluster.configMaps.quota = Infinity;
    this.lag = new ReadLag(stage.home);
    this.#startSoon(0);
  }

  get resource() {
    return this.cluster.resources.get(RESOURCE);
  }

  get owner() {
    return this.resource && `${this.cluster.name}/${this.resource.metadata.uid}`;
  }

  get isRunning() {
    return this.#network?.isUp === true;
  }

  onItsClock(body: () => void) {
    withSkew(this.#skewMs, body);
  }

  /** It comes back within seconds, unless it is killed. */
  crash() {
    this.onItsClock(() => this.#network?.crash());
  }

  setKilled(isKilled: boolean) {
    this.hindrances.set("killed", isKilled);
    if (isKilled) this.crash();
    else this.#startSoon(0);
  }

  #startSoon(delayMs: number) {
    this.onItsClock(() => after(delayMs, () => this.isRunning || this.hindrances.has("killed") || this.#start()));
  }

  #start() {
    const [stage, { cluster, hindrances }] = [this.#stage, this];
    const network = new WatchedNetwork(() => {
      stage.tally.crashes++;
      stage.note?.(`${cluster.name} crashes`);
      hindrances.set("down", true);
      stop();
      this.#startSoon(between(100, 5000));
    });
    network.onFault = () => hindrances.noteFault();
    this.#network = network;
    hindrances.set("down", false);
    stage.note?.(`${cluster.name} starts`);
    const watches = new Watches(stage, cluster, network, new Knowledge(() => {}));
    watches.recover();
    const stop = startController({
      installationUid: cluster.name,
      times: stage.times,
      kubernetes: new KubeApi(stage, cluster, network, watches, DEAF),
      cloudflare: (request) => requestCloudflare(stage, this, network, request),
      onPass: () => {
        stage.tally.passes++;
        this.passBeganAt = trueTime();
        return () => {};
      },
      onDropped() {},
      onError: (details) => stage.violate("convergence", `the controller logged an error: ${inspect(details)}`),
    });
  }
}
