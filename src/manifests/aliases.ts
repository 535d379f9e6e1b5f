import { EVENT_ID, type Event } from "js-yaml";
import { MAX_INPUT_BYTES } from "./files.ts";

const MAX_GROWTH = 100;

/** Measures what the aliases would add, without expanding them. Infinite for a bomb. */
export function growthOf(events: readonly Event[], source: string): number {
  const sizes = new Map<string, number>();
  const open: { readonly anchor: string; readonly from: number }[] = [];
  let [written, expanded] = [0, 0];
  for (const event of events) {
    const anchor =
      "anchorStart" in event && event.anchorStart >= 0 ? source.slice(event.anchorStart, event.anchorEnd) : "";
    const own = 1 + (event.type === EVENT_ID.SCALAR ? event.valueEnd - event.valueStart : 0);
    if (event.type === EVENT_ID.ALIAS) expanded += sizes.get(anchor) ?? 0;
    else if (event.type === EVENT_ID.SCALAR) sizes.set(anchor, own);
    else if (event.type === EVENT_ID.POP) {
      const closed = open.pop();
      if (closed) sizes.set(closed.anchor, expanded - closed.from);
    } else {
      // An alias inside its own anchor has no end.
      sizes.set(anchor, Number.POSITIVE_INFINITY);
      open.push({ anchor, from: expanded });
    }
    written += own;
    expanded += own;
    if (expanded - written > MAX_INPUT_BYTES) return Number.POSITIVE_INFINITY;
  }
  return expanded > MAX_GROWTH * written ? Number.POSITIVE_INFINITY : expanded - written;
}
