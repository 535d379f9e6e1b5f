// Which record sets a resource asks for, whatever the zones hold.
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { zoneNames } from "../../api/cloudflare-dns.ts";
import type { ClusterView } from "../../api/kinds.ts";
import { DesiredState } from "../../desired/desired-state.ts";
import { zoneOf } from "../../dns/names.ts";
import { hostnameOf, type SetKey } from "../../dns/record-sets.ts";

export function setsAskedBy(resource: CloudflareDns, view: ClusterView): Set<SetKey> {
  const zones = zoneNames(resource);
  // The tunnel and the prefix decide values, and no name.
  const { setKeys } = new DesiredState({ resource, cluster: { view }, tunnelDomain: undefined, prefix: "" });
  return new Set(setKeys.filter((setKey) => zoneOf(hostnameOf(setKey), zones) !== undefined));
}
