import fc from "fast-check";
import { SegmentedMessage } from "sms-segments-calculator";
import { expect, it } from "vitest";
import { countSegments } from "../../src/adapters/channels/twilio/sms-segments.ts";

const twiliosCount = (text) => new SegmentedMessage(text).segmentsCount;

it.each([
  ["160 letters", "a".repeat(160), 1],
  ["161 letters", "a".repeat(161), 2],
  ["307 letters", "a".repeat(307), 3],
  ["a yen sign, which GSM has", `¥${"a".repeat(159)}`, 1],
  ["81 euro signs", "€".repeat(81), 2],
  ["an escape on the boundary", `${"a".repeat(152)}€${"a".repeat(152)}`, 3],
  ["70 kana", "あ".repeat(70), 1],
  ["135 kana", "あ".repeat(135), 3],
  ["36 emoji", "🎂".repeat(36), 2],
  ["an emoji on the boundary", `${"あ".repeat(66)}🎂${"あ".repeat(66)}`, 3],
])("counts %s", (_name, text, segments) => {
  expect(countSegments(text)).toBe(segments);
});

it("agrees with Twilio's calculator on which characters GSM has, and at what cost", () => {
  const characters = [...Array.from({ length: 0x400 }, (_, code) => String.fromCharCode(code)), "€"];
  // 160 of a character are one segment if it is basic, three if it is escaped or UCS-2; 80 tell those apart.
  const differing = characters
    .filter((character) => !/\p{M}/u.test(character))
    .filter((character) =>
      [80, 160].some(
        (count) => countSegments(character.repeat(count)) !== twiliosCount(character.repeat(count)),
      ),
    );
  expect(differing).toEqual([]);
});

it("agrees with Twilio's calculator on mixed texts", () => {
  const text = (...units) =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 400, size: "max" });
  fc.assert(
    fc.property(fc.oneof(text(..."ab \n¥€[é"), text(..."aあ髙🎂€")), (sample) => {
      expect(countSegments(sample)).toBe(twiliosCount(sample));
    }),
    { seed: 1, numRuns: 200 },
  );
});
