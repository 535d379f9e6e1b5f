import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { gatewayCrds, installCrds } from "../support/kube/crds.ts";
import { limitedIdentity } from "../support/kube/role.ts";
import { hostnames } from "../support/manifests.ts";

const APP = "app.example.com";

test("mistakes in a reference and in annotations are announced, and delete nothing", async ({ scenario: s }) => {
  s.zone.status = "pending";
  const refs = (name: string) => ({ source: { gatewayRoutes: { gatewayRefs: [{ name }] } } });
  const gateway = await s.create(s.make.gateway({}, { annotations: { "cfgate.io/ttl": "60" } }));
  const route = await s.create(s.make.route("app", [APP], { annotations: { "cfgate.io/proxied": "false" } }));
  await s.run();
  const dns = await s.ready(await s.create(s.make.dns(refs("gateway"))), { synced: 1 });
  await Promise.all([
    s.event(gateway, "AnnotationIgnored"),
    s.event(route, "AnnotationIgnored"),
    s.event(dns, "ZoneNotActive"),
  ]);

  await s.kube.patch(dns, {
    metadata: { annotations: { "cfgate.io/deletion-policy": "retain" } },
    spec: refs("gatewya"),
  });
  await s.kube.delete(route);
  await s.condition(dns, { reason: "GatewayNotFound" });
  expect((await s.event(dns, "InvalidValue")).message).toContain("retain");
  await s.resyncs(3);
  await s.kube.delete(dns);
  await s.condition(dns, { reason: "InvalidDeletionPolicy" });
  expect(s.zone.hostnames).toEqual([APP]);
  await s.kube.patch(dns, { metadata: { annotations: { "cfgate.io/deletion-policy": "delete" } } });
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});

test("a kind that stops being served holds its names", async ({ scenario: s }) => {
  const crds = gatewayCrds().filter(({ spec }) => spec.names.kind === "GRPCRoute");
  const versions = crds[0]?.spec.versions.map((version) => ({ ...version, served: false }));
  const controller = await s.run();
  await s.create(s.make.gateway(), s.make.route("app", [APP], { kind: "GRPCRoute" }));
  const dns = await s.ready(await s.create(s.make.dns()), { synced: 1 });
  await controller.stop();
  try {
    await installCrds(
      s.kube,
      crds.map((crd) => ({ ...crd, spec: { ...crd.spec, versions: versions ?? [] } })),
    );
    await s.run();
    await s.eventually(async () => expect((await s.entry(dns, APP, "Pending")).error).toContain("serves GRPCRoute"));
    await s.resyncs(3);
    expect(s.zone.hostnames).toEqual([APP]);
  } finally {
    await installCrds(s.kube, crds);
  }
});

test("a status that cannot be saved shows in an Event and the metrics", async ({ scenario: s }) => {
  const { kubeconfig, widen } = await limitedIdentity(s.cluster, s.namespace, "cloudflarednses/status");
  const controller = await s.run({ flags: { kubeconfig } });
  const dns = await s.create(s.make.explicit([APP]));
  expect((await s.event(dns, "SaveFailed")).message).toContain("forbidden");
  expect([await controller.metric("cfdns_save_failures_total"), s.zone.size]).toEqual([
    expect.toSatisfy((n) => n >= 2),
    0,
  ]);
  await widen();
  await s.ready(dns, { synced: 1 });

  s.cloudflare.faults.throttle("any", { retryAfterSeconds: 600 });
  const deferred = () => controller.metric('cfdns_pass_duration_seconds_count{result="deferred"}');
  const lastSuccess = () => controller.metric(`cfdns_last_success_timestamp_seconds{resource="${s.namespace}/dns"}`);
  await s.eventually(async () => expect(await deferred()).toBeGreaterThan(0));
  const [before, passes] = [await lastSuccess(), await deferred()];
  await s.eventually(async () => expect(await deferred()).toBeGreaterThan(passes ?? 0));
  expect(await lastSuccess()).toBe(before);
});

test("resources in a large zone do not each keep a copy of it", async ({ scenario: s }) => {
  s.zone.quota = null;
  for (const name of hostnames(4000)) s.zone.add({ type: "A", name, content: "192.0.2.1", comment: name.repeat(4) });
  await s.run({ flags: { "resync-interval": "1h" }, nodeArgs: ["--max-old-space-size=64"] });
  for (let index = 0; index < 24; index++) {
    const names = ["a", "b", "c", "d"].map((label) => `${label}${index}.example.com`);
    await s.ready(await s.create(s.make.explicit(names, {}, { name: `dns-${index}` })), { synced: 4 });
  }
  expect(s.zone.size).toBe(4000 + 24 * 8);
});
