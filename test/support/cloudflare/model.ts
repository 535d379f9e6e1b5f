import type { Quirks } from "./record.ts";
import { failure, page, type Query, Refusal, type Reply, success } from "./reply.ts";
import { asciiName } from "./value.ts";
import { type Account, type Batch, type Surroundings, Zone, type ZoneOptions } from "./zone.ts";

export const ACCOUNT: Account = { id: "acc0".repeat(8), name: "Example account" };

export type Permission = "zone:read" | "dns:read" | "dns:edit" | "tunnel:read" | "account:read";

export interface TokenScope {
  permissions: Permission[];
  /** By default, every account. */
  accountIds?: string[];
  /** By default, every zone of those accounts. */
  zoneIds?: string[];
}

export interface Tunnel {
  id: string;
  name: string;
  account_tag: string;
  deleted_at: string | null;
}

export interface ApiRequest {
  method: string;
  /** Without `/client/v4`. */
  path: string;
  token: string | undefined;
  query?: Query;
  body?: unknown;
}

const ROUTES = [
  ["listZones", /^GET \/zones$/],
  ["getZone", /^GET \/zones\/([^/]+)$/],
  ["listRecords", /^GET \/zones\/([^/]+)\/dns_records$/],
  ["usage", /^GET \/zones\/([^/]+)\/dns_records\/usage$/],
  ["batch", /^POST \/zones\/([^/]+)\/dns_records\/batch$/],
  ["listAccounts", /^GET \/accounts$/],
  ["listTunnels", /^GET \/accounts\/([^/]+)\/cfd_tunnel$/],
  ["verifyToken", /^GET \/user\/tokens\/verify$/],
] as const;

export type Operation = (typeof ROUTES)[number][0] | "unknown";

/** What a request asks for, and the zone or account that its path names. */
export function route({ method, path }: Pick<ApiRequest, "method" | "path">): { operation: Operation; id: string } {
  for (const [operation, pattern] of ROUTES) {
    const match = pattern.exec(`${method} ${path}`);
    if (match) return { operation, id: match[1] ?? "" };
  }
  return { operation: "unknown", id: "" };
}

export interface ModelOptions {
  /** Milliseconds since the epoch. */
  now?: () => number;
  /** 32 hex digits. By default a fixed sequence, whose order says nothing about age. */
  newId?: () => string;
  quirks?: Partial<Quirks>;
}

/** The part of Cloudflare's API that cfdns uses, in memory: synchronous, deterministic and free of I/O. */
export class CloudflareModel {
  readonly zones = new Map<string, Zone>();
  readonly tokens = new Map<string, TokenScope>();
  readonly tunnels: Tunnel[] = [];
  readonly quirks: Quirks;
  /** Lower it to get several pages from a few records. */
  maxRecordsPerPage = 5000;
  readonly #surroundings: Surroundings;

  constructor({ now = Date.now, newId = scatteredIds(), quirks }: ModelOptions = {}) {
    this.quirks = {
      txt: "as-sent",
      txtNonAscii: "raw",
      cnameCase: "lower",
      nsFinalDot: false,
      unusedBatchLists: "null",
      batchReplyOrder: "as-sent",
      ...quirks,
    };
    this.#surroundings = { now, newId, quirks: this.quirks };
  }

  addZone(name: string, options: ZoneOptions = {}): Zone {
    const zone = new Zone(name, { account: ACCOUNT, ...options }, this.#surroundings);
    this.zones.set(zone.id, zone);
    return zone;
  }

  addToken(token: string, scope: Partial<TokenScope> = {}): string {
    this.tokens.set(token, { permissions: ["zone:read", "dns:edit", "tunnel:read"], ...scope });
    return token;
  }

  addTunnel(name: string, { account = ACCOUNT, deleted = false } = {}): Tunnel {
    const id = this.#surroundings.newId().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    const deletedAt = deleted ? new Date(this.#surroundings.now()).toISOString() : null;
    const tunnel = { id, name, account_tag: account.id, deleted_at: deletedAt };
    this.tunnels.push(tunnel);
    return tunnel;
  }

  handle(request: ApiRequest): Reply {
    try {
      return this.#dispatch(request);
    } catch (error) {
      if (error instanceof Refusal) return failure(error.status, error.code, ...error.messages);
      throw error;
    }
  }

  #dispatch(request: ApiRequest): Reply {
    if (!request.token) throw new Refusal(6003, "The request has no token");
    const scope = this.tokens.get(request.token);
    if (!scope) throw new Refusal(10000, "Authentication error", 401);
    const { operation, id } = route(request);
    const { query = {} } = request;
    switch (operation) {
      case "listZones":
        return this.#listZones(scope, query);
      case "getZone":
        return success(describe(this.#zone(scope, id, "zone:read")));
      case "listRecords":
        return page(this.#zone(scope, id, "dns:read").list(query), query, {
          default: 100,
          max: this.maxRecordsPerPage,
        });
      case "usage": {
        const zone = this.#zone(scope, id, "dns:read");
        return success({ record_quota: zone.quota, record_usage: zone.size });
      }
      case "batch":
        return this.#batch(this.#zone(scope, id, "dns:edit"), request.body);
      case "listAccounts":
        return this.#listAccounts(scope, query);
      case "listTunnels":
        return this.#listTunnels(scope, id, query);
      case "verifyToken":
        throw new Refusal(1000, "An account-owned token cannot be verified here", 401);
      case "unknown":
        throw new Refusal(7003, `No route for ${request.method} ${request.path}`, 404);
    }
  }

  #zone(scope: TokenScope, id: string, permission: Permission): Zone {
    const zone = this.zones.get(id);
    if (!zone) throw new Refusal(7003, "The path names an unknown identifier", 404);
    if (!covers(scope, zone)) throw new Refusal(9109, "The token may not use this zone", 403);
    demand(scope, permission);
    return zone;
  }

  #listZones(scope: TokenScope, query: Query): Reply {
    demand(scope, "zone:read");
    const zones = [...this.zones.values()].filter(
      (zone) =>
        covers(scope, zone) &&
        fits(query.name && asciiName(query.name), zone.name) &&
        fits(query.status, zone.status) &&
        fits(query["account.id"], zone.account.id) &&
        fits(query["account.name"], zone.account.name),
    );
    return page(zones.map(describe), query, { default: 20, max: 50 });
  }

  #listAccounts(scope: TokenScope, query: Query): Reply {
    const zones = scope.permissions.includes("account:read") ? [...this.zones.values()] : [];
    const accounts = new Map(zones.filter((zone) => covers(scope, zone)).map(({ account }) => [account.id, account]));
    const rows = [...accounts.values()].filter(({ name }) => fits(query.name, name));
    return page(rows, query, { default: 20, max: 50 });
  }

  #listTunnels(scope: TokenScope, accountId: string, query: Query): Reply {
    demand(scope, "tunnel:read");
    if (scope.accountIds?.includes(accountId) === false) throw new Refusal(10000, "Authentication error", 403);
    const tunnels = this.tunnels.filter(
      (tunnel) =>
        tunnel.account_tag === accountId &&
        fits(query.name, tunnel.name) &&
        fits(query.is_deleted, String(tunnel.deleted_at !== null)),
    );
    return page(tunnels, query, { default: 20, max: 1000 });
  }

  #batch(zone: Zone, body: unknown): Reply {
    if (!isBatch(body)) throw new Refusal(1004, "The body is not a batch");
    const { unusedBatchLists, batchReplyOrder } = this.quirks;
    const result: Record<string, unknown> = {};
    for (const [list, records] of Object.entries(zone.batch(body))) {
      if (records.length > 0) result[list] = batchReplyOrder === "reversed" ? records.reverse() : records;
      else if (unusedBatchLists !== "missing") result[list] = unusedBatchLists === "null" ? null : [];
    }
    return success(result);
  }
}

export function isBatch(body: unknown): body is Batch {
  const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
  return isObject(body) && Object.values(body).every((list) => !list || (Array.isArray(list) && list.every(isObject)));
}

function scatteredIds(): () => string {
  let count = 0;
  return () => {
    count++;
    const scattered = Math.imul(count, 0x9e3779b1) >>> 0;
    return scattered.toString(16).padStart(8, "0") + count.toString(16).padStart(24, "0");
  };
}

function fits(wanted: string | undefined, value: string): boolean {
  return wanted === undefined || wanted === value;
}

function covers({ accountIds, zoneIds }: TokenScope, zone: Zone): boolean {
  return (accountIds?.includes(zone.account.id) ?? true) && (zoneIds?.includes(zone.id) ?? true);
}

function demand({ permissions }: TokenScope, permission: Permission): void {
  const implied = permission === "dns:read" && permissions.includes("dns:edit");
  if (!implied && !permissions.includes(permission)) throw new Refusal(10000, "Authentication error", 403);
}

function describe({ id, displayName, status, account, plan, hidePlan }: Zone): object {
  return { id, name: displayName, status, account, ...(hidePlan ? {} : { plan: { legacy_id: plan } }) };
}
