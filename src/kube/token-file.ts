import { readFileSync } from "node:fs";
import type { CredentialSource } from "./credential.ts";

function readToken(file: string): string {
  const token = readFileSync(file, "utf8").trim();
  // Anything else would go out anonymous, or be quoted in an error about the header.
  if (!/^[!-~]+$/.test(token)) throw new Error(`${file} does not hold a token`);
  return token;
}

/** Reads the file for each request, since it may rotate, and once now, so that a wrong path stops the start. */
export function tokenFileSource(file: string): CredentialSource {
  try {
    readToken(file);
  } catch (cause) {
    throw new Error(`cannot read the kubeconfig's tokenFile: ${(cause as Error).message}`, { cause });
  }
  return { read: () => ({ token: readToken(file) }) };
}
