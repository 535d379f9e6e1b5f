// One resource with all that a release stored for it: taken from one scenario, put back into another.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { DnsRecord } from "../support/cloudflare/record.ts";
import type { Zone } from "../support/cloudflare/zone.ts";
import type { KubeObject } from "../support/kube/client.ts";
import { CFGATE_API, type Dns, GATEWAY_API } from "../support/manifests.ts";
import type { Scenario } from "../support/scenario.ts";

export const FIXTURES = join(import.meta.dirname, "../fixtures");
const HOUR_MS = 3_600_000;

export interface Snapshot {
  dns: Dns;
  gateways: KubeObject[];
  routes: KubeObject[];
  zoneId: string;
  zoneName: string;
  records: readonly DnsRecord[];
}

/** The snapshot as it was put back, and the live zone. */
export type Restored = Snapshot & { zone: Zone };

export async function capture(s: Scenario, zone: Zone): Promise<Snapshot> {
  const list = async (apiVersion: string, kind: string) => {
    const objects = await s.kube.list({ apiVersion, kind, metadata: { namespace: s.namespace } });
    return objects.map(({ metadata: { name, namespace, uid, labels, annotations, finalizers }, spec, status }) => {
      return { apiVersion, kind, metadata: { name, namespace, uid, labels, annotations, finalizers }, spec, status };
    });
  };
  const [dns] = await list(CFGATE_API, "CloudflareDNS");
  return {
    dns: dns as Dns,
    gateways: await list(GATEWAY_API, "Gateway"),
    routes: await list(GATEWAY_API, "HTTPRoute"),
    zoneId: zone.id,
    zoneName: zone.name,
    records: zone.records,
  };
}

/**
 * Replaces the namespace and the resource's UID, which the API server assigns, and renews `settlesAt`. The owner ID
 * keeps the recorded installation's UID, so a controller that works the ID out afresh loses its records.
 */
export async function restore(s: Scenario, recorded: Snapshot): Promise<Restored> {
  const moved = replace(recorded, recorded.dns.metadata.namespace, s.namespace);
  const { metadata } = await s.create(moved.dns);
  const snapshot = replace(moved, moved.dns.metadata.uid, metadata.uid);
  for (const zone of snapshot.dns.status?.zones ?? []) {
    if (zone.settlesAt) zone.settlesAt = new Date(Date.now() + HOUR_MS).toISOString();
  }
  const { status } = await s.kube.patchStatus(snapshot.dns, snapshot.dns.status ?? {});
  assert.deepEqual(status, snapshot.dns.status, "The CRD does not keep the whole status");
  for (const object of [...snapshot.gateways, ...snapshot.routes]) await s.create(object);

  const zone = s.cloudflare.model.addZone(snapshot.zoneName, { id: snapshot.zoneId });
  for (const record of snapshot.records) zone.add(record, record);
  return { ...snapshot, zone };
}

function replace(snapshot: Snapshot, from: string | undefined, to: string | undefined): Snapshot {
  assert.ok(from && to);
  return JSON.parse(JSON.stringify(snapshot).replaceAll(from, to));
}
