import { expect } from "vitest";
import { ACCOUNT } from "../support/cloudflare/model.ts";
import { test } from "../support/fixture.ts";
import { CREDENTIALS, condition } from "../support/manifests.ts";

const APP = "app.example.com";
const NO_RESYNC = { flags: { "resync-interval": "1h" } };
const tunnelRef = { name: "tunnel" };

test("a tunnel is looked up by name until an operator states its domain, and holds all once gone", async ({
  scenario: s,
}) => {
  s.cloudflare.model.addTunnel("tunnel", { deleted: true });
  const { id } = s.cloudflare.model.addTunnel("tunnel");
  await s.run(NO_RESYNC);
  const dns = await s.create(s.make.explicit([{ hostname: APP, target: "{{ .TunnelDomain }}" }], { tunnelRef }));
  await s.condition(dns, { reason: "TunnelNotFound" });
  const tunnel = await s.create(
    s.make.tunnel({ cloudflare: { accountName: ACCOUNT.name, secretRef: CREDENTIALS.secretRef } }),
  );
  expect((await s.ready(dns, { synced: 1 })).status?.resolvedTarget).toBe(`${id}.cfargotunnel.com`);

  const stated = await s.kube.patchStatus(tunnel, { tunnelDomain: "stated.cfargotunnel.com" });
  await s.eventually(() => expect(s.zone.at(APP)).toMatchObject([{ content: "stated.cfargotunnel.com" }]));
  expect(await s.kube.get(tunnel)).toEqual(stated);
  await s.kube.delete(tunnel);
  await s.entry(dns, APP, "Pending");
  expect(s.zone.hostnames).toEqual([APP]);
});

test("a tunnel that Cloudflare lacks, or that the token may not list, says so", async ({ scenario: s }) => {
  await s.run();
  const dns = await s.create(s.make.tunnel(), s.make.explicit([APP], { tunnelRef }));
  await s.condition(dns, { reason: "TunnelUnresolved" });
  await s.kube.apply(s.make.secret(s.cloudflare.model.addToken("narrow", { permissions: ["zone:read", "dns:edit"] })));
  expect(condition(await s.condition(dns, { reason: "TokenRefused" }))?.message).toContain("Tunnel Read");
  expect(s.cloudflare.writes).toEqual([]);
});

test("a tunnel in another namespace needs grants for itself, its Secret and each Gateway", async ({ scenario: s }) => {
  const namespace = await s.addNamespace("edge");
  s.cloudflare.model.addTunnel("tunnel");
  await s.create(s.make.secret(s.token, { namespace }), s.make.tunnel({}, { namespace }));
  await s.create(s.make.gateway({}, { annotations: { "cfgate.io/tunnel-ref": `${namespace}/tunnel` } }));
  await s.create(s.make.gateway({}, { name: "plain" }), s.make.route("app", [APP]));
  await s.create(s.make.route("other", ["other.example.com"], { parentRefs: [{ name: "plain" }] }));
  await s.run(NO_RESYNC);
  const dns = await s.create(s.make.dns({ tunnelRef: { name: "tunnel", namespace } }));
  const lacks = (kind: string) =>
    s.eventually(async () =>
      expect(condition(await s.kube.get(dns))).toMatchObject({
        reason: "GrantMissing",
        message: expect.stringContaining(kind),
      }),
    );
  await lacks("CloudflareTunnel");
  await s.create(s.make.grant({ kind: "CloudflareTunnel", namespace }));
  await lacks("Secret");
  await s.create(s.make.grant({ kind: "Secret", namespace }));
  await s.condition(dns, { type: "CredentialsValid", status: "True" });
  expect(s.zone.size).toBe(0);
  await s.create(s.make.grant({ kind: "CloudflareTunnel", namespace }, { kind: "Gateway" }));
  await s.published([APP]);
});

test("an unproxied name that points at a tunnel is published with a warning", async ({ scenario: s }) => {
  s.cloudflare.model.addTunnel("tunnel");
  await s.run();
  const dns = await s.create(s.make.tunnel(), s.make.explicit([{ hostname: APP, proxied: false }], { tunnelRef }));
  expect(await s.event(dns, "TunnelNotProxied")).toMatchObject({ type: "Warning" });
  await s.ready(dns, { synced: 1 });
});
