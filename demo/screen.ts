import type { DnsRecord } from "../test/support/cloudflare/record.ts";
import type { Zone } from "../test/support/cloudflare/zone.ts";
import type { Dns } from "../test/support/manifests.ts";

export function heading(text: string): void {
  console.log(`\n${text}\n${"-".repeat(text.length)}`);
}

export function block(title: string, text: string): void {
  console.log(`${title}\n${text.trimEnd().replace(/^/gm, "  ")}\n`);
}

export function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(width(column))).join("   ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

function shortened(text: string): string {
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}

/** The zone as a table. In place of the claims and the comments, the last column names the resource that they mark. */
export function showZone(zone: Zone, resources: Dns[]): void {
  const owner = ({ comment }: DnsRecord) =>
    resources.find(({ status }) => comment?.includes(`owner=${status?.ownerId},`))?.metadata.name;
  const claims = new Set(zone.hostnames.map((name) => `_cfgate.${name}`));
  const rows = zone.records
    .filter(({ name }) => !claims.has(name))
    .map((record) => [
      record.name,
      record.type,
      record.type === "MX" ? `${record.priority} ${record.content}` : shortened(record.content),
      record.proxied ? "yes" : "no",
      owner(record) ?? "-",
    ]);
  block(`Zone ${zone.name}`, table([["NAME", "TYPE", "CONTENT", "PROXIED", "OWNER"], ...rows]));
}
