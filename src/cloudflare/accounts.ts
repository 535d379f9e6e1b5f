// What is kept for each token: its budget, its lookups and its mirrors of zones.
import { Budget } from "./budget.ts";
import { type FoundZone, findTunnel, findZone } from "./calls.ts";
import { isFailure } from "./errors.ts";
import { ZoneMirror } from "./mirror.ts";
import { type Connection, Session } from "./session.ts";
import { type Insistence, Lookup } from "./shared-read.ts";
import type { AccountRef, Transport } from "./transport.ts";

const ZONE_MAX_AGE_MS = 3_600_000;
/** A tunnel can be deleted and made again under its name, and no listing would show it. */
const TUNNEL_MAX_AGE_MS = 600_000;
/** Longer than any pause or backoff, so that forgetting a token cannot cut one short. */
const MIN_IDLE_MS = 3_600_000;

export interface CloudflareOptions {
  readonly connect: (token: string) => Transport;
  readonly budget: number;
  readonly resyncMs: number;
  readonly onRequest: Connection["onRequest"];
}

/** Makes values on demand and drops those that nobody has asked for lately, such as a rotated token's. */
class Shelf<T> {
  readonly #idleMs: number;
  readonly #items = new Map<string, { readonly value: T; usedAt: number }>();

  constructor(idleMs: number) {
    this.#idleMs = idleMs;
  }

  get values(): T[] {
    return [...this.#items.values()].map(({ value }) => value);
  }

  get(key: string, make: () => T): T {
    const now = Date.now();
    for (const [other, { usedAt }] of this.#items) if (now - usedAt > this.#idleMs) this.#items.delete(other);
    const item = this.#items.get(key) ?? { value: make(), usedAt: now };
    item.usedAt = now;
    this.#items.set(key, item);
    return item.value;
  }

  clear(): void {
    this.#items.clear();
  }
}

export class Account {
  readonly connection: Connection;
  readonly #zones: Shelf<Lookup<FoundZone>>;
  readonly #tunnels: Shelf<Lookup<string>>;
  readonly #mirrors: Shelf<ZoneMirror>;
  readonly #resyncMs: number;

  constructor(connection: Connection, idleMs: number, resyncMs: number) {
    this.connection = connection;
    this.#resyncMs = resyncMs;
    this.#zones = new Shelf(idleMs);
    this.#tunnels = new Shelf(idleMs);
    this.#mirrors = new Shelf(idleMs);
  }

  session(insistence: Insistence): Session {
    return new Session(this.connection, insistence);
  }

  /** While Cloudflare cannot be asked again, an earlier answer stands. */
  zone(session: Session, name: string, account: AccountRef): Promise<FoundZone> {
    const lookup = this.#zones.get(JSON.stringify([name, account]), () => new Lookup());
    const maxAgeMs = lookup.value?.inactive ? Math.min(this.#resyncMs, ZONE_MAX_AGE_MS) : ZONE_MAX_AGE_MS;
    return lookup
      .get(maxAgeMs, session.insistence, () => findZone(session, name, account))
      .catch((error: unknown) => {
        if (lookup.value && isFailure(error, "throttled", "unavailable")) return lookup.value;
        throw error;
      });
  }

  /** `revision` identifies the object that names the tunnel: when that is replaced, the name is looked up again. */
  tunnelId(session: Session, accountId: string, name: string, revision: string): Promise<string> {
    const lookup = this.#tunnels.get(JSON.stringify([accountId, name, revision]), () => new Lookup());
    return lookup.get(TUNNEL_MAX_AGE_MS, session.insistence, () => findTunnel(session, accountId, name));
  }

  mirror(zoneId: string): ZoneMirror {
    const forgetLookups = (): void => {
      for (const lookup of this.#zones.values) if (lookup.value?.id === zoneId) lookup.forget();
    };
    return this.#mirrors.get(zoneId, () => new ZoneMirror(zoneId, forgetLookups));
  }

  forgetRecords(): void {
    this.#mirrors.clear();
  }

  /** The budget stays, since Cloudflare goes on counting. */
  forgetAll(): void {
    for (const shelf of [this.#zones, this.#tunnels, this.#mirrors]) shelf.clear();
  }
}

export class Accounts {
  readonly #options: CloudflareOptions;
  readonly #idleMs: number;
  readonly #accounts: Shelf<Account>;
  /** By the UID of the resource that uses them. */
  readonly #inUse = new Map<string, readonly Account[]>();

  constructor(options: CloudflareOptions) {
    this.#options = options;
    this.#idleMs = MIN_IDLE_MS + 2 * options.resyncMs;
    this.#accounts = new Shelf(this.#idleMs);
  }

  /** The fewest requests that any token has left. */
  get lowestBudget(): number {
    return Math.min(
      this.#options.budget,
      ...this.#accounts.values.map(({ connection }) => connection.budget.remaining),
    );
  }

  for(token: string): Account {
    const { connect, budget, onRequest, resyncMs } = this.#options;
    const redact = (text: string): string => text.replaceAll(token, "[token]");
    return this.#accounts.get(
      token,
      () =>
        new Account(
          { transport: connect(token), budget: new Budget(budget), redact, onRequest },
          this.#idleMs,
          resyncMs,
        ),
    );
  }

  /** Says which tokens a resource uses from now on. What was kept for one that nobody uses any more goes. */
  use(uid: string, tokens: readonly string[]): void {
    const before = this.#inUse.get(uid) ?? [];
    const now = tokens.map((token) => this.for(token));
    if (now.length > 0) this.#inUse.set(uid, now);
    else this.#inUse.delete(uid);
    for (const account of before.filter((each) => !now.includes(each))) {
      if (![...this.#inUse.values()].some((accounts) => accounts.includes(account))) account.forgetAll();
    }
  }

  /** For a new leader: another process may have written since these were read. */
  forgetRecords(): void {
    this.#inUse.clear();
    for (const account of this.#accounts.values) account.forgetRecords();
  }
}
