import type { DnsRecord } from "../test/support/cloudflare/record.ts";
import type { Zone } from "../test/support/cloudflare/zone.ts";

export function heading(text: string): void {
  console.log(`\n${text}\n${"-".repeat(text.length)}`);
}

export function block(title: string, text: string): void {
  console.log(`${title}\n${text.trimEnd().replace(/^/gm, "  ")}\n`);
}

function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(width(column))).join("   ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

/** The zone as a table. Each TXT claim is shown as the last column of the name that it claims. */
export function showZone(zone: Zone): void {
  const claimant = ({ name }: DnsRecord) => /([^/]+)"$/.exec(zone.at(`_cfgate.${name}`, "TXT")[0]?.content ?? "")?.[1];
  const claims = new Set(zone.hostnames.map((name) => `_cfgate.${name}`));
  const rows = zone.records
    .filter(({ name }) => !claims.has(name))
    .map((record) => [
      record.name,
      record.type,
      record.content,
      record.proxied ? "yes" : "no",
      claimant(record) ?? "-",
    ]);
  block(`Zone ${zone.name}`, table([["NAME", "TYPE", "CONTENT", "PROXIED", "CLAIMED BY"], ...rows]));
}
