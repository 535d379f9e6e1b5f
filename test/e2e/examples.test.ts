import { expect } from "vitest";
import { EXAMPLES, prepareAccount } from "../../demo/examples.ts";
import { test } from "../support/fixture.ts";
import { CFGATE_API, type Dns } from "../support/manifests.ts";

test("the examples apply together, publish what their comments say, and delete clean", async ({ scenario: s }) => {
  const tunnel = prepareAccount(s.cloudflare.model);
  const everyFile = ["--namespace", s.namespace, "--filename", EXAMPLES];
  await s.cluster.kubectl("apply", "--validate=strict", ...everyFile);
  await s.run();

  const all = { apiVersion: CFGATE_API, kind: "CloudflareDNS", metadata: { namespace: s.namespace } };
  const resources = await Promise.all((await s.kube.list<Dns>(all)).map((dns) => s.ready(dns)));
  const published = resources.flatMap(({ metadata, status }) =>
    s.zone.records
      .filter(({ comment }) => comment?.includes(`owner=${status?.ownerId},`))
      .map(({ name, type, content, proxied, ttl }) => [metadata.name, name, type, content, proxied, ttl]),
  );
  expect(published).toEqual([
    ["external-target", "status.example.com", "CNAME", "status.example.net", false, 300],
    ["external-target", "www.example.com", "A", "203.0.113.10", true, 1],
    ["gateway-target", "api.example.com", "A", "198.51.100.20", false, 300],
    ["gateway-target", "api.example.com", "AAAA", "2001:db8::20", false, 300],
    ["tunnel", "wiki.example.com", "CNAME", `${tunnel.id}.cfargotunnel.com`, true, 1],
  ]);

  // This takes the Secret and the tunnel away along with the resources that need them.
  await s.cluster.kubectl("delete", "--wait=false", ...everyFile);
  await Promise.all(resources.map((dns) => s.gone(dns)));
  expect(s.zone.records).toEqual([]);
});
