// From the paths that a person names to the bytes of each file.
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, normalize, relative } from "node:path";
import { getSystemErrorMap } from "node:util";
import picomatch from "picomatch";
import { compareText } from "../dns/text.ts";

export const MAX_INPUT_BYTES = 64 * 2 ** 20;
const STDIN = "-";

export interface InputFile {
  readonly name: string;
  /** Not text, which would count against the heap. */
  readonly bytes: Buffer;
  /** Nobody named it, so it may be meant for another tool. */
  readonly inFolder: boolean;
}

export interface Input {
  readonly files: readonly InputFile[];
  readonly excluded: readonly string[];
}

interface Found {
  readonly path: string;
  readonly isExcluded: boolean;
}

async function filesIn(folder: string, root: string, excludes: (path: string) => boolean): Promise<Found[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const found = entries
    .filter((entry) => entry.isDirectory() || /\.(?:ya?ml|json)$/i.test(entry.name))
    .sort((a, b) => compareText(a.name, b.name))
    .map(async (entry) => {
      const path = join(folder, entry.name);
      const isExcluded = [entry.name, relative(root, path), path].some((form) => excludes(form));
      return entry.isDirectory() && !isExcluded ? filesIn(path, root, excludes) : [{ path, isExcluded }];
    });
  return (await Promise.all(found)).flat();
}

async function filesAt(path: string, excludes: (path: string) => boolean): Promise<Found[]> {
  if (path === STDIN || !(await stat(path)).isDirectory()) return [{ path, isExcluded: false }];
  const found = await filesIn(path, path, excludes);
  if (found.length === 0) throw new Error(`the folder ${path} has no .yaml, .yml or .json file`);
  return found;
}

async function readAll(paths: readonly string[], exclude: readonly string[]): Promise<Input> {
  const excludes = picomatch([...exclude], { dot: true, nonegate: true });
  const found = (await Promise.all(paths.map((path) => filesAt(path, excludes)))).flat();
  const named = new Set(paths.map(normalize));
  const wanted = new Set(found.flatMap(({ path, isExcluded }) => (isExcluded ? [] : path)));
  const files: InputFile[] = [];
  // Pages that are never written take no memory, and joining chunks would hold the input twice.
  const all = Buffer.allocUnsafe(MAX_INPUT_BYTES);
  let total = 0;
  for (const path of wanted) {
    const name = path === STDIN ? "standard input" : path;
    const start = total;
    for await (const chunk of (path === STDIN ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      if (total + chunk.length > MAX_INPUT_BYTES) throw new Error(`${name} takes the input past its limit of 64 MiB`);
      total += chunk.copy(all, total);
    }
    // A pipe whose first command failed must not read as "no routes".
    if (path === STDIN && total === start) throw new Error(`${name} is empty; did the command before it fail?`);
    files.push({ name, bytes: all.subarray(start, total), inFolder: !named.has(normalize(path)) });
  }
  return { files, excluded: found.map(({ path }) => path).filter((path) => !wanted.has(path) && !named.has(path)) };
}

/** Reads everything before anything is parsed, so that too much input is refused at once. */
export function readFiles(paths: readonly string[], exclude: readonly string[]): Promise<Input> {
  return readAll(paths, exclude).catch((cause: NodeJS.ErrnoException) => {
    const [, fault] = getSystemErrorMap().get(cause.errno ?? 0) ?? [];
    throw fault ? new Error(`cannot read ${cause.path ?? "the input"}: ${fault}`, { cause }) : cause;
  });
}
