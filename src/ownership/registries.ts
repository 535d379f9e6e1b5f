// The TXT records with which external-dns and octoDNS mark what they manage.
import { DATA_TYPES, type DnsRecord, type ZoneRecords } from "../dns/records.ts";
import { txtText } from "./markers.ts";

/** external-dns's `--txt-prefix` and `--txt-suffix`. */
export interface Affix {
  readonly prefix: string;
  readonly suffix: string;
}

export type RegistryHolder = { readonly kind: "external-dns"; readonly ownerId: string } | { readonly kind: "octodns" };

export interface RegistryMarker {
  readonly record: DnsRecord;
  readonly holder: RegistryHolder;
  /** The type of record that it marks; external-dns's old format marks them all. */
  readonly type: string | undefined;
}

export const NO_AFFIX: Affix = { prefix: "", suffix: "" };
const TYPE_PLACEHOLDER = "%{record_type}";

function externalDnsName(hostname: string, type: string | undefined, { prefix, suffix }: Affix): string {
  const [first, ...rest] = hostname.split(".");
  const fill = (affix: string): string => affix.replaceAll(TYPE_PLACEHOLDER, type?.toLowerCase() ?? "");
  const automatic = type && !(prefix + suffix).includes(TYPE_PLACEHOLDER) ? `${type.toLowerCase()}-` : "";
  return [`${fill(prefix)}${automatic}${first}${fill(suffix)}`, ...rest].join(".");
}

/** Each name at which a marker for `hostname` may be, and the type that it would mark. */
export function registryNames(hostname: string, affix: Affix): Map<string, string | undefined> {
  const names = new Map<string, string | undefined>();
  for (const type of [...DATA_TYPES, undefined]) {
    // Markers without the affix count too: they show that some other external-dns holds the name.
    for (const each of [NO_AFFIX, affix]) names.set(externalDnsName(hostname, type, each), type);
    if (type) names.set(`_owner.${type.toLowerCase()}.${hostname.replace("*", "_wildcard")}`, type);
  }
  return names;
}

function readRegistry(content: string): RegistryHolder | undefined {
  const text = txtText(content);
  if (text === "*octodns*") return { kind: "octodns" };
  const fields = text.split(",");
  if (!fields.includes("heritage=external-dns")) return undefined;
  const owners = fields.flatMap((field) => /^external-dns\/owner=(.*)$/s.exec(field)?.[1] ?? []);
  // Several owners join into an ID with a comma, which no adopt-from list can name.
  return { kind: "external-dns", ownerId: owners.join(",") };
}

export function registryMarkers(zone: ZoneRecords, hostname: string, affix: Affix): RegistryMarker[] {
  return [...registryNames(hostname, affix)].flatMap(([name, type]) => {
    const records = zone.get(name) ?? [];
    // `a-app` may be a host of its own, and then a TXT there is its old-format marker.
    if (name !== hostname && records.some((record) => record.type !== "TXT")) return [];
    return records.flatMap((record) => {
      const holder = record.type === "TXT" ? readRegistry(record.content) : undefined;
      return holder ? [{ record, holder, type }] : [];
    });
  });
}
