/** Adds up the matching series of a Prometheus page. */
export function sumOfSeries(page: string, matches: (line: string) => boolean): number {
  return page
    .split("\n")
    .filter(matches)
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}
