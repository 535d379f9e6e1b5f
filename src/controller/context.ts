import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Accounts } from "../cloudflare/accounts.ts";
import type { Insistence } from "../cloudflare/shared-read.ts";
import type { ClusterCache } from "../kube/cache.ts";
import type { Store } from "../kube/store.ts";
import type { Access } from "./access.ts";
import type { Journal } from "./journal.ts";
import type { Memory } from "./memory.ts";
import type { Refusals } from "./refusals.ts";
import type { Survey } from "./survey.ts";

export interface Settings {
  readonly installationUid: string;
  readonly resyncMs: number;
  readonly withdrawDelayMs: number;
  readonly settleMs: number;
}

/** Everything outside a pass that it touches. */
export interface Environment {
  readonly settings: Settings;
  readonly cluster: Pick<ClusterCache, "view" | "healthySince" | "aliveAt" | "probe">;
  readonly store: Store;
  readonly accounts: Accounts;
  /** False once the process is stopping or is no longer the leader. */
  readonly mayWrite: () => boolean;
  /** Runs before the finalizer is removed; if it throws, the finalizer stays. */
  readonly beforeRelease: (resource: CloudflareDns) => Promise<void>;
}

export interface Pass extends Environment {
  readonly journal: Journal;
  readonly memory: Memory;
  readonly insistence: Insistence;
  readonly log: Logger;
}

/** A pass that has reached Cloudflare with one token. */
export interface Round extends Pass {
  readonly access: Access;
  readonly survey: Survey;
  readonly refusals: Refusals;
}
