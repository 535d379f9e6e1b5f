// From a file's text to the values in its YAML or JSON documents.
import {
  Composer,
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  Parser,
  type ScalarTag,
} from "yaml";
import { MAX_INPUT_BYTES, type TextFile } from "./files.ts";

const MAX_GROWTH = 100;
/** The library's time to resolve aliases grows with the square of their number. */
const MAX_ALIASES = 20_000;

/** kubectl reads these words as YAML 1.1 does. */
const OLD_BOOLEANS: ScalarTag = {
  tag: "tag:yaml.org,2002:bool",
  default: true,
  test: /^(?:[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/,
  resolve: (text) => /^(?:y|on)/i.test(text),
};

export interface ReadDocument {
  /** The file and the document, for a message. */
  readonly where: string;
  readonly value?: unknown;
  readonly error?: string;
  /** A key given twice. Charts often do that, so it matters only in an object that cfdns reads. */
  readonly repeatedKey?: string;
}

/** Measures what the aliases would expand to, without expanding them. */
function isBomb({ contents, range: [start, , end] }: Document.Parsed): boolean {
  const anchors = new Map<string, number>();
  let aliases = 0;
  const sizeOf = (node: unknown): number => {
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isNode(node)) return 0;
    if (isAlias(node)) return ++aliases > MAX_ALIASES ? Number.POSITIVE_INFINITY : (anchors.get(node.source) ?? 0);
    // An alias inside its own anchor has no end.
    if (node.anchor) anchors.set(node.anchor, Number.POSITIVE_INFINITY);
    const items: readonly unknown[] = isCollection(node) ? node.items : [];
    const size = items.reduce<number>(
      (sum, item) => sum + sizeOf(item),
      1 + (isScalar(node) ? (node.source?.length ?? 0) : 0),
    );
    if (node.anchor) anchors.set(node.anchor, size);
    return size;
  };
  return sizeOf(contents) > Math.min(MAX_INPUT_BYTES, MAX_GROWTH * (end - start + 1));
}

function hasTwoKinds({ contents }: Document.Parsed): boolean {
  return isMap(contents) && contents.items.filter(({ key }) => isScalar(key) && key.value === "kind").length > 1;
}

function read(document: Document.Parsed, lines: LineCounter): Omit<ReadDocument, "where"> {
  const [repeated, broken] = [true, false].map((isRepeat) => {
    const error = document.errors.find(({ code }) => (code === "DUPLICATE_KEY") === isRepeat);
    return error && `line ${lines.linePos(error.pos[0]).line}: ${error.message}`;
  });
  if (broken) return { error: `not valid YAML or JSON: ${broken}` };
  if (hasTwoKinds(document)) return { error: `${repeated}; put a line of --- between objects` };
  try {
    if (isBomb(document)) return { error: "its YAML aliases expand too far" };
    return { value: document.toJS({ maxAliasCount: -1 }), repeatedKey: repeated };
  } catch (error) {
    return { error: `not valid YAML or JSON: ${(error as Error).message}` };
  }
}

/** One document at a time, since a syntax tree is many times the size of its text. */
function* yamlDocuments(file: TextFile): Generator<ReadDocument> {
  // The library takes neither a lone CR nor the byte order marks of files that were joined.
  const text = file.text.replace(/\r\n?/g, "\n").replace(/^\ufeff/gm, "");
  const lines = new LineCounter();
  const composer = new Composer({ merge: true, customTags: [OLD_BOOLEANS], logLevel: "error" });
  let count = 0;
  for (const document of composer.compose(new Parser(lines.addNewLine).parse(text), true, text.length)) {
    const { line } = lines.linePos((document.contents ?? document).range[0]);
    yield { where: `${file.name}, document ${++count} (line ${line})`, ...read(document, lines) };
  }
}

/** JSON is YAML too, but an export of a large cluster would take the YAML parser gigabytes. */
export function documentsIn(file: TextFile): Iterable<ReadDocument> {
  try {
    return [{ where: `${file.name}, document 1 (line 1)`, value: JSON.parse(file.text) }];
  } catch {
    return yamlDocuments(file);
  }
}
