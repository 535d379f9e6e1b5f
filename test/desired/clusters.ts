// Small clusters in which every kind of object can matter, and the changes that a watch would report of them.
import fc from "fast-check";
import { type ClusterChange, type ClusterView, KINDS } from "../../src/api/kinds.ts";
import { setOrDelete } from "../../src/dns/collections.ts";
import {
  APP,
  type Fields,
  gateway,
  grant,
  HOME,
  HOSTNAME,
  keyIn,
  listener,
  listenerSet,
  type Manifest,
  namespace,
  ON_GATEWAY,
  PROXIED,
  route,
  routesWith,
  TTL,
  VIA_TUNNEL,
} from "../sources/objects.ts";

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
export const clusters = fc.tuple(...slots);
export const specs = fc.constantFrom<Fields>(
  {},
  VIA_TUNNEL,
  { gatewayTarget: {}, ...routesWith({ gatewayRefs: [ON_GATEWAY, ON_TEAM_GATEWAY] }) },
  routesWith({ annotationFilter: "dns" }),
  routesWith({ namespaceSelector: { matchLabels: { env: "prod" } } }),
);

export const present = (objects: readonly (Manifest | undefined)[]) => objects.filter((object) => object !== undefined);

/** One object takes another state, or goes. */
export const edits = fc.oneof(...slots.map((slot, index) => fc.record({ index: fc.constant(index), after: slot })));

/** Changes `view` in place, as an informer does. */
export function change(view: ClusterView, before?: Manifest, after?: Manifest): ClusterChange | undefined {
  const object = before ?? after;
  if (!object) return undefined;
  const [objects, key] = [view[object.kind] as Map<string, unknown>, keyIn(object)];
  const reported = {
    kind: object.kind,
    key,
    before: objects.get(key),
    after: after && KINDS[object.kind].project(after),
  };
  setOrDelete(objects, key, reported.after);
  return reported as ClusterChange;
}
