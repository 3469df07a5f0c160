import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { builtInChannelTypes } from "../../src/adapters/channels/registry.ts";
import { loadProject } from "../../src/app/config/load.ts";
import { configJsonSchema } from "../../src/app/config/schema.ts";
import { amountFinder } from "../../src/domain/coupons/amount.ts";
import { checkProject } from "../../src/operations/project/check.ts";
import { scratchFolder } from "../support/scratch.js";

const variable = (name) => `\${${name}}`;

const CONFIG = `timezone: Asia/Tokyo
database: ${variable("DATABASE_URL")}
publicUrl: https://promo.shop.example
sender: { name: Example Shop, address: "1-1 Chiyoda, Tokyo", contact: help@shop.example }
channels:
  push:
    type: webhook
    url: https://push.shop.example/send
    dedupesFor: 24h
    concurrency: 256
    timeout: 10s
    rate: 5000/s
    retry: { attempts: 8, minBackoff: 1s, maxBackoff: 10m }
  mail: { type: smtp, url: "${variable("SMTP_URL")}", from: "Example Shop <news@shop.example>" }
campaigns:
  birthday:
    once: month
    coupon:
      currency: JPY
      amount: { by: rank, values: { gold: 1000, silver: 500 }, default: 300 }
      validFor: 30d
      budget: 5000000
    messages:
      - channel: push
        title: お誕生日おめでとう
        body: "{{ name }}, here is {{ coupon.code }}"
      - { channel: mail, subject: Happy birthday, body: "Your code: {{ coupon.code }}" }
`;

const ENVIRONMENT = { DATABASE_URL: "postgres://127.0.0.1/shop", SMTP_URL: "smtp://127.0.0.1:2525" };

function edited(from, to) {
  expect(CONFIG).toContain(from);
  return CONFIG.replace(from, () => to);
}

/** Does what `ichido check` does. Messages name the file without its folder. */
async function load(text, environment) {
  const folder = scratchFolder();
  const file = join(folder, "ichido.yaml");
  if (text !== undefined) writeFileSync(file, text);
  try {
    const project = await loadProject({ config: file, environment: { ...ENVIRONMENT, ...environment } });
    checkProject(project, Date.now());
    return project.config;
  } catch (error) {
    expect(error.kind, error.stack).toBe("config");
    throw new Error(error.message.replaceAll(`${folder}/`, ""));
  }
}

const problemWith = (...source) =>
  load(...source).then(
    () => "none",
    ({ message }) => message,
  );

test("units are read, and what is left out gets a safe default", async () => {
  expect(await load(CONFIG)).toMatchObject({
    database: ENVIRONMENT.DATABASE_URL,
    drain: 20_000,
    channels: {
      push: { rate: { count: 5000, perMs: 1000 }, retry: { maxBackoff: 600_000 }, dedupesFor: 86_400_000 },
      mail: { timeout: 10_000, onUnknown: "hold", retry: { attempts: 8 } },
    },
    campaigns: { birthday: { transactional: false } },
  });
});

test("a file saved on Windows means the same", async () => {
  const { campaigns, channels } = await load(CONFIG);
  expect(await load(`\ufeff${CONFIG.replaceAll("\n", "\r\n")}`)).toMatchObject({ campaigns, channels });
  expect(await load(CONFIG.replaceAll("\n", "\r"))).toMatchObject({ campaigns, channels });
});

test("rank codes that look like numbers stay as written", async () => {
  const { campaigns } = await load(edited("gold: 1000, silver: 500", "01: 1000, 1: 700, 2.0: 500"));
  const amountOf = amountFinder(campaigns.birthday.coupon.amount);
  expect(["01", "1", "2.0"].map((rank) => amountOf({ rank }))).toEqual([1000, 700, 500]);
});

describe("an error names the file, the line and the fix", () => {
  test.for([
    ["timezone: Asia/Tokyo", "timezone: Tokyo", 1, "such as Asia/Tokyo"],
    ["timezone: Asia/Tokyo", "", 1, "timezone: is missing"],
    ["database:", "databse:", 2, 'unknown key; did you mean "database"?'],
    [variable("DATABASE_URL"), "", 2, "postgres://"],
    ["type: webhook", "type: webhok", 7, "set type to one of: webhook"],
    ["dedupesFor:", "dedupeFor:", 9, 'channels.push.dedupeFor: unknown key; did you mean "dedupesFor"?'],
    ["concurrency: 256", "concurrency: 0", 10, "from 1 to"],
    ["    concurrency: 256", "\tconcurrency: 256", 10, "Tabs"],
    ["timeout: 10s", "timeout: 10", 11, "a number and a unit"],
    ["timeout: 10s", "timeout: 20s", 11, "shorter than drain"],
    ["rate: 5000/s", "rate: 5000", 12, "such as 100/s"],
    ["rate: 5000/s", "timeout: 5s", 12, "unique"],
    ["maxBackoff: 10m", "maxBackoff: 1ms", 13, "at least as long as minBackoff"],
    ["once: month", "once: monthly", 17, "write one of: ever, year, month, day, event"],
    ["    once: month\n", "", 16, "once: is missing"],
    ["currency: JPY", "currency: yen", 19, "such as JPY"],
    ["gold: 1000", "gold: 9.99", 20, "minor unit"],
    ["silver: 500", "GOLD: 500", 20, "differ only in letter case"],
    ["default: 300", "defualt: 300", 20, 'did you mean "default"?'],
    ["validFor: 30d", "validFor: 1 month", 21, "such as 30d"],
    ["budget: 5000000", "budget: 5,000,000", 22, "whole number"],
    ["channel: push", "channel: psuh", 24, "push, mail"],
    ["title:", "subject:", 25, "messages[0].subject: unknown key"],
    ['"{{ name }}, here is {{ coupon.code }}"', "{{ name }}, hello", 26, "needs quotes"],
    ['"{{ name }}, here is {{ coupon.code }}"', "{{ name }}", 26, "quotes"],
    ["is {{ coupon.code }}", "is {{ coupon.cod }}", 26, 'did you mean "code"?'],
    ["{{ name }}", "{{ name | shout }}", 26, "shout"],
    ["channel: mail, subject:", "channel: push, title:", 27, "give this one an id"],
  ])("%j as %j", async ([from, to, line, fix]) => {
    const lines = (await problemWith(edited(from, to))).split("\n");
    expect(lines).toEqual([expect.stringMatching(new RegExp(`^ichido\\.yaml:${line}: `))]);
    expect(lines[0]).toContain(fix);
  });

  test("every fault is listed at once", async () => {
    const text = edited("once: month", "once: often").replace("JPY", "yen");
    expect((await problemWith(text)).match(/^ichido\.yaml:\d+/gm)).toEqual([
      "ichido.yaml:17",
      "ichido.yaml:19",
    ]);
  });

  test.for([
    ["missing", undefined, "ichido init"],
    ["empty", "", "keys and values"],
    ["in Shift_JIS", Buffer.from([0x23, 0x82, 0xa0]), "UTF-8"],
    ["damaged UTF-16", Buffer.from([0xff, 0xfe, 0x00, 0xdc]), "save it as UTF-8"],
    ["only a comment, in UTF-16", Buffer.from("\ufeff# 設定", "utf16le"), "keys and values"],
    ["huge", "#".repeat(5_000_000), "larger than"],
  ])("a file that is %s", async ([, text, cause]) => {
    expect(await problemWith(text)).toMatch(new RegExp(`^ichido\\.yaml.*${cause}`));
  });
});

test("a word that YAML takes for a tag is not dropped from a message", async () => {
  expect(await problemWith(edited("お誕生日おめでとう", "!New Sale"))).toBe(
    "ichido.yaml:25: A value that starts with ! needs quotes",
  );
});

describe("environment variables", () => {
  test("one that is unset or empty never falls back to the embedded ledger", async () => {
    expect(await problemWith(CONFIG, { DATABASE_URL: undefined })).toBe(
      "ichido.yaml:2: the environment variable DATABASE_URL is not set",
    );
    expect(await problemWith(CONFIG, { DATABASE_URL: "" })).toMatch(/^ichido\.yaml:2: database/);
  });

  test("a value stays one value, and can be a number", async () => {
    const title = `a" #b\ndrain: 1s $& ${variable("SMTP_URL")}`;
    const text = edited("お誕生日おめでとう", variable("TITLE")).replace("256", variable("WIDTH"));
    const { campaigns, channels } = await load(text, { TITLE: title, WIDTH: "12" });
    expect([campaigns.birthday.messages[0].title, channels.push.concurrency]).toEqual([title, 12]);
  });

  test("a doubled dollar keeps the text, and a comment needs no variable", async () => {
    const { campaigns } = await load(edited("お誕生日おめでとう", `$${variable("A")} # ${variable("B")}`));
    expect(campaigns.birthday.messages[0].title).toBe(variable("A"));
  });

  test.each(["KEY:-", "KEY:-hunter2", "SHOP-KEY", " KEY "])(
    "%j is not taken for the text itself",
    async (name) => {
      const keys = `apiKeys:\n  - { name: shop, role: admin, key: "${variable(name)}" }\n`;
      const problem = await problemWith(keys + CONFIG, { KEY: "secret" });
      expect(problem).toMatch(/^ichido\.yaml:2: .*only a variable's name/);
      expect(problem).not.toContain("hunter2");
    },
  );

  test("a dollar sign before a template's braces is text", async () => {
    const title = ["$", "{{ price }} or $", "{% if a %}1{% endif %}"].join("");
    const { campaigns } = await load(edited("お誕生日おめでとう", JSON.stringify(title)));
    expect(campaigns.birthday.messages[0].title).toBe(title);
  });

  test("an error does not repeat a secret", async () => {
    const problem = await problemWith(CONFIG, {
      DATABASE_URL: "mysql://u:hunter2@h",
      SMTP_URL: "u:hunter2@h",
    });
    expect(problem).toMatch(/:2: database.*\n.*:14: channels\.mail\.url/);
    expect(problem).not.toContain("hunter2");
  });
});

describe("the JSON Schema for editors", () => {
  const validate = addFormats(new Ajv({ strict: false })).compile(configJsonSchema(builtInChannelTypes));

  test("accepts a config as it is written, with its variables", () => {
    validate(parse(CONFIG));
    expect(validate.errors).toBeNull();
  });

  test.for([
    ["timezone:", "timezon:"],
    ["dedupesFor:", "dedupeFor:"],
    ["validFor:", "validFr:"],
    ["title:", "titel:"],
    ["once: month", "once: monthly"],
  ])("refuses %j as %j", ([from, to]) => {
    const withoutVariables = edited(from, to).replace(/\$\{(\w+)\}/g, (_, name) => ENVIRONMENT[name]);
    expect(validate(parse(withoutVariables))).toBe(false);
    expect(validate(parse(withoutVariables.replace(to, from)))).toBe(true);
  });
});
