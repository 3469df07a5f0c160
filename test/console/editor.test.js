import { expect } from "vitest";
import { parse } from "yaml";
import { editorEn } from "../../console/src/words/editor-en.ts";
import { editorJa } from "../../console/src/words/editor-ja.ts";
import { versionsEn, versionsJa } from "../../console/src/words/versions.ts";
import { EVERYTHING, editorShop, leavesOf, REMINDER, SEGMENT } from "./editor-shop.js";
import { ask, downloadedBy, follow, press, see } from "./steps.js";
import { walk } from "./walk.js";

const WORDS = { en: [editorEn, versionsEn], ja: [editorJa, versionsJa] };

const control = (page, name) => page.locator(`:is(input, select, textarea)[name="${name}"]`);
const turnTo = (page, section) => page.locator(".editor-tabs").getByRole("button", { name: section }).click();
const open = (page, route) => page.evaluate((hash) => location.assign(hash), `#/${route}`);
const previews = (page) => page.locator(".as-received");

/** The `text` or the `color` of an element of the first mail on the page. */
const inFrame = (page, selector, wanted) =>
  page
    .evaluate((selector) => {
      const element = document.querySelector("iframe")?.contentDocument.querySelector(selector);
      return element ? { text: element.textContent, color: getComputedStyle(element).color } : { text: "" };
    }, selector)
    .then((found) => found[wanted]);

async function confirm(page, action, consequence, button = action) {
  const dialog = await ask(page, action, consequence);
  await press(dialog, button);
  await dialog.waitFor({ state: "detached" });
}

async function openEditorShop(openShop) {
  const shop = await openShop({ config: editorShop, files: SEGMENT });
  const as = (key) => ({ key: `${key}-key-for-tests` });
  return {
    ...shop,
    async save(campaign, definition, key = "colleague") {
      const saved = await shop.request("PUT", `/v1/campaigns/${campaign}`, definition, as(key));
      expect(saved.status, saved.text).toBe(200);
    },
    async approve(campaign, version) {
      const approved = await shop.post(
        `/v1/campaigns/${campaign}/versions/${version}/approval`,
        {},
        as("admin"),
      );
      expect(approved.status, approved.text).toBe(200);
    },
    version: async (campaign, version) =>
      (await shop.get(`/v1/campaigns/${campaign}/versions/${version}`)).json,
  };
}

walk(
  "one person writes a campaign, another approves and launches it, and members get it",
  async ({ words, lang, browser, openShop, signIn, inspect }) => {
    const [ed, versions] = WORDS[lang];
    const { editor, sections, start } = ed;
    const shop = await openEditorShop(openShop);
    const author = await signIn(shop, "operator");
    await author.getByRole("navigation").getByRole("link", { name: words.shell.nav.drafts }).click();
    await follow(author, start.title);
    await author.getByLabel(ed.starters.blank.title).check();
    await author.getByLabel(ed.keys["messages.channel"].label).selectOption("app");
    await author.getByLabel(ed.keys["audience.segment"].label, { exact: true }).selectOption("members");
    const name = author.getByLabel(ed.keys.name.label, { exact: true });
    await name.fill("thanks");
    await press(author, start.begin);
    await see(author, start.nameTaken);
    await inspect(author, "editor-new");
    await name.fill("spring");
    await press(author, start.begin);

    await turnTo(author, sections.coupon);
    await control(author, "coupon.amount").fill("7.5");
    await turnTo(author, sections.messages);
    await press(author, editor.submit);
    await see(author, ed.unreadable.money);
    expect(await author.evaluate(() => document.activeElement.name)).toBe("coupon.amount");
    await inspect(author, "editor-problem");
    await control(author, "coupon.amount").fill("1,200");

    await turnTo(author, sections.messages);
    const body = control(author, "messages.0.body");
    await body.fill("Dear , take {{ coupon.amount | money }}: {{ coupon.cod }}");
    await author.locator('textarea[aria-invalid="true"]').waitFor();
    await body.fill("Dear , take {{ coupon.amount | money }}");
    // The buttons move up when the problem's text goes, and a click at that moment would miss.
    await see(previews(author), "Dear , take ¥1,200");
    await body.evaluate((box) => box.setSelectionRange(5, 5));
    await press(author, ed.picker.name);
    await see(previews(author), "Dear Hana, take ¥1,200");
    await author.getByLabel(ed.preview.member, { exact: true }).selectOption("1");
    await see(previews(author), "Dear Taro");

    // The other walks show mail in Chromium.
    if (browser !== "chromium") {
      await control(author, "messages.0.channel").selectOption("mail");
      await expect.poll(() => inFrame(author, "body", "text")).toContain("Dear Taro");
      await control(author, "messages.0.channel").selectOption("app");
    }

    await author.reload();
    await see(previews(author), "Dear Hana, take ¥1,200");
    await author.getByLabel(words.codes.address.member_id).fill("tester");
    await author.getByRole("button", { name: words.test.send }).dblclick();
    await see(author, words.codes.outcome.accepted);

    await press(author, editor.submit);
    await see(author, versions.standing.ownVersion);
    expect(await author.getByRole("button", { name: versions.decision.approve }).count()).toBe(0);
    expect(shop.receiver.requests.map(({ body }) => body.member_id)).toEqual(["tester"]);

    const approver = await signIn(shop, "colleague", "drafts");
    await see(approver, versions.list.waiting);
    await inspect(approver, "versions-list");
    await follow(approver, "spring");
    await see(approver, "¥3,600");
    await see(previews(approver), "Dear Hana, take ¥1,200");
    await inspect(approver, "versions-approval");
    await confirm(approver, versions.decision.approve, versions.decision.waitsForLaunch);
    await see(approver, versions.standing.live);

    await follow(approver, versions.standing.launch);
    await press(approver, words.launch.check);
    await see(previews(approver), "Dear Hana, take ¥1,200");
    await confirm(approver, words.confirmLaunch.label, "¥3,600", words.confirmLaunch.confirm(3));
    await shop.finished("spring");
    expect(
      shop.receiver.delivered
        .slice(1)
        .map(({ body }) => body.body)
        .toSorted(),
    ).toEqual(["Emi", "Hana", "Taro"].map((member) => `Dear ${member}, take ¥1,200`));
    await open(approver, "audit");
    await see(approver, words.codes.action.approveVersion);
  },
  { main: true },
);

walk("a ready campaign grows a schedule, a coupon by rank, a fallback and an A/B test", async (tools) => {
  const { lang, openShop, signIn, inspect } = tools;
  const [ed, versions] = WORDS[lang];
  const config = (url) => editorShop(url, { campaigns: {}, approvals: { secondPerson: false } });
  const shop = await openShop({ config, files: SEGMENT });
  const page = await signIn(shop, "operator", "drafts");
  await see(page, versions.list.empty);
  await inspect(page, "versions-empty");
  await follow(page, ed.start.title);
  await page.getByLabel(ed.starters.welcome.about).check();
  await page.getByLabel(ed.keys["audience.segment"].label, { exact: true }).selectOption("members");
  await press(page, ed.start.begin);

  // The rank is chosen as the field only once the sample members have come.
  await turnTo(page, ed.sections.messages);
  await page.getByLabel(ed.preview.member, { exact: true }).selectOption("0");
  await turnTo(page, ed.sections.coupon);
  await page.getByLabel(ed.coupon.byField).check();
  await page.getByLabel(ed.coupon.fieldValue).pressSequentially("gold");
  await page.getByLabel(ed.coupon.gets, { exact: true }).fill("2000");

  await turnTo(page, ed.sections.timing);
  await page.getByRole("combobox", { name: ed.timing.repeat }).selectOption("weekly");
  await page.getByLabel(ed.values.weekday(5), { exact: true }).check();

  await turnTo(page, ed.sections.messages);
  await see(page.frameLocator("iframe").first(), "¥2,000");
  await press(page, ed.messages.remove(ed.places.message(3)));
  await press(page, ed.messages.addFallback);
  await control(page, "messages.0.fallback.0.channel").selectOption("sms");
  await control(page, "messages.0.fallback.0.body").fill("Long text. ".repeat(20));
  await page.locator(".editor-tabs .counter").waitFor();
  await control(page, "messages.0.fallback.0.body").fill("{{ coupon.amount | money }}");
  await control(page, "messages.0.fallback.0.maxSegments").fill("2");
  await see(previews(page), tools.words.review.segments(1));

  await turnTo(page, ed.sections.experiment);
  await press(page, ed.experiment.start);
  await control(page, "variants.1.percent").fill("15");
  await see(page, tools.words.explanations.coupon_lacks({ name: "coupon.amount", variant: "B" }));
  await control(page, "variants.1.amount").fill("900");
  await press(page, ed.editor.review);
  await see(page, versions.cost.percentOff("15%", "¥900"));
  await confirm(page, versions.decision.approve, "10:00");
  await see(page, versions.standing.live);

  // The review shows the designed mail, and tells members from messages.
  const { launch, launchForecast } = tools.words;
  await open(page, "launch");
  await press(page, launch.check);
  await see(page, launchForecast.whatHint(6, 3));
  await expect.poll(() => inFrame(page, "body", "text")).toContain("TEST-0000");
  await inspect(page, "launch-review-mail");
  await open(page, `versions?for=${ed.starters.welcome.name}&version=9`);
  await see(page, versions.missing.version(9));
  await inspect(page, "versions-missing");
  await follow(page, versions.missing.toNewest(1));
  const name = encodeURIComponent(ed.starters.welcome.name);
  expect((await shop.get(`/v1/campaigns/${name}/definition`)).json.definition).toMatchObject({
    schedule: { cron: "0 10 * * 1,5" },
    coupon: { amount: { by: "rank", values: { gold: 2000 }, default: 500 } },
    messages: [{ layout: "card", fallback: [{ channel: "sms", maxSegments: 2 }] }, { after: "3d" }],
    variants: [{ name: "A" }, { name: "B", percent: 15, amount: 900 }],
  });

  const renaming = await ask(page, versions.rename.label, versions.rename.consequence);
  await renaming.getByLabel(versions.newName).fill("first-order");
  await press(renaming, versions.rename.confirm);
  await see(page.locator("ins"), ed.starters.welcome.name);
});

walk("every value has a control, none is lost, and two editors keep each other's work", async (tools) => {
  const { lang, openShop, signIn, inspect } = tools;
  const [ed, versions] = WORDS[lang];
  const shop = await openEditorShop(openShop);
  const { formerly: _, ...reminder } = REMINDER;
  await shop.save("everything", EVERYTHING);
  await shop.approve("everything", 1);
  await shop.save("reminder", reminder);
  const page = await signIn(shop, "operator");

  async function expectControls(campaign, definition, look) {
    await open(page, `edit?for=${campaign}`);
    await page.getByRole("heading", { name: campaign, exact: true }).waitFor();
    const names = [];
    for (const [section, title] of Object.entries(ed.sections)) {
      await turnTo(page, title);
      names.push(...(await page.locator("main [name]").evaluateAll((all) => all.map(({ name }) => name))));
      await look?.(section);
    }
    // A variant's messages take their ids from the campaign's.
    const wanted = leavesOf(definition)
      .map((path) => path.join("."))
      .filter((name) => !/^variants.*\.id$/.test(name));
    expect(wanted.filter((name) => !names.includes(name))).toEqual([]);
  }
  // Which controls exist does not depend on the setup, and these look like the others.
  if (lang === "en") await expectControls("reminder", reminder);
  await expectControls("everything", EVERYTHING, async (section) => {
    if (section === "messages") await see(page.frameLocator("iframe"), "Just for you");
    if (section === "timing") await see(page, ed.timing.next);
    await inspect(page, `editor-${section}-full`);
  });

  // The author's styles apply in the frame.
  await expect.poll(() => inFrame(page, "p", "color")).toBe("rgb(200, 0, 0)");
  expect(await page.locator("iframe").getAttribute("sandbox")).toBe("allow-same-origin");

  await control(page, "holdout").fill("5");
  await turnTo(page, ed.sections.messages);
  const { sharedTest, common, codes } = tools.words;
  await page.getByLabel(common.variant, { exact: true }).selectOption("B");
  const posting = await ask(page, sharedTest.label("slack"), sharedTest.goesTo("slack", null));
  await see(posting, "[TEST] *Hana* has a coupon");
  await inspect(page, "editor-shared-test");
  expect(shop.receiver.requests).toEqual([]);
  await press(posting, sharedTest.confirm);
  await see(page, `slack: ${codes.outcome.accepted}`);
  expect(shop.receiver.requests.map(({ body }) => body)).toEqual([{ text: "[TEST] *Hana* has a coupon" }]);

  await control(page, "messages.1.body").fill("It is still all yours");
  await shop.save("everything", {
    ...EVERYTHING,
    holdout: "20%",
    coupon: { ...EVERYTHING.coupon, minSpend: 4550 },
  });
  await press(page, ed.editor.submit);
  await see(page, ed.conflict.title("colleague", 2));
  await see(page.locator(".conflict"), "$45.50");
  await see(page, ed.conflict.clashes([`${ed.sections.experiment} › ${ed.keys.holdout.label}`]));
  await inspect(page, "editor-conflict");
  await press(page, ed.conflict.combine);
  await press(page, ed.editor.submit);
  await see(page, versions.changes.sinceLive(1));
  await see(page.locator("ins"), "$45.50");
  await inspect(page, "versions-changes");
  expect((await shop.version("everything", 3)).definition).toEqual({
    ...EVERYTHING,
    holdout: "5%",
    coupon: { ...EVERYTHING.coupon, minSpend: 4550 },
    messages: EVERYTHING.messages.with(1, { ...EVERYTHING.messages[1], body: "It is still all yours" }),
  });

  const scheduled = { once: "month", audience: { segment: "members" }, schedule: "0 10 1 * *" };
  const saying = (body) => ({ ...scheduled, messages: [{ channel: "app", body }] });
  for (const [index, body] of ["First", "Second"].entries()) {
    await shop.save("news", saying(body));
    await shop.approve("news", index + 1);
  }
  await shop.save("news", saying("Third"));
  await open(page, "versions?for=news");
  await see(page, versions.standing.yourTurn);
  // A version that is saved meanwhile does not slip under the reader's Approve button.
  await shop.save("news", saying("Fourth"));
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await see(page, versions.standing.superseded);
  await follow(page, versions.standing.newest);
  const rejection = await ask(page, versions.decision.reject.label, versions.decision.reject.hint);
  await rejection.getByLabel(versions.decision.reason).fill("Too short");
  await press(rejection, versions.decision.reject.label);
  await see(page, versions.standing.rejected("operator"));

  await follow(page, versions.list.version(1));
  await confirm(page, versions.rollBack.label, "Second", versions.rollBack.confirm);
  await see(page, versions.standing.ownVersion);
  const { bytes } = await downloadedBy(page, () => press(page, versions.exportYaml));
  expect(parse(String(bytes))).toEqual({ campaigns: { news: saying("First") } });
  await confirm(page, versions.stopSchedule.label, versions.stopSchedule.consequence);
  await follow(page, versions.list.version(2));
  await see(page, versions.standing.scheduleStopped("operator"));
  await confirm(page, versions.archive.label, versions.archive.consequence);
  await see(page, versions.standing.archived);

  await shop.save("gone", { ...saying("Hello"), audience: { segment: "gone" } });
  await open(page, "versions?for=gone");
  await see(page, versions.cost.unknown);
  await see(page, ed.preview.unreadSegment);
  await inspect(page, "versions-segment-failed");

  await open(page, "versions?for=thanks");
  await see(page, versions.file.title);
  await confirm(page, versions.copy.label, versions.copy.consequence);
  await page.getByRole("heading", { name: "thanks-2" }).waitFor();
  await see(page, ed.audience.who);

  const viewer = await signIn(shop, "viewer", "versions?for=everything");
  await see(viewer, versions.standing.waiting);
  await see(viewer, "It is still all yours");
  expect(await viewer.locator("main").locator("button, .button").allInnerTexts()).toEqual([
    versions.exportYaml,
  ]);
});
