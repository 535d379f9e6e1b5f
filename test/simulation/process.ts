// One life of one installation's controller, and the restart that follows it.
import { inspect } from "node:util";
import { after, between } from "./clock.ts";
import { CloudflareApi } from "./cloudflare-api.ts";
import type { Cluster } from "./cluster.ts";
import { KubeApi } from "./kube-api.ts";
import { Network } from "./network.ts";
import { Observer } from "./observer.ts";
import { Watches } from "./watches.ts";
import { startController } from "./wiring.ts";
import type { World } from "./world.ts";

function startProcess(world: World, cluster: Cluster, onCrash: () => void) {
  const network = new Network(() => {
    world.counts.crashes++;
    world.note?.(`${cluster.name} crashes`);
    stop();
    onCrash();
  });
  const observer = new Observer(world, cluster);
  const watches = new Watches(world, cluster, network, observer.knowledge);
  const cloudflare = new CloudflareApi(world, cluster.name, network, observer);
  const stop = startController({
    installationUid: cluster.name,
    kubernetes: new KubeApi(world, cluster, network, watches, observer),
    cloudflare: (request) => cloudflare.request(request),
    onPass: () => observer.passBegins(),
    onDropped: (plural) => watches.noteDropped(plural),
    onError: (details) => world.violate("convergence", `the controller logged an error: ${inspect(details)}`),
  });
  return { observer, watches, crash: () => network.crash() };
}

/** A cluster, and whichever process serves it now. */
export class Installation {
  readonly cluster: Cluster;
  process: ReturnType<typeof startProcess>;
  readonly #world: World;

  constructor(world: World, cluster: Cluster) {
    this.#world = world;
    this.cluster = cluster;
    this.process = this.#start();
  }

  #start() {
    return startProcess(this.#world, this.cluster, () => {
      after(between(100, 5000), () => {
        this.process = this.#start();
      });
    });
  }
}
