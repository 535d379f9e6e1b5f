// The API server as one process reaches it, in place of `KubeClient`.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { RequestOptions, WatchOptions } from "../../src/kube/client.ts";
import { type Cluster, RESOURCES } from "./cluster.ts";
import type { Network } from "./network.ts";
import type { Observer } from "./observer.ts";
import type { Watches } from "./watches.ts";
import { KubeError, WATCHED_KINDS } from "./wiring.ts";
import { TOKEN, type World } from "./world.ts";

const SECRET = { data: { CLOUDFLARE_API_TOKEN: btoa(TOKEN) } };
const NAMESPACE = { metadata: { name: "cfdns" } };
const BACKUP_FAULTS = ["dropped", "reply lost", "slow", "crash before", "crash after"] as const;
const SAVE_FAULTS = ["conflict", "conflict", "dropped", "reply lost", "slow", "crash before", "crash after"] as const;
const DISCOVERY = /^\/apis\/([^/]+)(\/[^/]+)?$/;
const OBJECTS = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(\/status)?$/;

type Listener = Pick<Observer, "secretRead" | "saveSent">;

interface Patch {
  metadata: { resourceVersion: string };
  status?: { observedGeneration?: number };
}

/** Every kind is installed: the search for a missing one never rests. */
function discover(group: string, version: string | undefined) {
  if (!version) return { versions: [{ groupVersion: `${group}/${group === "cfgate.io" ? "v1alpha1" : "v1"}` }] };
  return { resources: WATCHED_KINDS.filter((kind) => kind.group === group).map(({ plural }) => ({ name: plural })) };
}

export class KubeApi {
  readonly #world: World;
  readonly #cluster: Cluster;
  readonly #network: Network;
  readonly #watches: Watches;
  readonly #observer: Listener;

  constructor(world: World, cluster: Cluster, network: Network, watches: Watches, observer: Listener) {
    this.#world = world;
    this.#cluster = cluster;
    this.#network = network;
    this.#watches = watches;
    this.#observer = observer;
  }

  discover(path: string) {
    return this.request("GET", path);
  }

  async request(method: string, path: string, { body, query }: RequestOptions = {}): Promise<unknown> {
    if (!this.#network.isUp) return new Promise(() => {});
    const [, group, version] = DISCOVERY.exec(path) ?? [];
    if (group) return discover(group, version);
    const [, namespace, plural = "", name, status] = OBJECTS.exec(path) ?? [];
    const sent = JSON.parse(JSON.stringify(body ?? {}));
    const { configMaps } = this.#cluster;
    if (plural === "configmaps") {
      if (method === "GET")
        return this.#exchange(() => configMaps.list(query?.labelSelector ?? "", query?.fieldSelector));
      return this.#exchange(() => (name ? configMaps.delete(name) : configMaps.create(sent)));
    }
    if (method === "GET" && plural === "namespaces" && name) return this.#exchange(() => NAMESPACE);
    if (method === "GET" && !name) return this.#watches.list(plural);
    if (method === "GET" && plural === "secrets" && name) return this.#secret(name);
    if (method === "PATCH" && plural === RESOURCES) return this.#save(sent, status !== undefined);
    if (method === "PATCH" && plural === "dnsendpoints" && status)
      return this.#acknowledge(`${namespace}/${name}`, sent);
    if (method === "POST" && plural === "events") return this.#createEvent(sent.metadata.name);
    this.#world.violate("quiet", `nothing calls for ${method} ${path}`);
    throw new KubeError(404, "not found");
  }

  watch(path: string, options: WatchOptions) {
    return this.#watches.watch(OBJECTS.exec(path)?.[2] ?? "", options);
  }

  #exchange(serve: () => object) {
    const fault = this.#world.fault(BACKUP_FAULTS);
    return this.#network.exchange(fault, () => {
      const result = fault === "dropped" ? undefined : serve();
      return result && fault !== "reply lost" ? result : new KubeError(0, "no reply");
    });
  }

  /** Each resource's Secret has the resource's name. */
  #secret(name: string) {
    this.#observer.secretRead(name);
    const fault = this.#world.fault(["missing", "dropped"], 0.2);
    return this.#network.exchange(fault, () => (fault ? new KubeError(fault === "missing" ? 404 : 0, fault) : SECRET));
  }

  #createEvent(name: string) {
    const fault = this.#world.fault(["dropped"]);
    return this.#network.exchange(fault, () => (fault ? new KubeError(0, fault) : this.#cluster.createEvent(name)));
  }

  #acknowledge(key: string, { metadata, status }: Patch) {
    const fault = this.#world.fault(["dropped", "reply lost", "slow"]);
    return this.#network.exchange(fault, () => {
      if (fault === "dropped") return new KubeError(0, fault);
      const result = this.#cluster.acknowledge(key, metadata.resourceVersion, status?.observedGeneration);
      return fault === "reply lost" ? new KubeError(0, fault) : result;
    });
  }

  async #save(patch: Patch, isStatus: boolean) {
    const world = this.#world;
    const base = this.#cluster.resourceAt(patch.metadata.resourceVersion);
    const fault = world.fault(SAVE_FAULTS, 0.5);
    const answered = this.#observer.saveSent(base, isStatus);
    const saved = await this.#network.exchange<CloudflareDns>(fault, () => {
      if (fault === "conflict") this.#cluster.edit(base.metadata.name, {});
      const result = fault === "dropped" ? new KubeError(0, "no reply") : this.#cluster.patch(base, patch);
      const outcome = result instanceof Error ? result.message : (fault ?? "ok");
      world.note?.(`${this.#cluster.name}/${base.metadata.name} saves (${outcome}) ${JSON.stringify(patch)}`);
      if (fault !== "reply lost") return result;
      world.counts["unanswered saves"]++;
      return new KubeError(0, "no reply");
    });
    answered(saved);
    return saved;
  }
}
