// Decides between the routes that ask for one name.
import { describeSource } from "../api/kinds.ts";
import type { SourceRef } from "../api/status.ts";
import { type RecordValues, sameValues } from "../dns/records.ts";
import { compareText } from "../dns/text.ts";
import { isUsableTtl } from "./annotations.ts";
import type { AskedName } from "./routes.ts";
import { complete, type Defaults, wantedRecords } from "./settings.ts";
import { pending, type Want, type Warning } from "./want.ts";

/** What is known of the present use of a name. */
export interface Tenure {
  /** The namespace that the name is published for. */
  readonly namespace?: string;
  readonly source?: SourceRef;
  /** That namespace has not asked for the name for the withdraw delay. */
  readonly hasLapsed?: boolean;
  /** Our records at the name, where nothing says whom they were published for. */
  readonly records?: readonly RecordValues[];
}

export interface Contender {
  readonly route: SourceRef & { readonly createdAt: string };
  readonly asked: AskedName;
}

function byAge({ route: a }: Contender, { route: b }: Contender): number {
  return (
    compareText(a.createdAt, b.createdAt) ||
    compareText(a.name, b.name) ||
    compareText(a.namespace, b.namespace) ||
    compareText(a.kind, b.kind)
  );
}

function isHttp({ route }: Contender): boolean {
  return route.kind === "HTTPRoute" || route.kind === "GRPCRoute";
}

function overruled(merged: AskedName, contenders: readonly Contender[]): Warning[] {
  return contenders.flatMap(({ route, asked }) =>
    (["targets", "proxied", "ttl"] as const)
      .filter((field) => asked[field] && JSON.stringify(asked[field].value) !== JSON.stringify(merged[field]?.value))
      .map((field) => ({
        about: route,
        reason: "SettingIgnored" as const,
        message: `${merged.hostname} takes its ${field} from an older route: ${merged[field]?.origin}`,
      })),
  );
}

/** The routes of one namespace, oldest first, speak with one voice. */
function merge(oldest: Contender, ranked: readonly Contender[], defaults: Defaults, warnings: Warning[]): Want {
  const valid = ranked.filter(({ route, asked }) => route.namespace === oldest.route.namespace && !asked.hold);
  const winner = valid[0] ?? oldest;
  const ttls = valid.flatMap(({ asked }) => asked.ttl ?? []);
  const merged = {
    ...winner.asked,
    proxied: valid.find(({ asked }) => asked.proxied)?.asked.proxied,
    ttl: ttls.find(({ value }) => isUsableTtl(value)) ?? ttls[0],
  };
  warnings.push(...overruled(merged, valid));
  return complete(merged, winner.route, defaults, valid.every(isHttp));
}

function describes(want: Want, records: readonly RecordValues[]): boolean {
  return want.state === "present" && wantedRecords(want).every((next) => records.some((r) => sameValues(r, next)));
}

/** Losers are added to `warnings`. */
export function decideName(
  contenders: readonly [Contender, ...Contender[]],
  { namespace, source, hasLapsed, records = [] }: Tenure,
  defaults: Defaults,
  warnings: Warning[],
): Want {
  const [first] = contenders;
  const { hostname, zone } = first.asked;
  if (namespace !== undefined && !hasLapsed && contenders.every(({ route }) => route.namespace !== namespace)) {
    const hold = pending(`kept for namespace ${namespace} until that has not asked for it for the withdraw delay`);
    return { state: "held", hostname, zone, source, hold, awaitsHandover: true };
  }
  if (contenders.length === 1) return complete(first.asked, first.route, defaults, isHttp(first));

  const ranked = contenders.toSorted(byAge);
  const changesNothing = (oldest: Contender): boolean =>
    records.length > 0 && describes(merge(oldest, ranked, defaults, []), records);
  const oldest =
    ranked.find(({ route }) => route.namespace === namespace) ?? ranked.find(changesNothing) ?? ranked[0] ?? first;
  const want = merge(oldest, ranked, defaults, warnings);
  const losers = ranked.filter(({ route }) => route.namespace !== oldest.route.namespace);
  for (const { route } of losers) {
    const message = `${hostname} belongs to ${describeSource(want.source ?? oldest.route)}; routes in other namespaces do not affect its records`;
    warnings.push({ about: route, reason: "HostnameTaken", message });
  }
  return want.state === "present" && losers.length > 0 ? { ...want, isContested: true } : want;
}
