import { prefixesOf } from "../api/cloudflare-dns.ts";
import type { Ingress } from "../api/load-balancers.ts";
import { normalName } from "../dns/names.ts";
import { quote } from "../dns/text.ts";
import { type Answer, no, YES } from "./answer.ts";
import { isAnnotatedWith } from "./hostnames.ts";
import { atLoadBalancer, LoadBalancedReader } from "./load-balanced.ts";
import type { Source } from "./source.ts";

const KINDS = ["Ingress"] as const;

function classFault(names: readonly string[]): string | undefined {
  const bad = names.find((name) => !/^[\w./-]+$/.test(name));
  return bad === undefined
    ? undefined
    : `ingressClassNames: ${quote(bad)} is not one class's name; list each on its own`;
}

function hasClass({ className }: Ingress, names: readonly string[]): Answer<true> {
  if (names.length === 0) return YES;
  if (className === undefined) return no("it has no class, and ingressClassNames lists some");
  return names.includes(className.trim()) ? YES : no(`its class ${quote(className)} is not in ingressClassNames`);
}

export const ingressSource: Source<Ingress> = {
  kinds: KINDS,
  lookups: ["Namespace"],
  readerFor(resource, view) {
    const { spec } = resource;
    const options = spec.source?.ingresses ?? { enabled: false };
    const classNames = (options.ingressClassNames ?? []).map((name) => name.trim());
    return new LoadBalancedReader<Ingress>(view, {
      options,
      prefixes: prefixesOf(resource, options),
      kinds: KINDS,
      field: "ingresses",
      plural: "Ingresses",
      fault: classFault(classNames),
      choice: "ingressHostnameSource",
      selects: (ingress) => hasClass(ingress, classNames),
      hostnames: ({ ruleHosts, tlsHosts }) => [
        { field: "spec.rules", items: ruleHosts },
        // A wildcard here names a certificate, which many Ingresses share.
        { field: "spec.tls", items: tlsHosts.filter((host) => !host.startsWith("*") && !ruleHosts.includes(host)) },
      ],
      targeting: spec.externalTarget || spec.tunnelRef ? () => ({}) : atLoadBalancer,
    });
  },
  mentions: (ingress, hostname) =>
    ingress.ruleHosts.concat(ingress.tlsHosts).map(normalName).includes(hostname) || isAnnotatedWith(ingress, hostname),
};
