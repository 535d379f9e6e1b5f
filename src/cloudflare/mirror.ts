import { type DnsRecord, indexByName, type ZoneRecords } from "../dns/records.ts";
import { listRecords } from "./calls.ts";
import { isFailure } from "./errors.ts";
import type { Session } from "./session.ts";
import { SharedRead } from "./shared-read.ts";

/** A position in a mirror's own order of events. A read counts from when it began. */
export type Tick = number;

interface Listing {
  readonly records: Map<string, readonly DnsRecord[]>;
  readonly tick: Tick;
  readonly at: number;
  readonly size: number;
}

/** The last that one token has read of one zone, shared by every resource that uses both. */
export class ZoneMirror {
  readonly #zoneId: string;
  readonly #onFailure: () => void;
  readonly #read = new SharedRead();
  /** Names read on their own since the listing began. A slower, older read must not undo them. */
  readonly #newer = new Map<string, { readonly tick: Tick; readonly records: readonly DnsRecord[] }>();
  #listing: Listing | undefined;
  #clock: Tick = 0;

  constructor(zoneId: string, onFailure: () => void) {
    this.#zoneId = zoneId;
    this.#onFailure = onFailure;
  }

  /** Undefined until the zone is listed, and after any read of it fails. */
  get listing(): (Omit<Listing, "records"> & { readonly records: ZoneRecords }) | undefined {
    return this.#listing;
  }

  tick(): Tick {
    return ++this.#clock;
  }

  wasReadSince(since: Tick, name: string): boolean {
    return this.#listing !== undefined && Math.max(this.#listing.tick, this.#newer.get(name)?.tick ?? 0) > since;
  }

  /** Lists the whole zone, unless a listing that began after `since` exists or is on its way. */
  list(session: Session, since: Tick): Promise<void> {
    return this.#read.ensure(
      () => (this.#listing?.tick ?? 0) > since,
      session.insistence,
      async () => {
        const [tick, at] = [this.tick(), Date.now()];
        const all = await this.#orForget(listRecords(session, this.#zoneId));
        this.#listing = { records: indexByName(all), tick, at, size: all.length };
        for (const [name, read] of this.#newer) {
          if (read.tick > tick) this.#put(name, read.records);
          else this.#newer.delete(name);
        }
      },
    );
  }

  /** Reads `names`, which all end with `suffix`, in one request. */
  read(session: Session, suffix: string, names: readonly string[]): Promise<void> {
    return this.#read.attempt(async () => {
      const tick = this.tick();
      const found = indexByName(await this.#orForget(listRecords(session, this.#zoneId, suffix)));
      for (const name of names) {
        if (this.wasReadSince(tick, name)) continue;
        const records = found.get(name) ?? [];
        this.#newer.set(name, { tick, records });
        this.#put(name, records);
      }
    });
  }

  #put(name: string, records: readonly DnsRecord[]): void {
    if (records.length > 0) this.#listing?.records.set(name, records);
    else this.#listing?.records.delete(name);
  }

  async #orForget<T>(reading: Promise<T>): Promise<T> {
    try {
      return await reading;
    } catch (error) {
      if (!isFailure(error, "throttled")) {
        this.#listing = undefined;
        this.#onFailure();
      }
      throw error;
    }
  }
}
