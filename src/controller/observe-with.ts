import { isDeleted } from "../api/cloudflare-dns.ts";
import { accessWith } from "../observe/access.ts";
import type { Credentials } from "../observe/credentials.ts";
import { observe } from "../observe/observe.ts";
import { tunnelDomainOf } from "../observe/tunnel.ts";
import type { Owner } from "../ownership/owner.ts";
import { rulesOfResource } from "../plan/rules.ts";
import type { ObservedPass, Pass } from "./pass.ts";

const ZONE_PATIENCE_MS = 4000;

/** Reads the tunnel and the zones with one token, and then takes what the cluster wants. */
export async function observeWith(pass: Pass, owner: Owner, credentials: Credentials): Promise<ObservedPass> {
  const { state, cluster, settings } = pass;
  const { resource } = state.patcher;
  const access = accessWith(pass.clients, credentials, pass.retryMode, pass.log);
  const rules = rulesOfResource(resource, owner);
  const tunnelDomain = isDeleted(resource) ? undefined : await tunnelDomainOf(resource, cluster.view, access);
  // An old listing may still show a name as ours, which would then seem to be taken under the new list.
  const hasNewFormerOwners = state.plan.takeovers.follow(resource);
  const zones = await observe({
    resource,
    rules,
    access,
    recordedZones: state.intents.zones,
    maxAgeMs: hasNewFormerOwners ? 0 : settings.resyncMs,
    patienceMs: ZONE_PATIENCE_MS,
    isWrongZoneId: state.retries.isWrongZoneId,
  });
  if (zones.readers.some(({ records }) => records)) state.noteWorking(credentials);
  const desired = state.desiredState({ resource, cluster, tunnelDomain, prefix: owner.prefix });
  return { ...pass, rules, access, backoff: state.retries.backoffWith(access.client), tunnelDomain, zones, desired };
}
