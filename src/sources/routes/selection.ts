// Which routes a resource selects, and the mistakes in its spec that would select too few.

import type { Route } from "../../api/gateway.ts";
import type { Hold } from "../../api/hold.ts";
import { pending } from "../../api/hold.ts";
import type { SourceView } from "../../api/kinds.ts";
import { allRoutes } from "../../api/kinds.ts";
import { keyOf, valueAt } from "../../api/metadata.ts";
import type { GatewayRoutes } from "../../api/spec.ts";
import { printable, quote } from "../../dns/text.ts";
import { isSlipOf } from "../../dns/typos.ts";
import { readAnnotation } from "../annotations.ts";
import { type Answer, no, unknown, YES } from "./answer.ts";
import { selects } from "./namespaces.ts";
import type { RouteScope } from "./scope.ts";

const KEY = /^(?:(?=.{1,253}\/)[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?\/)?[a-z0-9](?:[\w.-]{0,61}[a-z0-9])?$/i;
const NAMESPACE = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/;
const LABEL_VALUE = /^(?:[a-z0-9](?:[\w.-]{0,61}[a-z0-9])?)?$/i;
/** What is left as the value of `a==b`, `a="b"` and `a=b,c=d`. */
const SELECTOR_SYNTAX = /^[="']|,.*=/;

export interface AnnotationFilter {
  readonly key: string;
  readonly value?: string;
}

export function parseAnnotationFilter(filter: string | undefined): AnnotationFilter | undefined {
  const [key = "", ...value] = (filter ?? "").split("=");
  if (key.trim() === "" && value.length === 0) return undefined;
  return { key: key.trim(), value: value.length > 0 ? value.join("=").trim() : undefined };
}

function passes({ annotations }: Route, { key, value }: AnnotationFilter): boolean {
  const actual = valueAt(annotations, key)?.trim();
  return actual !== undefined && (value ?? actual) === actual;
}

function passesButForCase({ annotations = {} }: Route, filter: AnnotationFilter): boolean {
  const same = (a: string, b: string): boolean => a.toLowerCase() === b.trim().toLowerCase();
  return Object.entries(annotations).some(
    ([key, value]) => same(filter.key, key) && (filter.value === undefined || same(filter.value, value)),
  );
}

function filterFault(view: SourceView, { annotationFilter = "" }: GatewayRoutes): string | undefined {
  const filter = parseAnnotationFilter(annotationFilter);
  if (!filter) return undefined;
  const isSelector =
    SELECTOR_SYNTAX.test(filter.value ?? "") && !allRoutes(view).some((route) => passes(route, filter));
  if (KEY.test(filter.key) && !isSelector) return undefined;
  return `annotationFilter ${quote(annotationFilter)} is not one annotation key, or key=value`;
}

function namespaceFault({ namespaceSelector }: GatewayRoutes): string | undefined {
  const bad = Object.entries(namespaceSelector?.matchLabels ?? {}).find(
    ([key, value]) => !KEY.test(key) || !LABEL_VALUE.test(value),
  );
  const badName = namespaceSelector?.matchNames?.find((name) => !NAMESPACE.test(name));
  if (badName !== undefined)
    return `namespaceSelector.matchNames: ${quote(badName)} is not a name that a namespace can have`;
  return bad && `namespaceSelector.matchLabels: ${quote(bad.join("="))} is not a label that a namespace can have`;
}

/** Set when the spec cannot be understood, so that it is not known which routes it means. */
export function selectorHold(view: SourceView, { options }: RouteScope): Hold | undefined {
  const fault = filterFault(view, options) ?? namespaceFault(options);
  return fault === undefined ? undefined : pending(`${fault}; the names of routes are held`, "InvalidSelector");
}

/** Set when an entry of `gatewayRefs` names no Gateway. */
export function missingGatewayHold(view: SourceView, { options, namespace }: RouteScope): Hold | undefined {
  const missing = options.gatewayRefs
    ?.map((ref) => keyOf({ namespace: ref.namespace || namespace, name: ref.name }))
    .find((key) => !view.Gateway.has(key));
  if (missing === undefined || view.unreadable.includes("Gateway")) return undefined;
  return pending(
    `gatewayRefs names Gateway ${printable(missing)}, which does not exist; no route's name is withdrawn until it does, or the entry is corrected`,
    "GatewayNotFound",
  );
}

/** The union of the names and the labels. Beside a list of names, no labels add no namespace. */
function selectsNamespace(view: SourceView, { namespaceSelector }: GatewayRoutes, namespace: string): Answer<true> {
  if (!namespaceSelector || namespaceSelector.matchNames?.includes(namespace)) return YES;
  const { matchLabels = {}, matchNames } = namespaceSelector;
  const answer =
    matchNames && Object.keys(matchLabels).length === 0
      ? no(`namespaceSelector does not select namespace ${namespace}`)
      : selects(view, { matchLabels }, namespace, "namespaceSelector");
  const typo = answer.is === "no" && matchNames?.find((name) => !view.Namespace.has(name) && isSlipOf(name, namespace));
  if (!typo) return answer;
  return unknown(
    pending(`namespaceSelector.matchNames has ${quote(typo)}, which is no namespace; did you mean ${namespace}?`),
  );
}

/** `filter` is the parsed `annotationFilter` of `options`. */
export function selectsRoute(
  view: SourceView,
  options: GatewayRoutes,
  filter: AnnotationFilter | undefined,
  route: Route,
): Answer<true> {
  const controller = readAnnotation(route.annotations, "controller", options.externalDnsAnnotations === true);
  if (controller && controller.value !== "dns-controller") {
    return no(`its annotation ${controller.key} is not dns-controller`);
  }
  if (!filter || passes(route, filter)) return selectsNamespace(view, options, route.namespace);
  const mismatch = `its annotations do not match annotationFilter "${options.annotationFilter}"`;
  return passesButForCase(route, filter) ? unknown(pending(`${mismatch}, but differ only in case`)) : no(mismatch);
}
