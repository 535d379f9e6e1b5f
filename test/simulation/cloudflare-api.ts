// Cloudflare as one process reaches it, in place of the SDK's transport.
import type { ApiReply, ApiRequest } from "../../src/cloudflare/transport.ts";
import { modelRequest } from "../cloudflare/model-transport.ts";
import { failure } from "../support/cloudflare/reply.ts";
import type { Zone } from "../support/cloudflare/zone.ts";
import { after, anyOf, between } from "./clock.ts";
import type { Network } from "./network.ts";
import type { Observer } from "./observer.ts";
import { outrun, shiftRows, takeOverByHand } from "./person.ts";
import { TIMES, TOKEN, type World } from "./world.ts";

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
  "outrun",
  "outrun",
] as const;
const REFUSALS: Partial<Record<string, ApiReply>> = {
  500: failure(500, 10001, "Internal error"),
  403: failure(403, 10000, "Authentication error"),
  429: { ...failure(429, 971, "Slow down"), headers: new Map([["retry-after", "20"]]) as ApiReply["headers"] },
};

type Listing = Extract<ApiRequest, { operation: "list_records" }>;

export class CloudflareApi {
  readonly #world: World;
  readonly #name: string;
  readonly #network: Network;
  readonly #observer: Observer;
  /** By zone, when the first page of its latest listing was asked for. */
  readonly #listingSince = new Map<Zone, number>();
  /** By zone and filter, what the latest first page was cut from. */
  readonly #firstPages = new Map<string, { ids: string[]; total: number | undefined }>();

  constructor(world: World, name: string, network: Network, observer: Observer) {
    this.#world = world;
    this.#name = name;
    this.#network = network;
    this.#observer = observer;
  }

  async request(request: ApiRequest): Promise<ApiReply> {
    if (!this.#network.isUp) return new Promise(() => {});
    const world = this.#world;
    const sentAt = Date.now();
    const isBatch = request.operation === "batch";
    const fault = isBatch ? world.fault(BATCH_FAULTS, 3) : world.fault(READ_FAULTS);
    const landed = isBatch ? this.#observer.batchSent(request.zoneId, request.body) : undefined;
    const losesReply = fault === "reply lost" || fault === "500 after";
    const handle = (late: boolean) => {
      const reply = request.operation === "list_records" ? this.#page(request) : this.#serve(request);
      world.note?.(`${this.#name} is served (${fault ?? "ok"}, ${reply.status}) ${JSON.stringify(request)}`);
      if (reply.body.success) landed?.(late, !late && !losesReply);
      return reply;
    };
    const answer = await this.#network.exchange<ApiReply>(fault, () => {
      if (fault === "raced" && isBatch) takeOverByHand(world, request.zoneId, request.body);
      if (fault === "outrun" && isBatch) outrun(world, request.zoneId, request.body);
      const isLate = fault === "late" || fault === "late crash";
      // The controller looks a last time when the settle time ends, so even a lagging read must show the write by then.
      if (isLate) after(between(0, anyOf([1000, 20_000, TIMES.settleMs - world.lagMs - 100])), () => handle(true));
      const refusal = isLate || fault === "dropped" ? new Error("no reply") : REFUSALS[fault ?? ""];
      if (refusal) {
        world.note?.(`${this.#name} is not served (${fault}) ${JSON.stringify(request)}`);
        return refusal;
      }
      const reply = handle(false);
      if (!losesReply) return reply;
      world.counts["lost replies"]++;
      return fault === "reply lost" ? new Error("no reply") : failure(502, 10001, "Bad gateway");
    });
    if (request.operation === "list_records" && !request.filter) this.#followListing(request, sentAt, answer);
    return answer;
  }

  #serve(request: ApiRequest) {
    const world = this.#world;
    if (request.operation !== "list_tunnels" || !world.isTunnelApiDown)
      return world.cloudflare.handle(modelRequest(request, TOKEN));
    world.counts["refused tunnel lookups"]++;
    return failure(503, 10001, "Service unavailable");
  }

  #page(request: Listing) {
    const world = this.#world;
    if (request.page > 1 && world.fault(["shifted"], 2)) shiftRows(world, world.zone(request.zoneId));
    const lag = world.lags.get(request.zoneId);
    const serve = () => this.#unlessUndetectable(request, this.#serve(request));
    const reply = lag?.behind(between(0, world.lagMs), serve) ?? serve();
    if (lag?.isBehind) world.counts["lagging reads"]++;
    return reply;
  }

  /** No count shows that one record went and another came between two pages, so such a listing is made to fail. */
  #unlessUndetectable({ zoneId, filter, page }: Listing, reply: ApiReply) {
    const zone = this.#world.zone(zoneId);
    const key = JSON.stringify([zoneId, filter]);
    const ids = (zone.listsInstead ?? zone.records).map(({ id }) => id);
    const total = (reply.body as { result_info?: { total_count: number } }).result_info?.total_count;
    if (page === 1) this.#firstPages.set(key, { ids, total });
    const first = this.#firstPages.get(key);
    const isSwapped = first?.ids.some((id) => !ids.includes(id)) && ids.some((id) => !first.ids.includes(id));
    return isSwapped && first?.total === total ? failure(500, 10001, "Internal error") : reply;
  }

  #followListing({ zoneId, page }: Listing, sentAt: number, { body }: ApiReply) {
    const world = this.#world;
    const zone = world.zone(zoneId);
    const { result_info: info } = body as { result_info?: { total_pages: number } };
    if (page === 1) this.#listingSince.set(zone, sentAt);
    if (!info || page < info.total_pages) return;
    const since = this.#listingSince.get(zone) ?? 0;
    if (page > 1) world.counts["listings of several pages"]++;
    if (page === 1 || world.statesSince(zone, since).length === 1) this.#observer.knowledge.listedAt.set(zoneId, since);
    else world.counts["zones changing between pages"]++;
  }
}
