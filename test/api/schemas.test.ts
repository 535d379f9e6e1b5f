import { expect, test } from "vitest";
import { specSchema } from "../../src/api/spec.ts";
import { tunnelSchema } from "../../src/api/tunnel.ts";
import { base } from "./spec-cases.ts";

test("a default needs its parent, so only the policy is filled in on the smallest spec", () => {
  expect(specSchema.parse(base)).toEqual({ ...base, policy: "sync" });
});

test("an empty parent gets its defaults", () => {
  const spec = specSchema.parse({
    ...base,
    cloudflare: { ...base.cloudflare, secretKeys: {} },
    source: { gatewayRoutes: {} },
    defaults: {},
    ownership: { txtRecord: {}, comment: {} },
    safety: {},
  });
  expect(spec).toEqual({
    ...base,
    cloudflare: { ...base.cloudflare, secretKeys: { apiToken: "CLOUDFLARE_API_TOKEN" } },
    source: { gatewayRoutes: { enabled: true } },
    defaults: { proxied: true, ttl: 1 },
    ownership: { txtRecord: { prefix: "_cfgate" }, comment: { enabled: false, template: "managed by cfgate" } },
    safety: { applyPolicy: "Automatic" },
    policy: "sync",
  });
});

test("a stored spec is read even if it breaks a rule or has a newer field", () => {
  const { zones } = base;
  expect(specSchema.parse({ zones, newer: true })).toEqual({ zones, policy: "sync" });
});

test("a tunnel is read without the fields of its operator", () => {
  const tunnel = tunnelSchema.parse({
    metadata: { name: "edge" },
    spec: { tunnel: { name: "edge" }, cloudflared: { replicas: 2 } },
    status: { tunnelDomain: "id.cfargotunnel.com", replicas: 2 },
  });
  expect(tunnel.spec).toEqual({ tunnel: { name: "edge" } });
  expect(tunnel.status).toEqual({ tunnelDomain: "id.cfargotunnel.com" });
});
