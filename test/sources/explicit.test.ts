import { expect, test } from "vitest";
import {
  APP,
  desire,
  type Fields,
  gateway,
  outcome,
  PROXIED,
  PUBLISHED,
  route,
  TARGET,
  TUNNEL_DOMAIN,
  VIA_TUNNEL,
  warningsOf,
} from "./objects.ts";

function entries(explicit: Fields[], spec: Fields = {}) {
  return desire({ source: { explicit: explicit.map((entry) => ({ hostname: APP, ...entry })) }, ...spec });
}

test.for<[Fields, Fields, string]>([
  [{}, {}, PUBLISHED],
  [{ hostname: " App.Example.COM. " }, { zones: [{ name: "EXAMPLE.com." }] }, PUBLISHED],
  [{ target: "" }, {}, PUBLISHED],
  [{ target: "192.0.2.1" }, {}, "192.0.2.1 proxied 1"],
  [{ target: "2001:DB8:0::1" }, {}, "2001:db8::1 proxied 1"],
  [{ target: "10.0.0.1", proxied: false }, {}, "10.0.0.1 direct 1"],
  [{}, VIA_TUNNEL, `${TUNNEL_DOMAIN} proxied 1`],
  [{ target: "{{ .TunnelDomain }}" }, VIA_TUNNEL, `${TUNNEL_DOMAIN} proxied 1`],
  [{ target: "{{.TunnelDomain}}" }, VIA_TUNNEL, `${TUNNEL_DOMAIN} proxied 1`],
  [{ target: TARGET }, { externalTarget: { type: "A", value: "wrong" } }, PUBLISHED],
])("the entry %j under %j is %s", ([entry, spec, expected]) => {
  expect(outcome(entries([entry], spec))).toBe(expected);
});

test.for<[Fields, Fields, RegExp]>([
  [{ target: "192.0.2" }, {}, /explicit\[0\]\.target: "192.0.2" is not/],
  [{ target: "{{ .TunnelDomain }}" }, {}, /needs spec\.tunnelRef/],
  [{ target: "{{ .Tunnel }}" }, VIA_TUNNEL, /"{{ .Tunnel }}" is not/],
  [{ target: "APP.example.com." }, {}, /itself/],
  [{ target: "10.0.0.1" }, {}, /cannot proxy the private address 10\.0\.0\.1/],
  [{}, { externalTarget: { type: "AAAA", value: "fd00::1" } }, /cannot proxy the private address fd00::1/],
  [{}, { externalTarget: { type: "A", value: TARGET } }, /type is A, .* needs type CNAME/],
  [{}, { externalTarget: { type: "CNAME", value: "192.0.2.1" } }, /type is CNAME, .* needs type A$/],
  [{}, { externalTarget: { type: "A", value: "2001:db8::1" } }, /needs type AAAA/],
  [{}, { zones: [{ name: "example.org" }] }, /in no configured zone/],
  [
    {},
    { gatewayTarget: {}, source: { explicit: [{ hostname: APP }], gatewayRoutes: { gatewayRefs: [{ name: "gw" }] } } },
    /own target/,
  ],
])("the entry %j under %j is Failed: %s", ([entry, spec, reason]) => {
  expect(outcome(entries([entry], spec))).toMatch(/^Failed: /);
  expect(outcome(entries([entry], spec))).toMatch(reason);
});

test("a malformed hostname fails its own entry and no other", () => {
  const desired = entries([{}, { hostname: "my app.example.com" }]);
  expect(outcome(desired)).toBe(PUBLISHED);
  expect(outcome(desired, "my app.example.com")).toContain('Failed: spec.source.explicit[1].hostname: "my app');
});

test("a name fails when its claim's name would pass 253 characters, unless no claim is written", () => {
  const ofLength = (length: number, spec?: Fields) => {
    const hostname = `${`${"a".repeat(63)}.`.repeat(3)}${"b".repeat(length - 204)}.example.com`;
    return outcome(entries([{ hostname }], spec), hostname);
  };
  expect(ofLength(245)).toBe(PUBLISHED);
  expect(ofLength(246)).toMatch(/^Failed: .*253/);
  expect(ofLength(253, { ownership: { txtRecord: { enabled: false } } })).toBe(PUBLISHED);
});

test.for<[Fields, boolean | undefined, Fields | undefined, string]>([
  [{}, undefined, undefined, "proxied 1"],
  [{}, undefined, { proxied: false }, "direct 1"],
  [{}, true, { proxied: false }, "proxied 1"],
  [{}, false, { proxied: true, ttl: 120 }, "direct 120"],
  [{ proxied: true, ttl: 300 }, false, { proxied: false, ttl: 120 }, "proxied 1"],
  [{ proxied: false, ttl: 300 }, true, { ttl: 120 }, "direct 300"],
  [{ proxied: false, ttl: 1 }, undefined, { ttl: 120 }, "direct 1"],
])(
  "the entry %j, in a zone with proxied %s and with the defaults %j, is %s",
  ([entry, proxied, defaults, expected]) => {
    const zones = [
      { name: "example.org", proxied: false },
      { name: "Example.com.", proxied },
    ];
    expect(outcome(entries([entry], { zones, defaults }))).toBe(`${TARGET} ${expected}`);
  },
);

test.for<Fields>([
  {},
  { hostname: "APP.example.com." },
  { target: "Origin.example.net.", proxied: true },
  { ttl: 300 },
])("an entry merges with %j, which comes to the same record", (twin) => {
  expect(outcome(entries([{}, twin]))).toBe(PUBLISHED);
});

test.for<[Fields, Fields]>([
  [{}, { proxied: false }],
  [{ target: "192.0.2.1" }, {}],
  [{ target: "other.example.net" }, {}],
  [{ target: "192.0.2.1" }, { target: "2001:db8::1", proxied: false }],
  [{ proxied: false, ttl: 60 }, { proxied: false }],
  [{}, { target: "not a target" }],
])("the entries %j and %j fail their name, in either order", ([a, b]) => {
  expect(outcome(entries([a, b]))).toMatch(/^Failed: /);
  expect(outcome(entries([b, a]))).toMatch(/^Failed: /);
});

test("entries for one name unite their addresses", () => {
  const targets = ["2001:DB8::1", "192.0.2.2", "192.0.2.1", "192.0.2.2"].map((target) => ({ target }));
  expect(outcome(entries(targets))).toBe("192.0.2.1,192.0.2.2,2001:db8::1 proxied 1");
});

test.for<[Fields, string]>([
  [{ hostname: "s1._domainkey.example.com" }, "direct"],
  [{ hostname: "_acme-challenge.example.com" }, "direct"],
  [{ hostname: "_acme-challenge.example.com", proxied: true }, "proxied"],
  [{ hostname: "my_host.example.com" }, "proxied"],
])("whatever the zone's default, %j is %s", ([entry, expected]) => {
  const desired = desire({ zones: [{ name: "example.com", proxied: true }], source: { explicit: [entry] } });
  expect(outcome(desired, String(entry.hostname))).toContain(expected);
});

test.for([
  ["app.example.con", /^Pending: .*app\.example\.con/],
  ["app..example.com", /^Pending/],
  ["https://app.example.com/", /^Pending/],
  ["app", /^Pending/],
  ["other.example.org", /^Pending: .*other\.example\.org/],
  ["other.example.com", /^nothing/],
] as const)("an entry that is changed to %j leaves the published name as %s", ([hostname, expected]) => {
  const published = { [APP]: { kind: "CloudflareDNS", name: "dns" } };
  expect(outcome(desire({ source: { explicit: [{ hostname }] } }, [], { published }))).toMatch(expected);
});

test.for<[Fields, RegExp, string[]]>([
  [{ target: "192.0.2.1" }, /^192\.0\.2\.1 proxied/, ["HostnameTaken infra/app"]],
  [{ target: "not a target" }, /^Failed/, ["HostnameTaken infra/app"]],
  [{ proxied: false }, /direct/, []],
])("the entry %j beats a route, which is told if it asked for something else", ([entry, expected, warnings]) => {
  const source = { explicit: [{ hostname: APP, ...entry }], gatewayRoutes: {} };
  const desired = desire({ source }, [gateway(), route({ annotations: { [PROXIED]: "false" } })]);
  expect(outcome(desired)).toMatch(expected);
  expect(desired.names.get(APP)?.source).toMatchObject({ kind: "CloudflareDNS", namespace: "infra", name: "dns" });
  expect(warningsOf(desired)).toEqual(warnings);
});
