// The serials that the restore annotation names.

import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { isDeleted } from "../api/cloudflare-dns.ts";
import { valueAt } from "../api/metadata.ts";
import type { Parsed } from "../dns/text.ts";
import { commaList, quote } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";

const MAX_SERIALS = 1000;

/** In ascending order. */
export function parseSerials(text: string): Parsed<number[]> {
  const serials = new Set<number>();
  const items = commaList(text);
  for (const item of items.length > 0 ? items : [text]) {
    const [, from, to = from] = /^(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?$/.exec(item) ?? [];
    const [first, last] = [Number(from), Number(to)];
    if (!(first <= last))
      return { error: `${quote(item)} is neither a serial nor a rising range: write 7, 7-9 or a comma list of those` };
    for (let serial = first; serial <= last; serial++) {
      if (serials.add(serial).size > MAX_SERIALS) return { error: `it names more than ${MAX_SERIALS} backups` };
    }
  }
  return { value: [...serials].sort((a, b) => a - b) };
}

/** Undefined if the resource asks for no restore. Deletion wins over one. */
export function serialsToRestore(resource: CloudflareDns): Parsed<number[]> | undefined {
  const text = isDeleted(resource) ? undefined : valueAt(resource.metadata.annotations, KEYS.restore);
  return text === undefined ? undefined : parseSerials(text);
}

/** A new backup must not take a serial that a mistyped restore already names, or it would be restored at once. */
export function nextSerial(last: number, resource: CloudflareDns): number {
  const named = serialsToRestore(resource)?.value ?? [];
  return named.reduce((next, serial) => (serial === next ? next + 1 : next), last + 1);
}
