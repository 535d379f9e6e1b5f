import type { Reason } from "../api/reasons.ts";
import type { SourceRef } from "../api/status.ts";
import type { Target } from "../dns/records.ts";

/** Why a name stays as it is: `Failed` when someone must fix a value, `Pending` when waiting may be enough. */
export interface Hold {
  readonly status: "Pending" | "Failed";
  readonly reason: string;
  /** The reason for the Ready condition, where the status alone would be too vague. */
  readonly cause?: Reason;
}

/** A value and, for `cfdns explain`, who stated it. */
export interface Setting<T> {
  readonly value: T;
  readonly origin: string;
}

export interface PresentName {
  readonly state: "present";
  readonly hostname: string;
  readonly zone: string;
  readonly source: SourceRef;
  readonly targets: Setting<readonly Target[]>;
  readonly proxied: Setting<boolean>;
  readonly ttl: Setting<number>;
  /** Another namespace asks for it too. */
  readonly isContested?: boolean;
}

export interface HeldName {
  readonly state: "held";
  readonly hostname: string;
  readonly zone: string | undefined;
  /** Unknown when only the name's claim says whose it is. */
  readonly source: SourceRef | undefined;
  readonly hold: Hold;
  /** Its namespace has stopped asking for it, and another gets it once that has lasted for the withdraw delay. */
  readonly awaitsHandover?: boolean;
  /** Nothing is known to ask for it, so the hold ends when its records are gone. */
  readonly isUnasked?: boolean;
}

export type Want = PresentName | HeldName;

/** Something that the author of `about` should hear, though it may hold up no name. */
export interface Warning {
  readonly about: SourceRef;
  readonly reason:
    | "InvalidValue"
    | "AnnotationIgnored"
    | "HostnameTaken"
    | "SettingIgnored"
    | "DeepSubdomain"
    | "TunnelNotProxied";
  readonly message: string;
}

export interface Wanted {
  readonly names: ReadonlyMap<string, Want>;
  readonly warnings: readonly Warning[];
  /** Holds every name that nothing is known to ask for. */
  readonly holdUnasked?: Hold;
  /** Holds those of them whose source was not recorded. */
  readonly holdUnattributed?: Hold;
  /** Holds those of them that did not come from an explicit entry. It is a fault of the spec, so it has a cause. */
  readonly holdRouteNames?: Hold;
}

/** How the report of an obsolete name begins, which tells it from a name whose source is merely not known. */
export const UNWANTED = "no longer wanted";

export const NOTHING_WANTED: Wanted = { names: new Map(), warnings: [] };

export function failed(reason: string, cause?: Reason): Hold {
  return { status: "Failed", reason, cause };
}

export function pending(reason: string, cause?: Reason): Hold {
  return { status: "Pending", reason, cause };
}

export function unservedHold(kind: string): Hold {
  return pending(
    `the cluster no longer serves ${kind}, so it is not known whether the name is in use; serve the kind again, or remove the record and its claim in Cloudflare`,
  );
}
