// The hostnames that a route states, in its spec and its annotations.
import type { Route } from "../../api/gateway.ts";
import type { Hold } from "../../api/hold.ts";
import { pending } from "../../api/hold.ts";
import { keyMeantBy } from "../../api/ignored-annotations.ts";
import { normalName, parseGatewayHostname } from "../../dns/names.ts";
import { isIpAddress } from "../../dns/records.ts";
import type { Parsed } from "../../dns/text.ts";
import { clip, printable, quote } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import { readAnnotation } from "../annotations.ts";

export const MAX_NAMES = 256;

export interface UnusableHostname {
  /** Fit to be shown. */
  readonly hostname: string;
  readonly error: string;
  readonly isAddress: boolean;
}

export interface Hostnames {
  readonly stated: readonly string[];
  readonly unusable: readonly UnusableHostname[];
  readonly takesListeners: boolean;
}

interface List {
  readonly field: string;
  readonly items: readonly string[];
}

export function tooManyNames(count: number): string {
  return `the route asks for ${count} names, and the limit is ${MAX_NAMES}; spread them over several routes`;
}

function listsOf(route: Route, externalDns: boolean): Parsed<readonly List[]> {
  const annotation = readAnnotation(route.annotations, "hostname", externalDns);
  const annotated = annotation?.value ? [{ field: `annotation ${annotation.key}`, items: annotation.value }] : [];
  if (annotation?.key === KEYS.hostname) return annotation.error === undefined ? { value: annotated } : annotation;
  const spec = { field: "spec.hostnames", items: route.hostnames };
  const source = readAnnotation(route.annotations, "hostnameSource", externalDns);
  if (source?.error !== undefined) return source;
  if (source?.value === "defined-hosts-only") return { value: [spec] };
  if (annotation?.error !== undefined) return annotation;
  return { value: source ? annotated : [spec, ...annotated] };
}

function unusable(field: string, text: string, error: string): UnusableHostname {
  const isAddress = isIpAddress(text);
  return {
    hostname: printable(clip(normalName(text), 253)),
    error: `${field}: ${isAddress ? `${quote(text)} is an IP address, which cannot be a record's name` : error}`,
    isAddress,
  };
}

export function hostnamesOf(route: Route, externalDns: boolean): Parsed<Hostnames> {
  const lists = listsOf(route, externalDns);
  if (lists.error !== undefined) return lists;
  const { size } = new Set(lists.value.flatMap(({ items }) => items));
  if (size > MAX_NAMES) return { error: tooManyNames(size) };
  const hostnames = { stated: [] as string[], unusable: [] as UnusableHostname[] };
  for (const { field, items } of lists.value) {
    for (const text of new Set(items)) {
      const { value, error } = parseGatewayHostname(text);
      if (value === undefined) hostnames.unusable.push(unusable(field, text, error));
      else hostnames.stated.push(value);
    }
  }
  return { value: { ...hostnames, takesListeners: size === 0 && lists.value.length > 0 } };
}

/** The annotation that was meant may have named what is published. */
export function mistypedHostnameKey({ annotations = {} }: Route): Hold | undefined {
  if (Object.hasOwn(annotations, KEYS.hostname)) return undefined;
  const typo = Object.keys(annotations).find((key) => keyMeantBy(key)?.key === KEYS.hostname);
  return typo === undefined
    ? undefined
    : pending(`the route's annotation ${quote(typo)} may be meant as ${KEYS.hostname}`);
}
