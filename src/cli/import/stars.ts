// Domain filters with a star. `hostnameFilter` expands one, so it cannot leave out a wildcard's record alone.
import { describeSource } from "../../api/kinds.ts";
import { firstFew, quote } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import type { Fields } from "../../manifests/spelling.ts";
import { excludedWildcards, isStarred } from "./domains.ts";
import type { Notes } from "./notes.ts";
import type { Settings } from "./settings.ts";
import { readingsBy, type Surroundings } from "./surroundings.ts";

const REMEDY = `take the wildcard out of each object that asks for it, or put ${KEYS.ignore} on the object`;

export function noteStars(settings: Settings, resources: readonly Fields[], around: Surroundings, notes: Notes): void {
  for (const flag of ["domain-filter", "exclude-domains"] as const) {
    for (const text of settings.list(flag).filter(isStarred)) {
      notes.warn(`--${flag} ${quote(text)} is left out: external-dns expands no star, so it covers no other name`);
    }
  }
  const wildcards = excludedWildcards(settings);
  const readings = wildcards.length > 0 ? readingsBy(resources, around) : [];
  for (const wildcard of wildcards) {
    const askers = readings
      .filter(([, { endpoints }]) => endpoints.some(({ hostname }) => hostname === wildcard))
      .map(([object]) => describeSource(object));
    const effect = `--exclude-domains keeps out the wildcard ${wildcard}, which cfdns would publish`;
    if (askers.length > 0) notes.suspend(`${effect} for ${firstFew([...new Set(askers)])}; ${REMEDY}`);
    else if (!around.isWhole) notes.warn(`${effect} if an object asks for it; if the plan shows it, ${REMEDY}`);
  }
}
