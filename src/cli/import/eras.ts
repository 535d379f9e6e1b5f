// Which annotation prefix a version of external-dns reads when none is stated.

/** `alpha` lasted until v0.21. */
export type Era = "alpha" | "stable";

const FIRST_STABLE_MINOR = 22;

function eraOfMinor(minor: string | undefined): Era | undefined {
  if (minor === undefined) return undefined;
  return Number(minor) < FIRST_STABLE_MINOR ? "alpha" : "stable";
}

/** Undefined for a tag such as `latest`, or a rebuilt image's own numbering. */
export function eraOfTag(tag: string): Era | undefined {
  return eraOfMinor(/^v?0\.(\d+)\b/i.exec(tag.trim())?.[1]);
}

/** The official chart's 1.N installs v0.N. Undefined for a range that spans several. */
export function eraOfChart(version: string): Era | undefined {
  return eraOfMinor(/^[v~=]?1\.(\d+)(?:\.\S+)?$/.exec(version.trim())?.[1]);
}
