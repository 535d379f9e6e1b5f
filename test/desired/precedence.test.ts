import { describe, expect, test } from "vitest";
import { keyOf } from "../../src/api/metadata.ts";
import {
  APP,
  type Desired,
  desire,
  gateway,
  HOSTNAME,
  listener,
  ON_GATEWAY,
  ON_SECOND,
  outcome,
  PROXIED,
  PUBLISHED,
  type RouteOptions,
  route,
  TARGET,
  TTL,
  VIA_GATEWAYS,
  warningsOf,
} from "../sources/objects.ts";

const OFF = { [PROXIED]: "false" };
const BROKEN = { [TTL]: "soon" };
const GATEWAY = gateway({ listeners: [listener(), listener({ name: "tls", protocol: "TLS" })] });

function sourceOf({ names }: Desired): string | undefined {
  const source = names.get(APP)?.source;
  return source && keyOf(source);
}

describe("within one namespace", () => {
  test.for<[string, RouteOptions, RouteOptions, string, string]>([
    ["the oldest route wins", { day: 2 }, { day: 1 }, "b", PUBLISHED],
    ["the name breaks a tie", { annotations: OFF }, { annotations: { [PROXIED]: "true" } }, "a", `${TARGET} direct 1`],
    ["a stated setting beats a default", {}, { day: 2, annotations: OFF }, "a", `${TARGET} direct 1`],
    [
      "each setting is decided on its own",
      { annotations: { [TTL]: "60" } },
      { day: 2, annotations: OFF },
      "a",
      `${TARGET} direct 60`,
    ],
    ["a valid route beats an invalid one", { annotations: { ...OFF, ...BROKEN } }, { day: 2 }, "b", PUBLISHED],
    ["a valid route beats a rejected one", { annotations: OFF, rejectedBy: [ON_GATEWAY] }, { day: 2 }, "b", PUBLISHED],
    ["a TLSRoute keeps a shared name off the proxy", {}, { day: 2, kind: "TLSRoute" }, "a", `${TARGET} direct 1`],
  ])("%s", ([, a, b, winner, expected]) => {
    const routes = [route({ name: "a", ...a }), route({ name: "b", ...b })];
    for (const order of [routes, routes.toReversed()]) {
      const desired = desire({}, [GATEWAY, ...order]);
      expect([sourceOf(desired), outcome(desired)]).toEqual([`infra/${winner}`, expected]);
    }
  });

  test("a route whose setting is overruled is told, and one that agrees is not", () => {
    const routes = ["60", "120", "1m"].map((ttl, i) =>
      route({ name: `r${i}`, day: i + 1, annotations: { ...OFF, [TTL]: ttl } }),
    );
    expect(warningsOf(desire({}, [GATEWAY, ...routes]))).toEqual(["SettingIgnored infra/r1"]);
  });

  test("the oldest valid route supplies the targets", () => {
    const gateways = [gateway({ addresses: ["192.0.2.1"] }), gateway({ name: "gw2", addresses: ["192.0.2.2"] })];
    const desired = desire(VIA_GATEWAYS, [
      ...gateways,
      route({ day: 2 }),
      route({ name: "old", parentRefs: [ON_SECOND] }),
    ]);
    expect(outcome(desired)).toBe("192.0.2.2 proxied 1");
    expect(warningsOf(desired)).toEqual(["SettingIgnored infra/app"]);
  });
});

describe("between namespaces", () => {
  const published = { [APP]: { namespace: "shop" } };
  const tenant = (options?: RouteOptions) => route({ namespace: "tenant", day: 1, ...options });
  const shop = (options?: RouteOptions) => route({ namespace: "shop", day: 5, ...options });

  test("an unpublished name goes to the oldest route's, and the other is told", () => {
    const desired = desire({}, [GATEWAY, shop({ annotations: OFF }), tenant()]);
    expect([sourceOf(desired), outcome(desired)]).toEqual(["tenant/app", PUBLISHED]);
    expect(warningsOf(desired)).toEqual(["HostnameTaken shop/app"]);
  });

  test.for<RouteOptions>([
    { annotations: OFF },
    { annotations: BROKEN },
    { rejectedBy: [ON_GATEWAY] },
    { kind: "TLSRoute" },
  ])("an older route with %j can neither change nor hold a name that is published for another", (options) => {
    const desired = desire({}, [GATEWAY, tenant(options), shop()], { published });
    expect([sourceOf(desired), outcome(desired)]).toEqual(["shop/app", PUBLISHED]);
  });

  test("the name stays in its namespace when another route there asks for it", () => {
    expect(sourceOf(desire({}, [GATEWAY, tenant(), shop({ name: "renamed" })], { published }))).toBe("shop/renamed");
  });

  test.for<RouteOptions>([
    { annotations: BROKEN },
    { annotations: { [HOSTNAME]: "a b" } },
    { rejectedBy: [ON_GATEWAY] },
  ])("a mistake such as %j does not hand the name over", (options) => {
    const desired = desire({}, [GATEWAY, tenant(), shop(options)], { published });
    expect([sourceOf(desired), desired.names.get(APP)?.state]).toEqual(["shop/app", "held"]);
  });

  test("nor does a kind that cannot be read", () => {
    const desired = desire({}, [GATEWAY, tenant()], {
      published: { [APP]: { kind: "GRPCRoute", namespace: "shop" } },
      unreadable: ["GRPCRoute"],
    });
    expect([sourceOf(desired), desired.names.get(APP)?.state]).toEqual(["shop/app", "held"]);
  });

  test("once its namespace stops asking, the oldest route's takes it", () => {
    const routes = [shop({ hostnames: ["new.example.com"] }), route({ day: 2 }), tenant()];
    expect(sourceOf(desire({}, [GATEWAY, ...routes], { published }))).toBe("tenant/app");
  });
});
