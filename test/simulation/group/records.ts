// The names and values of group histories, and what a zone says of them, read without the controller's code.
import type { DnsRecord } from "../../support/cloudflare/record.ts";
import type { Zone } from "../../support/cloudflare/zone.ts";
import { markerOf } from "../standing.ts";

export const GROUP = "shop";
export const NAMES = ["app.example.com", "www.example.com"];
export const MAIL = "mail.example.com";
export const MEMBERS = "_members._cfgate.example.com";

/** They overlap, so that two members often want one address. */
export const TARGETS = [
  ["192.0.2.1"],
  ["192.0.2.2"],
  ["192.0.2.1", "192.0.2.2"],
  ["192.0.2.2", "192.0.2.3"],
  ["192.0.2.1"],
  ["192.0.2.3", "2001:db8::3"],
  ["192.0.2.4"],
  ["192.0.2.2"],
  ["blue.example.net"],
  ["green.example.net"],
];
export const EXCHANGERS = [[], ["mx1.example.net"], ["mx2.example.net"], ["mx1.example.net", "mx3.example.net"]];

export function typeOf(target: string) {
  return target.includes(":") ? "AAAA" : target.endsWith(".net") ? "CNAME" : "A";
}

export function claimName(name: string) {
  return `_cfgate.${name}`;
}

/** The addresses or CNAME of a name, or the MX records of `MAIL`. */
export function answerAt(zone: Zone, name: string) {
  return zone.at(name).filter(({ type }) => type !== "TXT");
}

export function markedBy(zone: Zone, name: string, owner: string | undefined) {
  return zone.at(name).find((record) => owner !== undefined && markerOf(record) === owner);
}

export function priorityIn({ content }: DnsRecord) {
  return Number(/priority=(\d+)/.exec(content)?.[1]);
}

/** Infinite where the member record states none. */
export function failAfterIn({ content }: DnsRecord) {
  return Number(/fail-after=(\d+)s/.exec(content)?.[1] ?? Infinity) * 1000;
}

export function describe(records: readonly DnsRecord[]) {
  const lines = records.map((record) => {
    const { id, type, name, content } = record;
    const value = type === "TXT" ? (/priority=[^"]*/.exec(content)?.[0] ?? "") : content;
    return `${id.slice(-4)} ${type} ${name} ${value} (${markerOf(record) ?? "unmarked"})`;
  });
  return `[${lines.join("; ")}]`;
}
