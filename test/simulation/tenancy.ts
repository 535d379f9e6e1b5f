// Whom each record of one resource was written for, and who asked for what meanwhile. It outlives crashes.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { askersFor, entryFor, type Namespace, type View, zoneFor } from "./oracle.ts";
import { type Fields, plainValueOf, type RecordSet } from "./sets.ts";
import { TIMES } from "./world.ts";

/** A comment is unique to its write, but a name's texts share one. */
function keyOf(record: Fields) {
  return `${record.comment} ${record.type === "TXT" ? plainValueOf(record) : ""}`;
}

export class Tenancy {
  /** What the installation's processes were told, in order. */
  readonly #news: { at: number; resource: CloudflareDns; view: View }[] = [];
  /** A record that was written for an entry has no namespace. */
  readonly #tenants = new Map<string, { namespace: Namespace | undefined; since: number }>();

  note(resource: CloudflareDns, { askers, unread }: View) {
    const remembered = this.#news.at(-1)?.view.askers.filter(({ kind }) => unread.includes(kind)) ?? [];
    this.#news.push({ at: Date.now(), resource, view: { askers: [...askers, ...remembered], unread } });
  }

  noteWritten(record: Fields, namespace: Namespace | undefined, since: number) {
    this.#tenants.set(keyOf(record), { namespace, since });
  }

  forget(record: Fields) {
    this.#tenants.delete(keyOf(record));
  }

  namespaceOf(record: Fields) {
    return this.#tenants.get(keyOf(record))?.namespace;
  }

  /** Whether, since the record was written, its namespace stayed away for the delay or an entry overruled it. */
  wasVacated(record: Fields, set: RecordSet) {
    const tenant = this.#tenants.get(keyOf(record));
    if (!tenant) return true;
    let awaySince: number | undefined;
    return this.#news.some(({ at, resource, view }, index) => {
      const until = this.#news[index + 1]?.at ?? Date.now();
      const asks = askersFor(resource, view, set).some(({ namespace }) => namespace === tenant.namespace);
      awaySince = asks && zoneFor(resource, set.hostname) ? undefined : (awaySince ?? at);
      if (until < tenant.since) return false;
      return entryFor(resource, set) !== undefined || until - (awaySince ?? until) >= TIMES.withdrawDelayMs;
    });
  }

  /** Whether what the record was written for has listed it ever since, validly or not, with no entry to overrule it. */
  isStillListed(record: Fields, set: RecordSet) {
    const tenant = this.#tenants.get(keyOf(record));
    if (!tenant) return false;
    const first = this.#news.findLastIndex(({ at }) => at < tenant.since);
    return this.#news.slice(Math.max(first, 0)).every(({ resource, view }) => {
      if (entryFor(resource, set)) return !tenant.namespace;
      const asks = askersFor(resource, view, set).some(({ namespace }) => namespace === tenant.namespace);
      return asks && zoneFor(resource, set.hostname) !== undefined;
    });
  }
}
