// Whom each record of one resource was written for, and who asked for what meanwhile. It outlives crashes.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { askersFor, asksFor, entryFor, hasEntryInNoZone, zoneFor } from "./oracle.ts";
import { isAttached, isStranded, lacksGateway, selects } from "./selection.ts";
import { type Fields, plainValueOf, type RecordSet } from "./sets.ts";
import { type Asker, isSameObject, type Namespace, type View } from "./view.ts";
import { TIMES } from "./world.ts";

/** A comment is unique to its write, but a name's texts share one. */
function keyOf(record: Fields) {
  return `${record.comment} ${record.type === "TXT" ? plainValueOf(record) : ""}`;
}

interface Request {
  resource: CloudflareDns;
  asker?: Asker;
}

export class Tenancy {
  /** What the installation's processes were told, in order. */
  readonly #news: { at: number; resource: CloudflareDns; view: View }[] = [];
  /** A record that was written for an entry has no namespace. */
  readonly #tenants = new Map<string, { namespace: Namespace | undefined; since: number }>();

  note(resource: CloudflareDns, view: View) {
    const last = this.#news.at(-1)?.view;
    const askers = [...view.askers, ...(last?.askers.filter(({ kind }) => view.unread.includes(kind)) ?? [])];
    this.#news.push({ at: Date.now(), resource, view: { ...view, askers, gateways: view.gateways ?? last?.gateways } });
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
    return this.#newsSince(tenant.since).every(({ resource, view }) => {
      if (entryFor(resource, set)) return !tenant.namespace;
      const asks = askersFor(resource, view, set).some(({ namespace }) => namespace === tenant.namespace);
      return asks && zoneFor(resource, set.hostname) !== undefined;
    });
  }

  /** Whether each route that the record may be published for lacks its Gateway or listener, and nothing else may be. */
  isStranded(record: Fields, set: RecordSet, resource: CloudflareDns, view: View) {
    const stranded = view.askers.filter((asker) => asksFor(asker, set) && isStranded(resource, view, asker));
    return this.#allRequests(record, set, ({ asker }) => stranded.some((each) => asker && isSameObject(each, asker)));
  }

  /** The missing thing that keeps the record from being withdrawn, whichever request it is published for. */
  missingReferent(record: Fields, set: RecordSet, resource: CloudflareDns, view: View) {
    if (hasEntryInNoZone(resource) && this.#allRequests(record, set, ({ asker }) => !asker)) return "an entry's zone";
    if (!zoneFor(resource, set.hostname)) return undefined;
    if (this.isStranded(record, set, resource, view)) return "its route's Gateway or listener";
    const isRoutes = this.#allRequests(record, set, ({ asker }) => asker?.kind === "HTTPRoute");
    return isRoutes && lacksGateway(resource, view) ? "a Gateway of gatewayRefs" : undefined;
  }

  /** Whether each object that the record may be published for still asks, and would count but for an edit of the resource. */
  isDeselected(record: Fields, set: RecordSet, view: View) {
    return this.#allRequests(record, set, ({ asker, resource }) => {
      const now = asker && view.askers.find((each) => isSameObject(each, asker));
      return now !== undefined && asksFor(now, set) && isAttached(view, now) && selects(resource, now);
    });
  }

  /** Whether it holds of every request for the set since the record was written. An entry's has no `asker`. */
  #allRequests(record: Fields, set: RecordSet, holds: (request: Request) => boolean) {
    const tenant = this.#tenants.get(keyOf(record));
    const requests = (tenant ? this.#newsSince(tenant.since) : []).flatMap(({ resource, view }): Request[] => [
      ...askersFor(resource, view, set).map((asker) => ({ resource, asker })),
      ...(entryFor(resource, set) ? [{ resource }] : []),
    ]);
    return requests.length > 0 && requests.every(holds);
  }

  #newsSince(time: number) {
    const first = this.#news.findLastIndex(({ at }) => at < time);
    return this.#news.slice(Math.max(first, 0));
  }
}
