import {
  AssignTag,
  CaptureTag,
  CaseTag,
  ForTag,
  IfTag,
  Output,
  RawTag,
  type Template,
  TypeGuards,
  UnlessTag,
} from "liquidjs";
import { explain } from "./explain.ts";
import { PATH } from "./link.ts";
import { type Filtered, literalOf, resultsOf } from "./literals.ts";
import { TRIMMING_FILTERS } from "./markup-filters.ts";
import { escapeHtml } from "./output.ts";
import { childrenOf } from "./parse.ts";
import type { Place } from "./place.ts";

/** A part of a template, as the places that it can lead to from a given one. */
type Route = (from: Place) => Place[];

/** Branches that each leave a different tag open could otherwise multiply without end. */
const MOST_PLACES = 32;

/**
 * Refuses a template that prints a value where it cannot be made safe, in whichever branch. The printer refuses
 * the same when it gets there; this finds it before there is any member.
 */
export function checkPlaces(nodes: readonly Template[], start: Place): void {
  /** What each of the template's own variables may hold by now. */
  const variables = new Map<string, Route>();

  function routeOf(node: Template): Route {
    if (TypeGuards.isHTMLToken(node.token)) return text(node.token.getContent());
    if (node instanceof RawTag) return text(node.render());
    if (node instanceof CaptureTag) return define(node.variable, inOrder(node.templates.map(routeOf)));
    const results = resultsOf(node).map(({ initial, filters }) =>
      // liquidjs ends each output with a filter of its own, which escapes it.
      resultRoute({ initial, filters: node instanceof Output ? filters.slice(0, -1) : filters }),
    );
    if (node instanceof AssignTag) return define([...node.localScope()][0]?.content ?? "", anyOf(results));
    if (results.length > 0) return naming(node, anyOf(results));
    if (node instanceof IfTag || node instanceof UnlessTag || node instanceof CaseTag) {
      const branches = [...node.branches.map(({ templates }) => templates), node.elseTemplates ?? []];
      return anyOf(branches.map((branch) => inOrder(branch.map(routeOf))));
    }
    const body = inOrder(childrenOf(node).map(routeOf));
    return node instanceof ForTag ? anyOf([stay, body, inOrder([body, body])]) : body;
  }

  function resultRoute({ initial, filters }: Filtered): Route {
    if (filters.some(({ name }) => !TRIMMING_FILTERS.includes(name))) return value;
    const literal = literalOf(initial);
    if (literal !== undefined) return text(escapeHtml(literal));
    return variables.get(initial.postfix.map((token) => token.getText()).join(" ")) ?? value;
  }

  function define(name: string, route: Route): Route {
    const earlier = variables.get(name);
    variables.set(name, earlier ? anyOf([earlier, route]) : route);
    return stay;
  }

  inOrder(nodes.map(routeOf))(start);
}

const stay: Route = (from) => [from];
const text =
  (own: string): Route =>
  (from) => [from.afterText(own)];
const value: Route = (from) => [from.afterValue(from.fit({ kind: "value", text: PATH }))];

const anyOf = (routes: readonly Route[]): Route =>
  remembered((from) => distinct(routes.flatMap((route) => route(from))));

const inOrder = (routes: readonly Route[]): Route =>
  remembered((from) =>
    routes.reduce((places, route) => distinct(places.flatMap((place) => route(place))), [from]),
  );

const distinct = (places: readonly Place[]): Place[] => [...new Set(places)].slice(0, MOST_PLACES);

function remembered(route: Route): Route {
  const known = new Map<Place, Place[]>();
  return (from) => {
    if (!known.has(from)) known.set(from, route(from));
    return known.get(from) as Place[];
  };
}

function naming({ token }: Template, route: Route): Route {
  return (from) => {
    try {
      return route(from);
    } catch (error) {
      throw explain(error, token);
    }
  };
}
