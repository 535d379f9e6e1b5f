// The values of MX, SRV, CAA and NS records, as a zone file writes them.

import { escaped, parseStrings, textOf } from "./character-strings.ts";
import { normalName, parseDomain } from "./names.ts";

/** Stands for "no such service" in an MX or SRV record. */
export const NO_HOST = ".";

/** Those that IANA has registered. An authority ignores any other, so a mistyped one would lift a restriction. */
export const CAA_TAGS = ["issue", "issuewild", "issuemail", "issuevmc", "iodef", "contactemail", "contactphone"];

export interface Srv {
  readonly priority: number;
  readonly weight: number;
  readonly port: number;
  readonly target: string;
}

export interface Caa {
  readonly flags: number;
  readonly tag: string;
  readonly value: string;
}

/** A single label is relative in a zone file, and would be taken for a top-level domain. */
export function parseHost(text: string): string | undefined {
  const host = parseDomain(text).value;
  return host?.includes(".") ? host : undefined;
}

export function listedHost(text: string): string {
  return normalName(text) || NO_HOST;
}

/** `count` numbers of 16 bits, and then a host. */
export function parseNumbersAndHost(text: string, count: number): string | undefined {
  const words = text.trim().split(/\s+/);
  const last = words.pop() ?? "";
  const host = last === NO_HOST ? last : parseHost(last);
  const isValid = words.length === count && words.every((word) => /^\d{1,5}$/.test(word) && Number(word) <= 0xffff);
  return isValid && host ? [...words.map(Number), host].join(" ") : undefined;
}

export function srvOf(content: string): Srv {
  const [priority, weight, port, target = ""] = content.split(" ");
  return { priority: Number(priority), weight: Number(weight), port: Number(port), target };
}

export function formatCaa({ flags, tag, value }: Caa): string {
  return `${flags} ${tag.toLowerCase()} "${escaped(value)}"`;
}

export function parseCaa(text: string): string | undefined {
  const [, flags, tag, rest] = /^(\d{1,3})\s+([a-z0-9]{1,15})\s+(\S[\s\S]*)$/i.exec(text.trim()) ?? [];
  const [value, ...more] = (rest && parseStrings(rest)) || [];
  if (!tag || value === undefined || more.length > 0 || Number(flags) > 0xff) return undefined;
  return CAA_TAGS.includes(tag.toLowerCase()) ? formatCaa({ flags: Number(flags), tag, value }) : undefined;
}

export function caaOf(content: string): Caa {
  const [flags, tag = "", ...value] = content.split(" ");
  return { flags: Number(flags), tag, value: textOf(value.join(" ")) };
}
