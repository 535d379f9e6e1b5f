// A deleted resource: clean each zone that its status names, then let it go.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { type Cause, Problem } from "../api/reasons.ts";
import { KEYS } from "../keys/registry.ts";
import { type Owner, ownStatus } from "../ownership/owner.ts";
import { annotationErrors, deletionPolicyOf, isOrphaned, retainsOnDeletion } from "../plan/rules.ts";
import { accessWith } from "./access.ts";
import type { Pass, Round } from "./context.ts";
import { type Credentials, deletionCredentials } from "./credentials.ts";
import { type Findings, findingsOf } from "./findings.ts";
import { observeRemains } from "./observe.ts";
import { reconcile } from "./reconcile.ts";
import { zoneCause } from "./survey.ts";
import { forgetAdvice, recordedZones } from "./zones.ts";

export const WAY_OUT = `to delete the resource and leave its records, annotate it with ${KEYS.deletionPolicy}=orphan`;

export function needsCleanup(resource: CloudflareDns): boolean {
  return recordedZones(ownStatus(resource)).size > 0 && !isOrphaned(resource) && !retainsOnDeletion(resource);
}

function obstacles({ survey, journal }: Round, { causes, schedule }: Findings): Cause[] {
  const unread = survey.visits.flatMap(({ zone, problem }) =>
    problem
      ? { reason: problem.reason, message: zoneCause(zone.name, problem).message + forgetAdvice(zone, problem) }
      : [],
  );
  const refused = [...schedule.waiting.values()].flatMap(({ cause, reason }) =>
    cause ? [{ reason: cause, message: reason }] : [],
  );
  const settling = journal.zones.flatMap(({ name, settlesAt }) =>
    settlesAt
      ? [
          {
            reason: "Settling" as const,
            message: `zone ${name}: a write that has not been seen may still appear until ${settlesAt}`,
          },
        ]
      : [],
  );
  const found = [...unread, ...causes, ...refused, ...settling];
  const [waiting] = schedule.waiting.values();
  return found.length > 0
    ? found
    : [{ reason: "RecordsPending", message: `records are still being deleted${waiting ? `: ${waiting.reason}` : ""}` }];
}

async function cleanWith(pass: Pass, owner: Owner, credentials: Credentials): Promise<Findings> {
  const access = accessWith(pass.accounts, credentials, pass.insistence);
  const survey = await observeRemains({
    resource: pass.journal.resource,
    owner,
    access,
    sources: pass.memory.sources,
    recordedZones: pass.journal.zones,
  });
  pass.memory.noteObserved(survey, credentials);
  const round = { ...pass, access, survey, refusals: pass.memory.refusalsWith(access.account) };
  const findings = findingsOf(round, await reconcile(round));
  return {
    ...findings,
    causes: obstacles(round, findings),
    remarks: [...annotationErrors(round.journal.resource).slice(0, 3), WAY_OUT],
  };
}

/** The zones that stay in the journal are those that are not clean yet. */
export async function cleanUp(pass: Pass, owner: Owner): Promise<Findings> {
  const { journal, cluster, store, memory } = pass;
  const { error } = deletionPolicyOf(journal.resource);
  if (error !== undefined) throw new Problem("InvalidDeletionPolicy", error);
  const [first, fallback] = await deletionCredentials(journal.resource, cluster.view, store, memory.workingCredentials);
  pass.accounts.use(journal.resource.metadata.uid, [first.token, ...(fallback ? [fallback.token] : [])]);
  const findings = await cleanWith(pass, owner, first);
  const refused = journal.zones.length > 0 && findings.causes.some(({ reason }) => reason === "TokenRefused");
  return refused && fallback ? cleanWith(pass, owner, fallback) : findings;
}
