// One process's copy of its cluster. It lags, and its watches may break, fall silent or be refused.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { toGateway, toRoute } from "../../src/api/gateway.ts";
import { emptyObjects, type Kind } from "../../src/api/kinds.ts";
import { listener } from "../support/manifests.ts";
import { after, between } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { GATEWAY_ADDRESSES, type Routes } from "./oracle.ts";
import { HOSTNAMES } from "./world.ts";

export type WatchState = "current" | "silent" | "broken" | "routes unreadable";

const SILENCE_NOTICED_MS = 35_000;
const NO_OBJECTS = emptyObjects();
const GATEWAY = toGateway({
  metadata: { namespace: "dns", name: "gateway" },
  spec: { listeners: [listener()] },
  status: { addresses: GATEWAY_ADDRESSES.map((value) => ({ value })) },
});

function routeFor(name: string, annotations: object) {
  const spec = { hostnames: [name], parentRefs: [{ name: "gateway" }] };
  return toRoute("HTTPRoute", { metadata: { namespace: "dns", name, annotations }, spec });
}

const ROUTES = {
  valid: HOSTNAMES.map((name) => routeFor(name, {})),
  mistyped: HOSTNAMES.map((name) => routeFor(name, { "cfgate.io/ttl": "soon" })),
};

function inputsOf(resource: CloudflareDns | undefined) {
  const { uid, generation, annotations, deletionTimestamp, finalizers } = resource?.metadata ?? {};
  return [uid, generation, annotations, deletionTimestamp, finalizers];
}

export class Watches {
  view = { ...NO_OBJECTS, Gateway: new Map([["dns/gateway", GATEWAY]]), unreadable: [] as Kind[] };
  resources = new Map<string, CloudflareDns>();
  routes: Routes;
  state: WatchState;
  readonly #cluster: Cluster;
  readonly #wake: (name: string, nudged: boolean) => void;
  #currentSince = Date.now();
  #heardAt = Date.now();
  #delivering = false;

  constructor(cluster: Cluster, state: WatchState, wake: (name: string, nudged: boolean) => void) {
    this.#cluster = cluster;
    this.state = state;
    this.#wake = wake;
    if (state === "routes unreadable") this.view.unreadable = ["HTTPRoute"];
    cluster.onChange = () => this.#deliverSoon();
    this.#deliver();
  }

  healthySince(kinds: readonly Kind[]) {
    const down = this.state === "broken" || (this.state === "routes unreadable" && kinds.includes("HTTPRoute"));
    return down ? undefined : this.#currentSince;
  }

  aliveAt() {
    return this.#heardAt;
  }

  probe() {
    this.#deliverSoon();
  }

  upset(state: "silent" | "broken") {
    this.state = state;
    after(SILENCE_NOTICED_MS, () => {
      if (this.state === "silent") this.state = "broken";
    });
  }

  recover() {
    if (this.state === "current") return;
    this.state = "current";
    this.view.unreadable = [];
    this.#currentSince = Date.now();
    this.#deliver();
    for (const name of this.resources.keys()) this.#wake(name, false);
  }

  #deliverSoon() {
    if (this.#delivering) return;
    this.#delivering = true;
    after(between(5, 120), () => {
      this.#delivering = false;
      if (this.state !== "silent" && this.state !== "broken") this.#deliver();
    });
  }

  #deliver() {
    const { resources, routes } = this.#cluster;
    const known = this.resources;
    this.#heardAt = Date.now();
    this.resources = new Map(resources);
    for (const [name, resource] of resources) {
      const before = inputsOf(known.get(name));
      if (inputsOf(resource).some((input, index) => input !== before[index])) this.#wake(name, false);
    }
    if (this.state === "routes unreadable" || routes === this.routes) return;
    const changed = HOSTNAMES.some((name) => routes.get(name) !== this.routes?.get(name));
    this.routes = routes;
    this.view.HTTPRoute = new Map(
      [...routes].flatMap(([hostname, state]) =>
        ROUTES[state].filter(({ name }) => name === hostname).map((route) => [`dns/${hostname}`, route] as const),
      ),
    );
    for (const [name, { spec }] of resources) if (changed && spec.source?.gatewayRoutes) this.#wake(name, true);
  }
}
