import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { SourceRef, ZoneStatus } from "../api/status.ts";
import type { Account } from "../cloudflare/accounts.ts";
import type { Insistence } from "../cloudflare/shared-read.ts";
import { ownStatus } from "../ownership/owner.ts";
import type { Change } from "../plan/change.ts";
import type { Planned } from "../plan/replan.ts";
import { Takeovers } from "../plan/takeovers.ts";
import type { Credentials } from "./credentials.ts";
import { recordedSources } from "./observe.ts";
import { Refusals } from "./refusals.ts";
import type { Survey } from "./survey.ts";
import { UnconfirmedWrites } from "./unconfirmed.ts";
import { Withdrawals } from "./withdrawals.ts";

function inputOf({ metadata }: CloudflareDns): string {
  return JSON.stringify([metadata.generation, metadata.annotations, metadata.deletionTimestamp]);
}

/** What this process knows of one resource between passes. Losing it costs time and requests, never safety. */
export class Memory {
  /** The resource as our last write returned it, which the watch may not have delivered yet. */
  saved: CloudflareDns | undefined;
  /** Like `status.records[].source`, but never cut. */
  sources: ReadonlyMap<string, SourceRef>;
  /** The last pass's plan, so that the next decides only what has changed. */
  planned: Planned | undefined;
  workingCredentials: Credentials | undefined;
  /** Operations in the saved status that are known not to be in flight. */
  readonly answered = new Set<string>();
  readonly unconfirmed = new UnconfirmedWrites();
  /** Zones whose saved `settlesAt` was extended for `unconfirmed` writes, as they are without that extension. */
  readonly unextendedZones = new Map<string, ZoneStatus>();
  /** An older CRD has no `status.adoption`, and saving it at every pass would not help. */
  crdDropsAdoption = false;
  readonly takeovers: Takeovers;
  /** Since when the rate limit or the budget has kept passes from finishing. */
  deferredSince: number | undefined;
  /** Changes seen to have landed, and not yet reported. */
  applied: readonly Change[] = [];
  /** While a rival that has lost a name has yet to withdraw: how often we have looked, and when to look again. */
  contest: { readonly looks: number; readonly nextAt: number } | undefined;
  /** Names that are blocked or await approval, and were read to make sure of it. */
  examined: ReadonlySet<string> = new Set();
  readonly wrongZoneIds = new Set<string>();
  readonly withdrawals = new Withdrawals();
  /** The batch in flight, for a shutdown to wait on. */
  batch: Promise<unknown> | undefined;
  /** Set when something that the resource depends on has changed. */
  nudged = false;
  #refusals = new Map<Account, Refusals>();
  #input: string;

  constructor(resource: CloudflareDns) {
    this.sources = recordedSources(ownStatus(resource));
    this.takeovers = new Takeovers(ownStatus(resource));
    this.#input = inputOf(resource);
  }

  /** The newer of the watch's copy and ours. */
  latest(watched: CloudflareDns): CloudflareDns {
    const { saved } = this;
    return saved && Number(saved.metadata.resourceVersion) > Number(watched.metadata.resourceVersion) ? saved : watched;
  }

  /** Call once as a pass begins. An edit of the resource ends every backoff. */
  begin(resource: CloudflareDns): Insistence {
    const [edited, nudged] = [inputOf(resource) !== this.#input, this.nudged];
    this.#input = inputOf(resource);
    this.nudged = false;
    if (!edited) return nudged ? "unless-denied" : "none";
    for (const refusals of this.#refusals.values()) refusals.expire();
    this.examined = new Set();
    this.wrongZoneIds.clear();
    return "always";
  }

  noteObserved(survey: Survey, credentials: Credentials): void {
    this.planned = undefined;
    if (survey.visits.some(({ records }) => records)) this.workingCredentials = credentials;
  }

  noteReported(survey: Survey): void {
    this.applied = [];
    this.planned = survey.planned;
    const sources = new Map(survey.isComplete ? [] : [...this.sources].filter(([name]) => survey.isOutOfSight(name)));
    for (const { hostname, source } of survey.decisions) if (source) sources.set(hostname, source);
    this.sources = sources;
  }

  /** Another token may be allowed what this one was not. Two are kept: the primary and the fallback. */
  refusalsWith(account: Account): Refusals {
    const refusals = this.#refusals.get(account) ?? new Refusals();
    const others = [...this.#refusals].filter(([other]) => other !== account);
    this.#refusals = new Map([...others.slice(-1), [account, refusals]]);
    return refusals;
  }
}
