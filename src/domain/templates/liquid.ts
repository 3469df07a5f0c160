import { type Liquid, Output, type Template, TypeGuards, toValue, toValueSync } from "liquidjs";
import type { Json } from "../members/member.ts";
import { StrictContext } from "./context.ts";
import { createEngine } from "./engine.ts";
import { explain } from "./explain.ts";
import { type Escape, escapeHtml, escapeSlack, LimitedOutput, oneLine, textOf } from "./output.ts";
import { parse } from "./parse.ts";
import { plainRenderer } from "./plain.ts";
import type { Destination, Templates } from "./templates.ts";

const ESCAPES: Partial<Record<Destination, Escape>> = { html: escapeHtml, slack: escapeSlack };
const unchanged = (text: string): string => text;

type Render<Result> = (variables: object) => Result;

/** Strict Liquid: the same variables always give the same text, and a missing one is an error. */
export function liquidTemplates({ timezone }: { timezone: string }): Templates {
  const plain = createEngine(timezone);
  const engines = {
    text: plain,
    header: plain,
    html: createEngine(timezone, ESCAPES.html),
    slack: createEngine(timezone, ESCAPES.slack),
  };
  return {
    text(source, destination = "text") {
      const liquid = engines[destination];
      return textRenderer(liquid, parse(liquid, source), destination);
    },
    json: (shape, { asText = false } = {}) => jsonRenderer(plain, shape, asText),
  };
}

/** The paths that a template reads from outside itself, such as [["name"], ["coupon", "code"]]. */
export function variablePaths(source: string): string[][] {
  const liquid = createEngine("UTC");
  const paths = liquid.globalVariableSegmentsSync(parse(liquid, source), { partials: false });
  return paths
    .map((segments) => {
      // In `prices[rank]` the key is known only when rendering; `rank` is listed by itself.
      const computed = segments.findIndex(Array.isArray);
      return (computed < 0 ? segments : segments.slice(0, computed)).map(String);
    })
    .filter((path) => path.length > 0);
}

function textRenderer(liquid: Liquid, nodes: Template[], destination: Destination = "text"): Render<string> {
  const finish = destination === "header" ? oneLine : unchanged;
  const plain = plainRenderer(nodes, ESCAPES[destination] ?? unchanged);
  const render: Render<string> = (variables) => {
    try {
      return finish(
        plain?.(variables) ??
          toValueSync(
            liquid.renderer.renderTemplates(
              nodes,
              StrictContext.over(variables, liquid),
              new LimitedOutput(),
            ),
          ),
      );
    } catch (error) {
      throw explain(error);
    }
  };
  if (!nodes.every((node) => TypeGuards.isHTMLToken(node.token))) return render;
  const constant = render({});
  return () => constant;
}

function jsonRenderer(liquid: Liquid, shape: Json, asText: boolean): Render<Json> {
  if (typeof shape === "string") {
    const nodes = parse(liquid, shape);
    const [only] = nodes;
    return !asText && nodes.length === 1 && only instanceof Output
      ? valueRenderer(liquid, only)
      : textRenderer(liquid, nodes);
  }
  if (shape === null || typeof shape !== "object") return () => shape;
  if (Array.isArray(shape)) {
    const items = shape.map((item) => jsonRenderer(liquid, item, asText));
    return (variables) => items.map((render) => render(variables));
  }
  const fields = Object.entries(shape).map(
    ([key, item]) => [key, jsonRenderer(liquid, item, asText)] as const,
  );
  return (variables) => {
    // A copy already owns every key, so even "__proto__" is assigned as plain data.
    const result = { ...shape };
    for (const [key, render] of fields) result[key] = render(variables);
    return result;
  };
}

function valueRenderer(liquid: Liquid, { token, value: expression }: Output): Render<Json> {
  // liquidjs appended the filter that turns the value into text.
  expression.filters.pop();
  return (variables) => {
    try {
      const value = toValue(toValueSync(expression.value(StrictContext.over(variables, liquid), false)));
      // JSON has no undefined or NaN. Null is possible only when asked for, with `default: nil`.
      if (typeof value !== "object") textOf(value);
      return value as Json;
    } catch (error) {
      throw explain(error, token);
    }
  };
}
