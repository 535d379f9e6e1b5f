// One pass's dealings with one zone: what it has read, and how recently.
import { asProblem, Problem } from "../api/reasons.ts";
import { isFailure } from "../cloudflare/errors.ts";
import type { Tick, ZoneMirror } from "../cloudflare/mirror.ts";
import { PAGE_SIZE } from "../cloudflare/transport.ts";
import { isWithin } from "../dns/names.ts";
import type { ZoneRecords } from "../dns/records.ts";
import { printable } from "../dns/text.ts";
import { adoptsAnything } from "../ownership/adoption.ts";
import { claimName } from "../ownership/markers.ts";
import { registryNames } from "../ownership/registries.ts";
import type { Rules } from "../plan/rules.ts";
import type { Access } from "./access.ts";

/** Up to this size, one listing is cheaper in every way than two reads by name. */
const SMALL_ZONE = 100;
const FEW_NAMES = 3;
const NO_RECORDS: ZoneRecords = new Map();

export interface ZoneIdentity {
  readonly id: string;
  readonly name: string;
  /** `stated`: the spec gives its ID. `former`: only the status names it. */
  readonly origin: "looked-up" | "stated" | "former";
  readonly batchLimit: number;
}

interface NameQuery {
  readonly suffix: string;
  readonly names: readonly string[];
}

/** One request returns a name and its claim. Adoption also needs the markers of other tools, which may end differently. */
function queryFor(hostname: string, { owner, adoption }: Rules): NameQuery {
  const names = [hostname, claimName(owner.prefix, hostname), ...registryNames(hostname, adoption.affix).keys()];
  const widen = adoptsAnything(adoption) && names.some((name) => !name.endsWith(hostname));
  const suffix = widen ? hostname.slice(hostname.indexOf(".") + 1) : hostname;
  return { suffix, names: names.filter((name) => name.endsWith(suffix)) };
}

export function zoneMismatch({ id, name }: ZoneIdentity): Problem {
  return new Problem(
    "ZoneMismatch",
    `ID ${id} belongs to a zone other than ${printable(name)}; correct or remove zones[].id`,
  );
}

export class ZoneVisit {
  readonly zone: ZoneIdentity;
  /** Why a read had to be put off. What was read before still stands. */
  deferral: Problem | undefined;
  readonly #access: Access;
  readonly #mirror: ZoneMirror;
  readonly #arrival: Tick;
  #since: Tick;
  #problem: Problem | undefined;
  #gone = false;
  #abandoned = false;

  constructor(zone: ZoneIdentity, access: Access) {
    this.zone = zone;
    this.#access = access;
    this.#mirror = access.account.mirror(zone.id);
    this.#arrival = this.#since = this.#mirror.tick();
  }

  /** Undefined while the zone is unknown. A former zone that no longer exists is known to be empty. */
  get records(): ZoneRecords | undefined {
    if (this.#gone) return NO_RECORDS;
    return this.#problem ? undefined : this.#mirror.listing?.records;
  }

  get problem(): Problem | undefined {
    if (this.records) return undefined;
    return (
      this.#problem ??
      this.deferral ??
      new Problem("CloudflareUnavailable", "a read of the zone failed", { retryAt: 0 })
    );
  }

  get listedAt(): number | undefined {
    return this.#mirror.listing?.at;
  }

  /** Whether the whole zone was read during this pass. */
  get wasListed(): boolean {
    return this.#isListedSince(this.#arrival);
  }

  /** Whether the whole zone was read since this pass last wrote to it. */
  get isWhollyFresh(): boolean {
    return this.#isListedSince(this.#since);
  }

  isFresh(hostname: string, rules: Rules): boolean {
    if (this.isWhollyFresh) return true;
    return (
      !this.#problem && queryFor(hostname, rules).names.every((name) => this.#mirror.wasReadSince(this.#since, name))
    );
  }

  /** Reads from before this moment no longer count as fresh. */
  noteWrite(): void {
    this.#since = this.#mirror.tick();
  }

  fail(problem: Problem): void {
    this.#problem = problem;
  }

  /** The drift check: lists the zone unless some resource has within `maxAgeMs`. */
  async observe(maxAgeMs: number): Promise<void> {
    const { listing } = this.#mirror;
    const { session } = this.#access;
    await this.#attempt(async () => {
      if (listing && Date.now() - listing.at < maxAgeMs) return;
      if (listing) await session.awaitTurn("drift");
      await this.#mirror.list(session, listing?.tick ?? 0);
    });
  }

  /** Goes on without this zone if `reading` takes longer. The listing continues, and a later pass gets its result. */
  async waitAtMost(ms: number, reading: Promise<void>): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<boolean>((resolve) => {
      timer = setTimeout(resolve, ms, true);
    });
    this.#abandoned = await Promise.race([reading.then(() => false), late]).finally(() => clearTimeout(timer));
    if (this.#abandoned)
      this.deferral = new Problem("CloudflareUnavailable", "its listing is slow to arrive", { retryAt: 0 });
  }

  async readAll(): Promise<void> {
    await this.#attempt(() => this.#mirror.list(this.#access.session, this.#since));
  }

  /** Makes `hostnames` fresh by whichever way costs less. */
  async read(hostnames: ReadonlySet<string>, rules: Rules): Promise<void> {
    if (hostnames.size === 0 || this.isWhollyFresh) return;
    const size = this.#mirror.listing?.size;
    const few = size === undefined ? 0 : size <= SMALL_ZONE ? 1 : Math.max(FEW_NAMES, Math.ceil(size / PAGE_SIZE));
    if (hostnames.size > few) return this.readAll();
    const queries = [...hostnames].filter((name) => !this.isFresh(name, rules)).map((name) => queryFor(name, rules));
    if (queries.some(({ suffix }) => isWithin(this.zone.name, suffix))) return this.readAll();
    await this.#attempt(async () => {
      for (const { suffix, names } of queries) await this.#mirror.read(this.#access.session, suffix, names);
    });
  }

  #isListedSince(tick: Tick): boolean {
    return this.#gone || (!this.#problem && (this.#mirror.listing?.tick ?? 0) > tick);
  }

  async #attempt(read: () => Promise<void>): Promise<void> {
    if (this.#problem || this.#gone || this.#abandoned) return;
    try {
      await read();
      if (this.zone.origin === "stated" && this.#hasStrangeNames()) this.#problem = zoneMismatch(this.zone);
    } catch (error) {
      if (isFailure(error, "throttled")) this.deferral = asProblem(error);
      else if (isFailure(error, "no-zone") && this.zone.origin === "former") this.#gone = true;
      else this.#problem = asProblem(error);
    }
  }

  #hasStrangeNames(): boolean {
    return [...(this.records?.keys() ?? [])].some((name) => !isWithin(name, this.zone.name));
  }
}
