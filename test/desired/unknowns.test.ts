// Unknown is not empty.
import { expect, test } from "vitest";
import type { Kind } from "../../src/api/kinds.ts";
import {
  APP,
  desire,
  type Fields,
  gateway,
  HOME,
  HOSTNAME,
  listener,
  listenerSet,
  type Manifest,
  ON_GATEWAY,
  ON_SECOND,
  outcome,
  PUBLISHED,
  route,
  routesWith,
  TTL,
  VIA_GATEWAYS,
  VIA_TUNNEL,
} from "../sources/objects.ts";

const published = { [APP]: {} };
const admitting = (namespaces: Fields) => gateway({ listeners: [listener({ allowedRoutes: { namespaces } })] });
const onSet = route({ parentRefs: [{ kind: "ListenerSet", name: "set" }] });
const inTeam = [
  gateway({ namespace: "team", annotations: { "cfgate.io/tunnel-ref": "infra/tunnel" } }),
  route({ parentRefs: [{ name: "gw", namespace: "team" }] }),
];

test.for<[string, Fields, Manifest[], RegExp, Kind?]>([
  [
    "a parent's rejection",
    {},
    [gateway(), route({ rejectedBy: [ON_GATEWAY] })],
    /^Pending: .*Accepted=False.*UnsupportedValue/,
  ],
  ["a Gateway with no address", VIA_GATEWAYS, [gateway(), route()], /^Pending: .*no address/],
  [
    "a Gateway with a garbled address",
    VIA_GATEWAYS,
    [gateway({ addresses: ["<pending>"] }), route()],
    /^Failed: .*"<pending>"/,
  ],
  ["a malformed route", {}, [gateway(), route({ hostnames: APP })], /^Failed: .*spec\.hostnames/],
  ["an invalid spec.hostnames", {}, [gateway(), route({ hostnames: ["a b"] })], /^Failed: spec\.hostnames: "a b"/],
  ["a malformed Gateway", {}, [gateway({ listeners: "web" }), route()], /^Failed: Gateway infra\/gw is malformed/],
  [
    "a malformed ListenerSet",
    {},
    [gateway(), listenerSet(HOME, { listeners: 1 }), onSet],
    /^Failed: ListenerSet infra\/set is malformed/,
  ],
  [
    "an invalid listener hostname",
    {},
    [gateway({ listeners: [listener({ hostname: "a b" })] }), route()],
    /^Failed: .*"a b"/,
  ],
  ["a mistyped from", {}, [admitting({ from: "all" }), route()], /^Failed: .*"all", not All/],
  ["a missing selector", {}, [admitting({ from: "Selector" }), route()], /^Failed: .*no selector/],
  [
    "a mistyped operator",
    {},
    [admitting({ from: "Selector", selector: { matchExpressions: [{ key: "a", operator: "in" }] } }), route()],
    /^Failed: .*"in" is not In/,
  ],
  [
    "a namespace that a listener needs and the cache lacks",
    {},
    [admitting({ from: "Selector", selector: {} }), route()],
    /^Pending: .*namespace infra/,
  ],
  [
    "a namespace that the resource needs and the cache lacks",
    routesWith({ namespaceSelector: { matchLabels: { a: "b" } } }),
    [gateway(), route()],
    /^Pending: .*namespace infra/,
  ],
  [
    "a mistyped tunnel-ref",
    VIA_TUNNEL,
    [gateway({ annotations: { "cfgate.io/tunnel-ref": "a/b/c" } }), route()],
    /^Failed: .*"a\/b\/c" is not name or namespace\/name/,
  ],
  ["unreadable routes", {}, [gateway()], /^Pending: HTTPRoute objects cannot be read/, "HTTPRoute"],
  ["unreadable Gateways", {}, [route()], /^Pending: Gateway objects cannot be read/, "Gateway"],
  ["unreadable ListenerSets", {}, [gateway(), onSet], /^Pending: ListenerSet objects cannot be read/, "ListenerSet"],
  ["unreadable grants", VIA_TUNNEL, inTeam, /^Pending: ReferenceGrant objects cannot be read/, "ReferenceGrant"],
])("%s holds a published name", ([, spec, objects, expected, kind]) => {
  const desired = desire(spec, objects, { published, unreadable: kind && [kind] });
  expect(outcome(desired)).toMatch(expected);
  expect(desired.names.get(APP)?.source).toMatchObject({ kind: "HTTPRoute", namespace: HOME, name: "app" });
});

test.for<[string, Manifest[]]>([
  ["the route is gone", [gateway()]],
  ["the route has other names", [gateway(), route({ hostnames: ["new.example.com"], annotations: { [TTL]: "soon" } })]],
  ["a rejected route no longer attaches by spec", [admitting({ from: "None" }), route({ rejectedBy: [ON_GATEWAY] })]],
  [
    "a route with a bad annotation no longer attaches",
    [admitting({ from: "None" }), route({ annotations: { [HOSTNAME]: "a b" } })],
  ],
  ["only another route is unreadable", [gateway(), route({ name: "other", annotations: { [HOSTNAME]: "a b" } })]],
])("nothing holds a published name when %s", ([, objects]) => {
  const desired = desire({}, objects, { published });
  expect(outcome(desired)).toBe("nothing");
  expect(desired.unreadableHold).toBeUndefined();
});

const sourceless = { hostname: "old.example.com", type: "A", target: "192.0.2.1", proxied: false };
const source = { kind: "HTTPRoute", namespace: HOME, name: "old" };
const intent = { zoneId: "zone", hostname: APP, type: "A", operationId: "0123456789" };

test.for([
  ["was cut", { syncedRecords: 1200 }, true],
  ["records no sources", { records: [{ ...sourceless, status: "Synced" }] }, true],
  ["may have missed a write", { pendingWrites: [intent] }, true],
  ["is whole", { records: [{ ...sourceless, status: "Synced", source }], syncedRecords: 1 }, false],
] as const)(
  "an unreadable route hurts no other, and names of unknown source when the report %s",
  ([, status, held]) => {
    const objects = [gateway(), route(), route({ name: "bad", annotations: { [HOSTNAME]: "a b" } })];
    const desired = desire({}, objects, { status });
    expect(outcome(desired)).toBe(PUBLISHED);
    expect(outcome(desired, "unlisted.example.com").includes("HTTPRoute infra/bad")).toBe(held);
  },
);

test("a broken route that the filter leaves out holds nothing", () => {
  const desired = desire(routesWith({ annotationFilter: "dns" }), [gateway(), route({ hostnames: 7 })], { published });
  expect([outcome(desired), desired.warnings]).toEqual(["nothing", []]);
});

test("a kind that cannot be read holds deletions, but not publishing, and only where routes are read", () => {
  const desired = desire({}, [gateway(), route()], { unreadable: ["TLSRoute"] });
  expect(outcome(desired)).toBe(PUBLISHED);
  expect(desired.unreadableHold?.reason).toContain("TLSRoute");
  expect(desire({ source: {} }, [], { unreadable: ["TLSRoute"] }).unreadableHold).toBeUndefined();
});

test("one accepting parent is enough for a fixed target, while an address set needs them all", () => {
  const gateways = [gateway({ addresses: ["192.0.2.1"] }), gateway({ name: "gw2", addresses: ["192.0.2.2"] })];
  const parentRefs = [ON_GATEWAY, ON_SECOND];
  const halfRejected = [...gateways, route({ parentRefs, rejectedBy: [ON_SECOND] })];
  expect(outcome(desire({}, halfRejected))).toBe(PUBLISHED);
  expect(outcome(desire(VIA_GATEWAYS, halfRejected))).toMatch(/^Pending: Gateway infra\/gw2/);

  const halfBroken = [...gateways, gateway({ name: "gw2", listeners: 1 }), route({ parentRefs })];
  expect(outcome(desire({}, halfBroken))).toBe(PUBLISHED);
  expect(outcome(desire(VIA_GATEWAYS, halfBroken))).toMatch(/^Failed: Gateway infra\/gw2/);
});
