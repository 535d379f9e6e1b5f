// One member of a group: its cluster, its clock, its view of Cloudflare, and whichever process serves it now.
import { inspect } from "node:util";
import { ReadLag } from "../../support/cloudflare/lag.ts";
import { after, anyOf, between, trueTime, withSkew } from "../clock.ts";
import { Knowledge } from "../knowledge.ts";
import { KubeApi } from "../kube-api.ts";
import { Network } from "../network.ts";
import { Watches } from "../watches.ts";
import { startController } from "../wiring.ts";
import { requestCloudflare } from "./cloudflare-api.ts";
import { MemberCluster, RESOURCE } from "./cluster.ts";
import { Hindrances } from "./hindrances.ts";
import { checkFinished, finishedBy, type Restore } from "./restores.ts";
import { Sightings } from "./sightings.ts";
import type { Stage } from "./stage.ts";
import { Tunnel } from "./tunnel.ts";
import { Wants } from "./wants.ts";

const SKEWS_MS = [0, 700, -45_000, 200_000, -3_600_000, 86_400_000];
const DEAF = { secretRead() {}, saveSent: () => () => {} };

/** What the person has asked of a member. */
export interface Wish {
  priority: number;
  failAfter: string | undefined;
  hasTunnelRef: boolean;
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
  readonly cluster: MemberCluster;
  readonly lag: ReadLag;
  /** The most that its listings run behind the writes. */
  readonly lagMs = anyOf([0, 0, 500, 5000]);
  readonly hindrances = new Hindrances();
  /** Undefined before it joins, and once it is told to leave. */
  wish: Wish | undefined;
  /** The restore that stands and has not finished. */
  restore: Restore | undefined;
  readonly wants = new Wants();
  readonly tunnel: Tunnel;
  /** The running process's. */
  sightings = new Sightings();
  passBeganAt = 0;
  readonly #stage: Stage;
  readonly #skewMs = anyOf(SKEWS_MS);
  #network: Network | undefined;
  /** The owner ID, and the value of the last restore that it finished. */
  #finished: string | undefined;

  constructor(stage: Stage, name: string) {
    this.#stage = stage;
    this.cluster = new MemberCluster(name, stage);
    this.cluster.onPatched = (before, after) => this.#noteFinished(finishedBy(before, after));
    this.tunnel = new Tunnel(stage.cloudflare, name, this.hindrances);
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

  /** Call after each change to the wish. Deletion wins over a restore. */
  noteWish() {
    if (!this.wish) this.restore = undefined;
    this.wants.set(new Map([...(this.wish?.targets ?? []), ...(this.restore?.saved ?? [])]));
  }

  setRestore(restore: Restore | undefined) {
    this.restore = `${this.owner} ${restore?.value}` === this.#finished ? undefined : restore;
    this.noteWish();
  }

  #noteFinished(value: string | undefined) {
    if (!this.restore || value !== this.restore.value) return;
    this.#stage.note?.(`${this.cluster.name} finishes its restore`);
    checkFinished(this.#stage, this, this.restore);
    this.#finished = `${this.owner} ${value}`;
    this.setRestore(undefined);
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
    const sightings = new Sightings();
    [this.#network, this.sightings, this.tunnel.isKnown] = [network, sightings, false];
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
        return () => sightings.passEnds();
      },
      onDropped() {},
      onError: (details) => stage.violate("convergence", `the controller logged an error: ${inspect(details)}`),
    });
  }
}
