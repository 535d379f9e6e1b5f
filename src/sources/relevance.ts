// Whether a change in the cluster can alter what a resource wants. It compares answers, so it has no rules of its own.
import { isDeepStrictEqual } from "node:util";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Route } from "../api/gateway.ts";
import { allRoutes, type ClusterChange, type ClusterView } from "../api/kinds.ts";
import { keyOf } from "../api/metadata.ts";
import type { GatewayRoutes } from "../api/spec.ts";
import { RouteReader } from "./routes.ts";
import { routeScope, tunnelOf } from "./scope.ts";

function asks(reader: RouteReader, route: Route | undefined): unknown {
  if (!route) return undefined;
  const { names, doubt, mayAsk, warnings } = reader.read(route);
  return names.length > 0 || doubt || warnings.length > 0 ? [route.uid, names, doubt, mayAsk, warnings] : undefined;
}

export function namesAskedBy(route: Route, resource: CloudflareDns, view: ClusterView): string[] {
  const scope = routeScope(resource);
  return scope ? new RouteReader(view, scope).read(route).names.map(({ hostname }) => hostname) : [];
}

function viewBefore(view: ClusterView, { kind, key, before }: ClusterChange): ClusterView {
  const objects = new Map<string, unknown>(view[kind]);
  if (before) objects.set(key, before);
  else objects.delete(key);
  return { ...view, [kind]: objects };
}

function usesGrantsIn(resource: CloudflareDns, view: ClusterView, namespace: string): boolean {
  const { metadata, spec } = resource;
  const tunnel = tunnelOf(resource);
  const credentials = spec.cloudflare ?? (tunnel && view.CloudflareTunnel.get(keyOf(tunnel))?.spec?.cloudflare);
  const foreign = [tunnel, spec.fallbackCredentialsRef].some(
    (ref) => ref?.namespace === namespace && namespace !== metadata.namespace,
  );
  return foreign || credentials?.secretRef.namespace === namespace;
}

/** Prepares for one change, which `view` already includes, and returns the test to put to each resource. */
export function affectedBy(change: ClusterChange, view: ClusterView): (resource: CloudflareDns) => boolean {
  const anyRouteDiffers = (routes: readonly Route[]): ((resource: CloudflareDns) => boolean) => {
    if (routes.length === 0) return () => false;
    const earlier = viewBefore(view, change);
    return (resource) => {
      const scope = routeScope(resource);
      if (!scope) return false;
      const [then, now] = [new RouteReader(earlier, scope), new RouteReader(view, scope)];
      return routes.some((route) => !isDeepStrictEqual(asks(then, route), asks(now, route)));
    };
  };
  const viaListenerSet = (route: Route): boolean => route.parents.some(({ kind }) => kind.endsWith("ListenerSet"));
  const refersToIt = (route: Route): boolean =>
    route.parents.some((ref) => ref.kind === change.kind && keyOf(ref) === change.key);
  // A listed object that comes or goes begins or ends a hold, even with no route on it.
  const lists = (resource: CloudflareDns, namesIn: (options: GatewayRoutes) => string[] | undefined): boolean => {
    const options = routeScope(resource)?.options;
    if (!options || (change.before && change.after)) return false;
    return namesIn(options)?.includes(change.key.slice(change.key.indexOf("/") + 1)) ?? false;
  };

  switch (change.kind) {
    case "CloudflareDNS":
      return () => false;
    case "CloudflareTunnel": {
      const { before, after } = change;
      const same = isDeepStrictEqual(
        [before?.metadata.uid, before?.spec, before?.status],
        [after?.metadata.uid, after?.spec, after?.status],
      );
      // A Gateway's annotation may name another resource's tunnel.
      const routesDiffer = anyRouteDiffers(before && after ? [] : allRoutes(view));
      return (resource) => {
        const tunnel = tunnelOf(resource);
        return !same && tunnel !== undefined && (keyOf(tunnel) === change.key || routesDiffer(resource));
      };
    }
    case "ReferenceGrant": {
      const namespace = (change.after ?? change.before)?.namespace ?? "";
      const routesDiffer = anyRouteDiffers(allRoutes(view));
      return (resource) =>
        usesGrantsIn(resource, view, namespace) ||
        (tunnelOf(resource)?.namespace === namespace && routesDiffer(resource));
    }
    case "Namespace": {
      const routesDiffer = anyRouteDiffers(
        allRoutes(view).filter(
          (route) =>
            route.namespace === change.key ||
            route.parents.some((ref) => ref.namespace === change.key && ref.kind !== "Gateway"),
        ),
      );
      return (resource) =>
        lists(resource, (options) => options.namespaceSelector?.matchNames) || routesDiffer(resource);
    }
    case "Gateway": {
      const routesDiffer = anyRouteDiffers(
        allRoutes(view).filter(
          (route) => !(change.before && change.after) || refersToIt(route) || viaListenerSet(route),
        ),
      );
      return (resource) =>
        lists(resource, (options) => options.gatewayRefs?.map(({ name }) => name)) || routesDiffer(resource);
    }
    case "ListenerSet":
    case "XListenerSet":
      return anyRouteDiffers(allRoutes(view).filter(refersToIt));
    case "HTTPRoute":
    case "GRPCRoute":
    case "TLSRoute":
    case "TCPRoute":
    case "UDPRoute":
      return (resource) => {
        const scope = routeScope(resource);
        const reader = scope && new RouteReader(view, scope);
        return reader !== undefined && !isDeepStrictEqual(asks(reader, change.before), asks(reader, change.after));
      };
  }
}
