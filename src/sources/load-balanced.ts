// What Ingresses and Services have in common: stated hostnames, which point at the object's load balancer.

import type { Hold } from "../api/hold.ts";
import { failed, pending } from "../api/hold.ts";
import type { SourceView } from "../api/kinds.ts";
import { describeSource } from "../api/kinds.ts";
import type { LoadBalanced } from "../api/load-balancers.ts";
import type { Target } from "../dns/records.ts";
import type { Parsed } from "../dns/text.ts";
import { printable } from "../dns/text.ts";
import { parseUnitedTargets, readAnnotation } from "./annotations.ts";
import type { Answer } from "./answer.ts";
import { allOf, YES } from "./answer.ts";
import type { HostnameInput } from "./hostnames.ts";
import { annotationReasons, hostnamesOf, inDoubt, withUnusable } from "./hostnames.ts";
import type { SelectionOptions } from "./selection.ts";
import { Selection } from "./selection.ts";
import { annotationWarnings, settingsOf } from "./settings.ts";
import type { Endpoint, Reading, Setting, SourceReader } from "./source.ts";
import { endpointSource, NO_READING } from "./source.ts";

/** With neither field, the names point at the resource's target. */
export type Targeting = Pick<Endpoint, "targets" | "targetsFrom" | "hold">;

/** A target that the object's author has chosen, and the field that says so. */
export interface CustomTarget {
  readonly field: string;
  readonly targets: Parsed<Target[]>;
}

export interface LoadBalancedRules<T> extends SelectionOptions, Pick<HostnameInput, "choice" | "allowsUnderscores"> {
  /** Its field under `spec.source`. */
  readonly field: string;
  readonly proxiedByDefault?: Setting<boolean>;
  hostnames(object: T): HostnameInput["own"];
  /** Where the names point unless the author has chosen. */
  targeting(object: T): Targeting;
  customTarget?(object: T): CustomTarget | undefined;
  selects?(object: T): Answer<true>;
}

export function atLoadBalancer(object: LoadBalanced): Targeting {
  const [targetsFrom, subject] = ["load-balancer" as const, describeSource(object)];
  const { value, error } = parseUnitedTargets(object.addresses);
  if (!value) return { targetsFrom, hold: failed(`status.loadBalancer: ${error}`) };
  if (value.length === 0) return { targetsFrom, hold: pending(`${subject} has no address in status.loadBalancer`) };
  return { targetsFrom, targets: { value, origin: `the load balancer of ${subject}` } };
}

export class LoadBalancedReader<T extends LoadBalanced> implements SourceReader<T> {
  readonly hold: Hold | undefined;
  readonly #rules: LoadBalancedRules<T>;
  readonly #selection: Selection;

  constructor(view: SourceView, rules: LoadBalancedRules<T>) {
    this.#rules = rules;
    this.#selection = new Selection(view, rules);
    this.hold = this.#selection.hold;
  }

  read(object: T): Reading {
    const reading = this.#readNames(object);
    const isStated = reading.doubt && this.#targeting(object).targetsFrom === "object";
    return isStated ? { ...reading, statesTargets: true } : reading;
  }

  #readNames(object: T): Reading {
    const selected = this.#selects(object);
    if (selected.is === "no") return NO_READING;
    const input = this.#hostnameInput(object);
    if (selected.is === "unknown") return inDoubt(input, selected.hold, true);
    const warnings = annotationWarnings(object, object.kind, this.#rules.prefixes);
    const { value: hostnames, error } = object.malformed
      ? { error: `the ${object.kind} is malformed: ${printable(object.malformed)}` }
      : hostnamesOf(input);
    if (!hostnames) return { endpoints: [], doubt: failed(error), warnings };

    const source = endpointSource(object);
    const settings = settingsOf(object, this.#rules.prefixes);
    const { targets, targetsFrom, hold: untargeted } = this.#targeting(object);
    const hold = settings.value ? untargeted : failed(settings.error);
    const { proxiedByDefault } = this.#rules;
    const endpoints = hostnames.stated.map(
      (hostname): Endpoint =>
        hold
          ? { hostname, source, isHttp: true, unites: true, targetsFrom, hold }
          : { hostname, source, isHttp: true, unites: true, targetsFrom, targets, proxiedByDefault, ...settings.value },
    );
    return withUnusable(input, hostnames, { endpoints, warnings });
  }

  whyNot(object: T, hostname: string): string[] {
    const selected = this.#selects(object);
    if (selected.is === "no") return [selected.why];
    const reasons = annotationReasons(this.#hostnameInput(object), hostname).concat(
      this.read(object).doubt?.reason ?? [],
    );
    return reasons.length > 0 ? reasons : ["a wildcard counts only as a rule's host"];
  }

  #selects(object: T): Answer<true> {
    const selected = this.#selection.selects(object);
    // Where the spec or the object cannot be read, neither can rule the other out.
    return this.hold || object.malformed ? selected : allOf([selected, this.#rules.selects?.(object) ?? YES]);
  }

  #hostnameInput(object: T): HostnameInput {
    const { choice, prefixes, allowsUnderscores } = this.#rules;
    return { object, own: this.#rules.hostnames(object), choice, prefixes, allowsUnderscores };
  }

  #targeting(object: T): Targeting {
    const annotation = readAnnotation(object.annotations, "target", this.#rules.prefixes);
    const custom = annotation
      ? { field: `annotation ${annotation.key}`, targets: annotation }
      : this.#rules.customTarget?.(object);
    if (!custom) return this.#rules.targeting(object);
    const targetsFrom = "object";
    if (!this.#rules.options.allowCustomTarget) {
      const setting = `spec.source.${this.#rules.field}.allowCustomTarget`;
      const hold = failed(`${custom.field} chooses a target; remove it, or set ${setting} on the CloudflareDNS`);
      return { targetsFrom, hold };
    }
    const { value, error } = custom.targets;
    if (!value) return { targetsFrom, hold: failed(annotation ? error : `${custom.field}: ${error}`) };
    return { targetsFrom, targets: { value, origin: `${custom.field} of ${describeSource(object)}` } };
  }
}
