import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type ClusterChange, KINDS } from "../../src/api/kinds.ts";
import { holds, shuffled } from "../dns/seeded.ts";
import {
  APP,
  type Fields,
  gateway,
  grant,
  HOME,
  HOSTNAME,
  keyIn,
  line,
  listener,
  listenerSet,
  type Manifest,
  namespace,
  ON_GATEWAY,
  PROXIED,
  resource,
  route,
  routesWith,
  TTL,
  VIA_TUNNEL,
  viewOf,
  want,
  warningsOf,
} from "./objects.ts";

const mostly = <T>(usual: T, ...others: T[]) => fc.constantFrom(usual, usual, usual, ...others);
const ON_TEAM_GATEWAY = { name: "gw", namespace: "team" };
const ON_SET = { kind: "ListenerSet", name: "set", namespace: "team" };

const PROD = { from: "Selector", selector: { matchLabels: { env: "prod" } } };
const policies = fc.constantFrom<Fields>({ from: "All" }, { from: "Same" }, PROD, PROD);
const listeners = fc
  .tuple(mostly(undefined, "*.example.com", APP, "a b"), policies)
  .map(([hostname, namespaces]) => [listener({ hostname, allowedRoutes: { namespaces } })]);

const gateways = (at: string) =>
  fc
    .record({
      listeners,
      allowedListeners: policies,
      addresses: fc.subarray(["192.0.2.1", "2001:db8::1", "lb.example.net"]),
      annotations: mostly<Record<string, string>>(
        { "cfgate.io/tunnel-ref": "infra/tunnel" },
        {},
        { "cfgate.io/target": "192.0.2.9" },
      ),
    })
    .map((options) => gateway({ ...options, namespace: at }));

const routes = (options: Fields) =>
  fc
    .record({
      hostnames: fc.subarray([APP, "b.example.com", "app.example.org"]),
      parentRefs: fc.subarray([ON_GATEWAY, ON_TEAM_GATEWAY, ON_SET], { minLength: 1 }),
      rejectedBy: mostly<Fields[]>([], [ON_GATEWAY]),
      annotations: fc.constantFrom<Record<string, string>>(
        {},
        { dns: "" },
        { dns: "", [PROXIED]: "no" },
        { [TTL]: "soon" },
        { [HOSTNAME]: "a b" },
      ),
    })
    .map((varied) => route({ ...varied, ...options }));

const namespaces = (name: string) => fc.constantFrom("prod", "dev").map((env) => namespace(name, { env }));

/** Each slot is one object, in any of its states. */
const SLOTS: fc.Arbitrary<Manifest>[] = [
  gateways(HOME),
  gateways("team"),
  listeners.map((own) => listenerSet("team", { listeners: own })),
  routes({ name: "a", day: 2 }),
  routes({ name: "b", day: 2, kind: "GRPCRoute" }),
  routes({ name: "c", day: 2 }),
  routes({ name: "a", day: 1, namespace: "shop" }),
  namespaces(HOME),
  namespaces("team"),
  namespaces("shop"),
  fc.constantFrom(grant(), grant({ namespace: "other" })),
];
const slots = SLOTS.map((slot) => fc.option(slot, { nil: undefined, freq: 6 }));
const clusters = fc.tuple(...slots);
const specs = fc.constantFrom<Fields>(
  {},
  VIA_TUNNEL,
  { gatewayTarget: {}, ...routesWith({ gatewayRefs: [ON_GATEWAY, ON_TEAM_GATEWAY] }) },
  routesWith({ annotationFilter: "dns" }),
  routesWith({ namespaceSelector: { matchLabels: { env: "prod" } } }),
);

const present = (objects: readonly (Manifest | undefined)[]) => objects.filter((object) => object !== undefined);

function summary(spec: Fields, objects: Manifest[]) {
  const wanted = want(spec, objects, { published: { [APP]: { name: "a" } } });
  const names = [...wanted.names.values()].map(
    (name) => `${name.hostname} ${name.source.namespace}/${name.source.name} ${line(name)}`,
  );
  return [names.sort(), warningsOf(wanted), wanted.holdUnattributed];
}

/** `objects` already include the change. */
function affects(spec: Fields, objects: Manifest[], before?: Manifest, after?: Manifest): boolean {
  const object = before ?? after;
  if (!object) return false;
  const project = (state?: Manifest) => state && KINDS[object.kind].project(state);
  const change = { kind: object.kind, key: keyIn(object), before: project(before), after: project(after) };
  return affectedBy(change as ClusterChange, viewOf(objects))(resource(spec));
}

test("a change to any kind of object is relevant whenever it alters what is wanted", () => {
  const altering = new Set<string>();
  holds(
    fc.property(specs, clusters, clusters, (spec, cluster, replacements) => {
      const before = summary(spec, present(cluster));
      for (const [index, next] of replacements.entries()) {
        const objects = present((cluster as (Manifest | undefined)[]).with(index, next));
        if (isDeepStrictEqual(summary(spec, objects), before)) continue;
        expect(affects(spec, objects, cluster[index], next)).toBe(true);
        altering.add((next ?? cluster[index])?.kind ?? "");
      }
    }),
    200,
  );
  expect([...altering].sort()).toEqual([
    "GRPCRoute",
    "Gateway",
    "HTTPRoute",
    "ListenerSet",
    "Namespace",
    "ReferenceGrant",
  ]);
});

test("a backend, an unrelated annotation or label, or a new resourceVersion is never relevant", () => {
  holds(
    fc.property(specs, clusters.map(present), (spec, objects) => {
      for (const [index, before] of objects.entries()) {
        const { annotations, labels } = before.metadata as Record<string, Fields | undefined>;
        const after = {
          ...before,
          metadata: {
            ...before.metadata,
            resourceVersion: "2",
            annotations: { ...annotations, note: "x" },
            labels: { ...labels, note: "x" },
          },
          spec: { ...before.spec, rules: [{ backendRefs: [{ name: "other" }] }] },
        };
        expect(affects(spec, objects.with(index, after), before, after)).toBe(false);
      }
    }),
    60,
  );
});

test("the order of the objects does not change what is wanted", () => {
  const orders = clusters.map(present).chain((objects) => fc.tuple(fc.constant(objects), shuffled(objects)));
  holds(
    fc.property(specs, orders, (spec, [a, b]) => {
      expect(summary(spec, b)).toEqual(summary(spec, a));
    }),
    150,
  );
});

test("a route in another zone, or a Gateway's address under a fixed target, is not relevant", () => {
  const elsewhere = route({ hostnames: ["app.example.org"] });
  expect(affects({}, [gateway(), elsewhere], undefined, elsewhere)).toBe(false);
  const moved = gateway({ addresses: ["192.0.2.1"] });
  expect(affects({}, [moved, route()], gateway(), moved)).toBe(false);
});

test("a tunnel's domain is relevant to the resources that name the tunnel", () => {
  const before: Manifest = { kind: "CloudflareTunnel", metadata: { name: "tunnel", namespace: HOME } };
  const after = { ...before, status: { tunnelDomain: "0123.cfargotunnel.com" } };
  expect(affects(VIA_TUNNEL, [after], before, after)).toBe(true);
  expect(affects({ tunnelRef: { name: "other" } }, [after], before, after)).toBe(false);
});

test.for<[Fields, boolean]>([
  [{ cloudflare: { accountName: "account", secretRef: { name: "token", namespace: "vault" } } }, true],
  [{ fallbackCredentialsRef: { name: "token", namespace: "vault" } }, true],
  [{ tunnelRef: { name: "tunnel", namespace: "vault" } }, true],
  [{}, false],
])("a grant in the namespace vault is relevant to %j: %s", ([spec, expected]) => {
  expect(affects(spec, [], grant({}, {}, "vault"))).toBe(expected);
});
