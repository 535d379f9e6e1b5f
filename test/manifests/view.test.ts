import { expect, test } from "vitest";
import { GATEWAY_API, listener, Manifests } from "../support/manifests.ts";
import { faults, load, yaml } from "./input.ts";

const make = new Manifests("web");
const APP = "app.example.com";
const objects = [make.dns(), make.gateway(), make.route("app", [APP])];
const read = (text, namespace = "default") => load(text, { namespace }).view;
const route = (spec, rest = {}) => ({ ...make.route("app"), spec, ...rest });

test.each([
  ["CRLF", yaml(...objects).replaceAll("\n", "\r\n")],
  ["CR", yaml(...objects).replaceAll("\n", "\r")],
  ["joined files with byte order marks", objects.map((object) => yaml(object)).join("---\n\ufeff")],
  ["JSON documents", objects.map((object) => JSON.stringify(object)).join("\n---\n")],
  ["a byte order mark", `\ufeff${yaml(...objects)}`],
  ["directives", objects.map((object) => `%YAML 1.1\n---\n${yaml(object)}...\n`).join("")],
  ["end markers alone", objects.map((object) => yaml(object)).join("...\n")],
  ["dashes inside a value", `${yaml(...objects)}--- # next\nkind: ConfigMap\ndata: |\n  ---\n  [\n---a: b\n`],
  ["a List", yaml({ apiVersion: "v1", kind: "List", items: objects })],
  ["JSON with tabs", JSON.stringify({ kind: "List", items: objects }, null, "\t")],
  ["a JSON array", JSON.stringify(objects)],
  ["empty documents", `---\n# Source: a.yaml\n---\n${yaml(...objects)}---\n\n---\nnull\n`],
  ["equal copies", yaml(...objects, ...objects)],
  ["an empty annotations field", yaml(make.dns({}, { annotations: null }), ...objects.slice(1))],
  ["a copied status", yaml({ ...make.dns({}, { uid: "u" }), status: { ownerId: "i/u" } }, ...objects.slice(1))],
  [
    "a typed list",
    yaml(...objects.slice(0, 2), {
      apiVersion: GATEWAY_API,
      kind: "HTTPRouteList",
      items: [{ ...objects[2], apiVersion: undefined, kind: undefined }],
    }),
  ],
  [
    "unrelated kinds",
    `${yaml(...objects, { apiVersion: "networking.istio.io/v1", kind: "Gateway" }, { apiVersion: GATEWAY_API, kind: "GatewayClass" }, { replicas: 2 })}---\nkind: Service\nlabels: {a: b, a: b}`,
  ],
])("%s gives the same cluster", (_, text) => {
  expect(read(text)).toEqual(read(yaml(...objects)));
  expect(read(text).HTTPRoute.get("web/app").hostnames).toEqual([APP]);
});

test("the CRD's defaults apply, and yes and no are read as kubectl reads them", () => {
  const text = yaml(make.dns({ defaults: { proxied: "WORD" } })).replace("WORD", "no");
  expect(read(text).CloudflareDNS.get("web/dns").spec).toMatchObject({
    policy: "sync",
    defaults: { proxied: false, ttl: 1 },
  });
});

test("an object with no namespace takes the given one, which has only its name as a label", () => {
  const view = read(yaml(make.route("app", [APP], { namespace: undefined })), "shop");
  expect([...view.HTTPRoute.keys()]).toEqual(["shop/app"]);
  expect(view.Namespace.get("shop").labels).toEqual({ "kubernetes.io/metadata.name": "shop" });
});

test("a Namespace manifest supplies its labels", () => {
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "web", labels: { dns: "public" } } };
  expect(read(yaml(...objects, namespace)).Namespace.get("web").labels.dns).toBe("public");
});

test.each([
  [make.dns({ polcy: "sync" }), 'spec.polcy: unknown field "polcy"'],
  [make.dns({ defaults: { ttl: 30 } }), "spec.defaults: TTL must be 1 (auto) or between 60 and 86400 seconds"],
  [{ ...make.dns(), specs: {} }, 'specs: unknown field "specs"; did you mean spec?'],
  [make.dns({}, { anotations: {} }), "metadata.anotations: unknown field"],
  [make.dns({}, { annotations: { a: true } }), "metadata.annotations.a: Invalid input: expected string"],
  [make.dns({}, { name: undefined }), "metadata.name: "],
  [{ ...make.dns(), apiVersion: "cfgate.io/v1" }, "apiVersion: "],
  [{ ...make.route("app"), apiVersion: "gateway.networking.k8.io/v1" }, "apiVersion: "],
  [{ ...make.route("app"), kind: "HttpRoute" }, 'kind: unknown kind "HttpRoute"; did you mean HTTPRoute?'],
  [{ ...make.route("app"), kind: undefined }, "kind: Required value"],
  [route({ hostname: APP }), 'spec.hostname: unknown field "hostname"; did you mean hostnames?'],
  [route({ hosts: [APP] }), "spec.hosts: unknown field"],
  [route({ parentRef: {} }), "spec.parentRef: unknown field"],
  [route({ parentRefs: [{ name: "gateway", section: "http" }] }), "spec.parentRefs[0].section: unknown field"],
  [route({ hostnames: APP }), "spec.hostnames: Invalid input: expected array"],
  [route({ hostnames: ["a_b.example.com"] }), "spec.hostnames[0]: "],
  [route({}, { hostnames: [APP] }), "hostnames: unknown field"],
  [route({ hostnames: [APP] }, { kind: "TCPRoute" }), "spec.hostnames: a TCPRoute has no such field"],
  [make.gateway({ listeners: [listener({ hostnames: [APP] })] }), "spec.listeners[0].hostnames: unknown field"],
  [make.gateway({ listeners: [listener({ port: "80" })] }), "spec.listeners[0].port: "],
  [{ ...make.grant({ kind: "Secret", namespace: "web" }), spec: { from: [{}] } }, "spec: from must be"],
  [make.route("first", [APP]), "metadata.name: HTTPRoute web/first differs from its copy in in.yaml, document 1"],
])("an error names the file, the document and the field: %#", (object, expected) => {
  const first = yaml(make.route("first"));
  const line = first.split("\n").length + 1;
  expect(faults(`${first}---\n${yaml(object)}`)).toEqual([
    expect.stringContaining(`in.yaml, document 2 (line ${line}): ${expected}`),
  ]);
});

test("Gateway API fields that cfdns does not read are accepted", () => {
  const tls = { mode: "Terminate", certificateRefs: [], options: {}, frontendValidation: {} };
  const fields = { addresses: [], infrastructure: {}, tls: {}, backendTLS: {}, defaultScope: "All" };
  const gateway = make.gateway({ ...fields, listeners: [listener({ tls })] });
  expect(faults(yaml(gateway, route({ useDefaultGateways: "All", rules: [] })))).toEqual([]);
});

test("every field of cfgate's tunnel is accepted, and a near miss is not", () => {
  const fields = { cloudflared: { replicas: 2 }, originDefaults: {}, fallbackTarget: "", fallbackCredentialsRef: {} };
  expect(faults(yaml(make.tunnel(fields)))).toEqual([]);
  expect(faults(yaml(make.tunnel({ cloudfare: {} })))).toEqual([expect.stringContaining("did you mean cloudflare?")]);
});

test("two objects with no separator between them are refused", () => {
  expect(faults(`${yaml(make.dns())}apiVersion: v1\nkind: Service\n`)).toEqual([
    expect.stringContaining("--- between"),
  ]);
});

test("a syntax error gives its line and quotes nothing", () => {
  const [fault] = faults("kind: Secret\n---\nkind: Secret\nstringData:\n\ttoken: hunter2\n");
  expect(fault).toMatch(/^in.yaml, document 2: .* line 5: /);
  expect(fault).not.toContain("hunter2");
});

const nested = (seed, next) =>
  Array.from({ length: 40 }, (_, i) => `a${i}: &a${i} ${i === 0 ? seed : next(`*a${i - 1}`)}`).join("\n");

test.each([
  ["lists", nested("[x]", (alias) => `[${alias}, ${alias}]`)],
  ["empty lists", nested("[]", (alias) => `[${alias}, ${alias}]`)],
  ["merge keys", nested("{x: 1}", (alias) => `{<<: [${alias}, ${alias}]}`)],
  ["a cycle", "a: &a [*a]"],
])("an alias bomb of %s is refused", (_, text) => {
  expect(faults(text)).toEqual(["in.yaml, document 1 (line 1): its YAML aliases expand too far"]);
});

test("an anchor that hundreds of routes share is accepted", () => {
  const parentRefs = [{ name: "gateway" }];
  const text = yaml({
    kind: "List",
    items: Array.from({ length: 300 }, (_, i) => make.route(`r${i}`, [], { parentRefs })),
  });
  expect(text).toContain("*ref_0");
  expect(read(text).HTTPRoute.size).toBe(300);
});
