import fc from "fast-check";
import { expect, test } from "vitest";
import { liquidTemplates } from "../../src/domain/templates/liquid.ts";

const path = fc.constantFrom(
  ...["name", "name", "other", "other", "coupon.amount", "coupon.amount", "coupon.code", "coupon"],
  ...[
    "name.size",
    "name.code",
    "nil",
    "true",
    "list.first",
    "constructor",
    "[name]",
    "coupon[name]",
    '"a&b"',
  ],
);
const filter = fc.constantFrom(
  ...[
    "",
    "",
    "",
    " | money",
    " | money: other",
    ' | default: "x"',
    " | default: other",
    ' | date: "%-m/%-d"',
  ],
  ...[
    " | append: other",
    " | plus: 1",
    " | url_encode",
    ' | split: "," | where_exp: "each", "each == other"',
  ],
);
const expression = fc.tuple(path, filter).map((parts) => parts.join(""));
const condition = fc.oneof(
  expression,
  fc.tuple(path, fc.constantFrom("==", "and", ">", "contains"), path).map((parts) => parts.join(" ")),
);
const { source } = fc.letrec((each) => ({
  source: fc.array(each("piece"), { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join("")),
  piece: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(" text ", "<b>", "\n", "様", "https://shop.example/?a="),
    expression.map((text) => `{{ ${text} }}`),
    expression.map((text) => `{{- ${text} -}}`),
    fc
      .tuple(condition, each("source"), condition, each("source"))
      .map(([a, b, c, d]) => `{% if ${a} %}${b}{% elsif ${c} %}${d}{% else %}none{% endif %}`),
  ),
}));

// Few values, so that members often agree in some of them and differ in others.
const simple = fc.constantFrom("5", 5, 0, "false", true, "", null, "other", "USD", "2027-03-04", "<a b&>");
const value = fc.oneof(
  { arbitrary: simple, weight: 6 },
  fc.string(),
  fc.constantFrom("a\nb", ["x"], { code: "C&D" }, {}),
);
const coupon = fc.record({
  amount: fc.constantFrom(5, 900),
  code: simple,
  currency: fc.constantFrom("JPY", "USD"),
});
const members = fc.array(
  fc.record(
    {
      name: value,
      other: value,
      coupon: fc.oneof({ arbitrary: coupon, weight: 6 }, value),
      list: value,
      nil: value,
      true: value,
    },
    { requiredKeys: [] },
  ),
  {
    minLength: 12,
    maxLength: 12,
  },
);

/** Each reads `other`, though no path in it says so. */
const HIDDEN_READS = ["{{ [name] }}", '{{ name | split: "," | where_exp: "each", "each == other" }}'].map(
  (text) => [text, "text", ["other", "else"].map((other) => ({ name: "other", other }))],
);

function resultOf(work) {
  try {
    return work();
  } catch (error) {
    return { problem: error.message };
  }
}

test.each([1, 2])(
  "a template of fields, formats and conditions gives what the engine gives, in dialect %i",
  (dialect) => {
    const templates = liquidTemplates({ timezone: "Asia/Tokyo", dialect });
    const resultsOf = (text, destination, all) =>
      resultOf(() => {
        const render = templates.text(text, destination);
        return all.map((variables) => resultOf(() => render(variables)));
      });
    const destination = fc.constantFrom("text", "html", "slack", "header");
    fc.assert(
      fc.property(source, destination, members, (text, to, all) => {
        // This tag sends the whole template through the engine.
        expect(resultsOf(text, to, all)).toEqual(resultsOf(`${text}{% comment %}{% endcomment %}`, to, all));
      }),
      { seed: 1, numRuns: 500, examples: HIDDEN_READS },
    );
  },
);
