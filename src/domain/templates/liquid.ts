import { type Liquid, Output, type Template, TypeGuards, toValue } from "liquidjs";
import type { Json } from "../members/member.ts";
import { checkPlaces } from "./check-places.ts";
import { evaluate } from "./context.ts";
import { createEngine, createValueEngine } from "./engine.ts";
import { explain } from "./explain.ts";
import { markLiterals } from "./literals.ts";
import { type Escape, escapeHtml, escapeSlack, oneLine, textOf, unchanged } from "./output.ts";
import { checkDateFormats, parse } from "./parse.ts";
import { Place } from "./place.ts";
import { plainRenderer } from "./plain.ts";
import { Printer } from "./printer.ts";
import { type Destination, DIALECT, type Dialect, type Templates } from "./templates.ts";

const ESCAPES: Record<Destination, Escape> = {
  text: unchanged,
  header: unchanged,
  html: escapeHtml,
  slack: escapeSlack,
};

type Render<Result> = (variables: object) => Result;

interface Engine {
  liquid: Liquid;
  dialect: Dialect;
}

/** Strict Liquid: the same variables always give the same text, and a missing one is an error. */
export function liquidTemplates({
  timezone,
  dialect = DIALECT,
}: {
  timezone: string;
  dialect?: Dialect;
}): Templates {
  const settings = { timezone, dialect };
  const plain = { liquid: createEngine(settings), dialect };
  const jsonEngines = { text: plain, value: { liquid: createValueEngine(settings), dialect } };
  const engines = {
    text: plain,
    header: plain,
    html: { liquid: createEngine(settings, ESCAPES.html), dialect },
    slack: { liquid: createEngine(settings, ESCAPES.slack), dialect },
  };
  return {
    text: (source, destination = "text") => textRenderer(engines[destination], source, destination),
    json: (shape, { asText = false } = {}) => jsonRenderer(jsonEngines, shape, asText),
  };
}

function read({ liquid, dialect }: Engine, source: string): Template[] {
  const nodes = parse(liquid, source);
  if (dialect > 1) {
    checkDateFormats(liquid, nodes);
    markLiterals(nodes, dialect);
  }
  return nodes;
}

function textRenderer(engine: Engine, source: string, destination: Destination = "text"): Render<string> {
  const { liquid, dialect } = engine;
  const nodes = read(engine, source);
  const start = dialect > 1 ? Place.start(destination === "html") : undefined;
  if (start && destination === "html") checkPlaces(nodes, start);
  const newPrinter = (): Printer => new Printer(ESCAPES[destination], start);
  const finish = destination === "header" ? oneLine : unchanged;
  const plain = plainRenderer(liquid, nodes, newPrinter);
  const render: Render<string> = (variables) => {
    try {
      return finish(
        plain?.(variables) ??
          evaluate<string>(liquid, variables, (context) =>
            liquid.renderer.renderTemplates(nodes, context, newPrinter()),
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

function jsonRenderer(engines: { text: Engine; value: Engine }, shape: Json, asText: boolean): Render<Json> {
  if (typeof shape === "string") {
    const [first, ...others] = read(engines.value, shape);
    return !asText && others.length === 0 && first instanceof Output
      ? valueRenderer(engines.value.liquid, first)
      : textRenderer(engines.text, shape);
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
