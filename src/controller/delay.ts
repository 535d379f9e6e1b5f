// The withdraw delay: a name is withdrawn, or goes to another namespace, only after a wait with every watch healthy.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { ALL_KINDS, type Kind } from "../api/kinds.ts";
import { dependsOn } from "../sources/wanted.ts";
import type { Pass } from "./context.ts";

/** How soon to look again after asking the watches for a sign of life. The wait doubles while they give none. */
const PROBE_WAIT_MS = 200;
const MAX_PROBE_WAIT_MS = 5000;

export function watchedKinds(resource: CloudflareDns): Kind[] {
  return ALL_KINDS.filter((kind) => dependsOn(resource, kind));
}

/** When to look again at each item that is still in its delay; never, while a watch is down. */
export function delayed<T>(
  { journal, cluster, settings }: Pass,
  items: readonly T[],
  since: (item: T) => number,
): Map<T, number> {
  const waits = new Map<T, number>();
  if (items.length === 0) return waits;
  const kinds = watchedKinds(journal.resource);
  const [now, aliveAt] = [Date.now(), cluster.aliveAt(kinds)];
  const healthySince = cluster.healthySince(kinds) ?? Number.POSITIVE_INFINITY;
  let needsProofSince = 0;
  for (const item of items) {
    const start = Math.max(since(item), healthySince);
    const [halfway, end] = [start + settings.withdrawDelayMs / 2, start + settings.withdrawDelayMs];
    // A dead connection looks like a quiet one, so every watch must show life in the second half of the delay.
    if (aliveAt >= halfway) {
      if (now < end) waits.set(item, end);
    } else if (now < halfway) waits.set(item, halfway);
    else {
      needsProofSince = Math.max(needsProofSince, halfway);
      const wait = Math.min(Math.max(now - end, PROBE_WAIT_MS), MAX_PROBE_WAIT_MS);
      waits.set(item, Math.max(end, now + wait));
    }
  }
  if (needsProofSince > 0) cluster.probe(kinds, needsProofSince);
  return waits;
}

/** The names that their namespace has not asked for throughout the delay. */
export function lapsedNames(pass: Pass): Set<string> {
  const vacancies = [...pass.memory.withdrawals.vacantSince];
  const waits = delayed(pass, vacancies, ([, since]) => since);
  return new Set(vacancies.filter((vacancy) => !waits.has(vacancy)).map(([hostname]) => hostname));
}
