import { describe, expect, test } from "vitest";
import { hostnames } from "../support/manifests.ts";
import {
  type Annotations,
  APP,
  desire,
  gateway,
  HOSTNAME,
  listener,
  outcome,
  PROXIED,
  PUBLISHED,
  route,
  routesWith,
  TARGET,
  TTL,
  VIA_GATEWAYS,
  warningsOf,
} from "./objects.ts";

const DIRECT = { defaults: { proxied: false, ttl: 120 } };

function annotated(annotations: Annotations, spec = {}) {
  return desire(spec, [gateway(), route({ annotations })], { published: { [APP]: {} } });
}

test.for([
  ["300", 300],
  [" 300\r\n", 300],
  ["30s", 30],
  ["86400", 86_400],
  ["5m", 300],
  ["1H30M", 5400],
  ["90s", 90],
  ["auto", 1],
  ["Auto", 1],
  ["1", 1],
] as const)("the TTL %j is %i", ([text, ttl]) => {
  expect(outcome(annotated({ [TTL]: text }, DIRECT))).toBe(`${TARGET} direct ${ttl}`);
});

test.for(["true", "TRUE", " True ", "1", "yes", "Yes"])("%j turns the proxy on", (text) => {
  expect(outcome(annotated({ [PROXIED]: text }, DIRECT))).toBe(PUBLISHED);
});

test.for(["false", "False\n", "0", "no", "NO"])("%j turns the proxy off", (text) => {
  expect(outcome(annotated({ [PROXIED]: text }))).toBe(`${TARGET} direct 1`);
});

test.for([
  ...["", "0", "-60", "60.5", "1e3", "0x100", "1500ms", "soon"].map((text) => [TTL, text, "30 to 86400"]),
  ...["", "on", "t", "flase", "constructor"].map((text) => [PROXIED, text, "true, false, 1, 0, yes or no"]),
  [HOSTNAME, "", "separated by commas"],
  [HOSTNAME, "a_b.example.com", "no underscores"],
  [HOSTNAME, "a.example.com b.example.com", "as in app.example.com"],
  [HOSTNAME, "192.0.2.1", "is an IP address"],
] as [string, string, string][])(
  "%s: %j fails the name, quotes the value and says what is accepted",
  ([key, text, advice]) => {
    const desired = annotated({ [key]: text });
    expect(outcome(desired)).toContain(`Failed: annotation ${key}: "${text}"`);
    expect(outcome(desired)).toContain(advice);
    expect(warningsOf(desired)).toEqual(["InvalidValue infra/app"]);
  },
);

test("the hostname annotation replaces spec.hostnames, and is still intersected with the listener", () => {
  const annotations = { [HOSTNAME]: " A.Dev.example.com.,\r\nb.dev.example.com, c.example.com," };
  const parent = gateway({ listeners: [listener({ hostname: "*.dev.example.com" })] });
  for (const stated of [[], ["spec.dev.example.com"]]) {
    const { names } = desire({}, [parent, route({ hostnames: stated, annotations })]);
    expect([...names.keys()]).toEqual(["a.dev.example.com", "b.dev.example.com"]);
  }
});

test.for(["2", "29", "86401", "2d"])(
  "the TTL %j fails an unproxied name, and does not matter to a proxied one",
  (text) => {
    expect(outcome(annotated({ [TTL]: text }, DIRECT))).toMatch(/^Failed: cfgate.io\/ttl of HTTPRoute .* 30 to 86400/);
    expect(outcome(annotated({ [TTL]: text }))).toBe(PUBLISHED);
  },
);

test("a bad item in a hostname list fails alone, and holds the name that it may stand for", () => {
  const desired = annotated({ [HOSTNAME]: "good.example.com, a_pp.example.com, b@d" });
  expect(outcome(desired, "good.example.com")).toBe(PUBLISHED);
  expect(outcome(desired, "a_pp.example.com")).toMatch(/^Failed: .*no underscores/);
  expect(outcome(desired)).toMatch(/^Failed: .*a_pp/);
  expect(warningsOf(desired)).toEqual(Array(2).fill("InvalidValue infra/app"));
});

test("an IP address among a route's hostnames gets a Warning, and holds nothing", () => {
  const objects = [gateway(), route({ hostnames: ["good.example.com", "192.0.2.7"] })];
  const desired = desire({}, objects, { published: { [APP]: {} } });
  expect([...desired.names.keys()]).toEqual(["good.example.com"]);
  expect(desired.warnings).toMatchObject([{ message: expect.stringContaining("192.0.2.7") }]);
});

test.for([
  [256, 256],
  [257, 1],
])("a route that asks for %i names has %i", ([count = 0, expected]) => {
  const desired = annotated({ [HOSTNAME]: [APP, ...hostnames(count - 1)].join() });
  expect(desired.names.size).toBe(expected);
  expect(outcome(desired)).toMatch(count > 256 ? /^Failed: .*257 names.*256/ : PUBLISHED);
});

test("a route can never choose a target", () => {
  const annotations = { "cfgate.io/target": "192.0.2.66", "external-dns.kubernetes.io/target": "192.0.2.66" };
  const options = { externalDnsAnnotations: true, gatewayRefs: [{ name: "gw" }] };
  const objects = [gateway({ addresses: ["192.0.2.1"] }), route({ annotations })];
  expect(outcome(desire(routesWith(options), objects))).toBe(PUBLISHED);
  expect(outcome(desire({ ...VIA_GATEWAYS, ...routesWith(options) }, objects))).toBe("192.0.2.1 proxied 1");
});

describe.for(["external-dns.kubernetes.io", "external-dns.alpha.kubernetes.io"])("annotations under %s", (prefix) => {
  const reading = routesWith({ externalDnsAnnotations: true, gatewayRefs: [{ name: "gw" }] });
  const theirs = {
    [`${prefix}/hostname`]: "extra.example.com.",
    [`${prefix}/ttl`]: "2m",
    [`${prefix}/cloudflare-proxied`]: "F",
  };

  test("are ignored unless the resource asks", () => {
    expect([...annotated(theirs).names.keys()]).toEqual([APP]);
    expect(outcome(annotated(theirs))).toBe(PUBLISHED);
  });

  test("add names and set the proxy and the TTL", () => {
    const desired = annotated(theirs, reading);
    expect([outcome(desired), outcome(desired, "extra.example.com")]).toEqual(Array(2).fill(`${TARGET} direct 120`));
  });

  test("lose to cfgate.io's, even when invalid", () => {
    const desired = annotated({ ...theirs, [`${prefix}/ttl`]: "soon", [HOSTNAME]: APP, [TTL]: "600" }, reading);
    expect([...desired.names.keys()]).toEqual([APP]);
    expect(outcome(desired)).toBe(`${TARGET} direct 600`);
  });

  const [EXTRA, WILDCARD] = ["extra.example.com", "*.example.com"];
  test.for<[string[], Annotations, string[]]>([
    [[APP], { controller: "none" }, []],
    [[APP], { controller: " DNS-Controller " }, [APP]],
    [[], { hostname: EXTRA }, [EXTRA]],
    [[APP], { hostname: EXTRA, "gateway-hostname-source": "annotation-only" }, [EXTRA]],
    [[], { "gateway-hostname-source": "Annotation-Only" }, []],
    [[APP], { hostname: EXTRA, "gateway-hostname-source": "defined-hosts-only" }, [APP]],
    [[], { hostname: EXTRA, "gateway-hostname-source": "defined-hosts-only" }, [WILDCARD]],
  ])("on a route for %j, %j publishes %j", ([stated, values, expected]) => {
    const annotations = Object.fromEntries(Object.entries(values).map(([name, text]) => [`${prefix}/${name}`, text]));
    const objects = [
      gateway({ listeners: [listener({ hostname: WILDCARD })] }),
      route({ hostnames: stated, annotations }),
    ];
    const desired = desire(reading, objects);
    expect([[...desired.names.keys()], desired.warnings]).toEqual([expected, []]);
  });

  test("hold the names when the hostname source is mistyped", () => {
    const desired = annotated({ [`${prefix}/gateway-hostname-source`]: "annotations-only" }, reading);
    expect(outcome(desired)).toMatch(/^Failed: .*annotation-only or defined-hosts-only/);
  });

  test("give a Gateway its target", () => {
    const objects = [
      gateway({ addresses: ["192.0.2.1"], annotations: { [`${prefix}/target`]: "192.0.2.2" } }),
      route(),
    ];
    expect(outcome(desire({ ...VIA_GATEWAYS, ...reading }, objects))).toBe("192.0.2.2 proxied 1");
    expect(outcome(desire(VIA_GATEWAYS, objects))).toBe("192.0.2.1 proxied 1");
  });
});
