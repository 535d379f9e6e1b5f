// Whether something that cannot be parsed is meant as an object that cfdns reads.
import { ALL_KINDS, KINDS } from "../api/kinds.ts";
import { kindOf } from "./admission.ts";

const GROUPS = [...new Set(ALL_KINDS.map((kind) => KINDS[kind].group))]
  .filter(Boolean)
  .map((g) => g.replaceAll(".", "\\."));
const AT_ANY_DEPTH = new RegExp(`apiVersion\\W{1,9}(?:${GROUPS.join("|")})/|"kind": ?"Namespace"`);
const TOP_LEVEL = /^(?:\ufeff|\xef\xbb\xbf)?(apiVersion|kind)[ \t]*:[ \t]*["']?([\w./-]*)/gm;

function declares(text: string, isTemplate: boolean): boolean {
  const stated = { apiVersion: [] as string[], kind: [] as string[] };
  for (const [, field, value = ""] of text.matchAll(TOP_LEVEL)) stated[field as keyof typeof stated].push(value);
  const isRead = (kind: string, index: number): boolean =>
    // A Namespace that a template names is a placeholder.
    !(isTemplate && kind === "Namespace") && kindOf({ apiVersion: stated.apiVersion[index], kind }) !== undefined;
  if (stated.kind.some(isRead)) return true;
  // Any other kind may refer to a route without being one.
  const isKnown = stated.kind.length > 0 && stated.kind.every((kind) => kind !== "" && !kind.endsWith("List"));
  return !isKnown && AT_ANY_DEPTH.test(text);
}

export function declaresReadKind(bytes: Buffer, isTemplate: boolean): boolean {
  // PowerShell writes UTF-16, and skipping such a route would show as a deletion. One byte on, big-endian reads too.
  return (
    declares(bytes.toString("latin1"), isTemplate) ||
    [0, 1].some((offset) => declares(bytes.toString("utf16le", offset), isTemplate))
  );
}
