// The annotations with which cfdns takes over the records that external-dns has marked.
import type { StringMap } from "../../api/metadata.ts";
import { quote } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import { adoptFromValue } from "../../ownership/adoption.ts";
import type { Notes } from "./notes.ts";
import type { Settings } from "./settings.ts";

const AFFIXES = [
  ["txt-prefix", KEYS.externalDnsTxtPrefix],
  ["txt-suffix", KEYS.externalDnsTxtSuffix],
  ["txt-wildcard-replacement", KEYS.externalDnsTxtWildcard],
] as const;

export function adoptionAnnotations(settings: Settings, notes: Notes): StringMap | undefined {
  const registry = settings.value("registry")?.toLowerCase() ?? "txt";
  const owners = [settings.value("txt-owner-id") ?? "default", ...settings.list("migrate-from-txt-owner")];
  const byHand = `list the names to take over in ${KEYS.adoptExisting}`;
  if (registry !== "txt") {
    notes.suspend(`--registry is ${quote(registry)}, which leaves no markers in the zone; ${byHand}`);
    return undefined;
  }
  if (owners.some((owner) => owner.includes(","))) {
    throw new Error(`--txt-owner-id holds a comma, so ${KEYS.adoptFrom} cannot name it`);
  }
  const affixes = AFFIXES.flatMap(([flag, key]): [string, string][] => {
    const affix = settings.value(flag)?.toLowerCase();
    if (affix === undefined) return [];
    if (/^[\w.-]*$/.test(affix.replaceAll("%{record_type}", ""))) return [[key, affix]];
    throw new Error(`--${flag}: ${quote(affix)} cannot be part of a DNS name; only %{record_type} is filled in`);
  });
  return {
    [KEYS.adoptFrom]: owners.map((ownerId) => adoptFromValue({ kind: "external-dns", ownerId })).join(", "),
    ...Object.fromEntries(affixes),
  };
}
