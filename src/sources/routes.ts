// What one route asks of one resource, before any other route is considered.
import type { ParentRef, Route } from "../api/gateway.ts";
import { type ClusterView, describeSource } from "../api/kinds.ts";
import { valueAt } from "../api/metadata.ts";
import { addTo } from "../dns/collections.ts";
import { parseGatewayHostname, zoneOf } from "../dns/names.ts";
import { type Target, uniteTargets } from "../dns/records.ts";
import { type Parsed, parseEach, printable, quote } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import { type Annotation, parseAnnotationFilter, readAnnotation } from "./annotations.ts";
import { type Answer, no, YES } from "./answer.ts";
import { type Admission, attach, intersect } from "./attachment.ts";
import { resourceSelects } from "./namespaces.ts";
import { type Parent, resolveParent } from "./parents.ts";
import type { RouteScope } from "./scope.ts";
import { failed, type Hold, pending, type Setting } from "./want.ts";

export interface AskedName {
  readonly hostname: string;
  readonly zone: string;
  readonly targets?: Setting<readonly Target[]>;
  readonly proxied?: Setting<boolean>;
  readonly ttl?: Setting<number>;
  readonly hold?: Hold;
}

export interface RouteReading {
  readonly names: readonly AskedName[];
  /** Set when the route may ask for more than `names`: it holds the names last published for it. */
  readonly doubt?: Hold;
  /** Why the route, a parent or a hostname does not count. */
  readonly exclusions: readonly string[];
}

interface Link {
  readonly ref: ParentRef;
  readonly parent: Parent;
  readonly admission: Admission;
}

interface Hostnames {
  readonly stated: readonly string[];
  readonly takesListeners: boolean;
}

function hostnamesOf(route: Route, externalDns: boolean): Parsed<Hostnames> {
  const annotation = readAnnotation(route.annotations, "hostname", externalDns);
  if (annotation?.error !== undefined) return annotation;
  if (annotation?.key === KEYS.hostname) return { value: { stated: annotation.value, takesListeners: false } };
  const spec = parseEach(route.hostnames, parseGatewayHostname);
  if (spec.error !== undefined) return { error: `spec.hostnames: ${spec.error}` };
  const stated = annotation ? [...spec.value, ...annotation.value] : spec.value;
  return { value: { stated, takesListeners: spec.value.length === 0 } };
}

function settingOf<T>(route: Route, annotation: Annotation<T> | undefined): Setting<T> | undefined {
  if (annotation?.value === undefined) return undefined;
  return { value: annotation.value, origin: `${annotation.key} of ${describeSource(route)}` };
}

function rejectionOf({ ref, parent }: Link): Hold | undefined {
  if (ref.rejection === undefined) return undefined;
  return pending(`${parent.description} has not accepted the route (Accepted=False, reason ${quote(ref.rejection)})`);
}

/** Reads routes against one view of the cluster; make a new reader when that has changed. */
export class RouteReader {
  readonly #view: ClusterView;
  readonly #scope: RouteScope;
  readonly #filter: ReturnType<typeof parseAnnotationFilter>;
  readonly #parents = new Map<string, Answer<Parent>>();

  constructor(view: ClusterView, scope: RouteScope) {
    this.#view = view;
    this.#scope = scope;
    this.#filter = parseAnnotationFilter(scope.options.annotationFilter);
  }

  read(route: Route): RouteReading {
    const exclusions: string[] = [];
    let doubt: Hold | undefined;
    const accept = <T>(answer: Answer<T>): answer is Extract<Answer<T>, { is: "yes" }> => {
      if (answer.is === "no") exclusions.push(answer.why);
      if (answer.is === "unknown") doubt ??= answer.hold;
      return answer.is === "yes";
    };
    const none = (hold = doubt): RouteReading => ({ names: [], doubt: hold, exclusions });

    if (!accept(this.#passesFilter(route))) return none();
    if (!accept(resourceSelects(this.#view, this.#scope.options.namespaceSelector, route.namespace))) return none();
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
    if (links.length === 0) return none();

    const hostnames = hostnamesOf(route, this.#scope.options.externalDnsAnnotations === true);
    if (hostnames.error !== undefined) return none(failed(hostnames.error));
    return {
      names: this.#names(route, served(hostnames.value, links, exclusions), doubt, exclusions),
      doubt,
      exclusions,
    };
  }

  #passesFilter({ annotations }: Route): Answer<true> {
    if (!this.#filter) return YES;
    const actual = valueAt(annotations, this.#filter.key)?.trim();
    if (actual !== undefined && (this.#filter.value ?? actual) === actual) return YES;
    return no(`its annotations do not match annotationFilter "${this.#scope.options.annotationFilter}"`);
  }

  #parent(ref: ParentRef): Answer<Parent> {
    const key = `${ref.group}/${ref.kind}/${ref.namespace}/${ref.name}`;
    const parent = this.#parents.get(key) ?? resolveParent(this.#view, this.#scope, ref);
    this.#parents.set(key, parent);
    return parent;
  }

  #names(route: Route, linksByName: Map<string, Link[]>, doubt: Hold | undefined, exclusions: string[]): AskedName[] {
    const externalDns = this.#scope.options.externalDnsAnnotations === true;
    const proxied = readAnnotation(route.annotations, "proxied", externalDns);
    const ttl = readAnnotation(route.annotations, "ttl", externalDns);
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
  if (stated.length === 0 && linksByName.size === 0) exclusions.push("neither it nor its listener has a hostname");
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
