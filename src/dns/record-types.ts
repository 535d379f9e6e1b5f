// Everything that differs from one record type to another.

import ipaddr from "ipaddr.js";
import { KEYS } from "../keys/registry.ts";
import { normalName, parseDomain } from "./names.ts";
import type { RecordValues } from "./records.ts";

export const RECORD_TYPES = ["A", "AAAA", "CNAME"] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

interface RecordTypeRules {
  /** `address`: it says where a host is. Such records compete for their name, share its claim and can be proxied. */
  readonly family: "address";
  /** A typed value in normal form, or undefined if it is no value of this type. */
  readonly parse: (text: string) => string | undefined;
  /** A listed value in normal form. It never fails, so that one odd record cannot spoil a listing. */
  readonly normalise: (content: string) => string;
  /** There is at most one such record at a name, and no other of its family. */
  readonly standsAlone: boolean;
  /** Why Cloudflare is sure to refuse the record, if it is. */
  readonly refusal: (record: RecordValues) => string | undefined;
}

const UNPROXIABLE_RANGES = new Set(["private", "carrierGradeNat", "loopback", "linkLocal", "uniqueLocal"]);

// A URL's host is in RFC 5952 form. ipaddr.js takes octal and zone suffixes, and reads `::1.2.3.4` as `::ffff:1.2.3.4`.
function normalIpv6(text: string): string | undefined {
  return URL.parse(`http://[${text}]`)?.hostname.slice(1, -1);
}

function unproxiable({ content, proxied }: RecordValues): string | undefined {
  if (!proxied || !UNPROXIABLE_RANGES.has(ipaddr.parse(content).range())) return undefined;
  return `Cloudflare cannot proxy the private address ${content}; set proxied to false (on a route, with ${KEYS.proxied})`;
}

export const TYPE_RULES: Record<RecordType, RecordTypeRules> = {
  A: {
    family: "address",
    parse: (text) => (ipaddr.IPv4.isValidFourPartDecimal(text) ? text : undefined),
    normalise: (content) => content,
    standsAlone: false,
    refusal: unproxiable,
  },
  AAAA: {
    family: "address",
    parse: (text) => (ipaddr.IPv6.isValid(text) ? normalIpv6(text) : undefined),
    normalise: (content) => normalIpv6(content) ?? content,
    standsAlone: false,
    refusal: unproxiable,
  },
  CNAME: {
    family: "address",
    parse: (text) => parseDomain(text).value,
    normalise: (content) => normalName(content),
    standsAlone: true,
    refusal: ({ name, content }) =>
      content === name ? "a CNAME cannot point at itself; change the target or the hostname" : undefined,
  },
};

export const ADDRESS_TYPES = RECORD_TYPES.filter((type) => TYPE_RULES[type].family === "address");

/** Undefined for a type that cfdns does not manage. */
export function rulesFor(type: string): RecordTypeRules | undefined {
  return Object.hasOwn(TYPE_RULES, type) ? TYPE_RULES[type as RecordType] : undefined;
}

export function isAddress({ type }: { readonly type: string }): boolean {
  return rulesFor(type)?.family === "address";
}

export function standsAlone({ type }: { readonly type: string }): boolean {
  return rulesFor(type)?.standsAlone ?? false;
}
