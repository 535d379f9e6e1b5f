// A kubeconfig's `auth-provider: oidc`. Refreshing is left to kubectl, which saves the new tokens: a provider may
// accept each refresh token only once, and using it here would log kubectl out.
import { z } from "zod";
import type { CredentialSource } from "./credential.ts";

const claimsSchema = z.object({ exp: z.number() });

function isCurrent(token: unknown): token is string {
  try {
    const claims = Buffer.from(String(token).split(".")[1] ?? "", "base64url").toString();
    return claimsSchema.parse(JSON.parse(claims)).exp * 1000 > Date.now();
  } catch {
    return false;
  }
}

/** `savedToken` reads the kubeconfig anew, so that a running controller gets what kubectl has saved. */
export function oidcSource(savedToken: () => unknown): CredentialSource {
  let token: unknown;
  return {
    read: () => {
      if (!isCurrent(token)) token = savedToken();
      if (isCurrent(token)) return { token };
      throw new Error(
        "its OIDC id-token is missing or has expired; run kubectl once to refresh it: kubectl get --raw /api",
      );
    },
    drop: () => {
      token = undefined;
    },
  };
}
