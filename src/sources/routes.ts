// What one route asks of one resource, before any other route is considered.
import type { ParentRef, Route } from "../api/gateway.ts";
import { ignoredAnnotations } from "../api/ignored-annotations.ts";
import { type ClusterView, describeSource, plainSource } from "../api/kinds.ts";
import { addTo } from "../dns/collections.ts";
import { zoneOf } from "../dns/names.ts";
import { type Target, uniteTargets } from "../dns/records.ts";
import { printable, quote } from "../dns/text.ts";
import { type Annotation, readAnnotation } from "./annotations.ts";
import type { Answer } from "./answer.ts";
import { type Admission, attach, intersect } from "./attachment.ts";
import { type Hostnames, hostnamesOf, MAX_NAMES, mistypedHostnameKey, tooManyNames } from "./hostnames.ts";
import { mistypedParent, type Parent, parentKindOf, resolveParent } from "./parents.ts";
import type { RouteScope } from "./scope.ts";
import { type AnnotationFilter, parseAnnotationFilter, selectorHold, selectsRoute } from "./selection.ts";
import { failed, type Hold, pending, type Setting, unservedHold, type Warning } from "./want.ts";

export interface AskedName {
  readonly hostname: string;
  readonly zone: string;
  readonly targets?: Setting<readonly Target[]>;
  readonly proxied?: Setting<boolean>;
  readonly ttl?: Setting<number>;
  readonly hold?: Hold;
  /** No route can have this name, so it is only there to be reported. */
  readonly isUnusable?: true;
  /** It was published for a route that cannot be read now. */
  readonly isUnasked?: true;
}

export interface RouteReading {
  readonly names: readonly AskedName[];
  /** Set when the route may ask for more than `names`: it holds the names last published for it. */
  readonly doubt?: Hold;
  /** The names that it states, when a mistake in the resource's spec hides it. */
  readonly mayAsk?: readonly string[];
  /** Why the route, a parent or a hostname does not count. */
  readonly exclusions: readonly string[];
  /** About the route and its parents. */
  readonly warnings: readonly Warning[];
}

interface Link {
  readonly ref: ParentRef;
  readonly parent: Parent;
  readonly admission: Admission;
}

function settingOf<T>(route: Route, annotation: Annotation<T> | undefined): Setting<T> | undefined {
  if (annotation?.value === undefined) return undefined;
  return { value: annotation.value, origin: `${annotation.key} of ${describeSource(route)}` };
}

function rejectionOf({ ref, parent }: Link): Hold | undefined {
  if (ref.rejection === undefined) return parent.rejection;
  return pending(`${parent.description} has not accepted the route (Accepted=False, reason ${quote(ref.rejection)})`);
}

/** Reads routes against one view of the cluster; make a new reader when that has changed. */
export class RouteReader {
  readonly #view: ClusterView;
  readonly #scope: RouteScope;
  readonly #filter: AnnotationFilter | undefined;
  readonly #selectorHold: Hold | undefined;
  readonly #externalDns: boolean;
  readonly #parents = new Map<string, Answer<Parent>>();

  constructor(view: ClusterView, scope: RouteScope) {
    this.#view = view;
    this.#scope = scope;
    this.#filter = parseAnnotationFilter(scope.options.annotationFilter);
    this.#selectorHold = selectorHold(view, scope);
    this.#externalDns = scope.options.externalDnsAnnotations === true;
  }

  read(route: Route): RouteReading {
    const exclusions: string[] = [];
    let doubt = this.#selectorHold;
    const accept = <T>(answer: Answer<T>): answer is Extract<Answer<T>, { is: "yes" }> => {
      if (answer.is === "no") exclusions.push(answer.why);
      if (answer.is === "unknown") doubt ??= answer.hold;
      return answer.is === "yes";
    };
    const none = (hold = doubt): RouteReading => ({
      names: [],
      doubt: hold,
      mayAsk: hold?.cause && hostnamesOf(route, this.#externalDns).value?.stated,
      exclusions,
      warnings: [],
    });

    if (doubt || !accept(selectsRoute(this.#view, this.#scope.options, this.#filter, route))) return none();
    if (route.malformed) return none(failed(`the route is malformed: ${printable(route.malformed)}`));
    if (route.parents.length === 0) exclusions.push("it has no parentRefs");

    const links: Link[] = [];
    for (const ref of route.parents) {
      const parent = this.#parent(ref);
      if (!accept(parent)) continue;
      for (const listener of attach(this.#view, route, ref, parent.value)) {
        if (accept(listener)) links.push({ ref, parent: parent.value, admission: listener.value });
      }
    }
    if (links.length === 0)
      return none(doubt ?? this.#unservedParent(route) ?? mistypedParent(this.#view, route.parents));
    return this.#readAttached(route, links, doubt, exclusions);
  }

  #readAttached(route: Route, links: readonly Link[], doubt: Hold | undefined, exclusions: string[]): RouteReading {
    const warning = (reason: Warning["reason"], message: string): Warning => ({
      about: plainSource(route),
      reason,
      message,
    });
    const warnings = ignoredAnnotations(route.annotations, "Route", this.#externalDns)
      .map((message) => warning("AnnotationIgnored", message))
      .concat(links.flatMap(({ parent }) => parent.warnings));
    const { value: hostnames, error } = hostnamesOf(route, this.#externalDns);
    if (!hostnames) return { names: [], doubt: failed(error), exclusions, warnings };
    const linksByName = served(hostnames, links, exclusions);
    if (linksByName.size > MAX_NAMES) {
      return { names: [], doubt: failed(tooManyNames(linksByName.size)), exclusions, warnings };
    }

    const names = this.#names(route, linksByName, doubt, exclusions);
    for (const { hostname, error: reason } of hostnames.unusable) {
      const zone = zoneOf(hostname, this.#scope.zones);
      if (zone !== undefined) names.push({ hostname, zone, hold: failed(reason), isUnusable: true });
      warnings.push(warning("InvalidValue", reason));
    }
    // An IP address beside real names is no mistyped form of one that is published.
    const typo = hostnames.unusable.find(({ isAddress }) => !isAddress || hostnames.stated.length === 0);
    return { names, doubt: doubt ?? (typo && failed(typo.error)) ?? mistypedHostnameKey(route), exclusions, warnings };
  }

  #unservedParent({ parents }: Route): Hold | undefined {
    const kind = parents.map(parentKindOf).find((each) => each && this.#view.unserved?.includes(each));
    return kind && unservedHold(kind);
  }

  #parent(ref: ParentRef): Answer<Parent> {
    const key = `${ref.group}/${ref.kind}/${ref.namespace}/${ref.name}`;
    const parent = this.#parents.get(key) ?? resolveParent(this.#view, this.#scope, ref);
    this.#parents.set(key, parent);
    return parent;
  }

  #names(route: Route, linksByName: Map<string, Link[]>, doubt: Hold | undefined, exclusions: string[]): AskedName[] {
    const proxied = readAnnotation(route.annotations, "proxied", this.#externalDns);
    const ttl = readAnnotation(route.annotations, "ttl", this.#externalDns);
    const invalid = proxied?.error ?? ttl?.error;
    const names: AskedName[] = [];
    for (const [hostname, links] of linksByName) {
      const zone = zoneOf(hostname, this.#scope.zones);
      if (zone === undefined) {
        exclusions.push(`${hostname} is in no configured zone`);
        continue;
      }
      const hold = invalid === undefined ? this.#holdByParents(links, doubt) : failed(invalid);
      if (hold) names.push({ hostname, zone, hold });
      else
        names.push({
          hostname,
          zone,
          targets: targetsOf(links),
          proxied: settingOf(route, proxied),
          ttl: settingOf(route, ttl),
        });
    }
    return names;
  }

  #holdByParents(links: readonly Link[], doubt: Hold | undefined): Hold | undefined {
    // With a fixed target one accepting parent is enough; an address set needs every parent's share.
    if (!this.#scope.followsGateways) return links.every(rejectionOf) ? links.map(rejectionOf)[0] : undefined;
    return links.map((link) => rejectionOf(link) ?? link.parent.hold).find(Boolean) ?? doubt;
  }
}

/** Each hostname that survives intersection, with the links that serve it. */
function served(
  { stated, takesListeners }: Hostnames,
  links: readonly Link[],
  exclusions: string[],
): Map<string, Link[]> {
  const linksByName = new Map<string, Link[]>();
  for (const link of takesListeners ? links : []) {
    if (link.admission.hostname !== undefined) addTo(linksByName, link.admission.hostname, link);
  }
  for (const hostname of stated) {
    let matched = false;
    for (const link of links) {
      const name = intersect(hostname, link.admission);
      if (name === undefined) continue;
      matched = true;
      addTo(linksByName, name, link);
    }
    if (!matched) exclusions.push(`${hostname} matches the hostname of no listener that admits the route`);
  }
  if (takesListeners && linksByName.size === 0) exclusions.push("neither it nor its listener has a hostname");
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
