import type { SourceRef, Status } from "../api/status.ts";
import { isReportCut } from "../api/status.ts";
import { addCount, setOrDelete } from "../dns/collections.ts";

/** What each name was last published for: like `status.records[].source`, but never cut. */
export class SourceLog {
  /** False if the status that it began with was cut, was not written by cfdns, or may have missed a write. */
  readonly isWhole: boolean;
  readonly #sources = new Map<string, SourceRef>();
  readonly #namesByKind = new Map<string, number>();

  constructor(status: Status) {
    const { records = [], pendingWrites = [] } = status;
    this.isWhole = !isReportCut(status) && pendingWrites.length === 0 && records.every(({ source }) => source);
    for (const { hostname, source } of records) if (source) this.set(hostname, source);
  }

  get hostnames(): Iterable<string> {
    return this.#sources.keys();
  }

  get(hostname: string): SourceRef | undefined {
    return this.#sources.get(hostname);
  }

  hasKind(kind: string): boolean {
    return this.#namesByKind.has(kind);
  }

  set(hostname: string, source: SourceRef | undefined): void {
    const before = this.#sources.get(hostname);
    if (before === source) return;
    if (before) addCount(this.#namesByKind, before.kind, -1);
    if (source) addCount(this.#namesByKind, source.kind, 1);
    setOrDelete(this.#sources, hostname, source);
  }
}
