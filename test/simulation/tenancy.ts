// Which namespace each record of one resource was written for, and who asked for what meanwhile. It outlives crashes.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { DnsRecord } from "../support/cloudflare/record.ts";
import { entryFor, type Namespace, type Routes, zoneFor } from "./oracle.ts";
import { TIMES } from "./world.ts";

export class Tenancy {
  /** What the installation's processes were told, in order. */
  readonly #news: { at: number; resource: CloudflareDns; routes: Routes }[] = [];
  /** By a record's comment, which is unique to its write. */
  readonly #tenants = new Map<string | null | undefined, { namespace: Namespace; since: number }>();

  note(resource: CloudflareDns, routes: Routes) {
    this.#news.push({ at: Date.now(), resource, routes: routes ?? this.#news.at(-1)?.routes });
  }

  noteWritten(comment: string | undefined, namespace: Namespace, since: number) {
    this.#tenants.set(comment, { namespace, since });
  }

  namespaceOf({ comment }: DnsRecord) {
    return this.#tenants.get(comment)?.namespace;
  }

  /** Whether, since the record was written, its namespace stayed away for the delay or an entry overruled it. */
  wasVacated({ name, comment }: DnsRecord) {
    const tenant = this.#tenants.get(comment);
    if (!tenant) return true;
    let awaySince: number | undefined;
    return this.#news.some(({ at, resource, routes }, index) => {
      const until = this.#news[index + 1]?.at ?? Date.now();
      const asks = routes?.some(({ hostname, namespace }) => hostname === name && namespace === tenant.namespace);
      awaySince = asks && zoneFor(resource, name) ? undefined : (awaySince ?? at);
      if (until < tenant.since) return false;
      return entryFor(resource, name) !== undefined || until - (awaySince ?? until) >= TIMES.withdrawDelayMs;
    });
  }
}
