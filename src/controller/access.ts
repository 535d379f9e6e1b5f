import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { keyOf } from "../api/metadata.ts";
import { asProblem, Problem } from "../api/reasons.ts";
import type { Tunnel } from "../api/tunnel.ts";
import type { Account, Accounts } from "../cloudflare/accounts.ts";
import { isFailure } from "../cloudflare/errors.ts";
import type { Session } from "../cloudflare/session.ts";
import type { Insistence } from "../cloudflare/shared-read.ts";
import type { AccountRef } from "../cloudflare/transport.ts";
import { zoneNames } from "../sources/scope.ts";
import type { Credentials } from "./credentials.ts";

/** The way to Cloudflare for one pass. */
export interface Access {
  readonly account: Account;
  readonly session: Session;
  readonly accountRef: AccountRef;
}

export function accessWith(
  accounts: Accounts,
  { token, accountRef }: Pick<Credentials, "token" | "accountRef">,
  insistence: Insistence,
): Access {
  const account = accounts.for(token);
  return { account, session: account.session(insistence), accountRef };
}

/** A narrow token cannot list accounts, but a zone names its own. */
async function accountId(resource: CloudflareDns, { account, session, accountRef }: Access): Promise<string> {
  if (accountRef.id) return accountRef.id;
  let problem = new Problem("TunnelUnresolved", "no zone reveals the account's ID; set accountId");
  for (const name of zoneNames(resource)) {
    const zone = await account.zone(session, name, accountRef).catch(asProblem);
    if (zone instanceof Problem) problem = zone;
    else if (zone.accountId) return zone.accountId;
  }
  throw problem;
}

/** The tunnel's status says where it is; with no operator to fill that in, Cloudflare does. */
export async function tunnelDomainOf(resource: CloudflareDns, tunnel: Tunnel, access: Access): Promise<string> {
  if (tunnel.status?.tunnelDomain) return tunnel.status.tunnelDomain;
  const subject = `CloudflareTunnel ${keyOf(tunnel.metadata)}`;
  const name = tunnel.spec?.tunnel?.name?.trim();
  if (!name) throw new Problem("TunnelUnresolved", `${subject} has neither status.tunnelDomain nor spec.tunnel.name`);
  try {
    const revision = `${tunnel.metadata.uid}/${tunnel.metadata.generation}`;
    const id = await access.account.tunnelId(access.session, await accountId(resource, access), name, revision);
    return `${id}.cfargotunnel.com`;
  } catch (error) {
    const { message, reason, retryAt } = asProblem(error);
    const hint = isFailure(error, "denied") ? "; the token needs Cloudflare Tunnel Read" : "";
    throw new Problem(hint ? reason : "TunnelUnresolved", `looking up ${subject}: ${message}${hint}`, {
      cause: error,
      retryAt,
    });
  }
}
