import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decideAdmission } from "../../src/domain/admission/admission.ts";
import { SAMPLE_CODE } from "../../src/domain/campaigns/sample.ts";
import { amountFinder } from "../../src/domain/coupons/amount.ts";
import { codeMaker } from "../../src/domain/coupons/code.ts";
import { stateOf } from "../../src/domain/coupons/coupon.ts";
import { expiryOf } from "../../src/domain/coupons/expiry.ts";
import { viewCoupon } from "../../src/domain/coupons/view.ts";
import { couponTerms, NOW, OCTOBER, snapshot } from "../ledger/contract-inputs.js";

describe("codes", () => {
  const codes = Array.from({ length: 5000 }, codeMaker(randomBytes));

  test("can be read aloud, and are as long as the sample that messages are measured with", () => {
    expect(codes.filter((code) => !/^[2-9A-HJKMNP-TV-Z]{4}(-[2-9A-HJKMNP-TV-Z]{4}){3}$/.test(code))).toEqual(
      [],
    );
    expect(codes[0]).toHaveLength(SAMPLE_CODE.length);
  });

  test("keep more than 50 bits that a neighbour in the batch does not give away", () => {
    const bitsAt = (position) => Math.log2(new Set(codes.map((code) => code[position])).size);
    expect([...codes[0]].reduce((bits, _, position) => bits + bitsAt(position), 0)).toBeGreaterThan(50);
    expect(new Set(codes).size).toBe(codes.length);
  });

  test("favour no symbol when all bytes are equally frequent", () => {
    let byte = 0;
    const next = codeMaker((size) => Uint8Array.from({ length: size }, () => byte++ % 256));
    const counts = {};
    for (let made = 0; made < 240; made++) {
      for (const symbol of next().slice(3).replaceAll("-", "")) counts[symbol] = (counts[symbol] ?? 0) + 1;
    }
    expect(Object.values(counts)).toEqual(Array(30).fill((240 * 13) / 30));
  });
});

test.for([
  ["gold", 1000],
  ["GOLD", 1000],
  ["Ｇｏｌｄ", 1000],
  ["ｼﾙﾊﾞｰ", 500],
  [3, 30],
  ["golden", 300],
  ["constructor", 300],
  [undefined, 300],
])("the amount for rank %j is %d", ([rank, amount]) => {
  const rule = { by: "rank", values: { Gold: 1000, シルバー: 500, 3: 30 }, default: 300 };
  expect(amountFinder(rule)({ member_id: "m1", rank })).toBe(amount);
});

describe("expiry", () => {
  const [tokyo, newYork] = ["Asia/Tokyo", "America/New_York"];

  test.for([
    [{ validFor: "30d" }, "2026-10-01T14:59:59Z", tokyo, "2026-10-31T23:59:59+09:00"],
    [{ validFor: "30d" }, "2026-10-01T15:00:00Z", tokyo, "2026-11-01T23:59:59+09:00"],
    [{ validFor: "1d" }, "2026-10-31T04:30:00Z", newYork, "2026-11-01T23:59:59-05:00"],
    [{ validFor: "1d" }, "2027-03-14T04:30:00Z", newYork, "2027-03-14T23:59:59-04:00"],
    [{ validFor: "2h" }, "2026-10-01T00:00:00.400Z", tokyo, "2026-10-01T11:00:00+09:00"],
    [{ validUntil: "2026-12-31" }, "2026-10-01T00:00:00Z", tokyo, "2026-12-31T23:59:59+09:00"],
    [
      { validFor: "30d", validUntil: "2026-10-05" },
      "2026-10-01T00:00:00Z",
      tokyo,
      "2026-10-05T23:59:59+09:00",
    ],
    [{}, "2026-10-01T00:00:00Z", tokyo, null],
  ])("%j issued at %s in %s lasts until %s", ([terms, issuedAt, zone, lastSecond]) => {
    const coupon = { expiresAt: expiryOf(terms, Date.parse(issuedAt), zone) };
    expect(viewCoupon(coupon, zone).expires_at).toBe(lastSecond);
    const shown = Date.parse(lastSecond ?? "9999-01-01");
    expect([stateOf(coupon, shown + 999), stateOf(coupon, shown + 1000)]).toEqual([
      "open",
      lastSecond ? "expired" : "open",
    ]);
  });
});

describe("admission", () => {
  const amount = { by: "rank", values: { gold: 1000, silver: 500 }, default: 300 };
  const decide = (terms, ranks, facts) =>
    decideAdmission(
      snapshot("birthday", "push", { coupon: couponTerms({ amount, ...terms }) }),
      ranks.map((rank, index) => ({ member: { member_id: `m${index}`, rank }, period: OCTOBER })),
      { alreadyAdmitted: new Set(), spent: 0, currency: null, ...facts },
      { now: NOW, nextCode: codeMaker(randomBytes) },
    );

  test("stays within the budget, skips only those who do not fit, and sends nothing to them", () => {
    const ranks = fc.array(fc.constantFrom("gold", "silver", "other"), { maxLength: 20 });
    const property = fc.property(
      ranks,
      fc.nat(3000),
      fc.nat(6000),
      fc.array(fc.nat(20)),
      (ranks, spent, left, old) => {
        const grants = decide({ budget: spent + left }, ranks, { spent, alreadyAdmitted: new Set(old) });
        const unspent = grants.reduce((sum, grant) => sum - (grant?.coupon?.amount ?? 0), left);
        expect(unspent).toBeGreaterThanOrEqual(0);
        expect(grants.map((grant) => grant === null)).toEqual(ranks.map((_, index) => old.includes(index)));
        for (const { member, deliveries } of grants.filter((grant) => grant?.coupon === null)) {
          expect(amountFinder(amount)(member)).toBeGreaterThan(unspent);
          expect(deliveries).toMatchObject([{ state: "skipped", reason: "over_budget" }]);
        }
      },
    );
    fc.assert(property, { seed: 2 });
  });

  test("refuses to add one currency to another", () => {
    expect(() => decide({ currency: "USD" }, ["gold"], { spent: 1, currency: "JPY" })).toThrow(
      "issued JPY coupons",
    );
  });
});
