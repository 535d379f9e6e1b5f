// Decides between the routes that ask for one name.
import { describeSource } from "../api/kinds.ts";
import type { SourceRef } from "../api/status.ts";
import { compareText } from "../dns/text.ts";
import type { AskedName } from "./routes.ts";
import { complete, type Defaults } from "./settings.ts";
import type { Want, Warning } from "./want.ts";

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

/** `incumbent` is the namespace that the name is published for. Losers are added to `warnings`. */
export function decideName(
  contenders: readonly [Contender, ...Contender[]],
  incumbent: string | undefined,
  defaults: Defaults,
  warnings: Warning[],
): Want {
  const [only] = contenders;
  if (contenders.length === 1) return complete(only.asked, only.route, defaults, isHttp(only));

  const ranked = contenders.toSorted(byAge);
  const oldest = ranked.find(({ route }) => route.namespace === incumbent) ?? ranked[0] ?? only;
  const atHome = ({ route }: Contender): boolean => route.namespace === oldest.route.namespace;
  const valid = ranked.filter((contender) => atHome(contender) && !contender.asked.hold);
  const winner = valid[0] ?? oldest;
  const merged = {
    ...winner.asked,
    proxied: valid.find(({ asked }) => asked.proxied)?.asked.proxied,
    ttl: valid.find(({ asked }) => asked.ttl)?.asked.ttl,
  };
  for (const { route } of ranked.filter((contender) => !atHome(contender))) {
    const message = `${merged.hostname} belongs to ${describeSource(winner.route)}; routes in other namespaces do not affect its records`;
    warnings.push({ about: route, reason: "HostnameTaken", message });
  }
  warnings.push(...overruled(merged, valid));
  return complete(merged, winner.route, defaults, valid.every(isHttp));
}
