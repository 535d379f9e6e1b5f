// `node:zlib`, without the threads that virtual time cannot wait for.
import type { InputType, ZlibOptions } from "node:zlib";

const { gunzipSync, gzipSync } = process.getBuiltinModule("node:zlib");

function withCallback(convert: typeof gzipSync) {
  return (input: InputType, options: ZlibOptions, done: (error: null, result: Buffer) => void) =>
    done(null, convert(input, options));
}

export const gzip = withCallback(gzipSync);
export const gunzip = withCallback(gunzipSync);
export { gunzipSync };
