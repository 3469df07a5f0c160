import {
  AssignTag,
  CaptureTag,
  CaseTag,
  type Context,
  Liquid,
  type LiquidOptions,
  Tag,
  Tokenizer,
  type Value,
  type ValueToken,
} from "liquidjs";
import { addFormatFilters, addMarkupFilters, keepCharactersWhole } from "./filters.ts";
import { LIMITS } from "./limits.ts";
import { makeArithmeticStrict, operators, spellingsOf } from "./numbers.ts";
import { type Escape, LimitedOutput, Markup, print } from "./output.ts";
import { RenderError } from "./render-error.ts";

const FILE_TAGS = ["include", "render", "layout", "block"];
/** These are random, use the machine's time zone, or switch escaping off. */
const REMOVED_FILTERS = [
  "sample",
  "date_to_xmlschema",
  "date_to_rfc822",
  "date_to_string",
  "date_to_long_string",
  "raw",
];

/** An engine whose outputs are text. Without `escapeText`, nothing is escaped. */
export function createEngine(timezone: string, escapeText?: Escape): Liquid {
  const escapeValue: Escape = escapeText ?? ((text) => text);
  // liquidjs passes the result to LimitedOutput unchanged, though its types ask for a string.
  const liquid = strictLiquid(timezone, {
    outputEscape: (value) => print(value, escapeValue) as unknown as string,
  });
  liquid.registerTag("capture", captureTag(escapeValue));
  if (escapeText) addMarkupFilters(liquid, escapeText);
  return liquid;
}

/** An engine whose outputs keep their types, for JSON. */
export function createValueEngine(timezone: string): Liquid {
  return strictLiquid(timezone, {});
}

/** liquidjs with strict variables, the same result on every run, and no access to files. */
function strictLiquid(timezone: string, options: LiquidOptions): Liquid {
  const liquid = new Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    locale: "en-US",
    templates: {},
    operators,
    memoryLimit: LIMITS.allocations,
    ...options,
  });
  for (const name of FILE_TAGS) liquid.registerTag(name, FileTag);
  liquid.registerTag("assign", StrictAssignTag);
  liquid.registerTag("case", TextMatchingCaseTag);
  for (const name of REMOVED_FILTERS) liquid.unregisterFilter(name);
  makeArithmeticStrict(liquid);
  keepCharactersWhole(liquid);
  addFormatFilters(liquid, timezone);
  return liquid;
}

class FileTag extends Tag {
  constructor(...parts: ConstructorParameters<typeof Tag>) {
    super(...parts);
    throw new RenderError("templates cannot read files; put the text in the template itself");
  }

  render(): void {}
}

/** `lenientIf` also covers `assign`, where `missing | upcase` would become a blank with no error. */
class StrictAssignTag extends AssignTag {
  override *render(context: Context): Generator<unknown, void, unknown> {
    const [name] = this.localScope();
    const [value] = this.arguments();
    Reflect.set(context.bottom(), name?.content ?? "", yield (value as Value).value(context, false));
  }
}

/** Lets `when 1` match the "1" of a CSV file, as `== 1` does. */
class TextMatchingCaseTag extends CaseTag {
  constructor(...parts: ConstructorParameters<typeof CaseTag>) {
    super(...parts);
    for (const branch of this.branches) branch.values = branch.values.flatMap(withSpellings);
  }
}

function withSpellings(token: ValueToken): ValueToken[] {
  const texts = spellingsOf("content" in token ? token.content : null);
  return [token, ...texts.map((text) => new Tokenizer(`"${text}"`).readValueOrThrow())];
}

function captureTag(escapeText: Escape): typeof CaptureTag {
  return class extends CaptureTag {
    override *render(context: Context): Generator<unknown, void, string> {
      const output = new LimitedOutput();
      yield this.liquid.renderer.renderTemplates(this.templates, context, output);
      const { plain, buffer } = output;
      context.memoryLimit.use(buffer.length);
      Reflect.set(
        context.bottom(),
        this.variable,
        escapeText(plain) === buffer ? plain : new Markup(plain, buffer),
      );
    }
  };
}
