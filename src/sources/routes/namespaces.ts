import type { LabelSelector, NamespacePolicy } from "../../api/gateway.ts";
import { failed, pending } from "../../api/hold.ts";
import type { SourceView } from "../../api/kinds.ts";
import type { StringMap } from "../../api/metadata.ts";
import { valueAt } from "../../api/metadata.ts";
import { quote } from "../../dns/text.ts";
import { type Answer, no, unknown, YES } from "./answer.ts";

const OPERATORS = new Map<string, (label: string | undefined, values: readonly string[]) => boolean>([
  ["In", (label, values) => label !== undefined && values.includes(label)],
  ["NotIn", (label, values) => label === undefined || !values.includes(label)],
  ["Exists", (label) => label !== undefined],
  ["DoesNotExist", (label) => label === undefined],
]);

function matches(labels: StringMap, { matchLabels = {}, matchExpressions = [] }: LabelSelector): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => valueAt(labels, key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => OPERATORS.get(operator)?.(valueAt(labels, key), values))
  );
}

export function selects(view: SourceView, selector: LabelSelector, namespace: string, where: string): Answer<true> {
  const strange = selector.matchExpressions?.find(({ operator }) => !OPERATORS.has(operator));
  if (strange) {
    return unknown(failed(`${where}: operator ${quote(strange.operator)} is not In, NotIn, Exists or DoesNotExist`));
  }
  const labels = view.Namespace.get(namespace)?.labels;
  if (!labels) return unknown(pending(`the labels of namespace ${namespace} are not known yet`));
  return matches(labels, selector) ? YES : no(`${where} does not select namespace ${namespace}`);
}

/** `allowedRoutes.namespaces` or `allowedListeners.namespaces` of an object in `home`; `where` names it. */
export function policyAllows(
  view: SourceView,
  policy: NamespacePolicy & { from: string },
  home: string,
  namespace: string,
  where: string,
): Answer<true> {
  switch (policy.from) {
    case "All":
      return YES;
    case "None":
      return no(`${where} allows no namespace`);
    case "Same":
      return namespace === home ? YES : no(`${where} allows only namespace ${home}`);
    case "Selector":
      return policy.selector
        ? selects(view, policy.selector, namespace, where)
        : unknown(failed(`${where}: from is "Selector", but there is no selector`));
    default:
      return unknown(failed(`${where}: from is ${quote(policy.from)}, not All, Same, Selector or None`));
  }
}
