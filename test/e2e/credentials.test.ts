import { expect } from "vitest";
import { ACCOUNT } from "../support/cloudflare/model.ts";
import { test } from "../support/fixture.ts";
import { limitedIdentity } from "../support/kube/role.ts";
import { CREDENTIALS, condition } from "../support/manifests.ts";

const APP = "app.example.com";
const OTHER_TOKEN = "another-token-0123456789abcdef";
const NO_RESYNC = { flags: { "resync-interval": "1h" } };

test("a Secret that arrives late is found without a resync, and its padding is trimmed", async ({ scenario: s }) => {
  await s.kube.delete(s.make.secret(""));
  await s.run(NO_RESYNC);
  const dns = await s.create(s.make.explicit([APP]));
  const waiting = await s.condition(dns, { type: "CredentialsValid", status: "False", reason: "SecretNotFound" });
  expect(condition(waiting)?.message).toContain(`${s.namespace}/cloudflare`);
  expect(s.cloudflare.requests).toEqual([]);
  await s.create(s.make.secret(` \t${s.token}\r\n`));
  await s.ready(dns, { synced: 1 });
  expect(s.cloudflare.requestsFor("verifyToken")).toEqual([]);
});

test("a value that cannot be a token is named by its key and never sent or shown", async ({ scenario: s }) => {
  await s.run();
  const secrets = [
    s.make.secret(" \n", { name: "blank" }),
    s.make.secret(s.token, { name: "wrong-key", key: "token" }),
    s.make.secret(`${s.token}\nX-Injected: 1`, { name: "two-lines" }),
    s.make.secret(`Bearer ${s.token}`, { name: "with-scheme" }),
    s.make.secret(`“${s.token}”`, { name: "curly-quotes" }),
  ];
  for (const secret of secrets) {
    const { name } = secret.metadata;
    const dns = await s.create(
      secret,
      s.make.explicit([APP], { cloudflare: { ...CREDENTIALS, secretRef: { name } } }, { name }),
    );
    expect(condition(await s.condition(dns, { reason: "SecretInvalid" }))?.message).toContain("CLOUDFLARE_API_TOKEN");
    await s.kube.delete(dns);
    await s.gone(dns);
  }
  expect(s.cloudflare.requests).toEqual([]);
});

test("a refused token backs off and holds everything, and its replacement is used at once", async ({ scenario: s }) => {
  await s.run({ flags: { "resync-interval": "200ms" } });
  const dns = await s.ready(await s.create(s.make.explicit([APP, "old.example.com"])));
  s.cloudflare.model.tokens.delete(s.token);
  await s.condition(dns, { type: "CredentialsValid", status: "False", reason: "TokenRefused" });
  const refusedAt = () => s.cloudflare.requests.filter(({ reply }) => reply?.status === 401).map((r) => r.receivedAt);
  await s.eventually(() => expect(refusedAt().length).toBeGreaterThanOrEqual(6));
  expect((refusedAt()[5] ?? 0) - (refusedAt()[0] ?? 0)).toBeGreaterThan(2500);
  expect(s.zone.size).toBe(4);

  await s.kube.apply(s.make.secret(s.cloudflare.model.addToken(OTHER_TOKEN)));
  await s.ready(dns, { synced: 2 });
  expect(s.cloudflare.writes).toHaveLength(1);
});

test("a token that Cloudflare echoes in an error goes no further", async ({ scenario: s }) => {
  s.cloudflare.faults.fail("any", { status: 403, code: 9109, message: `${s.token} is not allowed`, times: Infinity });
  const controller = await s.run();
  const dns = await s.create(s.make.explicit([APP]));
  expect((await s.event(dns, "TokenRefused")).message).toContain("is not allowed");
  expect(await controller.metrics()).not.toContain(s.token);
});

test("a token that may only read says which permission it lacks", async ({ scenario: s }) => {
  s.cloudflare.model.addToken(s.token, { permissions: ["zone:read", "dns:read"] });
  await s.run();
  const dns = await s.create(s.make.explicit([APP]));
  expect((await s.entry(dns, APP, "Failed")).error).toContain("DNS Edit");
  await s.kube.delete(dns);
  await s.gone(dns);
});

test("a Secret in another namespace is used only while a grant names it", async ({ scenario: s }) => {
  const namespace = await s.addNamespace("vault");
  await s.create(s.make.secret(s.token, { namespace, name: "shared", key: "token" }));
  await s.create(s.make.grant({ kind: "Secret", namespace, name: "something-else" }));
  await s.run(NO_RESYNC);
  const cloudflare = {
    accountName: ACCOUNT.name,
    secretRef: { name: "shared", namespace },
    secretKeys: { apiToken: "token" },
  };
  const dns = await s.create(s.make.explicit([APP], { cloudflare }));
  await s.condition(dns, { reason: "GrantMissing" });
  expect(s.cloudflare.requests).toEqual([]);

  const grant = await s.create(s.make.grant({ kind: "Secret", namespace, name: "shared" }));
  await s.ready(dns, { synced: 1 });
  await s.kube.delete(grant);
  await s.condition(dns, { reason: "GrantMissing" });
  await s.kube.delete(dns);
  await s.condition(dns, { reason: "GrantMissing" });
  expect(s.zone.hostnames).toEqual([APP]);
});

test("a Secret that RBAC hides is not reported as missing", async ({ scenario: s }) => {
  const { kubeconfig, widen } = await limitedIdentity(s.cluster, s.namespace, "secrets");
  await s.run({ flags: { kubeconfig } });
  const dns = await s.condition(await s.create(s.make.explicit([APP])), { reason: "SecretUnreadable" });
  await widen();
  await s.ready(dns, { synced: 1 });
});

test("the fallback serves deletion, and nothing else", async ({ scenario: s }) => {
  await s.create(s.make.secret(s.cloudflare.model.addToken(OTHER_TOKEN), { name: "spare" }));
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP], { fallbackCredentialsRef: { name: "spare" } })));
  s.cloudflare.model.tokens.delete(s.token);
  await s.condition(dns, { reason: "TokenRefused" });
  expect(s.cloudflare.requests.filter(({ token }) => token === OTHER_TOKEN)).toEqual([]);
  await s.kube.delete(dns);
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});

test("a namespace that loses its Secret and tunnel first is cleaned with the last good token", async ({
  scenario: s,
}) => {
  const namespace = await s.addNamespace("doomed");
  const secret = await s.create(s.make.secret(s.token, { namespace }));
  const tunnel = await s.create(s.make.tunnel({}, { namespace }));
  s.cloudflare.model.addTunnel("tunnel");
  await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP], { tunnelRef: { name: "tunnel" } }, { namespace })));
  await s.kube.delete({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  await s.kube.delete(secret);
  await s.kube.delete(tunnel);
  await s.condition(dns, { reason: "TunnelNotFound" });
  await s.kube.delete(dns);
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});

test("a token that has worked only during the deletion is remembered too", async ({ scenario: s }) => {
  const first = await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP])));
  await first.stop();
  await s.kube.delete(dns);
  s.cloudflare.faults.before("batch", () => s.kube.delete(s.make.secret("")));
  s.cloudflare.faults.fail("batch");
  await s.run();
  await s.gone(dns);
  expect(s.zone.size).toBe(0);
});

test("with no token at all, deletion waits and names the way out, which works", async ({ scenario: s }) => {
  const first = await s.run();
  const dns = await s.ready(await s.create(s.make.explicit([APP])));
  const keeping = { cleanupPolicy: { deleteOnResourceRemoval: false } };
  const retaining = await s.ready(await s.create(s.make.explicit(["kept.example.com"], keeping, { name: "keeps" })));
  await first.stop();
  for (const object of [s.make.secret(""), dns, retaining]) await s.kube.delete(object);
  await s.run(NO_RESYNC);
  await s.gone(retaining);
  const stuck = await s.condition(dns, { reason: "SecretNotFound" });
  expect(condition(stuck)?.message).toContain("cfgate.io/deletion-policy=orphan");
  await s.kube.annotate(dns, { "cfgate.io/deletion-policy": "orphan" });
  await s.gone(dns);
  expect(s.zone.size).toBe(4);
});

test("the remembered token cleans up when the Secret's namespace takes the grant with it", async ({ scenario: s }) => {
  const vault = await s.addNamespace("vault");
  const [secret, grant] = [
    s.make.secret(s.token, { namespace: vault }),
    s.make.grant({ kind: "Secret", namespace: vault }),
  ];
  const cloudflare = { accountName: ACCOUNT.name, secretRef: { name: secret.metadata.name, namespace: vault } };
  const dns = await s.create(secret, grant, s.make.explicit([APP], { cloudflare }));
  await s.run();
  await s.ready(dns, { synced: 1 });
  await s.kube.delete(grant);
  await s.condition(dns, { reason: "GrantMissing" });
  await s.kube.delete(dns);
  await s.condition({ ...dns, metadata: (await s.kube.get(dns)).metadata }, { reason: "GrantMissing" });
  await s.kube.delete(secret);
  await s.gone(dns);
  expect(s.zone.records).toEqual([]);
});

test("orphaning releases a resource while its cleanup waits on Cloudflare", async ({ scenario: s }) => {
  await s.run({ flags: { "resync-interval": "1h" } });
  const dns = await s.ready(await s.create(s.make.explicit([APP])));
  const listing = s.cloudflare.faults.hold("listRecords");
  await s.kube.delete(dns);
  await listing.reached;
  await s.kube.annotate(dns, { "cfgate.io/deletion-policy": "orphan" });
  await s.gone(dns);
  expect(s.zone.hostnames).toEqual([APP]);
});
