// Plans again after a change in what is wanted, without deciding ten thousand settled names a second time.
import { isDeepStrictEqual } from "node:util";
import type { ZoneRecords } from "../dns/records.ts";
import type { Want } from "../sources/want.ts";
import { type Decision, isSynced, type PlanInput, plan } from "./planner.ts";

/** A plan as it is kept between passes. It must not keep its listings alive, or each resource would have a copy. */
export interface Planned extends Pick<PlanInput, "rules" | "homes" | "wanted"> {
  readonly listings: ReadonlyMap<string, WeakRef<ZoneRecords>>;
  readonly decisions: readonly Decision[];
}

export function planned({ rules, homes, wanted, zones }: PlanInput, decisions: readonly Decision[]): Planned {
  const listings = new Map([...zones].map(([id, records]) => [id, new WeakRef(records)]));
  return { rules, homes, wanted, listings, decisions };
}

/** Whether both rest on the same listings. Names read on their own since are the caller's to decide again. */
export function sameListings({ listings }: Planned, { zones }: PlanInput): boolean {
  return listings.size === zones.size && [...zones].every(([id, records]) => listings.get(id)?.deref() === records);
}

function sameWant(a: Want | undefined, b: Want | undefined): boolean {
  if (a?.state !== "present" || b?.state !== "present") return false;
  const [before, now] = [a.targets.value, b.targets.value];
  return (
    a.source === b.source &&
    a.isContested === b.isContested &&
    a.zone === b.zone &&
    a.proxied.value === b.proxied.value &&
    a.ttl.value === b.ttl.value &&
    before.length === now.length &&
    before.every(({ content }, index) => content === now[index]?.content)
  );
}

/** Decides `hostnames` again, and keeps every other decision. */
export function decideAgain(
  input: PlanInput,
  decisions: readonly Decision[],
  hostnames: ReadonlySet<string>,
): readonly Decision[] {
  if (hostnames.size === 0) return decisions;
  return decisions.filter(({ hostname }) => !hostnames.has(hostname)).concat(plan(input, hostnames));
}

/** Gives what `plan(input)` would, but for the order. */
export function replan(input: PlanInput, earlier: Planned | undefined): readonly Decision[] {
  const groundOf = ({ rules, homes }: Planned | PlanInput): unknown => [rules, homes];
  if (!earlier || !sameListings(earlier, input) || !isDeepStrictEqual(groundOf(earlier), groundOf(input)))
    return plan(input);
  const open = new Set<string>();
  for (const decision of earlier.decisions) {
    if (!isSynced(decision) || !sameWant(decision.want, input.wanted.names.get(decision.hostname)))
      open.add(decision.hostname);
  }
  for (const hostname of input.wanted.names.keys())
    if (earlier.wanted.names.get(hostname)?.state !== "present") open.add(hostname);
  return decideAgain(input, earlier.decisions, open);
}
