// `status.records` and its counters, cut to fit the status.
import { MAX_RECORDS, type RecordStatus, type Status } from "../api/status.ts";
import { clip, compareText } from "../dns/text.ts";
import type { Entry } from "./entries.ts";

/** With 1,000 of the longest intents, a plan and an approval, this keeps the object under etcd's 1.5 MiB. */
const MAX_BYTES = 700_000;
const ERROR_LENGTHS = [1024, 400, 200, 100];
const HALTED = "held; see the Ready condition";

type Report = Required<Pick<Status, "syncedRecords" | "pendingRecords" | "failedRecords">> & Pick<Status, "records">;

function rank({ record, retained, isContested }: Entry): number {
  return retained
    ? 3
    : (({ Failed: 0, Pending: 1, Skipped: 2 } as Record<string, number>)[record.status] ?? (isContested ? 4 : 5));
}

export function problemsFirst(entries: readonly Entry[]): Entry[] {
  return entries.toSorted(
    (a, b) =>
      rank(a) - rank(b) ||
      compareText(a.record.hostname, b.record.hostname) ||
      compareText(a.record.type, b.record.type) ||
      compareText(a.record.target, b.record.target) ||
      compareText(a.record.zoneId ?? "", b.record.zoneId ?? ""),
  );
}

/** As the API server stores it: Go writes `<`, `>` and `&` as six-byte escapes. */
function storedBytes(value: unknown): number {
  const json = JSON.stringify(value);
  return Buffer.byteLength(json) + 5 * (json.match(/[<>&]/g)?.length ?? 0);
}

/** Shortens errors before it drops entries. */
function cut(all: readonly RecordStatus[]): RecordStatus[] | undefined {
  let records = all.slice(0, MAX_RECORDS);
  for (const length of ERROR_LENGTHS) {
    records = records.map((record) =>
      record.error && record.error.length > length ? { ...record, error: clip(record.error, length) } : record,
    );
    if (storedBytes(records) <= MAX_BYTES) return records.length > 0 ? records : undefined;
  }
  let bytes = 0;
  return records.filter((record) => {
    bytes += storedBytes(record);
    return bytes <= MAX_BYTES;
  });
}

/** `entries` must have their problems first. */
export function reportOf(entries: readonly Entry[]): Report {
  const count = (...statuses: string[]): number =>
    entries.filter(({ record, retained }) => !retained && statuses.includes(record.status)).length;
  return {
    records: cut(entries.map(({ record }) => record)),
    syncedRecords: count("Synced"),
    pendingRecords: count("Pending", "Skipped"),
    failedRecords: count("Failed"),
  };
}

/** When a pass cannot even look, everything that was Synced is held. */
export function haltedReport({
  records = [],
  syncedRecords = 0,
  pendingRecords = 0,
  failedRecords = 0,
}: Status): Report {
  return {
    records: cut(
      records.map((record) => (record.status === "Synced" ? { ...record, status: "Pending", error: HALTED } : record)),
    ),
    syncedRecords: 0,
    pendingRecords: pendingRecords + syncedRecords,
    failedRecords,
  };
}
