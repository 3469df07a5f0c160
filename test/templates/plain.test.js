import fc from "fast-check";
import { expect, test } from "vitest";
import { liquidTemplates } from "../../src/domain/templates/liquid.ts";

const templates = liquidTemplates({ timezone: "Asia/Tokyo" });
const path = fc.constantFrom(
  "name",
  "coupon.code",
  "coupon",
  "name.size",
  "nil",
  "true",
  "list.first",
  "constructor",
);
const piece = fc.oneof(
  fc.constantFrom(" text ", "<b>", "\n", "様"),
  path.map((each) => `{{ ${each} }}`),
  path.map((each) => `{{- ${each} -}}`),
);
const value = fc.oneof(fc.string(), fc.constantFrom("<&>", "a\nb", 5, null, ["x"], { code: "C&D" }));

const resultOf = (source, destination, variables) => {
  try {
    return templates.text(source, destination)(variables);
  } catch (error) {
    return error.name;
  }
};

test("a template of plain fields gives what the engine gives", () => {
  const variables = fc.record(
    { name: value, coupon: value, list: value, nil: value, true: value },
    { requiredKeys: [] },
  );
  const destination = fc.constantFrom("text", "html", "slack", "header");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), destination, variables, (pieces, to, values) => {
      const source = pieces.join("");
      // Any tag sends the whole template through the engine.
      expect(resultOf(source, to, values)).toBe(resultOf(`${source}{% if false %}{% endif %}`, to, values));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
