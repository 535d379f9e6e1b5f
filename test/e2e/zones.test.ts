import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { condition, hostnames } from "../support/manifests.ts";

const APP = "app.example.com";
const DEEP = "app.eu.example.com";
const BOTH = [{ name: "example.com" }, { name: "eu.example.com" }];

test("an unresolved zone holds its own names, which never fall to its parent", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.create(s.make.explicit([APP, DEEP], { zones: BOTH }));
  await s.condition(dns, { type: "ZonesResolved", status: "False", reason: "ZoneNotFound" });
  expect(s.zone.hostnames).toEqual([APP]);
  s.cloudflare.model.addZone("eu.example.com", { status: "moved" });
  const active = s.cloudflare.model.addZone("eu.example.com");
  await s.ready(dns, { synced: 2 });
  expect(active.hostnames).toEqual([DEEP]);
});

test("a name leaves its old zone only once it is in the new one", async ({ scenario: s }) => {
  const child = s.cloudflare.model.addZone("eu.example.com");
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([DEEP])));
  const outage = s.cloudflare.faults.fail(({ operation, id }) => operation === "batch" && id === child.id, {
    times: Infinity,
  });
  await s.kube.patch(dns, { spec: { zones: BOTH } });
  await s.eventually(() => expect(outage.caught.length).toBeGreaterThanOrEqual(3));
  expect(s.zone.hostnames).toEqual([DEEP]);
  outage.remove();
  await s.published([DEEP], { zone: child });
  await s.eventually(() => expect(s.zone.size).toBe(0));
});

test("a zone dropped from the spec while the controller was away is cleaned, then forgotten", async ({
  scenario: s,
}) => {
  const other = s.cloudflare.model.addZone("example.org");
  const first = await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP])));
  await first.stop();
  await s.kube.patch(dns, { spec: s.make.explicit(["app.example.org"], { zones: [{ name: "example.org" }] }).spec });
  await s.run();
  await s.eventually(async () =>
    expect((await s.kube.get(dns)).status?.zones).toEqual([{ id: other.id, name: "example.org" }]),
  );
  expect([s.zone.size, other.size]).toEqual([0, 2]);
});

test("a stated ID skips the lookup, and one of another zone writes nothing", async ({ scenario: s }) => {
  const other = s.cloudflare.model.addZone("example.org");
  s.foreign({ type: "A", name: "www", content: "192.0.2.1" }, { zone: other });
  await s.run();
  const dns = await s.create(s.make.explicit([APP], { zones: [{ name: "example.com", id: other.id }] }));
  expect(condition(await s.condition(dns, { reason: "ZoneMismatch" }))?.message).toContain("zones[].id");
  expect(s.cloudflare.writes).toEqual([]);
  await s.kube.patch(dns, { spec: { zones: [{ name: "example.com", id: s.zone.id }] } });
  await s.ready(dns, { synced: 1 });
  expect(s.cloudflare.requestsFor("listZones")).toEqual([]);
});

test("what a wrong ID put into an empty zone is removed once the ID is corrected", async ({ scenario: s }) => {
  // Cloudflare appends the real zone to the name, so the record's name is not the intent's.
  s.waive("intent-first");
  const other = s.cloudflare.model.addZone("example.org");
  await s.run();
  const dns = await s.create(s.make.explicit([APP], { zones: [{ name: "example.com", id: other.id }] }));
  await s.condition(dns, { reason: "ZoneMismatch" });
  await s.kube.patch(dns, { spec: { zones: [{ name: "example.com" }] } });
  await s.published([APP]);
  await s.eventually(() => expect(other.records).toEqual([]));
});

test("a zone that is deleted and added again is followed, and a vanished one blocks no deletion", async ({
  scenario: s,
}) => {
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP])));
  s.cloudflare.model.zones.delete(s.zone.id);
  await s.condition(dns, { status: "False", reason: "ZoneNotFound" });
  const again = s.cloudflare.model.addZone("example.com");
  await s.published([APP], { zone: again });
  await s.ready(dns);
  s.cloudflare.model.zones.delete(again.id);
  await s.kube.delete(dns);
  await s.gone(dns);
});

test("deletion cleans the zones that it can, and keeps the finalizer for the one it cannot", async ({
  scenario: s,
}) => {
  const child = s.cloudflare.model.addZone("eu.example.com");
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP, DEEP], { zones: BOTH })));
  const outage = s.cloudflare.faults.fail(({ id }) => id === child.id, { status: 503, times: Infinity });
  await s.kube.delete(dns);
  await s.published([]);
  expect(condition(await s.condition(dns, { reason: "CloudflareUnavailable" }))?.message).toContain("eu.example.com");
  outage.remove();
  await s.gone(dns);
  expect(child.size).toBe(0);
});

test("a listing that loses a page is unknown, so nothing is created again", async ({ scenario: s }) => {
  s.cloudflare.model.maxRecordsPerPage = 4;
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit(hostnames(4))));
  const outage = s.cloudflare.faults.fail(({ query }) => query.page === "2", { status: 200, times: Infinity });
  await s.condition(dns, { status: "False", reason: "CloudflareUnavailable" });
  outage.remove();
  await s.ready(dns, { synced: 4 });
  expect(s.cloudflare.writes).toHaveLength(1);
});
