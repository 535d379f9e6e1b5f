import type { Hold } from "../api/hold.ts";
import type { ZoneRecords } from "../dns/records.ts";

/** What the zones hold, as far as they could be read. */
export interface ObservedState {
  /** The records of the zones that could be read, by ID. */
  readonly zones: ReadonlyMap<string, ZoneRecords>;
  /** The name of each zone, configured or former, by ID. */
  readonly names: ReadonlyMap<string, string>;
  /** For each configured zone's name: its ID, or why it could not be read. */
  readonly homes: ReadonlyMap<string, string | Hold>;
  /** The status of each configured zone that is known not to be active, by name. */
  readonly inactive: ReadonlyMap<string, string>;
  /** Why it is not known whether a zone with a stated ID is active, by name. */
  readonly unverified?: ReadonlyMap<string, string>;
  /** The names of the configured zones that have no ID. */
  readonly unresolved: readonly string[];
  /** The names of the zones, configured or former, that have an ID and whose markers are not all known. */
  readonly unread: readonly string[];
}
