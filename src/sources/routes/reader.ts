// From one route to its endpoints, before any other route is considered.

import type { ParentRef, Route } from "../../api/gateway.ts";
import type { Hold } from "../../api/hold.ts";
import { failed, pending } from "../../api/hold.ts";
import { ignoredAnnotations } from "../../api/ignored-annotations.ts";
import type { SourceView } from "../../api/kinds.ts";
import { describeSource } from "../../api/kinds.ts";
import { addTo } from "../../dns/collections.ts";
import type { Target } from "../../dns/records.ts";
import { uniteTargets } from "../../dns/records.ts";
import { printable, quote } from "../../dns/text.ts";
import type { Annotation } from "../annotations.ts";
import { readAnnotation } from "../annotations.ts";
import type { Endpoint, Reading, Setting, SourceReader, Warning } from "../source.ts";
import { endpointSource } from "../source.ts";
import type { Answer } from "./answer.ts";
import type { Admission } from "./attachment.ts";
import { attach, intersect } from "./attachment.ts";
import type { Hostnames } from "./hostnames.ts";
import { hostnamesOf, MAX_NAMES, mistypedHostnameKey, tooManyNames } from "./hostnames.ts";
import { annotationReasons } from "./mentions.ts";
import type { Parent } from "./parents.ts";
import { mistypedParent, resolveParent, unservedParent } from "./parents.ts";
import type { RouteScope } from "./scope.ts";
import type { AnnotationFilter } from "./selection.ts";
import { missingGatewayHold, parseAnnotationFilter, selectorHold, selectsRoute } from "./selection.ts";

/** A listener that admits the route, and the way to it. */
interface Link {
  readonly ref: ParentRef;
  readonly parent: Parent;
  readonly admission: Admission;
}

interface Attachment {
  readonly links: readonly Link[];
  readonly doubt: Hold | undefined;
  /** Why the route, a parent or a listener does not count. */
  readonly exclusions: readonly string[];
}

function settingOf<T>(route: Route, annotation: Annotation<T> | undefined): Setting<T> | undefined {
  if (annotation?.value === undefined) return undefined;
  return { value: annotation.value, origin: `${annotation.key} of ${describeSource(route)}` };
}

function rejectionOf({ ref, parent }: Link): Hold | undefined {
  if (ref.rejection === undefined) return parent.rejection;
  return pending(`${parent.description} has not accepted the route (Accepted=False, reason ${quote(ref.rejection)})`);
}

/** Each hostname that survives intersection, with the links that serve it. */
function served({ stated, takesListeners }: Hostnames, links: readonly Link[]): Map<string, Link[]> {
  const linksByName = new Map<string, Link[]>();
  for (const link of links) {
    const names = takesListeners ? [link.admission.hostname] : stated.map((name) => intersect(name, link.admission));
    for (const name of names) if (name !== undefined) addTo(linksByName, name, link);
  }
  return linksByName;
}

function targetsOf(links: readonly Link[]): Setting<readonly Target[]> | undefined {
  if (!links[0]?.parent.targets) return undefined;
  const settings = [...new Set(links.flatMap(({ parent }) => parent.targets ?? []))];
  return {
    value: uniteTargets(settings.flatMap(({ value }) => value)),
    origin: settings.map(({ origin }) => origin).join(" and "),
  };
}

export class RouteReader implements SourceReader<Route> {
  readonly hold: Hold | undefined;
  readonly #view: SourceView;
  readonly #scope: RouteScope;
  readonly #filter: AnnotationFilter | undefined;
  readonly #selectorHold: Hold | undefined;
  readonly #externalDns: boolean;
  readonly #parents = new Map<string, Answer<Parent>>();

  constructor(view: SourceView, scope: RouteScope) {
    this.#view = view;
    this.#scope = scope;
    this.#filter = parseAnnotationFilter(scope.options.annotationFilter);
    this.#selectorHold = selectorHold(view, scope);
    this.#externalDns = scope.options.externalDnsAnnotations === true;
    this.hold = this.#selectorHold ?? missingGatewayHold(view, scope);
  }

  read(route: Route): Reading {
    const { links, doubt } = this.#attach(route);
    if (links.length === 0) return { endpoints: doubt?.cause ? this.#hidden(route, doubt) : [], doubt, warnings: [] };

    const source = endpointSource(route);
    const warnings = ignoredAnnotations(route.annotations, "Route", this.#externalDns)
      .map((message): Warning => ({ about: source, reason: "AnnotationIgnored", message }))
      .concat(links.flatMap(({ parent }) => parent.warnings));
    const { value: hostnames, error } = hostnamesOf(route, this.#externalDns);
    if (!hostnames) return { endpoints: [], doubt: failed(error), warnings };
    const linksByName = served(hostnames, links);
    if (linksByName.size > MAX_NAMES) return { endpoints: [], doubt: failed(tooManyNames(linksByName.size)), warnings };

    const endpoints = this.#endpoints(route, source, linksByName, doubt);
    for (const { hostname, error: message } of hostnames.unusable) {
      endpoints.push({ hostname, source, isHttp: true, hold: failed(message), caveat: "unusable" });
      warnings.push({ about: source, reason: "InvalidValue", message });
    }
    // An IP address beside real names is no mistyped form of one that is published.
    const typo = hostnames.unusable.find(({ isAddress }) => !isAddress || hostnames.stated.length === 0);
    return { endpoints, doubt: doubt ?? (typo && failed(typo.error)) ?? mistypedHostnameKey(route), warnings };
  }

  whyNot(route: Route, hostname: string): string[] {
    const { links, exclusions } = this.#attach(route);
    const isUnmatched = links.length > 0 && hostnamesOf(route, this.#externalDns).value?.stated.includes(hostname);
    const reasons = [
      ...new Set(exclusions),
      ...(isUnmatched ? [`${hostname} matches the hostname of no listener that admits the route`] : []),
      ...[this.read(route).doubt?.reason ?? []].flat(),
      ...annotationReasons(route, hostname, this.#externalDns),
    ];
    return reasons.length > 0 ? reasons : ["the listeners that admit it serve other hostnames"];
  }

  #attach(route: Route): Attachment {
    const links: Link[] = [];
    const exclusions: string[] = [];
    let doubt = this.#selectorHold;
    const accept = <T>(answer: Answer<T>): answer is Extract<Answer<T>, { is: "yes" }> => {
      if (answer.is === "no") exclusions.push(answer.why);
      if (answer.is === "unknown") doubt ??= answer.hold;
      return answer.is === "yes";
    };

    const isSelected = !doubt && accept(selectsRoute(this.#view, this.#scope.options, this.#filter, route));
    if (!isSelected) return { links, doubt, exclusions };
    if (route.malformed)
      return { links, doubt: failed(`the route is malformed: ${printable(route.malformed)}`), exclusions };
    if (route.parents.length === 0) exclusions.push("it has no parentRefs");
    for (const ref of route.parents) {
      const parent = this.#parent(ref);
      if (!accept(parent)) continue;
      for (const listener of attach(this.#view, route, ref, parent.value)) {
        if (accept(listener)) links.push({ ref, parent: parent.value, admission: listener.value });
      }
    }
    if (links.length === 0)
      doubt ??= unservedParent(this.#view, route.parents) ?? mistypedParent(this.#view, route.parents);
    return { links, doubt, exclusions };
  }

  #parent(ref: ParentRef): Answer<Parent> {
    const key = `${ref.group}/${ref.kind}/${ref.namespace}/${ref.name}`;
    const parent = this.#parents.get(key) ?? resolveParent(this.#view, this.#scope, ref);
    this.#parents.set(key, parent);
    return parent;
  }

  #hidden(route: Route, hold: Hold): Endpoint[] {
    const [source, stated = []] = [endpointSource(route), hostnamesOf(route, this.#externalDns).value?.stated];
    return stated.map((hostname) => ({ hostname, source, isHttp: true, hold, caveat: "hidden" }));
  }

  #endpoints(route: Route, source: Endpoint["source"], linksByName: Map<string, Link[]>, doubt?: Hold): Endpoint[] {
    const proxied = readAnnotation(route.annotations, "proxied", this.#externalDns);
    const ttl = readAnnotation(route.annotations, "ttl", this.#externalDns);
    const invalid = proxied?.error ?? ttl?.error;
    const settings = { proxied: settingOf(route, proxied), ttl: settingOf(route, ttl) };
    const isHttp = route.kind === "HTTPRoute" || route.kind === "GRPCRoute";
    return [...linksByName].map(([hostname, links]) => {
      const hold = invalid === undefined ? this.#holdByParents(links, doubt) : failed(invalid);
      return hold
        ? { hostname, source, isHttp, hold }
        : { hostname, source, isHttp, targets: targetsOf(links), ...settings };
    });
  }

  #holdByParents(links: readonly Link[], doubt: Hold | undefined): Hold | undefined {
    // With a fixed target one accepting parent is enough; an address set needs every parent's share.
    if (!this.#scope.followsGateways) return links.every(rejectionOf) ? links.map(rejectionOf)[0] : undefined;
    return links.map((link) => rejectionOf(link) ?? link.parent.hold).find(Boolean) ?? doubt;
  }
}
