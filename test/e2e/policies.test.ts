import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { TARGET } from "../support/manifests.ts";

const [APP, OLD, RETYPED] = ["app.example.com", "old.example.com", "retyped.example.com"];
const MOVED = { hostname: APP, target: "next.example.net" };

test("upsert-only updates, but neither deletes nor changes a type", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP, OLD, RETYPED], { policy: "upsert-only" })));
  await s.setEntries(dns, [MOVED, { hostname: RETYPED, target: "198.51.100.7" }]);
  const { status } = await s.condition(dns, { reason: "RecordsSkipped" });
  expect(status).toMatchObject({ syncedRecords: 1, pendingRecords: 1, failedRecords: 0 });
  await s.entry(dns, OLD, "Skipped");
  expect(s.zone.at(APP)).toMatchObject([{ content: MOVED.target }]);
  expect(s.zone.at(RETYPED)).toMatchObject([{ type: "CNAME" }]);

  await s.kube.delete(dns);
  await s.gone(dns);
  expect(s.zone.hostnames).toEqual([APP, OLD, RETYPED]);
});

test("create-only changes nothing that exists, but restores a claim", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP], { policy: "create-only" })));
  s.zone.remove(s.zone.at(`_cfgate.${APP}`)[0]?.id ?? "");
  await s.setEntries(dns, [MOVED, "new.example.com"]);
  await s.entry(dns, APP, "Skipped");
  await s.eventually(() => expect(s.zone.size).toBe(4));
  expect(s.zone.at(APP)).toMatchObject([{ content: TARGET }]);
});

test("a retained name leaves the resource Ready and uncounted, and goes with the resource", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.create(s.make.explicit([APP, OLD], { cleanupPolicy: { deleteOnRouteRemoval: false } }));
  await s.ready(dns);
  await s.setEntries(dns, [APP]);
  await s.entry(dns, OLD, "Skipped");
  await s.resyncs(3);
  expect((await s.ready(dns, { synced: 1 })).status?.pendingRecords).toBe(0);
  expect(s.zone.hostnames).toEqual([APP, OLD]);
  await s.kube.delete(dns);
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});

test("turning claims off stops new ones, and the existing ones are still cleaned up", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([OLD])));
  await s.kube.patch(dns, { spec: { ownership: { txtRecord: { enabled: false } } } });
  await s.setEntries(dns, [APP]);
  await s.published([APP]);
  expect(s.zone.size).toBe(1);
});

test("a suspended resource writes nothing until it is resumed, or deleted", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.create(s.make.explicit([APP], { suspend: true }));
  await s.condition(dns, { status: "False", reason: "Suspended" });
  expect(s.cloudflare.writes).toEqual([]);
  await s.kube.patch(dns, { spec: { suspend: false } });
  await s.ready(dns, { synced: 1 });

  await s.kube.patch(dns, { spec: { suspend: true } });
  await s.setEntries(dns, [OLD]);
  await s.entry(dns, APP, "Pending");
  await s.resyncs(3);
  expect(s.cloudflare.writes).toHaveLength(1);
  await s.kube.delete(dns);
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});

test("a route hears that the policy forbids its change", async ({ scenario: s }) => {
  await s.run();
  const route = await s.create(s.make.gateway(), s.make.route("app", [APP]));
  const dns = await s.ready(await s.create(s.make.dns({ policy: "upsert-only" })), { synced: 1 });
  await s.kube.patch(dns, { spec: { externalTarget: { type: "A", value: "198.51.100.7" } } });
  expect((await s.event(route, "RecordSkipped")).message).toContain("policy upsert-only forbids");
});
