import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { CouponReport } from "../../../../src/operations/coupons/report.ts";
import { Bar } from "../../components/bar.tsx";
import { Card } from "../../components/card.tsx";
import { Loaded } from "../../components/states.tsx";
import { useWords } from "../../words/words.ts";

const PARTS = [
  { part: "redeemed", state: "redeemed", tone: "good" },
  { part: "open", state: "open", tone: "busy" },
  { part: "expired", state: "expired", tone: "quiet" },
  { part: "voided", state: "void", tone: "bad" },
] as const;

export function Money({
  query,
  onePeriod,
}: {
  query: UseQueryResult<CouponReport>;
  onePeriod: boolean;
}): ReactNode {
  return (
    <Card title={useWords().campaign.money}>
      <Loaded query={query}>{(report) => <AmountsByState report={report} onePeriod={onePeriod} />}</Loaded>
    </Card>
  );
}

function AmountsByState({ report, onePeriod }: { report: CouponReport; onePeriod: boolean }): ReactNode {
  const { campaign: words, common, codes, format } = useWords();
  const { issued, budget, currency } = report;
  const money = (amount: number): string => format.money(amount, currency);
  const comparableBudget = onePeriod ? budget : null;
  const caption = comparableBudget
    ? words.ofBudget(format.percent(issued.amount / comparableBudget), money(comparableBudget))
    : budget
      ? words.budgetEach(money(budget))
      : words.noBudget;
  return (
    <div className="stack tight">
      <Bar
        label={caption}
        parts={PARTS.map(({ part, tone }) => ({ tone, value: report[part].amount }))}
        total={Math.max(issued.amount, comparableBudget ?? 0)}
      />
      <p className="muted small">{caption}</p>
      <dl className="amounts">
        {PARTS.map(({ part, state, tone }) => (
          <div key={part}>
            <dt className="key" data-tone={tone}>
              {codes.couponState[state]}
            </dt>
            <dd className="muted">{common.coupons(report[part].coupons)}</dd>
            <dd>{money(report[part].amount)}</dd>
          </div>
        ))}
        <div className="total">
          <dt>{words.discounted}</dt>
          <dd>{money(report.discounted)}</dd>
        </div>
      </dl>
    </div>
  );
}
