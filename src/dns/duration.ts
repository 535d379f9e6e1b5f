import parse from "parse-duration";

// The library skips what it does not understand, so the shape is checked first.
const DURATION = /^(?:\d+(?:\.\d+)? ?(?:ms|s|m|h|d) ?)+$/;

/** Milliseconds in a duration such as `90s` or `1h30m`. */
export function parseDuration(text: string): number | undefined {
  const duration = text.trim().toLowerCase();
  return DURATION.test(duration) ? (parse(duration) ?? undefined) : undefined;
}
