// What a backup adds to the cleanup of a deleted resource, and what restoring all its names costs.
import assert from "node:assert/strict";
import { KEYS } from "../src/keys/registry.ts";
import type { KubeObject } from "../test/support/kube/client.ts";
import { hostnames } from "./lifecycle.ts";
import { residentMiB } from "./process.ts";
import { type Cost, PATIENCE, type Rig } from "./rig.ts";

export interface Measured extends Cost {
  peakMiB: number;
}

interface Round {
  first: Cost;
  cleanup: Measured;
}

export interface UndoCost {
  plain: Round[];
  backedUp: Round[];
  backup: { serials: string[]; chunks: number; bytes: number };
  restore: Measured;
}

interface Chunk extends KubeObject {
  binaryData: Record<string, string>;
}

const RETENTION = "7d";
/** The usual interval would be a large part of the difference being measured. */
const CLOSELY = { ...PATIENCE, intervalMs: 50 };

async function stopAfter(rig: Rig, cost: Cost): Promise<Measured> {
  const peakMiB = residentMiB(rig.controller, "VmHWM");
  await rig.controller.stop("SIGTERM");
  return { ...cost, peakMiB };
}

/** A new controller publishes the names, and deletes them with their resource. */
async function round(rig: Rig, count: number, retention: string): Promise<Round> {
  const { s } = rig;
  const dns = await s.create(s.make.dns());
  const first = await rig.cost("First sync", () =>
    rig.start({ "backup-retention": retention }).then(() => s.ready(dns, { synced: count, ...PATIENCE })),
  );
  const cleanup = await rig.cost("Cleanup", () => s.kube.delete(dns).then(() => s.gone(dns, CLOSELY)));
  assert.equal(s.zone.size, 0, "Records were left behind");
  console.error(`Cleanup with a retention of ${retention}: ${cleanup.seconds.toFixed(2)} s`);
  return { first, cleanup: await stopAfter(rig, cleanup) };
}

function savedChunks({ s }: Rig): Promise<Chunk[]> {
  return s.kube.list<Chunk>({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: s.namespace } });
}

function describeBackup(chunks: readonly Chunk[]): UndoCost["backup"] {
  const data = chunks.flatMap(({ binaryData }) => Object.values(binaryData));
  return {
    serials: [...new Set(chunks.flatMap(({ metadata }) => metadata.labels?.[KEYS.backupSerial] ?? []))],
    chunks: chunks.length,
    bytes: data.reduce((sum, text) => sum + Buffer.byteLength(text, "base64"), 0),
  };
}

/** The successor selects no route, so every name that comes back is the restore's work. */
async function restore(rig: Rig, count: number, serials: readonly string[]): Promise<Measured> {
  const { s } = rig;
  const source = { gatewayRoutes: { annotationFilter: "example.com/team=nobody" } };
  const dns = await s.create(s.make.dns({ source }, { annotations: { [KEYS.restore]: serials.join() } }));
  const cost = await rig.cost("Restore", async () => {
    await rig.start({ "backup-retention": RETENTION });
    await s.eventually(async () => {
      // Each name has a record and a claim.
      assert.equal(s.zone.size, 2 * count);
      const { pendingRecords, pendingWrites = [] } = (await s.kube.get(dns)).status ?? {};
      assert.deepEqual([pendingRecords, pendingWrites.length], [count, 0]);
    }, PATIENCE);
  });
  await s.published(hostnames(count));
  return stopAfter(rig, cost);
}

export async function undo(rig: Rig, count: number, rounds: number): Promise<UndoCost> {
  const { s } = rig;
  await s.create(s.make.gateway());
  await rig.createRoutes(hostnames(count));
  const plain: Round[] = [];
  const backedUp: Round[] = [];
  for (let index = 0; index < rounds; index++) {
    // What is there at the end is then the backup of one cleanup.
    for (const chunk of await savedChunks(rig)) await s.kube.delete(chunk);
    const sides = [
      async () => plain.push(await round(rig, count, "0")),
      async () => backedUp.push(await round(rig, count, RETENTION)),
    ];
    // They take turns at going first, so that a machine that slows down favours neither.
    for (const side of index % 2 === 0 ? sides : sides.toReversed()) await side();
  }
  const backup = describeBackup(await savedChunks(rig));
  return { plain, backedUp, backup, restore: await restore(rig, count, backup.serials) };
}
