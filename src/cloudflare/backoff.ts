const FIRST_MS = 1000;

/** The wait after `failures` failures in a row: from 1 s, doubling up to `maxMs`, with jitter. */
export function backoffMs(failures: number, maxMs = 300_000): number {
  const ceiling = Math.min(FIRST_MS * 1.25 * 2 ** (failures - 1), maxMs);
  return Math.round(ceiling * (0.8 + 0.2 * Math.random()));
}
