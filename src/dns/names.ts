import { domainToASCII } from "node:url";
import { clip, type Parsed, printable, quote } from "./text.ts";

export const MAX_NAME_LENGTH = 253;
/** Punycode takes quadratic time, so text that is far too long to shrink into a name is not encoded. */
const MAX_TYPED_LENGTH = 4 * MAX_NAME_LENGTH;

const LABELS = /^(?:\*\.)?(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}$/;
const GATEWAY_LABELS = /^(?:\*\.)?[a-z0-9](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]*[a-z0-9])?)*$/;
const NUMERIC_ENDING = /(?:^|\.)\d+$/;
// domainToASCII reads a URL's host, so it would stop at a slash or decode a percent sign.
const INTERNATIONAL = /^(?=.*\P{ASCII})(?:[\w*.-]|\P{ASCII})+$/u;

/** Lower case, punycode and no final dot. Says nothing about validity. */
export function normalName(text: string): string {
  const name = text.trim().toLowerCase();
  const isEncodable = name.length <= MAX_TYPED_LENGTH && INTERNATIONAL.test(name);
  return ((isEncodable && domainToASCII(name)) || name).replace(/\.$/, "");
}

/** A record's name: underscores are allowed, and `*` as the whole first label. */
export function parseName(text: string): Parsed<string> {
  const name = LABELS.test(text) ? text : normalName(text);
  if (name.length > MAX_NAME_LENGTH) return { error: `${quote(text)} is longer than ${MAX_NAME_LENGTH} characters` };
  if (LABELS.test(name) && !NUMERIC_ENDING.test(name)) return { value: name };
  return {
    error: `${quote(text)} is not a DNS name: use dot-separated labels of 1 to 63 letters, digits and hyphens, as in app.example.com`,
  };
}

/** A name that can be a zone or a CNAME's target. */
export function parseDomain(text: string): Parsed<string> {
  const name = parseName(text);
  return name.value?.startsWith("*") ? { error: `${quote(text)} cannot be a wildcard` } : name;
}

export function parseGatewayHostname(text: string): Parsed<string> {
  const name = parseName(text);
  if (name.error !== undefined || GATEWAY_LABELS.test(name.value)) return name;
  return {
    error: `${quote(text)} is not a Gateway API hostname: labels hold letters, digits and inner hyphens, and no underscores`,
  };
}

export function isWithin(name: string, zone: string): boolean {
  return name.endsWith(zone) && (name.length === zone.length || name[name.length - zone.length - 1] === ".");
}

/** The most specific of `zones` that contains `name`. */
export function zoneOf(name: string, zones: readonly string[]): string | undefined {
  let best: string | undefined;
  for (const zone of zones) if (zone.length > (best?.length ?? 0) && isWithin(name, zone)) best = zone;
  return best;
}

/** More than one label below `zone`. */
export function isDeep(name: string, zone: string): boolean {
  return name.indexOf(".") < name.length - zone.length - 1;
}

/** By characters, not labels. */
export function commonSuffix([first = "", ...others]: readonly string[]): string {
  let suffix = first;
  for (const name of others) while (!name.endsWith(suffix)) suffix = suffix.slice(1);
  return suffix;
}

/** Text that is no valid name, made fit to stand for one in a report. */
export function showableName(text: string): string {
  return printable(clip(normalName(text), MAX_NAME_LENGTH));
}
