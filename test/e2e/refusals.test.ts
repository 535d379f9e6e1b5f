import { expect } from "vitest";
import type { LoggedRequest } from "../support/cloudflare/faults.ts";
import { test } from "../support/fixture.ts";
import { CREDENTIALS, hostnames } from "../support/manifests.ts";

const APP = "app.example.com";
const writes = (name: string) => (request: LoggedRequest) => JSON.stringify(request.body ?? "").includes(`"${name}"`);

test("a 429 pauses its token for all its resources, and no other token", async ({ scenario: s }) => {
  await s.create(s.make.secret(s.cloudflare.model.addToken("second"), { name: "second" }));
  await s.run();
  const throttle = s.cloudflare.faults.throttle("batch", { retryAfterSeconds: 600 });
  const paused = await s.condition(await s.create(s.make.explicit([APP])), { reason: "RateLimited" });
  await s.condition(await s.create(s.make.explicit(["same.example.com"], {}, { name: "same" })), {
    reason: "RateLimited",
  });
  await s.setEntries(paused, [APP, "edited.example.com"]);
  const cloudflare = { ...CREDENTIALS, secretRef: { name: "second" } };
  await s.ready(await s.create(s.make.explicit(["other.example.com"], { cloudflare }, { name: "other" })));
  await s.condition(paused, { reason: "RateLimited" });
  expect(s.cloudflare.requests.findLast(({ token }) => token === s.token)).toBe(await throttle.reached);
});

test("a paused token resumes after retry-after, and no sooner", async ({ scenario: s }) => {
  const throttle = s.cloudflare.faults.throttle("batch", { retryAfterSeconds: 2 });
  await s.run({ flags: { "resync-interval": "1h" } });
  await s.ready(await s.create(s.make.explicit([APP])), { synced: 1 });
  const refused = await throttle.reached;
  const next = s.cloudflare.requests[s.cloudflare.requests.indexOf(refused) + 1];
  expect(next?.receivedAt).toBeGreaterThanOrEqual(refused.receivedAt + 2000);
});

test("drift checks leave part of the budget for changes", async ({ scenario: s }) => {
  const controller = await s.run({ flags: { "cloudflare-budget": 14, "resync-interval": "100ms" } });
  const dns = await s.ready(await s.create(s.make.explicit([APP])));
  await controller.passes(4);
  await s.setEntries(dns, [APP, "new.example.com"]);
  await s.ready(dns, { synced: 2 });
  expect(s.cloudflare.requests.length).toBeLessThanOrEqual(14);
  expect(await controller.metric("cfdns_cloudflare_budget_remaining")).toBe(14 - s.cloudflare.requests.length);
});

test("a name that Cloudflare refuses is isolated, shows the code, and backs off alone", async ({ scenario: s }) => {
  const bad = "host-13.example.com";
  const refusal = s.cloudflare.faults.fail(writes(bad), {
    status: 400,
    code: 9007,
    message: "Content is invalid",
    times: Infinity,
  });
  await s.run();
  const dns = await s.create(s.make.explicit(hostnames(20)));
  expect((await s.entry(dns, bad, "Failed")).error).toMatch(/9007.*Content is invalid/);
  await s.published(hostnames(20).filter((name) => name !== bad));
  const isolatedAt = s.cloudflare.writes.length;
  refusal.remove();
  await s.ready(dns, { synced: 20 });
  expect(s.cloudflare.writes.length - isolatedAt).toBeLessThanOrEqual(1);
});

test("a full zone takes what fits, goes on with other changes, and fills room that opens", async ({ scenario: s }) => {
  s.zone.quota = 5;
  await s.run();
  const dns = await s.create(s.make.explicit(hostnames(3)));
  expect((await s.condition(dns, { reason: "RecordsFailed" })).status).toMatchObject({
    syncedRecords: 2,
    failedRecords: 1,
  });
  expect(s.zone.size).toBe(4);
  const [kept = "", dropped] = s.zone.hostnames;
  await s.kube.patch(dns, { spec: { externalTarget: { value: "next.example.net" } } });
  await s.eventually(() => expect(s.zone.at(kept)).toMatchObject([{ content: "next.example.net" }]));
  await s.setEntries(
    dns,
    hostnames(3).filter((name) => name !== dropped),
  );
  await s.published(hostnames(3).filter((name) => name !== dropped));
});

test("a record that a person adds between the read and the write fails only that name", async ({ scenario: s }) => {
  s.cloudflare.faults.before("batch", () => s.foreign({ type: "A", name: APP, content: "192.0.2.1" }));
  await s.run({ flags: { "resync-interval": "1h" } });
  const dns = await s.create(s.make.explicit([APP, "other.example.com"]));
  await s.condition(dns, { reason: "OwnershipConflict" });
  await s.entry(dns, "other.example.com", "Synced");
  expect(s.zone.at(`_cfgate.${APP}`)).toEqual([]);
});

test("a batch that was applied but answered with a 5xx is not sent again", async ({ scenario: s }) => {
  s.cloudflare.faults.fail("batch", { status: 502, applied: true });
  await s.run({ flags: { "settle-time": "1h" } });
  const dns = await s.ready(await s.create(s.make.explicit([APP])), { synced: 1 });
  expect(s.cloudflare.writes).toHaveLength(1);
  await s.kube.delete(dns);
  await s.gone(dns);
});

test("a write that lands after the resource was deleted is still cleaned up", async ({ scenario: s }) => {
  const late = s.cloudflare.faults.hold("batch", { disconnect: true });
  await s.run({ flags: { "settle-time": "6s" } });
  const dns = await s.create(s.make.explicit([APP]));
  await late.reached;
  await s.kube.delete(dns);
  expect((await s.condition(dns, { reason: "Settling" })).status?.zones?.[0]?.settlesAt).toBeDefined();
  await late.release();
  expect(s.zone.hostnames).toEqual([APP]);
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});
