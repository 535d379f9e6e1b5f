import { type StringMap, valueAt } from "../api/metadata.ts";
import { parseDuration } from "../dns/duration.ts";
import { parseGatewayHostname } from "../dns/names.ts";
import { AUTO_TTL, parseTarget, type Target } from "../dns/records.ts";
import { commaList, type Parsed, parseEach, quote } from "../dns/text.ts";
import { EXTERNAL_DNS_KEYS, KEYS } from "../keys/registry.ts";

const BOOLEANS = new Map(Object.entries({ true: true, 1: true, yes: true, false: false, 0: false, no: false }));
const GO_ABBREVIATIONS = new Map(Object.entries({ t: true, f: false }));

export function parseBoolean(text: string): Parsed<boolean> {
  const value = BOOLEANS.get(text.trim().toLowerCase());
  return value === undefined ? { error: `${quote(text)} is not true, false, 1, 0, yes or no` } : { value };
}

function parseProxied(text: string, key: string): Parsed<boolean> {
  const value = key === KEYS.proxied ? undefined : GO_ABBREVIATIONS.get(text.trim().toLowerCase());
  return value === undefined ? parseBoolean(text) : { value };
}

function parseTtl(text: string): Parsed<number> {
  const ttl = text.trim().toLowerCase();
  if (ttl === "auto" || ttl === "1") return { value: AUTO_TTL };
  const seconds = /^\d+$/.test(ttl) ? Number(ttl) : (parseDuration(ttl) ?? 0) / 1000;
  if (Number.isInteger(seconds) && seconds >= 60 && seconds <= 86_400) return { value: seconds };
  return {
    error: `${quote(text)} is not a TTL: use auto, or 60 to 86400 seconds as a number or a duration such as 5m`,
  };
}

function parseList<T>(text: string, what: string, parse: (item: string) => Parsed<T>): Parsed<T[]> {
  const items = commaList(text);
  return items.length > 0
    ? parseEach(items, parse)
    : { error: `${quote(text)} is empty: list ${what}, separated by commas` };
}

function parseHostnames(text: string): Parsed<string[]> {
  return parseList(text, "hostnames", parseGatewayHostname);
}

function parseTargets(text: string): Parsed<Target[]> {
  return parseList(text, "IP addresses or a hostname", parseTarget);
}

interface AnnotationValues {
  hostname: string[];
  ttl: number;
  proxied: boolean;
  target: Target[];
}

const PARSERS: { [K in keyof AnnotationValues]: (text: string, key: string) => Parsed<AnnotationValues[K]> } = {
  hostname: parseHostnames,
  ttl: parseTtl,
  proxied: parseProxied,
  target: parseTargets,
};

export type Annotation<T> = Parsed<T> & { readonly key: string };

/** The cfgate.io annotation, else (if allowed) external-dns's. */
export function readAnnotation<K extends keyof AnnotationValues>(
  annotations: StringMap | undefined,
  which: K,
  externalDns: boolean,
): Annotation<AnnotationValues[K]> | undefined {
  if (!annotations) return undefined;
  for (const key of externalDns ? [KEYS[which], ...EXTERNAL_DNS_KEYS[which]] : [KEYS[which]]) {
    const text = valueAt(annotations, key);
    if (text === undefined) continue;
    const parsed = PARSERS[which](text, key);
    return parsed.error === undefined ? { key, ...parsed } : { key, error: `annotation ${key}: ${parsed.error}` };
  }
  return undefined;
}

export function parseAnnotationFilter(filter: string | undefined): { key: string; value?: string } | undefined {
  const [key = "", ...value] = (filter ?? "").split("=");
  if (key.trim() === "" && value.length === 0) return undefined;
  return { key: key.trim(), value: value.length > 0 ? value.join("=").trim() : undefined };
}
