import { describeValues } from "../../dns/records.ts";
import { counted } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import { type Line, line, table } from "../terminal.ts";
import type { HolderReport, SweepReport } from "./report.ts";

function hints({ kind, adoptFrom, records, strayClaims }: HolderReport): string[] {
  if (kind === "nobody") return [`To take a record over, list its name in ${KEYS.adoptExisting}`];
  const unpaired = strayClaims.length > 0;
  return [
    adoptFrom ? `${KEYS.adoptFrom}: ${adoptFrom}` : [],
    unpaired && kind === "external-dns"
      ? "If it ran with a TXT affix, pass --external-dns-txt-prefix, --external-dns-txt-suffix or --external-dns-txt-wildcard"
      : [],
    unpaired && records.some(({ claimed }) => claimed === false)
      ? "If its claims have another prefix, pass --claim-prefix"
      : [],
  ].flat();
}

function holderLines(holder: HolderReport): Line[] {
  const records = holder.records.map((record): Line => {
    const cells = [record.name, record.type, describeValues(record)];
    return record.claimed === false ? { cells: [...cells, "record without a claim"], style: "yellow" } : { cells };
  });
  const strays = holder.strayClaims.map(
    (name): Line => ({ cells: [name, "TXT", "", "claim without a record"], style: "yellow" }),
  );
  return [
    line(),
    line(`Owned by ${holder.description}: ${counted(records.length, "record")}`, "bold"),
    ...hints(holder).map((hint) => line(`  ${hint}`, "cyan")),
    ...table([...records, ...strays], "    "),
  ];
}

export function sweepLines({ zone, zoneId, holders }: SweepReport): Line[] {
  const total = holders.reduce((sum, { records }) => sum + records.length, 0);
  return [line(`Zone ${zone} (${zoneId}): ${counted(total, "record")}`, "bold"), ...holders.flatMap(holderLines)];
}
