// What an edit of the resource does to a published set, when it leaves out an object that still asks for the set.

import type { DesiredState } from "../desired/desired-state.ts";
import type { DnsRecord } from "../dns/records.ts";
import { sameValue } from "../dns/records.ts";
import { isMarked } from "../ownership/ownership.ts";
import type { Endpoint } from "../sources/source.ts";
import type { Decision } from "./decision.ts";

/** We have it, and nothing is known to ask for it in the namespace that it is published for. */
export function isAbandoned({ desired, ownership }: Decision): boolean {
  const isAskedFor =
    desired.state === "present" || (desired.state === "held" && !desired.isPresumed && !desired.awaitsHandover);
  return !isAskedFor && isMarked(ownership);
}

/**
 * Its update gives it to another namespace than its `source` is in, or overrides a target or a proxy setting that an
 * object states, and only the former `selection` would hear that object.
 */
export function isDiverted(decision: Decision, selection: string, state: DesiredState): boolean {
  const { setKey, desired, source, ownership, change } = decision;
  if (desired.state !== "present" || change?.kind !== "update") return false;
  // An entry is the administrator's own word on the name.
  if (desired.source.kind === "CloudflareDNS") return false;
  const [before, now] = [state.requestsFor(setKey, selection), state.requestsFor(setKey)];
  const isIncumbent = (endpoint: Endpoint): boolean => endpoint.source.namespace === source?.namespace;
  const onlyBefore = (says: (endpoint: Endpoint) => boolean | undefined): boolean =>
    before.filter(isIncumbent).some(says) && !now.filter(isIncumbent).some(says);
  const losesTarget = (record: DnsRecord): boolean =>
    !desired.targets.value.some((next) => sameValue(record, next)) &&
    onlyBefore(
      ({ targetsFrom, targets }) => targetsFrom === "object" && targets?.value.some((each) => sameValue(record, each)),
    );
  const losesProxy = (record: DnsRecord): boolean =>
    record.proxied !== desired.proxied.value && onlyBefore(({ proxied }) => proxied?.value === record.proxied);
  const changesHands = onlyBefore(() => true);
  return changesHands || ownership.records.some((record) => losesTarget(record) || losesProxy(record));
}
