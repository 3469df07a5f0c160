import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { inLongForm, unreadablesIn, withValue } from "../../console/src/pages/editor/model/definition.ts";
import { differences, factsOf } from "../../console/src/pages/editor/model/facts.ts";
import { insertionsFor } from "../../console/src/pages/editor/model/insertions.ts";
import { keyOf, SECTION_OF } from "../../console/src/pages/editor/model/keys.ts";
import { inDesign } from "../../console/src/pages/editor/model/mail-design.ts";
import { merge } from "../../console/src/pages/editor/model/merge.ts";
import {
  onChannel,
  withMessageAdded,
  withMessageMoved,
  withoutMessage,
} from "../../console/src/pages/editor/model/messages.ts";
import { money, withCurrency } from "../../console/src/pages/editor/model/numbers.ts";
import { cronOf, planOf } from "../../console/src/pages/editor/model/schedule.ts";
import { STARTERS, startingDefinition } from "../../console/src/pages/editor/model/starters.ts";
import { editorEn } from "../../console/src/words/editor-en.ts";
import { editorJa } from "../../console/src/words/editor-ja.ts";
import { enCodes } from "../../console/src/words/en-codes.ts";
import { ja } from "../../console/src/words/ja.ts";
import { builtInChannelTypes } from "../../src/adapters/channels/registry.ts";
import { campaignSchema } from "../../src/domain/campaigns/schema/campaign-schema.ts";
import { stepsOfAnyType } from "../../src/domain/campaigns/schema/message-schema.ts";
import { liquidTemplates } from "../../src/domain/templates/liquid.ts";
import { canWord, speaker } from "../../src/support/explanations/wording.ts";
import { EVERYTHING, editorShop, leavesOf, REMINDER, SEGMENT } from "./editor-shop.js";
import { openShop } from "./shop.js";

const words = { ...editorEn, once: enCodes.once };

describe("the editor and the schema", () => {
  /** A stored campaign may not name a source of its own. */
  const NOT_FOR_AUTHORS = /^audience\.(file|database|query|timeout|bigquery)/;

  function keysIn(schema, path = []) {
    const inside = [...(schema.anyOf ?? schema.oneOf ?? []), ...(schema.items ? [schema.items] : [])];
    const own = path.at(-1) === "bubbles" ? [] : Object.entries(schema.properties ?? {});
    return [
      ...inside.flatMap((each) => keysIn(each, path)),
      ...own.flatMap(([key, inner]) => [keyOf([...path, key]), ...keysIn(inner, [...path, key])]),
    ];
  }
  const schema = z.toJSONSchema(campaignSchema(stepsOfAnyType(builtInChannelTypes)), { io: "input" });
  const keys = [...new Set(keysIn(schema))].filter((key) => !NOT_FOR_AUTHORS.test(key));

  // The walk in editor.test.js then looks for a control for each value of these two campaigns.
  test("every key of a campaign is in the campaigns that the browser test opens", () => {
    const used = [EVERYTHING, REMINDER]
      .flatMap((definition) => leavesOf(definition))
      .flatMap((path) => path.map((_, depth) => keyOf(path.slice(0, depth + 1))));
    expect(keys.length).toBeGreaterThan(60);
    expect(keys.filter((key) => !used.includes(key))).toEqual([]);
  });

  test("every key has words and a section", () => {
    const isGroup = (key) => keys.some((other) => other.startsWith(`${key}.`));
    expect(keys.filter((key) => !isGroup(key) && !editorEn.keys[key])).toEqual([]);
    // The Rename action sets this one.
    expect(keys.filter((key) => !key.includes(".") && !SECTION_OF[key])).toEqual(["formerly"]);
  });

  test("each ready campaign, design and inserted field passes the server's checks, in both languages", async () => {
    const shop = await openShop({ config: editorShop, files: SEGMENT });
    const choices = (await shop.get("/v1/drafts/choices")).json;
    const member = { member_id: "m1", 氏名: "花子", "order total": 5, "a.b": 1 };
    async function expectFine(definition) {
      const { json } = await shop.post("/v1/drafts/previews", { campaign: "new", definition, member });
      const problems = [...json.problems, ...json.messages.flatMap(({ problem }) => problem ?? [])];
      expect(problems, JSON.stringify(definition)).toEqual([]);
      return json.messages;
    }
    const [mail, app, sms] = choices.channels;
    for (const language of [editorEn, editorJa]) {
      const start = (starter, channel, segment) =>
        startingDefinition({ starter, channel, segment }, choices, language);
      for (const starter of STARTERS) {
        await expectFine(start(starter, app, undefined));
        // Only mail and SMS have wording of their own.
        for (const channel of starter === "blank" ? choices.channels : [mail, sms]) {
          const [first] = await expectFine(start(starter, channel, choices.segments[0]));
          expect(first.text).toContain("TEST-0000");
        }
      }
      const base = start("winBack", mail);
      const body = insertionsFor(base, Object.keys(member), language.picker).map(({ template }) => template);
      await expectFine(withValue(base, ["messages", 0, "body"], body.join("\n")));
      for (const design of Object.keys(language.values.designs))
        await expectFine(withValue(base, ["messages", 0], inDesign(base.messages[0], design)));
      // The text of a mail is too long for an SMS.
      for (const { channel, keys } of choices.channels.filter(({ type }) => type !== "twilio"))
        await expectFine(withValue(base, ["messages", 0], onChannel(base.messages[0], channel, keys)));
    }
  });
});

test("the mistakes that the controls allow are told in Japanese, at a control", async () => {
  const shop = await openShop({ config: editorShop, files: SEGMENT });
  const [mail, sms] = [
    ["messages", 0],
    ["messages", 0, "fallback", 0],
  ];
  const mistakes = [
    [["coupon", "amount"], 0],
    [["coupon", "amount"], undefined],
    [["coupon", "amount", "by"], ""],
    [["coupon", "amount", "values", "gold"], null],
    [["coupon", "amount", "values", "GOLD"], 1],
    [["coupon", "percent"], 101],
    [["coupon", "validFor"], "1.5d"],
    [["cooldown"], "0d"],
    [["holdout"], "100%"],
    [["audience"], undefined],
    [["expectedMembers", "min"], 9000],
    [["schedule", "cron"], "0 9 31 2 *"],
    [["schedule", "cron"], "daily"],
    [["schedule", "catchUp"], "40d"],
    [["quietHours", "to"], "22:00"],
    [["quietHours", "to"], undefined],
    [["variants", 1, "name"], "A"],
    [["variants", 1, "name"], "a b"],
    [["variants", 0, "weight"], 0],
    [[...mail, "subject"], undefined],
    [[...mail, "body"], undefined],
    [[...mail, "body"], "{{ name"],
    [[...mail, "body"], "{{ coupon.cod }}"],
    [[...mail, "link"], undefined],
    [[...mail, "link"], "shop.example"],
    [[...mail, "image"], "cake.png"],
    [[...sms, "body"], "Long text. ".repeat(90)],
    [[...sms, "channel"], "slack"],
    [["messages", 1, "bubbles"], {}],
  ];
  const inEnglish = [];
  for (const [path, value] of mistakes) {
    const definition = withValue(EVERYTHING, path, value);
    const { problems } = (await shop.post("/v1/drafts/checks", { campaign: "new", definition })).json;
    expect.soft(problems, path.join(".")).not.toEqual([]);
    const isTold = (problem) =>
      SECTION_OF[problem.path[0]] &&
      canWord(ja.explanations, problem) &&
      /[ぁ-ん]/.test(speaker(ja.explanations)(problem));
    inEnglish.push(
      ...problems.filter((problem) => !isTold(problem)).map(({ message }) => `${path.join(".")}: ${message}`),
    );
  }
  expect(inEnglish).toEqual([]);
});

describe("money", () => {
  test.each([
    ["JPY", "1,000", 1000],
    ["JPY", "５００", 500],
    ["USD", "12.5", 1250],
    ["USD", "0.29", 29],
    ["USD", "12.", 1200],
    ["KWD", "1.005", 1005],
  ])("%s %s is %i minor units", (currency, text, minor) => expect(money(currency).read(text)).toBe(minor));

  test.each([
    ["JPY", "12.5"],
    ["USD", "1.005"],
    ["EUR", "12,50"],
    ["USD", "-5"],
    ["USD", "1e3"],
  ])("%s %s is not guessed at", (currency, text) => {
    expect(unreadablesIn({ amount: money(currency).read(text) })).toEqual([
      { path: ["amount"], as: "money" },
    ]);
  });

  test("any amount comes back from its text", () => {
    const currencies = fc.constantFrom("JPY", "USD", "KWD").map(money);
    const holds = ({ read, write }, minor) => read(write(minor)) === minor;
    fc.assert(fc.property(currencies, fc.integer({ min: 1, max: 1e13 }), holds), { seed: 1 });
  });

  test("another currency keeps the amounts as they were typed", () => {
    const { coupon, variants } = withCurrency(EVERYTHING, "JPY");
    expect(coupon).toMatchObject({
      amount: { values: { silver: 5 }, default: 3 },
      minSpend: 20,
      budget: 10_000,
    });
    expect(variants[1].amount).toBe(9);
    expect(unreadablesIn({ coupon })).toEqual([
      { path: ["coupon", "amount", "values", "gold"], as: "money" },
    ]);
    expect(withCurrency(withCurrency(EVERYTHING, "JPY"), "USD")).toEqual(EVERYTHING);
  });
});

test("plain controls show only the patterns that they can write back", () => {
  for (const cron of ["0 10 * * *", "30 9 * * 1,4", "0 0 L * *", "5 23 24 12 *"])
    expect(cronOf(planOf(cron))).toBe(cron);
  for (const cron of ["*/5 * * * *", "0 9 1 * 1", "0 9 * 3 *", "0 9 * * 1-5", "0 0 9 * * *"])
    expect(planOf(cron)).toBeNull();
});

test("a variant's messages follow the campaign's when one is added, moved or removed", () => {
  const idsOf = ({ messages }) => messages.map(({ id, channel }) => id ?? channel);
  const changed = withoutMessage(withMessageMoved(withMessageAdded(EVERYTHING, { channel: "sms" }), 2, 0), 1);
  expect([idsOf(changed), idsOf(changed.variants[1])]).toEqual(Array(2).fill(["message-3", "line"]));
  expect(changed.variants[0]).toEqual(EVERYTHING.variants[0]);
});

describe("changes in words", () => {
  const told = (before, after) =>
    differences(before, after, words).map(({ before, after }) => [
      (after ?? before).label,
      before?.text,
      after?.text,
    ]);

  test("no change of any value goes untold", () => {
    const others = {
      boolean: (flag) => !flag,
      number: (count) => count + 1,
      object: () => [],
      string: (text) => (text === "USD" ? "EUR" : `1${text}`),
    };
    const another = (value) => others[typeof value](value);
    for (const definition of [EVERYTHING, REMINDER]) {
      for (const path of leavesOf(definition)) {
        const changed = withValue(
          definition,
          path,
          another(path.reduce((value, key) => value[key], definition)),
        );
        expect(told(definition, changed), path.join(".")).not.toEqual([]);
      }
    }
    expect(told({}, { later: { key: 1 } })).toEqual([["later.key", undefined, "1"]]);
  });

  test("money, times and schedules read as people say them", () => {
    const texts = factsOf(EVERYTHING, words).map(({ text }) => text);
    expect(texts).toEqual(
      expect.arrayContaining([
        "By rank\ngold: $12.50\nsilver: $5.00\nOthers: $3.00",
        "36 hours",
        "Every Mon, Thu at 09:30",
      ]),
    );
  });

  test("a moved message is a change of order, and a short form is no change", () => {
    const messages = REMINDER.messages.toReversed();
    expect(told(REMINDER, { ...REMINDER, messages })).toEqual([
      ["Order of the messages", "app → mail", "mail → app"],
    ]);
    expect(told({ schedule: "0 9 * * *" }, inLongForm({ schedule: "0 9 * * *" }))).toEqual([]);
  });
});

describe("combining two people's work", () => {
  const edited = (...edits) => edits.reduce((all, [path, value]) => withValue(all, path, value), EVERYTHING);
  const text = (value) => [["messages", 0, "body"], value];

  test("keeps both where they changed different things, and mine where they clash", () => {
    const theirs = [
      [["messages", 0, "subject"], "Theirs"],
      [["holdout"], undefined],
    ];
    expect(merge(EVERYTHING, edited(text("Mine")), edited(...theirs, text("Theirs")))).toEqual({
      value: edited(text("Mine"), ...theirs),
      clashes: [["messages", 0, "body"]],
    });
  });

  test("never puts my text into another message", () => {
    const { value, clashes } = merge(
      EVERYTHING,
      edited(text("Mine")),
      edited([["messages"], EVERYTHING.messages.toReversed()]),
    );
    expect([value, clashes]).toEqual([edited(text("Mine")), [["messages"]]]);
  });
});

test.for([editorEn, editorJa])(
  "a ready text gives a percentage as the offer, and the amount as its cap",
  (words) => {
    const render = liquidTemplates({ timezone: "UTC" }).text(
      `${words.texts.offer.body}\n${words.couponLines}`,
    );
    const coupon = { code: "C", currency: "JPY", amount: 900, expires_at: "2027-01-31T23:59:59Z" };
    const figuresOf = (terms) => render({ coupon: { ...coupon, ...terms } }).match(/\d+%|¥\d+/g);
    expect([figuresOf({}), figuresOf({ percent: 10 }), figuresOf({ percent: 10, amount: null })]).toEqual([
      ["¥900"],
      ["10%", "¥900"],
      ["10%"],
    ]);
  },
);
