// external-dns's domain filters, and the patterns of `hostnameFilter` that say the same.
import { isWithin, parseDomain } from "../../dns/names.ts";
import { type Parsed, quote } from "../../dns/text.ts";

/** A name and all below it. With a leading dot, only what is below it. */
export interface Domain {
  readonly name: string;
  readonly isBelowOnly?: boolean;
}

export function parseFilter(text: string): Parsed<Domain> {
  if (/[,\s]/.test(text)) return { error: `${quote(text)} is not one domain; repeat the flag for each` };
  const isBelowOnly = text.startsWith(".");
  const name = parseDomain(isBelowOnly ? text.slice(1) : text);
  return name.error === undefined ? { value: { name: name.value, isBelowOnly } } : name;
}

/** Whether it takes in the whole zone. */
export function covers({ name, isBelowOnly }: Domain, zone: string): boolean {
  return isWithin(zone, name) && !(isBelowOnly && zone === name);
}

export function patternsOf(domains: readonly Domain[]): string[] {
  return [...new Set(domains.flatMap(({ name, isBelowOnly }) => [...(isBelowOnly ? [] : [name]), `*.${name}`]))];
}
