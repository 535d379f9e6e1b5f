import { prefixesOf } from "../api/cloudflare-dns.ts";
import { failed } from "../api/hold.ts";
import type { Service } from "../api/load-balancers.ts";
import { printable } from "../dns/text.ts";
import { parseUnitedTargets } from "./annotations.ts";
import { isAnnotatedWith } from "./hostnames.ts";
import type { CustomTarget, Targeting } from "./load-balanced.ts";
import { atLoadBalancer, LoadBalancedReader } from "./load-balanced.ts";
import type { Source } from "./source.ts";

const KINDS = ["Service"] as const;
const UNPROXIED = { value: false, origin: "a Service's names are unproxied by default" };

function customTarget({ type, externalName = "", externalIPs }: Service): CustomTarget | undefined {
  if (type === "ExternalName") return { field: "spec.externalName", targets: parseUnitedTargets([externalName]) };
  return externalIPs.length > 0 ? { field: "spec.externalIPs", targets: parseUnitedTargets(externalIPs) } : undefined;
}

function targeting(service: Service): Targeting {
  if (service.type === "LoadBalancer") return atLoadBalancer(service);
  const advice = "use type LoadBalancer, or remove the hostname annotation";
  return { hold: failed(`a ${printable(service.type)} Service has no address outside the cluster; ${advice}`) };
}

export const serviceSource: Source<Service> = {
  kinds: KINDS,
  lookups: ["Namespace"],
  readerFor(resource, view) {
    const { spec } = resource;
    const options = spec.source?.services ?? { enabled: false };
    const { proxied } = options;
    return new LoadBalancedReader<Service>(view, {
      options,
      prefixes: prefixesOf(resource, options),
      kinds: KINDS,
      field: "services",
      plural: "Services",
      proxiedByDefault: proxied === undefined ? UNPROXIED : { value: proxied, origin: "spec.source.services.proxied" },
      allowsUnderscores: true,
      hostnames: () => [],
      customTarget,
      targeting,
    });
  },
  mentions: isAnnotatedWith,
};
