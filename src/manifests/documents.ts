// From a file's text to the values in its YAML or JSON documents.
import {
  boolYaml11Tag,
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  mergeTag,
  parseEvents,
  YAMLException,
} from "js-yaml";
import { MAX_INPUT_BYTES, type TextFile } from "./files.ts";

const MAX_GROWTH = 100;
/** kubectl reads `yes`, `off` and `<<` as YAML 1.1 does. */
const SCHEMA = CORE_SCHEMA.withTags(boolYaml11Tag, mergeTag);

export interface ReadDocument {
  /** The file and the document, for a message. */
  readonly where: string;
  readonly value?: unknown;
  readonly error?: string;
  /** A key given twice. Charts often do that, so it matters only in an object that cfdns reads. */
  readonly repeatedKey?: string;
}

function describe(error: unknown): string {
  // The library's own message quotes the file, which may hold a Secret.
  if (error instanceof YAMLException) return `line ${(error.mark?.line ?? 0) + 1}: ${error.reason}`;
  return (error as Error).message;
}

/** Measures what the aliases would expand to, without expanding them. */
function isBomb(events: readonly Event[], source: string): boolean {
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
    if (expanded - written > MAX_INPUT_BYTES) return true;
  }
  return expanded > MAX_GROWTH * written;
}

function read(events: Event[], source: string): Omit<ReadDocument, "where"> {
  if (isBomb(events, source)) return { error: "its YAML aliases expand too far" };
  const construct = (json: boolean): unknown =>
    constructFromEvents(events, { source, schema: SCHEMA, json, maxTotalMergeKeys: -1 })[0];
  try {
    return { value: construct(false) };
  } catch (error) {
    if (!(error instanceof YAMLException && error.reason.startsWith("duplicate"))) throw error;
    const { position = 0, column } = error.mark ?? {};
    if (column === 0 && /^(?:apiVersion|kind)\b/.test(source.slice(position, position + 11))) {
      return { error: `${describe(error)}; put a line of --- between objects` };
    }
    return { value: construct(true), repeatedKey: describe(error) };
  }
}

function offsetOf(event: Event | undefined): number {
  return event && "start" in event ? event.start : event && "valueStart" in event ? event.valueStart : -1;
}

function eventsByDocument(source: string): Event[][] {
  const documents: Event[][] = [];
  for (const event of parseEvents(source, {})) {
    if (event.type === EVENT_ID.DOCUMENT) documents.push([]);
    documents.at(-1)?.push(event);
  }
  return documents;
}

/** The number of the document that a syntax error is in, which the library does not say. */
function documentAt(source: string, position: number): number {
  const [first = "", ...rest] = source.slice(0, position).split(/^---(?=\s)/m);
  return Math.max(1, rest.length + Number(/^ *[^#\s%]/m.test(first)));
}

export function* documentsIn(file: TextFile): Generator<ReadDocument> {
  // Files that were joined have byte order marks in the middle.
  const source = file.text.replace(/\r\n?/g, "\n").replace(/^\ufeff/gm, "");
  let [number, line, offset] = [0, 1, 0];
  try {
    const documents = eventsByDocument(source);
    for (const [index, events] of documents.entries()) {
      const start = Math.max(offset, offsetOf(events[1]));
      line += source.slice(offset, start).split("\n").length - 1;
      [number, offset] = [index + 1, start];
      yield { where: `${file.name}, document ${number} (line ${line})`, ...read(events, source) };
    }
  } catch (error) {
    const position = error instanceof YAMLException ? error.mark?.position : undefined;
    const where = `${file.name}, document ${number || documentAt(source, position ?? 0)}`;
    yield { where, error: `not valid YAML or JSON: ${describe(error)}` };
  }
}
