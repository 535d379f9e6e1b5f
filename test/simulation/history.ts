// What fast-check generates and shrinks. The seed decides the rest: first settings, latencies, faults and jitter.
import fc from "fast-check";
import type { Family } from "./sets.ts";
import type { Kind } from "./view.ts";

/** How often each action is drawn. */
const WEIGHTS = {
  addAsker: 4,
  addAskerEverywhere: 5,
  addRival: 5,
  addFellow: 3,
  editAsker: 4,
  removeAsker: 5,
  removeAllAskers: 2,
  mistypeAsker: 2,
  moveAsker: 1,
  loseAddresses: 3,
  toggleEntry: 3,
  editEntry: 2,
  toggleSource: 1,
  setSelection: 3,
  changeGateway: 3,
  changeTunnel: 1,
  toggleTunnelApi: 1,
  setTags: 1,
  setTarget: 3,
  setZones: 2,
  setPolicy: 1,
  toggleClaims: 1,
  setSafety: 2,
  toggleSuspend: 1,
  approve: 4,
  setAdoption: 2,
  deleteOrCreate: 3,
  orphan: 1,
  addByHand: 2,
  addForOtherOwner: 3,
  editByHand: 3,
  deleteByHand: 2,
  toggleDelegation: 2,
  crash: 2,
  crashAndSelect: 1,
  removeAroundCrash: 2,
  upsetWatches: 2,
};

/** What steps are about: a kind of object, and the records that it, an entry or the person deals in. */
const TOPICS: Topic[] = [
  { kind: "HTTPRoute", family: "address" },
  { kind: "HTTPRoute", family: "address" },
  { kind: "HTTPRoute", family: "address" },
  { kind: "Ingress", family: "address" },
  { kind: "Service", family: "address" },
  { kind: "Service", family: "address" },
  ...(["address", "address", "TXT", "TXT", "TXT", "MX", "SRV", "CAA", "NS"] as const).map(
    (family): Topic => ({ kind: "DNSEndpoint", family }),
  ),
];

export interface Topic {
  kind: Kind;
  family: Family;
}

export type Action = keyof typeof WEIGHTS;

export interface Step {
  action: Action;
  /** Which resource, topic, name and variant the action takes, each modulo the number there are. */
  who: number;
  topic: number;
  name: number;
  variant: number;
  /** Milliseconds, or until the next batch is on the wire, so that the next step races it. */
  wait: number | "batch";
}

export interface History {
  seed: number;
  /** The share of requests that go wrong. Batches go wrong three times as often. */
  faultRate: number;
  /** Few, so that the steps meet. */
  topics: Topic[];
  /** How many names the first installation's objects ask for at the start. */
  names: number;
  steps: Step[];
  /** What follows once the steps have come to rest. */
  undoes: "nothing" | "restore" | "sweep and restore";
}

const actions = Object.entries(WEIGHTS).flatMap(([action, weight]) => Array<Action>(weight).fill(action as Action));
const choice = fc.nat(59);
const step = fc.record(
  {
    action: fc.constantFrom(...actions),
    who: choice,
    topic: choice,
    name: choice,
    variant: choice,
    wait: fc.constantFrom<Step["wait"][]>(
      0,
      40,
      150,
      400,
      2000,
      8000,
      20_000,
      45_000,
      150_000,
      "batch",
      "batch",
      "batch",
    ),
  },
  { noNullPrototype: true },
);

export const histories: fc.Arbitrary<History> = fc.noBias(
  fc.record(
    {
      seed: fc.nat(),
      faultRate: fc.constantFrom(0.01, 0.1, 0.15, 0.2),
      topics: fc.array(fc.constantFrom(...TOPICS), { minLength: 1, maxLength: 3 }),
      names: fc.nat(4),
      steps: fc.array(step, { maxLength: 28, size: "max" }),
      undoes: fc.constantFrom<History["undoes"][]>("nothing", "nothing", "restore", "sweep and restore"),
    },
    { noNullPrototype: true },
  ),
);
