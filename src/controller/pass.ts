// One pass over one resource: observe, reconcile (settle, plan, save intents, write, confirm), report.
import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { asProblem, CONDITION_TYPES, Problem } from "../api/reasons.ts";
import type { Status } from "../api/status.ts";
import { type Owner, ownerIdOf, ownerOf, prefixOf } from "../ownership/owner.ts";
import { resourceTarget } from "../sources/settings.ts";
import { accessWith } from "./access.ts";
import { cleanUp, needsCleanup, WAY_OUT } from "./cleanup.ts";
import { type Assessment, conditionsOf } from "./conditions.ts";
import type { Environment, Pass } from "./context.ts";
import { primaryCredentials } from "./credentials.ts";
import { lapsedNames } from "./delay.ts";
import { type Findings, findingsOf, retryAt } from "./findings.ts";
import { Journal } from "./journal.ts";
import type { Memory } from "./memory.ts";
import { type ObserveInput, observe } from "./observe.ts";
import { reconcile } from "./reconcile.ts";
import { haltedReport, reportOf } from "./report.ts";
import { isDeleted } from "./schedule.ts";

const ZONE_PATIENCE_MS = 4000;

export type PassResult = { readonly resource: CloudflareDns } & (
  | { readonly outcome: "reported"; readonly findings: Findings; readonly wakeAt: number }
  | { readonly outcome: "halted"; readonly problem: Problem; readonly wakeAt: number }
  | { readonly outcome: "released"; readonly findings?: Findings }
);

/** Throws when Kubernetes fails it. Every other outcome is a result, and is in the status. */
export async function runPass(
  environment: Environment,
  resource: CloudflareDns,
  memory: Memory,
  log: Logger,
): Promise<PassResult> {
  const journal = new Journal(resource, environment.store, memory, environment.settings.settleMs, log);
  const pass = { ...environment, journal, memory, log, insistence: memory.begin(resource) };
  try {
    return await (isDeleted(resource) ? finalize(pass) : sync(pass));
  } catch (error) {
    return halt(pass, asProblem(error));
  }
}

async function sync(pass: Pass): Promise<PassResult> {
  const { journal, memory, cluster } = pass;
  await journal.holdFinalizer();
  const owner = await sign(pass);
  const credentials = await primaryCredentials(journal.resource, cluster.view, pass.store);
  pass.accounts.use(journal.resource.metadata.uid, [credentials.token]);
  const access = accessWith(pass.accounts, credentials, pass.insistence);
  const { survey, tunnelDomain } = await observe({ ...recollect(pass), owner, access, cluster });
  memory.noteObserved(survey, credentials);

  const round = { ...pass, access, survey, refusals: memory.refusalsWith(access.account) };
  const findings = findingsOf(round, await reconcile(round));
  memory.takeovers.note(survey.decisions, (hostname) => survey.isOutOfSight(hostname));

  const { value: target, error } = resourceTarget(journal.resource, tunnelDomain) ?? {};
  const causes = error === undefined ? findings.causes : [new Problem("InvalidTarget", error), ...findings.causes];
  return report(pass, { ...findings, causes }, { resolvedTarget: target?.content, adoption: memory.takeovers.saved });
}

async function finalize(pass: Pass): Promise<PassResult> {
  const { journal } = pass;
  const findings = needsCleanup(journal.resource) ? await cleanUp(pass, await sign(pass)) : undefined;
  if (findings && journal.zones.length > 0) return report(pass, findings, {});
  await pass.beforeRelease(journal.resource);
  await journal.releaseFinalizer();
  return { outcome: "released", resource: journal.resource, findings };
}

/** What earlier passes have left for this one. */
function recollect(pass: Pass): Omit<ObserveInput, "owner" | "access" | "cluster"> {
  const { journal, memory, settings } = pass;
  // An old listing may still show a name as ours, which would then seem to be taken under the new list.
  const hasNewFormerOwners = memory.takeovers.follow(journal.resource);
  return {
    resource: journal.resource,
    recordedZones: journal.zones,
    sources: memory.sources,
    wrongZoneIds: memory.wrongZoneIds,
    earlier: memory.planned,
    wasOurs: memory.takeovers.wasOurs,
    lapsed: lapsedNames(pass),
    maxAgeMs: hasNewFormerOwners ? 0 : settings.resyncMs,
    patienceMs: ZONE_PATIENCE_MS,
  };
}

async function sign({ journal, settings }: Pass): Promise<Owner> {
  await journal.checkCrd();
  const prefix = prefixOf(journal.resource);
  if (prefix.error !== undefined) throw new Problem("InvalidPrefix", prefix.error);
  const owner = ownerOf(journal.resource, ownerIdOf(journal.resource, settings.installationUid), prefix.value);
  journal.sign(owner);
  return owner;
}

function verdict({ journal }: Pass, assessment: Assessment): Status {
  const { generation } = journal.resource.metadata;
  return {
    observedGeneration: generation,
    conditions: conditionsOf(assessment, generation, journal.status.conditions),
  };
}

async function report(pass: Pass, findings: Findings, fields: Status): Promise<PassResult> {
  const { plan, approval } = findings.schedule.gates;
  await pass.journal.save(
    { ...fields, ...verdict(pass, findings), ...reportOf(findings.entries), plan, approval },
    { report: true },
  );
  pass.memory.noteReported(findings.survey);
  return { outcome: "reported", resource: pass.journal.resource, findings, wakeAt: findings.wakeAt };
}

async function halt(pass: Pass, problem: Problem): Promise<PassResult> {
  const { journal, memory, settings } = pass;
  memory.withdrawals.track([], []);
  memory.planned = undefined;
  const assessment = {
    causes: [problem],
    unchecked: CONDITION_TYPES,
    remarks: isDeleted(journal.resource) ? [WAY_OUT] : [],
  };
  await journal.saveHalted({ ...verdict(pass, assessment), ...haltedReport(journal.status) });
  return {
    outcome: "halted",
    resource: journal.resource,
    problem,
    wakeAt: Math.min(retryAt(problem), Date.now() + settings.resyncMs),
  };
}
