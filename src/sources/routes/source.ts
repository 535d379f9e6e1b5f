import type { Route } from "../../api/gateway.ts";
import { PARENT_KINDS, ROUTE_KINDS } from "../../api/gateway.ts";
import type { Source } from "../source.ts";
import { mentions } from "./mentions.ts";
import { RouteReader } from "./reader.ts";
import { routeScope } from "./scope.ts";

export const routeSource: Source<Route> = {
  kinds: ROUTE_KINDS,
  lookups: [...PARENT_KINDS, "Namespace"],
  open: (resource, view) => new RouteReader(view, routeScope(resource)),
  mentions,
};
