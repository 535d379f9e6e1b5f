// The states of interest that group histories count.

export const COMMON_STATES = [
  "passes",
  "batches",
  "touches",
  "crashes",
  "lost replies",
  "late landings",
  "lagging reads",
  "requests lost to a partition",
  "stale batches refused",
  "takeovers by priority",
  "takeovers by the older of two equals",
  "takeovers from a leaver",
  "takeovers of a dropped name",
  "takeovers of a released MX set",
  "takeovers from a silent member",
  "failed tunnel lookups",
  "touches with no tunnel ID",
  "records restored",
  "restores of a backup with a fellow's records",
  "restores that ended by themselves",
  "names pinned at rest",
  "united answers at rest",
  "addresses wanted twice at rest",
  "CNAMEs among equals at rest",
  "MX sets wanted twice at rest",
  "rests with a dead member",
  "rests with a stranger at a name",
] as const;
/** A small sample may miss these. */
const RARE_STATES = [
  "rests with the tunnel API unavailable",
  "restores after that fellow left",
  "restores of an unknown backup",
  "finished restores put back",
  "restores asked for again",
  "restores refused at rest",
  "pinned names that a fellow serves at rest",
  "gaps: a stranger left as a member yielded to it",
  "gaps: the claim came after the leaver's read",
  "gaps: the member was silent for its failAfter",
  "gaps: the member was hindered while the leaver waited",
] as const;
export const GROUP_STATES = [...COMMON_STATES, ...RARE_STATES];
export type GroupCounts = Record<(typeof GROUP_STATES)[number], number>;
