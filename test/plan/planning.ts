import { plan } from "../../src/cli/plan/command.ts";
import { type DnsRecord, indexByName } from "../../src/dns/records.ts";
import { ownerOf } from "../../src/ownership/owner.ts";
import { type Change, subjectOf } from "../../src/plan/change.ts";
import type { PlanInput } from "../../src/plan/plan.ts";
import type { Decision } from "../../src/plan/planner.ts";
import { US } from "../ownership/records.ts";
import { type Annotations, APP, type Fields, resource, want } from "../sources/objects.ts";

export const ZONE = "zone";

export interface Setup {
  /** Explicit entries, for APP unless they say otherwise. By default, one that states nothing. */
  entries?: Fields[];
  spec?: Fields;
  annotations?: Annotations;
  owner?: string;
}

export function inputOf(records: readonly DnsRecord[], setup: Setup = {}): PlanInput {
  const { entries = [{}], annotations, owner = US } = setup;
  const spec = { source: { explicit: entries.map((entry) => ({ hostname: APP, ...entry })) }, ...setup.spec };
  const dns = resource(spec, annotations);
  return {
    wanted: want(spec),
    sources: new Map(),
    rules: syncRules(dns, ownerOf(dns, owner, "_cfgate")),
    zones: new Map([[ZONE, indexByName(records)]]),
    homes: new Map([["example.com", ZONE]]),
  };
}

export function decide(records: readonly DnsRecord[], setup?: Setup): Decision {
  const [decision, ...others] = plan(inputOf(records, setup));
  if (!decision || others.length > 0) throw new Error("Expected a decision about exactly one name");
  return decision;
}

export function changesOf(input: PlanInput): Change[] {
  return plan(input).flatMap(({ change }) => change ?? []);
}

/** Such as `create A, delete CNAME`. */
export function steps({ change }: Pick<Decision, "change">): string {
  const operations = change?.operations ?? [];
  return operations
    .map((operation) => `${operation.verb} ${subjectOf(operation).type}`)
    .sort()
    .join(", ");
}

/** Why the name is blocked, or else the kind of verdict. */
export function reasonOf({ verdict }: Decision): string {
  return verdict.kind === "blocked" ? verdict.reason : verdict.kind;
}
