import { expect } from "vitest";
import { test } from "../support/fixture.ts";

const COUNT = 1000;
const LABELS = ["a".repeat(63), "b".repeat(63), "c".repeat(63)].join(".");
/** 245 characters, which leaves just room for the claim's prefix. */
const longName = (index: number) => `${String(index).padStart(41, "h")}.${LABELS}.example.com`;
const LONG_TARGET = `${"t".repeat(49)}.${LABELS}.example.net`;

test("1,000 of the longest failures are cut to fit beside 1,000 of the longest intents", async ({ scenario: s }) => {
  Object.assign(s.zone, { plan: "enterprise", quota: null });
  const names = Array.from({ length: COUNT }, (_, index) => longName(index));
  const holder = `CloudflareDNS/${"n".repeat(63)}/${"r".repeat(253)}`;
  const former = `${crypto.randomUUID()}/${crypto.randomUUID()}`;
  for (const name of names) {
    s.zone.add({ type: "CNAME", name, content: "before.example.net", comment: `cfgate/owner=${former}` });
    s.zone.add({
      type: "TXT",
      name: `_cfgate.${name}`,
      content: `heritage=cfgate,cfgate/owner=${former},cfgate/resource=${holder}`,
    });
  }
  await s.create(s.make.gateway());
  for (const route of s.make.wideRoutes("r".repeat(250), names)) await s.create(route);
  await s.run({ flags: { "resync-interval": "1h" } });
  const dns = await s.create(s.make.dns({ externalTarget: { type: "CNAME", value: LONG_TARGET } }));
  const patience = { timeoutMs: 60_000, intervalMs: 500 };
  expect((await s.condition(dns, { reason: "OwnershipConflict" }, patience)).status?.failedRecords).toBe(COUNT);

  const batch = s.cloudflare.faults.hold("batch");
  await s.kube.annotate(dns, { "cfgate.io/adopt-from": former });
  await s.eventually(() => expect(batch.caught).toHaveLength(1), patience);
  const { status } = await s.kube.get(dns);
  expect(status?.pendingWrites).toHaveLength(COUNT);
  expect(status?.records?.length).toBeGreaterThan(500);
  expect(JSON.stringify(status).length).toBeGreaterThan(1_000_000);
  await batch.release();
  await s.ready(dns, { synced: COUNT, ...patience });
});
