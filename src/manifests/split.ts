// Cuts a file at its `---` lines, so that one document at a time is in the heap and a broken one hides no other.

/** With the byte order mark of a joined file, and the directives that belong to the document. */
const DOCUMENT_START = /^(?:\xef\xbb\xbf)?(?:%(?:YAML|TAG) .*[\r\n]+){0,9}---(?![^ \t\r\n])/gm;
const [LF, CR] = [0x0a, 0x0d];

export interface Piece {
  readonly bytes: Buffer;
  readonly firstLine: number;
}

function lineBreaksIn(bytes: Buffer): number {
  let count = 0;
  for (let i = 0; i < bytes.length; i++) if (bytes[i] === LF || (bytes[i] === CR && bytes[i + 1] !== LF)) count++;
  return count;
}

export function* piecesOf(file: Buffer): Generator<Piece> {
  let [start, firstLine] = [0, 1];
  // In Latin-1 an index is a byte offset, and Node keeps a long string outside the heap.
  for (const { index } of file.toString("latin1").matchAll(DOCUMENT_START)) {
    const bytes = file.subarray(start, index);
    yield { bytes, firstLine };
    [start, firstLine] = [index, firstLine + lineBreaksIn(bytes)];
  }
  yield { bytes: file.subarray(start), firstLine };
}
