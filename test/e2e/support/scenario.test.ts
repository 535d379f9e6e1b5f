import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../../support/fixture.ts";
import { ROUTE_KINDS } from "../../support/kube/crds.ts";
import { CFGATE_API, listener } from "../../support/manifests.ts";
import { Scenario } from "../../support/scenario.ts";

test("the API server accepts what every builder makes", async ({ scenario: s }) => {
  const listeners = ["HTTP", "HTTPS", "TLS", "TCP", "UDP"].map((protocol) => listener({ protocol }));
  const hostnames = (kind: string) => (["TCPRoute", "UDPRoute"].includes(kind) ? [] : ["app.example.com"]);
  const objects = [
    s.make.dns(),
    s.make.explicit(["app.example.com"], { tunnelRef: { name: "tunnel" } }, { name: "explicit" }),
    s.make.gateway({ listeners }),
    s.make.listenerSet(),
    s.make.tunnel(),
    s.make.grant({ kind: "Secret", namespace: await s.addNamespace("other") }),
    ...ROUTE_KINDS.map((kind) => s.make.route("app", hostnames(kind), { kind })),
    s.make.dnsEndpoint("app", [{ dnsName: "app.example.com", recordType: "A", targets: ["192.0.2.1"] }]),
  ];
  for (const object of objects) expect((await s.create(object)).metadata.uid).toBeDefined();
  for (const object of [s.make.ingress("app", ["app.example.com"]), s.make.service("app", ["app.example.com"])]) {
    const { status } = await s.setAddresses(await s.create(object), "192.0.2.1", "lb.example.net");
    expect(status).toMatchObject({ loadBalancer: { ingress: [{ ip: "192.0.2.1" }, { hostname: "lb.example.net" }] } });
  }
});

test("a ServiceAccount has no rights until it is given some", async ({ scenario: s }) => {
  await s.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "nobody", namespace: s.namespace } });
  const token = await s.cluster.serviceAccountToken(s.namespace, "nobody");
  await expect(s.cluster.kubectl("--token", token, "get", "secrets")).rejects.toThrow("Forbidden");
});

test("a command that breaks every invariant is caught, and the cluster is left empty", async ({ cluster }) => {
  const command = join(cluster.access.folder, "careless.mjs");
  writeFileSync(
    command,
    `const { CLOUDFLARE_BASE_URL, TOKEN, ZONE, RECORD } = process.env;
    console.log(TOKEN);
    await fetch(CLOUDFLARE_BASE_URL + "/zones/" + ZONE + "/dns_records/batch", {
      method: "POST",
      headers: { authorization: "Bearer " + TOKEN },
      body: JSON.stringify({ deletes: [{ id: RECORD }] }),
    });`,
  );
  const s = await Scenario.start({ cluster, command });
  const { id } = s.foreign({ type: "A", name: "www", content: "192.0.2.1" });
  const objects = [s.make.ingress("app"), s.make.service("app"), s.make.dnsEndpoint("app", [])];
  await s.create(...objects, s.make.dns({}, { finalizers: ["example.com/stuck"] }));
  const controller = await s.run({ wait: false, env: { TOKEN: s.token, ZONE: s.zone.id, RECORD: id } });
  await controller.exited;

  await expect(s.finish()).rejects.toThrow(/intent-first.*foreign-unchanged.*stays-up.*token-secret/s);
  expect(await cluster.kube.list({ apiVersion: CFGATE_API, kind: "CloudflareDNS" })).toEqual([]);
  for (const object of objects) expect(await cluster.kube.list(object)).toEqual([]);
  expect(await cluster.kubectl("get", "namespaces")).not.toContain(s.namespace);
});
