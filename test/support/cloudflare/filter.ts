import type { DnsRecord } from "./record.ts";
import type { Query } from "./reply.ts";

type Predicate = (record: DnsRecord) => boolean;

const TEXT_FILTER = /^(name|content|comment)(?:\.(exact|contains|startswith|endswith))?$/;
const COMPARISONS = {
  exact: (value: string, wanted: string) => value === wanted,
  contains: (value: string, wanted: string) => value.includes(wanted),
  startswith: (value: string, wanted: string) => value.startsWith(wanted),
  endswith: (value: string, wanted: string) => value.endsWith(wanted),
};

/** The filter that a listing asks for, or undefined if it names none that Cloudflare knows. */
export function recordFilter(query: Query): Predicate | undefined {
  const tests = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : predicates(key, value)));
  if (tests.length === 0) return undefined;
  if (query.match === "any") return (record) => tests.some((test) => test(record));
  return (record) => tests.every((test) => test(record));
}

function predicates(key: string, value: string): Predicate[] {
  if (key === "type") return [(record) => record.type === value];
  const parts = TEXT_FILTER.exec(key);
  if (!parts) return [];
  const field = parts[1] as "name" | "content" | "comment";
  const compare = COMPARISONS[(parts[2] ?? "exact") as keyof typeof COMPARISONS];
  const wanted = value.toLowerCase();
  return [(record) => compare(record[field]?.toLowerCase() ?? "", wanted)];
}
