// Words for who holds a name, and for the way out.
import { compareAge } from "../dns/records.ts";
import { clip, printable } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import { adoptFromValue } from "./adoption.ts";
import type { Foreign, Holder } from "./holding.ts";

/** The holder that is hardest to get past comes first. */
const PRECEDENCE: Record<Holder["kind"], number> = {
  delegation: 0,
  cloudflare: 1,
  resource: 2,
  "external-dns": 3,
  octodns: 4,
  unreadable: 5,
  nobody: 6,
};

export function describeHolder(holder: Holder): string {
  switch (holder.kind) {
    case "resource":
      return `${holder.resource?.replace("/", " ") ?? "another CloudflareDNS"} (owner ${holder.ownerId})`;
    case "external-dns":
      return `external-dns (owner ${printable(clip(holder.ownerId, 120))})`;
    case "octodns":
      return "octoDNS";
    case "cloudflare":
      return "a Cloudflare product (read-only)";
    case "delegation":
      return "an NS delegation";
    case "unreadable":
      return "an unreadable ownership marker";
    case "nobody":
      return "nobody";
  }
}

/** The obstacle to name. A claim goes before a record, since it also names the resource. */
export function mainObstacle(obstacles: readonly Foreign[]): Foreign | undefined {
  return obstacles.toSorted(
    (a, b) =>
      PRECEDENCE[a.holder.kind] - PRECEDENCE[b.holder.kind] ||
      Number(b.surface === "claim") - Number(a.surface === "claim") ||
      compareAge(a.record, b.record),
  )[0];
}

export function describeObstacle(hostname: string, { holder, record, surface }: Foreign): string {
  const held = `held by ${describeHolder(holder)}`;
  switch (holder.kind) {
    case "resource":
    case "external-dns":
      return `${held}; remove the name there or, once that owner has stopped, add ${printable(clip(adoptFromValue(holder) ?? "", 140))} to the CloudflareDNS annotation ${KEYS.adoptFrom}`;
    case "octodns":
      return `${held}; remove the name and its _owner marker from octoDNS`;
    case "cloudflare":
      return `held by a read-only ${record.type} record of a Cloudflare product, such as a Worker; detach the name from that product`;
    case "delegation":
      return "the name is delegated by an NS record; delete that, or add the delegated zone to spec.zones";
    case "unreadable":
      return surface === "claim"
        ? `the TXT record at ${record.name} is not a valid ownership claim; delete it`
        : `the comment of the ${record.type} record there is a malformed ownership marker; repair or clear it`;
    case "nobody":
      return `an unmarked ${record.type} record exists, which nobody claims; delete it, or add ${hostname} to the CloudflareDNS annotation ${KEYS.adoptExisting}`;
  }
}
