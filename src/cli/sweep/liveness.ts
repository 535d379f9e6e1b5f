// Which of a zone's holders are live, and so must not be swept.
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { resourceOwning } from "../../ownership/owner.ts";
import type { Holder } from "./report.ts";

/** `absent` is from the cluster that was asked. The last two are guesses among holders of one name. */
export type Liveness = "live" | "absent" | "probably-live" | "probably-former";

function resourceOf({ foreignOwner }: Holder): string | undefined {
  return foreignOwner.kind === "resource" ? foreignOwner.resource : undefined;
}

export function areFellows(a: Holder, b: Holder): boolean {
  return a.member !== undefined && a.member.group === b.member?.group;
}

/** The other holders whose claims name the same namespace and name. A fellow may, and still be live. */
export function namesakesOf(holder: Holder, holders: readonly Holder[]): Holder[] {
  const resource = resourceOf(holder);
  return resource === undefined
    ? []
    : holders.filter((other) => other !== holder && !areFellows(holder, other) && resourceOf(other) === resource);
}

/** `resources` are the cluster's, if it has answered. */
export function livenessOf(
  holder: Holder,
  holders: readonly Holder[],
  resources: readonly CloudflareDns[] | undefined,
): Liveness | undefined {
  if (holder.foreignOwner.kind !== "resource") return undefined;
  const isLive = ({ foreignOwner }: Holder): boolean =>
    foreignOwner.kind === "resource" && resourceOwning(foreignOwner.ownerId, resources ?? []) !== undefined;
  if (isLive(holder)) return "live";
  const namesakes = namesakesOf(holder, holders);
  if (namesakes.length === 0 || namesakes.some(isLive)) return resources && "absent";
  // A tie is no reason to sweep either.
  const isLater = ({ newest }: Holder): boolean => Date.parse(newest.createdOn) > Date.parse(holder.newest.createdOn);
  return namesakes.some(isLater) ? "probably-former" : "probably-live";
}
