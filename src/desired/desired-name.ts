// What a resource wants for one name, once all of its endpoints have been weighed.

import type { Hold } from "../api/hold.ts";
import type { SourceRef } from "../api/status.ts";
import { ADDRESS_TYPES } from "../dns/record-types.ts";
import type { RecordSet, RecordValues, Target } from "../dns/records.ts";
import type { Setting, Warning } from "../sources/source.ts";

interface AnyName {
  readonly hostname: string;
  readonly warnings?: readonly Warning[];
}

export interface PresentName extends AnyName {
  readonly state: "present";
  readonly zone: string;
  readonly source: SourceRef;
  readonly targets: Setting<readonly Target[]>;
  readonly proxied: Setting<boolean>;
  readonly ttl: Setting<number>;
  /** Another namespace asks for it too. */
  readonly isContested?: boolean;
}

/** It is asked for, but stays as it is. */
export interface HeldName extends AnyName {
  readonly state: "held";
  readonly zone: string | undefined;
  /** Unknown when only the name's claim says whose it is. */
  readonly source: SourceRef | undefined;
  readonly hold: Hold;
  /** Its namespace has stopped asking for it, and another gets it once that has lasted for the withdraw delay. */
  readonly awaitsHandover?: boolean;
  /** It is only presumed to be asked for, so the hold ends when its records are gone. */
  readonly isPresumed?: boolean;
}

/** Nothing is known to ask for it. */
export interface AbsentName extends AnyName {
  readonly state: "absent";
  readonly zone?: undefined;
  readonly source?: undefined;
  /** Set while something that cannot be read might ask for it. */
  readonly hold?: Hold;
}

export type DesiredName = PresentName | HeldName | AbsentName;

export function desiredRecords({ hostname: name, targets, proxied, ttl }: PresentName): RecordValues[] {
  return targets.value.map(({ type, content }) => ({ type, name, content, proxied: proxied.value, ttl: ttl.value }));
}

/** One set for each type that the name competes for, empty where none is desired. */
export function desiredSets(desired: PresentName): RecordSet[] {
  const records = desiredRecords(desired);
  return ADDRESS_TYPES.map((type) => ({ type, records: records.filter((record) => record.type === type) }));
}
