import { type Books, report } from "../../../operations/coupons/report.ts";
import { formatMoney } from "../../../support/money.ts";
import { EXIT } from "../exit.ts";
import { count, plural, print, table } from "../print.ts";
import { inProject, type SelectionOptions } from "../project.ts";

const LINES = ["issued", "redeemed", "voided", "expired", "open"] as const;

export async function run(campaign: string, flags: SelectionOptions): Promise<number> {
  const result = await inProject(flags, (context) => report(context, { campaign, period: flags.period }));
  const money = (amount: number): string => (result.currency ? formatMoney(amount, result.currency) : "");
  const describe = (name: string, books: Books): string[] => [
    `${name}: ${plural(books.members, "member")}, ${(100 * books.redemptionRate).toFixed(1)}% redeemed`,
    ...table([
      ...LINES.map(
        (line) => [line, `${count(books[line].coupons).padStart(10)}  ${money(books[line].amount)}`] as const,
      ),
      ["off orders", `${"".padStart(10)}  ${money(books.discounted)}`],
    ]),
  ];
  print(flags, result, ({ budget, variants }) => [
    ...describe(campaign, result),
    ...(budget && result.currency ? [`  The budget is ${money(budget)} a period.`] : []),
    ...variants.flatMap((books) => describe(`\nVariant ${books.variant}`, books)),
  ]);
  return EXIT.done;
}
