import { because, type Explanation } from "../../../support/explanations/catalogue.ts";
import { HiddenLiquid, lineBreaksIn } from "./hidden-liquid.ts";
import { MOST_MEGABYTES, MOST_SECONDS, type NeedsMjml } from "./mjml-thread.ts";

/** Two Liquid templates, or why there are none. */
export type CompiledMjml = { html: string; text: string } | { mistake: Explanation };

/** Turns MJML with Liquid in it into HTML with the same Liquid. No member's value ever passes through MJML. */
export function* compileMjml(source: string): NeedsMjml<CompiledMjml> {
  const hidden = new HiddenLiquid(source);
  const first = yield* pageOf(hidden, hidden.text);
  if ("mistake" in first) return first;

  // MJML drops what stands between its elements, such as an {% if %} around a section, unless it is in <mj-raw>.
  const between = hidden.lostIn(first.html).filter(({ isTag }) => isTag);
  const page = between.length > 0 ? yield* pageOf(hidden, hidden.wrapped(between, "mj-raw")) : first;
  if ("mistake" in page) return page;

  const [lost] = hidden.lostIn(page.html);
  if (lost) return { mistake: because("mjml_lost_liquid", { line: lost.line, liquid: lost.liquid }) };
  const text = hidden.restore(withoutLinesOfTags(tidied(page.text), hidden));
  return { html: hidden.restoreOnOwnLines(onOneLine(page.html)), text };
}

function* pageOf(hidden: HiddenLiquid, text: string): NeedsMjml<CompiledMjml> {
  // With includes off, MJML would leave this part out without a word.
  const include = text.search(/<mj-include\b/i);
  if (include >= 0) {
    const line = hidden.sourceLine(1 + lineBreaksIn(text.slice(0, include)));
    return { mistake: because("mjml_include", { line }) };
  }
  const result = yield text;
  if (!result)
    return { mistake: because("mjml_too_slow", { seconds: MOST_SECONDS, megabytes: MOST_MEGABYTES }) };
  if ("failure" in result)
    return { mistake: because("mjml_unreadable", { detail: hidden.restore(result.failure) }) };

  // MJML cannot know that a choice between fixed colors gives a color. It only copies colors.
  const isChosenColor = (message: string): boolean =>
    /^Attribute \S*color /.test(message) && hidden.restore(message) !== message;
  const error = result.errors.find(({ message }) => !isChosenColor(message));
  if (!error) return result;
  const detail = hidden.restore(error.message).trim();
  return { mistake: because("mjml_invalid", { line: hidden.sourceLine(error.line), detail }) };
}

/** This also halves the size. Gmail cuts off a mail of more than 102 kB, and the unsubscribe link with it. */
const onOneLine = (html: string): string =>
  html.replace(/(<pre\b.*?<\/pre>)|[ \t\r\n]+/gis, (_, preformatted) => preformatted ?? " ");

/** A tag between two sections would otherwise leave an empty paragraph. */
const withoutLinesOfTags = (text: string, hidden: HiddenLiquid): string =>
  text.replace(/^(.+)(\n+|$)/gm, (whole, line: string) =>
    hidden.isOnlyTags(line) ? line.replaceAll(" ", "") : whole,
  );

const tidied = (text: string): string =>
  text
    .split("\n")
    .map((line) => line.replace(/^ +|(?<! ) +$/g, ""))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
