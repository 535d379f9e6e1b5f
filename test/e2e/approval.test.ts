import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { condition, type Dns, hostnames } from "../support/manifests.ts";
import type { Scenario } from "../support/scenario.ts";

const MANUAL = { safety: { applyPolicy: "Manual" } };
const APPROVE = "cfgate.io/approve-plan";

async function awaitedPlan(s: Scenario, dns: Dns) {
  const { status } = await s.condition(dns, { status: "False", reason: "AwaitingApproval" });
  return status?.plan ?? expect.unreachable("There is no plan");
}

test("the command in the Event approves the plan, and only that plan", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.create(s.make.explicit(hostnames(1), MANUAL));
  const first = await awaitedPlan(s, dns);
  expect(first).toMatchObject({ creates: 1, updates: 0, deletes: 0, changes: [{ action: "create", type: "CNAME" }] });
  const { message } = await s.event(dns, "AwaitingApproval");
  expect(condition(await s.kube.get(dns))?.message).toContain(message);
  expect(s.cloudflare.writes).toEqual([]);

  await s.cluster.kubectl(...(message.split("kubectl ")[1]?.split(" ") ?? []));
  const applied = await s.ready(dns, { synced: 1 });
  expect([applied.metadata.annotations, applied.status?.plan, applied.status?.approval]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);

  await s.setEntries(dns, hostnames(2));
  await s.kube.annotate(dns, { [APPROVE]: first.planHash });
  expect((await awaitedPlan(s, dns)).planHash).not.toBe(first.planHash);
  await s.resyncs();
  expect(s.cloudflare.writes).toHaveLength(1);
  await s.kube.delete(dns);
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});

test("an approved plan of several batches survives a crash, and later changes form the next", async ({
  scenario: s,
}) => {
  s.zone.quota = null;
  await s.create(s.make.gateway(), s.make.wideRoute("wide", hostnames(150)));
  const first = await s.run();
  const dns = await s.create(s.make.dns(MANUAL));
  const plan = await awaitedPlan(s, dns);
  expect(plan.changes).toHaveLength(100);
  s.cloudflare.faults.after("batch", () => first.stop());
  await s.kube.annotate(dns, { [APPROVE]: plan.planHash });
  await first.exited;
  expect(s.zone.hostnames).toHaveLength(100);

  await s.create(s.make.route("late", ["late.example.com"]));
  await s.run();
  await s.published(hostnames(150));
  await s.eventually(async () => expect(await awaitedPlan(s, dns)).toMatchObject({ creates: 1 }));
});

test("a tripped gate lets creates through, stays shut across a restart, and opens on approval", async ({
  scenario: s,
}) => {
  const first = await s.run();
  const names = hostnames(5);
  const dns = await s.ready(await s.create(s.make.explicit(names, { safety: { maxDeletions: 2 } })));
  await s.setEntries(dns, names.slice(2));
  await s.published(names.slice(2));
  await s.setEntries(dns, [...names.slice(3), "new.example.com"]);
  const plan = await awaitedPlan(s, dns);
  expect(plan).toMatchObject({ creates: 0, deletes: 1 });
  await first.stop();

  await s.run();
  await s.resyncs(3);
  expect(await awaitedPlan(s, dns)).toEqual(plan);
  expect(s.zone.hostnames).toEqual([...names.slice(2), "new.example.com"]);
  await s.kube.annotate(dns, { "cfgate.io/approve-destructive-plan": plan.planHash });
  await s.published([...names.slice(3), "new.example.com"]);
  expect((await s.ready(dns)).metadata.annotations).toBeUndefined();
});

test("a gate that a deleted route trips opens by itself when the names return", async ({ scenario: s }) => {
  await s.run();
  const route = await s.create(s.make.gateway(), s.make.route("app", hostnames(4)));
  const dns = await s.ready(await s.create(s.make.dns({ safety: { maxDeletions: "30%" } })));
  await s.kube.delete(route);
  expect(await awaitedPlan(s, dns)).toMatchObject({ deletes: 4 });
  await s.create(s.make.route("app", hostnames(4)));
  expect((await s.ready(dns, { synced: 4 })).status?.plan).toBeUndefined();
  expect(s.cloudflare.writes).toHaveLength(1);
});
