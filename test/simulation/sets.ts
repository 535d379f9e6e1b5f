// The record sets that histories play with, and which of them a record belongs to.
import { isAddressRecord } from "../support/cloudflare/record.ts";
import { textOf } from "../support/cloudflare/text.ts";

export const HOSTNAMES = ["a.example.com", "b.example.com", "c.team.example.com", "d.sub.example.com"];

const SPF = ["v=spf1 -all", "v=spf1 mx ~all"] as const;
/** The second is listed in several strings, and with escapes. */
const TEXTS = ["token=1", `clé="${"k".repeat(260)}"`] as const;

/** The lists of values that may be asked for. They overlap, so that a set grows, shrinks and is edited. */
export const VALUES = {
  address: [
    ["192.0.2.5"],
    ["192.0.2.5", "192.0.2.6"],
    ["192.0.2.6", "2001:db8::6"],
    ["2001:db8::7"],
    ["lb.example.net"],
  ],
  TXT: [[TEXTS[0]], [...TEXTS], [SPF[0], TEXTS[0]], [SPF[1]], [TEXTS[1], SPF[1]]],
  MX: [["10 mx.example.net"], ["10 mx.example.net", "20 mx.example.net"], ["0 mx.example.org"], ["0 ."]],
  SRV: [["0 5 443 a.example.net"], ["0 5 443 a.example.net", "1 5 443 a.example.net"], ["0 0 80 b.example.net"]],
  CAA: [['0 issue "ca.example"'], ['0 issue "ca.example"', '128 issue "ca.example"'], ['0 issuewild ";"']],
  NS: [["ns1.example.net"], ["ns1.example.net", "ns2.example.net"], ["ns.example.org"]],
} satisfies Record<string, string[][]>;
export type Family = keyof typeof VALUES;

/** A name's addresses, its records of one other type, its SPF policy, or one other text. */
export interface RecordSet {
  hostname: string;
  family: Family;
  /** For TXT: the text, or how an SPF policy starts. */
  text?: string;
  label: string;
}

/** A record as it is listed, or as it is sent. */
export interface Fields {
  type: string;
  name: string;
  content?: string;
  priority?: number;
  data?: object;
  comment?: string | null;
  proxied?: boolean;
  ttl?: number;
  tags?: readonly string[];
}

/** The name just below the zone `example.com` or `sub.example.com`, so that one delegation lies above a hostname. */
export function cutOver(hostname: string) {
  return hostname.replace("c.team.", "team.");
}

export const SETS = HOSTNAMES.flatMap((name) =>
  (Object.keys(VALUES) as Family[]).flatMap((family) =>
    (family === "TXT" ? ["v=spf1", ...TEXTS] : [undefined]).map((text): RecordSet => {
      const hostname = family === "NS" ? cutOver(name) : name;
      return { hostname, family, text, label: `${hostname} (${text?.slice(0, 7) ?? family})` };
    }),
  ),
);

export function placeOf({ zone, set }: { zone: { name: string }; set: RecordSet }) {
  return `${zone.name} ${set.label}`;
}

export function familyOf(record: { type: string }) {
  return isAddressRecord(record) ? "address" : record.type;
}

export function typeOf(family: Family, value: string): string {
  if (family !== "address") return family;
  if (value.includes(":")) return "AAAA";
  return /^[\d.]+$/.test(value) ? "A" : "CNAME";
}

/** The value as `VALUES` writes it. */
export function plainValueOf({ type, content = "", priority, data = {} }: Fields) {
  const fields = data as Record<string, string | number>;
  if (type === "SRV") return `${fields.priority} ${fields.weight} ${fields.port} ${fields.target}`;
  if (type === "CAA") return `${fields.flags} ${fields.tag} "${fields.value}"`;
  if (type === "MX") return `${priority} ${content}`;
  return type === "TXT" ? textOf(content) : content.replace(/\.$/, "");
}

/** An unmarked record with that value. */
export function recordFor(name: string, family: Family, value: string): Fields {
  const [first, second, third, fourth] = value.split(" ");
  const record = { type: typeOf(family, value), name };
  if (family === "MX") return { ...record, priority: Number(first), content: second };
  if (family === "CAA") return { ...record, data: { flags: Number(first), tag: second, value: third?.slice(1, -1) } };
  if (family !== "SRV") return { ...record, content: value };
  return { ...record, data: { priority: Number(first), weight: Number(second), port: Number(third), target: fourth } };
}

/** A claim or a marker of external-dns. Any other record is data. */
export function isMarker({ type, content }: Fields) {
  return type === "TXT" && content?.includes("heritage=") === true;
}

export function isData(record: Fields) {
  return !isMarker(record);
}

export function takesValue({ text }: RecordSet, value: string) {
  return text === undefined || value.startsWith(text);
}

/** Where external-dns marks the name's records of that family. Of addresses, it marks only A records here. */
export function registryName(hostname: string, family: Family) {
  return `${family === "address" ? "a" : family.toLowerCase()}-${hostname}`;
}

/** Whether the record is the set's data, or marks it. One marker of external-dns is for all of a name's texts. */
export function concerns(set: RecordSet, record: Fields) {
  const { hostname, family } = set;
  if (!record.name.endsWith(hostname)) return false;
  if (isData(record))
    return record.name === hostname && familyOf(record) === family && takesValue(set, plainValueOf(record));
  return (
    record.name === registryName(hostname, family) || (family === "address" && record.name === `_cfgate.${hostname}`)
  );
}
