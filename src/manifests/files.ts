// From the paths that a person names to the text of each file.
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { compareText } from "../dns/text.ts";

export const MAX_INPUT_BYTES = 64 * 2 ** 20;
const STDIN = "-";

export interface TextFile {
  readonly name: string;
  readonly text: string;
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const found = entries
    .sort((a, b) => compareText(a.name, b.name))
    .map(async (entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesIn(path);
      return /\.(?:ya?ml|json)$/i.test(entry.name) ? [path] : [];
    });
  return (await Promise.all(found)).flat();
}

async function filesAt(path: string): Promise<string[]> {
  if (path === STDIN || !(await stat(path)).isDirectory()) return [path];
  const files = await filesIn(path);
  if (files.length === 0) throw new Error(`the folder ${path} has no .yaml, .yml or .json file`);
  return files;
}

function decode(name: string, bytes: Buffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${name} is not UTF-8 text; save it as UTF-8`);
  }
}

async function readAll(paths: readonly string[]): Promise<TextFile[]> {
  const files: TextFile[] = [];
  let total = 0;
  for (const path of new Set((await Promise.all(paths.map(filesAt))).flat())) {
    const name = path === STDIN ? "standard input" : path;
    const chunks: Buffer[] = [];
    for await (const chunk of (path === STDIN ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      total += chunk.length;
      if (total > MAX_INPUT_BYTES) throw new Error(`${name} takes the input past its limit of 64 MiB`);
      chunks.push(chunk);
    }
    files.push({ name, text: decode(name, Buffer.concat(chunks)) });
  }
  return files;
}

/** Reads everything before anything is parsed, so that too much input is refused at once. */
export function readFiles(paths: readonly string[]): Promise<TextFile[]> {
  return readAll(paths).catch((cause: NodeJS.ErrnoException) => {
    const [, fault] = getSystemErrorMap().get(cause.errno ?? 0) ?? [];
    throw fault ? new Error(`cannot read ${cause.path ?? "the input"}: ${fault}`, { cause }) : cause;
  });
}
