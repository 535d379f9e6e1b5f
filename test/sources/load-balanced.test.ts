import { describe, expect, test } from "vitest";
import {
  APP,
  desire,
  type Fields,
  gateway,
  HOSTNAME,
  ingress,
  type Manifest,
  outcome,
  PROXIED,
  PUBLISHED,
  reading,
  route,
  service,
  warningsOf,
} from "./objects.ts";

const THEIRS = "external-dns.alpha.kubernetes.io";
const AT_BALANCER = "192.0.2.1 proxied 1";

describe("an Ingress", () => {
  const published = { published: { [APP]: { kind: "Ingress" } } };
  const of = (options: Fields, ...objects: Manifest[]) => desire(reading({ ingresses: options }), objects, published);
  const classed = (ingressClassName: string, annotations = {}) => ingress({ spec: { ingressClassName }, annotations });
  const oldClass = { "kubernetes.io/ingress.class": "public" };
  const onlyPublic = { ingressClassNames: ["public"] };

  test.for<[string, Fields, Manifest, string]>([
    ["follows its load balancer", {}, ingress(), AT_BALANCER],
    ["prefers addresses to a hostname", {}, ingress({ addresses: ["lb.example.net", "192.0.2.1"] }), AT_BALANCER],
    ["is held with no address", {}, ingress({ addresses: [] }), "Pending: Ingress infra/app has no address"],
    ["counts with a listed class", onlyPublic, classed("public"), AT_BALANCER],
    ["counts with the old class annotation", onlyPublic, ingress({ annotations: oldClass }), AT_BALANCER],
    ["goes by the field before the annotation", onlyPublic, classed("internal", oldClass), "nothing"],
    ["does not count with a similar class", { ingressClassNames: ["nginx"] }, classed("inginx"), "nothing"],
    ["is held by a list in one item", { ingressClassNames: ["a,public"] }, classed("public"), "each on its own"],
    ["passes a selector", { labelSelector: "dns in (on)" }, ingress({ labels: { dns: "on" } }), AT_BALANCER],
    ["fails a selector", { annotationSelector: "!a" }, ingress({ annotations: { a: "b" } }), "nothing"],
    ["is held by a broken selector", { labelSelector: "dns in on" }, ingress(), "Pending: labelSelector"],
    [
      "does not count with a similar label",
      { labelSelector: "env=prod" },
      ingress({ labels: { env: "pprod" } }),
      "nothing",
    ],
    [
      "leaves a private address out of a proxied name",
      {},
      ingress({ addresses: ["10.0.0.5", "192.0.2.1", "fd00::1"] }),
      AT_BALANCER,
    ],
    ["fails with private addresses alone", {}, ingress({ addresses: ["10.0.0.5", "10.0.0.6"] }), "private address"],
    [
      "keeps a private address in an unproxied name",
      {},
      ingress({ addresses: ["10.0.0.5", "192.0.2.1"], annotations: { [PROXIED]: "false" } }),
      "10.0.0.5,192.0.2.1 direct",
    ],
    [
      "fails with a private address that it states",
      { allowCustomTarget: true },
      ingress({ annotations: { "cfgate.io/target": "192.0.2.9,10.0.0.5" } }),
      "private address",
    ],
    ["can opt out", {}, ingress({ annotations: { "cfgate.io/ignore": " True" } }), "nothing"],
    ["fails with a mistyped opt-out", {}, ingress({ annotations: { "cfgate.io/ignore": "ture" } }), "Failed"],
    ["fails when malformed", {}, ingress({ spec: { rules: "app" } }), "Failed: the Ingress is malformed"],
    ["cannot choose a target", {}, ingress({ annotations: { "cfgate.io/target": "192.0.2.9" } }), "allowCustomTarget"],
    [
      "chooses a target where that is allowed",
      { allowCustomTarget: true, externalDnsAnnotations: true },
      ingress({ annotations: { [`${THEIRS}/target`]: "Edge.example.net." } }),
      "edge.example.net proxied 1",
    ],
    [
      "follows ingress-hostname-source",
      { externalDnsAnnotations: true },
      ingress({ annotations: { [`${THEIRS}/ingress-hostname-source`]: "annotation-only" } }),
      "nothing",
    ],
  ])("%s", ([, options, object, expected]) => {
    expect(outcome(of(options, object))).toContain(expected);
  });

  test("gives the hosts of rules and TLS blocks, and a wildcard only from a rule", () => {
    const spec = { rules: [{ host: "*.a.example.com" }, {}], tls: [{ hosts: ["b.example.com", "*.example.com"] }] };
    expect([...of({}, ingress({ spec })).names.keys()]).toEqual(["*.a.example.com", "b.example.com"]);
  });

  test("takes the resource's target where it has one, and then needs no address", () => {
    expect(outcome(desire({ source: { ingresses: {} } }, [ingress({ addresses: [] })]))).toBe(PUBLISHED);
  });

  test("unites its addresses with those of its namespace only", () => {
    const others = [
      ingress({ name: "b", day: 2, addresses: ["2001:db8::1"] }),
      ingress({ namespace: "team", addresses: ["192.0.2.66"], annotations: { [PROXIED]: "false" } }),
    ];
    const desired = of({}, ingress({ day: 3 }), ...others);
    expect([outcome(desired), warningsOf(desired)]).toEqual([
      "192.0.2.1,2001:db8::1 proxied 1",
      ["HostnameTaken team/app"],
    ]);
  });

  test("keeps a name from a newer route until it opts out", () => {
    const spec = { gatewayTarget: {}, source: { ingresses: {}, gatewayRoutes: { gatewayRefs: [{ name: "gw" }] } } };
    const routed = [gateway({ addresses: ["192.0.2.2"] }), route({ day: 2 })];
    const beside = (annotations = {}) => outcome(desire(spec, [...routed, ingress({ annotations })], published));
    expect([beside(), beside({ "cfgate.io/ignore": "true" })]).toEqual([AT_BALANCER, "192.0.2.2 proxied 1"]);
  });

  test("holds its names while the kind cannot be read", () => {
    const desired = desire(reading({ ingresses: {} }), [], { ...published, unreadable: ["Ingress"] });
    expect(outcome(desired)).toContain("Pending: Ingress objects cannot be read");
  });
});

test.for<[string, Fields, Manifest, string]>([
  ["is unproxied", {}, service(), "192.0.2.1 direct 1"],
  ["is proxied if the source says so", { proxied: true }, service(), AT_BALANCER],
  ["is proxied if it says so", { proxied: false }, service({ annotations: { [PROXIED]: "yes" } }), AT_BALANCER],
  ["is held with no address", {}, service({ addresses: [] }), "Pending"],
  ["fails as a ClusterIP", {}, service({ spec: { type: "ClusterIP" } }), "Failed: a ClusterIP Service has no address"],
  ["cannot use externalIPs", {}, service({ spec: { externalIPs: ["192.0.2.9"] } }), "Failed: spec.externalIPs"],
  [
    "uses its ExternalName where that is allowed",
    { allowCustomTarget: true },
    service({ spec: { type: "ExternalName", externalName: "db.example.net." } }),
    "db.example.net direct 1",
  ],
  ["holds its names when they cannot be read", {}, service({ annotations: { [HOSTNAME]: " " } }), "is empty"],
])("a Service %s", ([, options, object, expected]) => {
  const desired = desire(reading({ services: options }), [object], { published: { [APP]: { kind: "Service" } } });
  expect(outcome(desired)).toContain(expected);
});

test.for<[Fields, string, string]>([
  [{ include: ["*.{namespace}.example.com"] }, "a.b.infra.example.com", AT_BALANCER],
  [{ include: ["*.{namespace}.example.com"] }, "a.team.example.com", "nothing"],
  [{ include: ["*.example.com"] }, "example.com", "nothing"],
  [{ include: [" App.Example.com. "] }, APP, AT_BALANCER],
  [{ include: ["*.example.com"], exclude: [APP] }, APP, "nothing"],
  [{ exclude: ["\\*.example.com"] }, APP, AT_BALANCER],
  [{ exclude: ["\\*.Example.com."] }, "*.example.com", "nothing"],
  [{ include: ["*.exmaple.com"] }, APP, "which is in no zone"],
  [{ exclude: ["app-*.example.com"] }, APP, "is not a name or *.name"],
  [{ include: ["{namespcae}.example.com"] }, "infra.example.com", "is not a name or *.name"],
])("with hostnameFilter %j, %s gives %s", ([hostnameFilter, host, expected]) => {
  const objects = [ingress({ spec: { rules: [{ host }] } })];
  const desired = desire(reading({ ingresses: {}, hostnameFilter }), objects, {
    published: { [host]: { kind: "Ingress" } },
  });
  expect(outcome(desired, host)).toContain(expected);
  if (expected === "nothing") expect(warningsOf(desired)).toEqual(["HostnameFiltered infra/app"]);
});

test("an exclusion that lies in no zone gets a Warning", () => {
  const desired = desire(reading({ ingresses: {}, hostnameFilter: { exclude: ["app.exmaple.com"] } }));
  expect(warningsOf(desired)).toEqual(["InvalidValue infra/dns"]);
});

test("a Service's name may have an underscore, and is then not proxied", () => {
  const name = "_acme-challenge.example.com";
  const desired = desire(reading({ services: { proxied: true } }), [service({ annotations: { [HOSTNAME]: name } })]);
  expect(outcome(desired, name)).toBe("192.0.2.1 direct 1");
});

describe("external-dns's annotations", () => {
  const COMPATIBLE = { externalDnsAnnotations: true, allowCustomTarget: true };
  const of = (annotations: Record<string, string>, externalDnsPrefix?: string) =>
    desire(reading({ ingresses: COMPATIBLE, externalDnsPrefix }), [ingress({ annotations })]);

  test.for([
    ["hostname", ""],
    ["hostname", " , "],
    ["target", " "],
    ["ttl", ""],
    ["ttl", "0"],
    ["ttl", "0s"],
    ["cloudflare-proxied", ""],
    ["ingress-hostname-source", ""],
  ])("%s: %j is no value", ([name, value = ""]) => {
    expect(outcome(of({ [`${THEIRS}/${name}`]: value }))).toBe(AT_BALANCER);
  });

  test("an empty one gives way to the other prefix, and an empty controller still opts out", () => {
    const targets = { "external-dns.kubernetes.io/target": "", [`${THEIRS}/target`]: "192.0.2.9" };
    expect([outcome(of(targets)), outcome(of({ [`${THEIRS}/controller`]: "" }))]).toEqual([
      "192.0.2.9 proxied 1",
      "nothing",
    ]);
  });

  test.for([
    [undefined, "192.0.2.7"],
    ["", "192.0.2.7"],
    [`${THEIRS}/`, "192.0.2.8"],
    ["dns.example.com/", "192.0.2.9"],
  ])("with externalDnsPrefix %j, the target is %s", ([prefix, target]) => {
    const desired = of(
      {
        "external-dns.kubernetes.io/target": "192.0.2.7",
        [`${THEIRS}/target`]: "192.0.2.8",
        "dns.example.com/target": "192.0.2.9",
      },
      prefix,
    );
    expect([outcome(desired), desired.warnings]).toEqual([`${target} proxied 1`, []]);
  });

  test("a stated prefix reaches Services and Gateways", () => {
    const gatewayRoutes = { ...COMPATIBLE, gatewayRefs: [{ name: "gw" }] };
    const source = { services: COMPATIBLE, gatewayRoutes, externalDnsPrefix: "dns.example.com/" };
    const annotations = { "dns.example.com/hostname": "db.example.com" };
    const desired = desire({ gatewayTarget: {}, source }, [
      { ...service(), metadata: { name: "db", namespace: "infra", annotations } },
      gateway({ annotations: { "dns.example.com/target": "192.0.2.9" } }),
      route(),
    ]);
    expect([outcome(desired), outcome(desired, "db.example.com")]).toEqual([
      "192.0.2.9 proxied 1",
      "192.0.2.1 direct 1",
    ]);
  });
});
