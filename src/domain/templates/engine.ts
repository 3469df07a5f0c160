import { AssignTag, CaptureTag, type Context, Liquid, Tag, type Value } from "liquidjs";
import { addFormatFilters, addMarkupFilters, keepCharactersWhole } from "./filters.ts";
import { LIMITS } from "./limits.ts";
import { makeArithmeticStrict, operators } from "./numbers.ts";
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

/** liquidjs, made strict, repeatable and closed to the outside. Without `escapeText` it makes plain text. */
export function createEngine(timezone: string, escapeText?: Escape): Liquid {
  const escapeValue: Escape = escapeText ?? ((text) => text);
  const liquid = new Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    locale: "en-US",
    templates: {},
    operators,
    memoryLimit: LIMITS.allocations,
    // liquidjs hands the result to LimitedOutput untouched, though its types ask for a string.
    outputEscape: (value) => print(value, escapeValue) as unknown as string,
  });
  for (const name of FILE_TAGS) liquid.registerTag(name, FileTag);
  liquid.registerTag("assign", StrictAssignTag);
  liquid.registerTag("capture", captureTag(escapeValue));
  for (const name of REMOVED_FILTERS) liquid.unregisterFilter(name);
  makeArithmeticStrict(liquid);
  keepCharactersWhole(liquid);
  addFormatFilters(liquid, timezone);
  if (escapeText) addMarkupFilters(liquid, escapeText);
  return liquid;
}

class FileTag extends Tag {
  constructor(...parts: ConstructorParameters<typeof Tag>) {
    super(...parts);
    throw new RenderError("templates cannot read files; put the text in the template itself");
  }

  render(): void {}
}

/** `lenientIf` also covers `assign`, where `missing | upcase` would quietly become a blank. */
class StrictAssignTag extends AssignTag {
  override *render(context: Context): Generator<unknown, void, unknown> {
    const [name] = this.localScope();
    const [value] = this.arguments();
    Reflect.set(context.bottom(), name?.content ?? "", yield (value as Value).value(context, false));
  }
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
