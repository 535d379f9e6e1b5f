import { isIPv4, isIPv6 } from "node:net";
import { domainToASCII } from "node:url";
import ipaddr from "ipaddr.js";
import { Refusal } from "./reply.ts";

export interface RecordInput {
  type: string;
  name: string;
  content: string;
  ttl?: number;
  proxied?: boolean;
  comment?: string | null;
  tags?: readonly string[];
  settings?: object;
}

export type RecordFields = Required<RecordInput> & { proxiable: boolean };

/** A change replaces the object, so one that a test has kept is a snapshot. */
export interface DnsRecord extends Readonly<RecordFields> {
  readonly id: string;
  readonly meta: { readonly read_only?: boolean };
  readonly created_on: string;
  readonly modified_on: string;
}

/** What Cloudflare leaves open. A client must be right under every choice. */
export interface Quirks {
  txt: "as-sent" | "quoted" | "bare";
  cnameCase: "lower" | "as-sent";
  unusedBatchLists: "null" | "empty" | "missing";
  batchReplyOrder: "as-sent" | "reversed";
}

export interface RecordRules {
  zoneName: string;
  free: boolean;
  quirks: Quirks;
}

const ADDRESS_TYPES = ["A", "AAAA", "CNAME"];
const OTHER_TYPES = ["TXT", "NS", "MX", "SRV", "CAA", "HTTPS", "PTR"];
const LOCAL_RANGES = ["private", "loopback", "linkLocal", "uniqueLocal", "unspecified"];
const NAME = /^(?=.{1,253}$)(?:[\w*-]{1,63}\.)*[\w-]{1,63}$/;

export function isAddressRecord({ type }: { type: string }): boolean {
  return ADDRESS_TYPES.includes(type);
}

export function asciiName(name: string): string {
  const bare = name.toLowerCase().replace(/\.$/, "");
  return /^[ -~]*$/.test(bare) ? bare : domainToASCII(bare);
}

/** A name outside the zone is taken as relative to it. */
export function qualify(name: string, zoneName: string): string {
  const ascii = name === "@" ? zoneName : asciiName(name);
  return ascii === zoneName || ascii.endsWith(`.${zoneName}`) ? ascii : `${ascii}.${zoneName}`;
}

/** The fields as Cloudflare would store them. Throws what it would refuse, whatever else the zone holds. */
export function normalise(input: RecordInput, { zoneName, free, quirks }: RecordRules): RecordFields {
  const { type, ttl = 1, proxied = false, comment = null, tags = [], settings = {} } = input;
  if (!isAddressRecord(input) && !OTHER_TYPES.includes(type)) throw new Refusal(1004, "Unknown record type");
  if (typeof input.name !== "string" || typeof input.content !== "string") {
    throw new Refusal(1004, "A record needs a name and content");
  }
  const name = qualify(input.name, zoneName);
  if (!NAME.test(name)) throw new Refusal(1004, "The record's name is not valid");
  const content = normaliseContent(type, input.content, quirks);
  if (type === "CNAME" && content.toLowerCase() === name) throw new Refusal(9039, "A CNAME cannot point at itself");
  if (ttl !== 1 && !(Number.isInteger(ttl) && ttl >= 60 && ttl <= 86_400)) {
    throw new Refusal(9021, "The TTL must be 1, or from 60 to 86400");
  }
  if ((comment?.length ?? 0) > (free ? 100 : 500)) throw new Refusal(9313, "The comment is too long");
  if (free && tags.length > 0) throw new Refusal(1004, "This plan has no tags");
  if (proxied && !isAddressRecord(input)) throw new Refusal(9004, "This type of record cannot be proxied");
  const proxiable = type === "CNAME" || (isAddressRecord(input) && !isLocal(content));
  if (proxied && !proxiable) throw new Refusal(9003, "This target cannot be proxied");
  return { type, name, content, ttl: proxied ? 1 : ttl, proxied, proxiable, comment: comment || null, tags, settings };
}

/** Throws if the two cannot share a name. */
export function refuseConflict(added: RecordFields, present: RecordFields): void {
  if (added.type === present.type && comparable(added) === comparable(present)) {
    throw new Refusal(81058, "An identical record exists");
  }
  if (added.type === "NS" && present.type !== "NS") throw new Refusal(81055, "Another type exists at that name");
  if (added.type !== "NS" && present.type === "NS") throw new Refusal(81056, "An NS record exists at that name");
  if (!isAddressRecord(added) || !isAddressRecord(present)) return;
  if (added.type === "CNAME") throw new Refusal(81053, "An A, AAAA or CNAME record exists at that name");
  if (present.type === "CNAME") throw new Refusal(81054, "A CNAME record exists at that name");
}

function comparable({ type, content }: RecordFields): string {
  return type === "TXT" ? unquote(content) : content.toLowerCase();
}

function isLocal(address: string): boolean {
  return LOCAL_RANGES.includes(ipaddr.parse(address).range());
}

function normaliseContent(type: string, content: string, quirks: Quirks): string {
  switch (type) {
    case "A":
      if (!isIPv4(content)) throw new Refusal(9005, "The content is not an IPv4 address");
      return content;
    case "AAAA":
      if (!isIPv6(content)) throw new Refusal(9006, "The content is not an IPv6 address");
      return ipaddr.IPv6.parse(content).toRFC5952String();
    case "CNAME": {
      const target = asciiName(content);
      if (!NAME.test(target) || isIPv4(target)) throw new Refusal(9007, "The content is not a hostname");
      return quirks.cnameCase === "lower" ? target : content.replace(/\.$/, "");
    }
    case "TXT":
      return normaliseText(content, quirks.txt);
    default:
      return content;
  }
}

function normaliseText(content: string, style: Quirks["txt"]): string {
  const text = unquote(content);
  if (text.length > 255) return (text.match(/.{1,255}/gs) ?? []).map((part) => `"${part}"`).join(" ");
  return { "as-sent": content, quoted: `"${text}"`, bare: text }[style];
}

function unquote(content: string): string {
  return /^".*"$/s.test(content) ? content.slice(1, -1).replaceAll('" "', "") : content;
}
