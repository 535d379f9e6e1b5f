// external-dns's default targets, as `spec.externalTarget`.
import type { SpecInput } from "../../api/spec.ts";
import { parseTarget } from "../../dns/records.ts";
import type { Notes } from "./notes.ts";
import type { Settings } from "./settings.ts";

const TYPES = ["A", "AAAA", "CNAME"] as const;

/** The one target that external-dns gives every name, if there is one. */
export function forcedTarget(
  settings: Settings,
  sources: readonly string[],
  notes: Notes,
): SpecInput["externalTarget"] {
  if (!settings.inUse.includes("default-targets")) return undefined;
  if (!settings.isOn("force-default-targets")) {
    notes.suspend(
      "--default-targets has no counterpart without --force-default-targets: each name would get its object's own target; if your version of external-dns overrides those, end the command with -- --force-default-targets",
    );
    return undefined;
  }
  const [target, second] = settings.parsed("default-targets", parseTarget);
  const type = TYPES.find((each) => each === target?.type);
  if (!target || !type || second) {
    notes.suspend("--default-targets with --force-default-targets has no counterpart for more than one target");
    return undefined;
  }
  if (sources.includes("service") || sources.includes("crd")) {
    notes.suspend(
      "--default-targets with --force-default-targets has no counterpart for Services and DNSEndpoints, which keep their own targets",
    );
  }
  return { type, value: target.content };
}
