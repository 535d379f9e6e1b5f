// The real pass on fake time, for behaviour that needs minutes of waiting or thousands of names.
import pino from "pino";
import { vi } from "vitest";
import { type CloudflareDns, cloudflareDnsSchema } from "../../src/api/cloudflare-dns.ts";
import { toGateway, toRoute } from "../../src/api/gateway.ts";
import { emptyObjects, type Kind } from "../../src/api/kinds.ts";
import { CloudflareRig, finished, TOKEN } from "../cloudflare/rig.ts";
import { mergePatch } from "../simulation/cluster.ts";
import { ReadLag } from "../support/cloudflare/lag.ts";
import type { ZoneOptions } from "../support/cloudflare/zone.ts";
import { listener, Manifests } from "../support/manifests.ts";

const make = new Manifests("dns");
const log = pino({ enabled: false });

export function hostnames(count: number) {
  return Array.from({ length: count }, (_, index) => `h${String(index).padStart(4, "0")}.example.com`);
}

export class PassRig extends CloudflareRig {
  resource: CloudflareDns;
  secret: Record<string, string> | undefined = { CLOUDFLARE_API_TOKEN: TOKEN };
  saves = 0;
  wakeAt = 0;
  withdrawDelayMs = 0;
  unserved: Kind[] = [];
  aliveAt = () => Date.now();
  readonly #objects = emptyObjects();
  #memory: Memory;

  constructor(names: string[], spec = {}, zone: ZoneOptions = {}) {
    super(zone);
    this.resource = cloudflareDnsSchema.parse(make.dns(spec, { uid: "resource" }));
    this.#memory = new Memory(this.resource);
    this.#objects.Gateway.set(
      "dns/gateway",
      toGateway(make.gateway({ listeners: [listener({ allowedRoutes: { namespaces: { from: "All" } } })] })),
    );
    this.want(names);
  }

  get status() {
    return this.resource.status ?? {};
  }

  get ready() {
    return this.status.conditions?.find(({ type }) => type === "Ready");
  }

  want(names: string[]) {
    this.#objects.HTTPRoute.clear();
    for (const name of names)
      this.#objects.HTTPRoute.set(`dns/${name}`, toRoute("HTTPRoute", make.route(name, [name])));
  }

  /** Adds a route for one name, or with `null` removes it. */
  route(namespace: string, hostname: string, metadata: object | null = {}) {
    const key = `${namespace}/${hostname}`;
    if (!metadata) return void this.#objects.HTTPRoute.delete(key);
    const spec = { hostnames: [hostname], parentRefs: [{ name: "gateway", namespace: "dns" }] };
    this.#objects.HTTPRoute.set(
      key,
      toRoute("HTTPRoute", { metadata: { namespace, name: hostname, ...metadata }, spec }),
    );
  }

  /** From now on, a listing shows the zone as it was `ms` earlier. */
  lagReads(ms: number) {
    const lag = new ReadLag(this.zone);
    this.intercept = ({ operation }, serve) => {
      const reply = operation === "list_records" ? lag.behind(ms, serve) : serve();
      lag.noteChange();
      return reply;
    };
  }

  editSpec(spec: object) {
    return this.edit({ metadata: { generation: this.resource.metadata.generation + 1 }, spec });
  }

  annotate(annotations: object) {
    return this.edit({ metadata: { annotations } });
  }

  delete() {
    return this.edit({ metadata: { deletionTimestamp: "2030-01-01T00:00:00Z" } });
  }

  edit(patch: object) {
    this.resource = mergePatch(this.resource, patch) as CloudflareDns;
    return this.resource;
  }

  restart() {
    this.#memory = new Memory(this.resource);
    this.accounts.forgetRecords();
  }

  async pass() {
    const save = async (patch: object) => {
      this.saves++;
      return this.edit(patch);
    };
    const environment: Environment = {
      settings: {
        installationUid: "cluster",
        resyncMs: 60_000,
        withdrawDelayMs: this.withdrawDelayMs,
        settleMs: 120_000,
      },
      cluster: {
        view: { ...this.#objects, unreadable: [], unserved: this.unserved },
        healthySince: () => 0,
        aliveAt: this.aliveAt,
        probe() {},
      },
      store: {
        secret: async () => this.secret,
        patchStatus: (_resource, status) => save({ status }),
        patchMetadata: (_resource, metadata) => save({ metadata }),
      },
      accounts: this.accounts,
      mayWrite: () => true,
      beforeRelease: async () => {},
    };
    const result = await finished(runPass(environment, this.resource, this.#memory, log));
    if (result.outcome !== "released") this.wakeAt = result.wakeAt;
    return result;
  }

  /** The pass that the last one asked for. */
  nextPass() {
    vi.setSystemTime(this.wakeAt);
    return this.pass();
  }

  /** Runs the passes that fall due within `ms`, and returns the last one's outcome. */
  async run(ms: number) {
    const end = Date.now() + ms;
    let { outcome } = await this.pass();
    while (outcome !== "released" && this.wakeAt <= end) ({ outcome } = await this.nextPass());
    return outcome;
  }
}
