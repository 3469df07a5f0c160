import { type Liquid, Output, type Template, TypeGuards, toValue } from "liquidjs";
import type { Json } from "../members/member.ts";
import { evaluate } from "./context.ts";
import { createEngine, createValueEngine } from "./engine.ts";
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
  const jsonEngines = { text: plain, value: createValueEngine(timezone) };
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
    json: (shape, { asText = false } = {}) => jsonRenderer(jsonEngines, shape, asText),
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
          evaluate<string>(liquid, variables, (context) =>
            liquid.renderer.renderTemplates(nodes, context, new LimitedOutput()),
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

function jsonRenderer(engines: { text: Liquid; value: Liquid }, shape: Json, asText: boolean): Render<Json> {
  if (typeof shape === "string") {
    const [first, ...others] = parse(engines.value, shape);
    return !asText && others.length === 0 && first instanceof Output
      ? valueRenderer(engines.value, first)
      : textRenderer(engines.text, parse(engines.text, shape));
  }
  if (shape === null || typeof shape !== "object") return () => shape;
  if (Array.isArray(shape)) {
    const items = shape.map((item) => jsonRenderer(engines, item, asText));
    return (variables) => items.map((render) => render(variables));
  }
  const fields = Object.entries(shape).map(
    ([key, item]) => [key, jsonRenderer(engines, item, asText)] as const,
  );
  return (variables) => {
    // A copy already owns every key, so even "__proto__" is assigned as plain data.
    const result = { ...shape };
    for (const [key, render] of fields) result[key] = render(variables);
    return result;
  };
}

function valueRenderer(liquid: Liquid, { token, value: expression }: Output): Render<Json> {
  return (variables) => {
    try {
      const value: unknown = toValue(
        evaluate(liquid, variables, (context) => expression.value(context, false)),
      );
      // JSON has no undefined or NaN. Null is possible only when asked for, with `default: nil`.
      if (typeof value !== "object") textOf(value);
      return value as Json;
    } catch (error) {
      throw explain(error, token);
    }
  };
}
