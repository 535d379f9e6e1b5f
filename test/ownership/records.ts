// Records as they stand in a zone. The markers are spelled out, so that a change of format fails a test.
import type { DnsRecord } from "../../src/dns/records.ts";
import { APP, TARGET } from "../sources/objects.ts";

export const US = "11111111-1111-1111-1111-111111111111/22222222-2222-2222-2222-222222222222";
export const THEM = "33333333-3333-3333-3333-333333333333/44444444-4444-4444-4444-444444444444";
export const OPERATION = "V1StGXR8_Z";

type Values = Partial<DnsRecord>;

/** By default an unmarked, proxied CNAME from APP to TARGET. */
export function record(values: Values = {}): DnsRecord {
  const { type = "CNAME", name = APP, content = TARGET } = values;
  const rest = { proxied: true, ttl: 1, comment: "", createdOn: "2024-01-01T00:00:00Z", readOnly: false };
  return { id: `${type} ${name} ${content}`, type, name, content, ...rest, ...values };
}

export function address(content: string, name = APP): Values {
  return { type: content.includes(":") ? "AAAA" : "A", content, name };
}

export function marked(owner: string, values: Values = {}): DnsRecord {
  return record({ comment: `cfgate/owner=${owner},op=${OPERATION}`, ...values });
}

export function txt(name: string, content: string, values: Values = {}): DnsRecord {
  return record({ type: "TXT", name, content, proxied: false, ...values });
}

export function claim(owner: string, hostname = APP, values: Values = {}): DnsRecord {
  const resource = owner === US ? "infra/dns" : "other/theirs";
  const content = `"heritage=cfgate,cfgate/owner=${owner},cfgate/resource=CloudflareDNS/${resource}"`;
  return txt(`_cfgate.${hostname}`, content, values);
}

/** A record and its claim. */
export function ownedBy(owner: string, values: Values = {}): DnsRecord[] {
  return [marked(owner, values), claim(owner, values.name)];
}

export function externalDns(name: string, owner = "default"): DnsRecord {
  return txt(name, `"heritage=external-dns,external-dns/owner=${owner},external-dns/resource=httproute/team/app"`);
}
