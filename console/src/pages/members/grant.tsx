import type { ReactNode } from "react";
import { skipsToReplay } from "../../../../src/domain/deliveries/remedies.ts";
import type { DeliveryHistory, GrantHistory } from "../../../../src/operations/members/explain.ts";
import type { Filter } from "../../api/api.ts";
import { StateBadge } from "../../components/badge.tsx";
import { Card } from "../../components/card.tsx";
import { Replay, Resolve } from "../../components/recovery.tsx";
import { linkTo } from "../../state/route.ts";
import { useWords } from "../../words/words.ts";
import { Coupon } from "./coupon.tsx";
import { Timeline } from "./timeline.tsx";

/** What one campaign and period gave a member, and what became of each message. */
export function Grant({ memberId, grant }: { memberId: string; grant: GrantHistory }): ReactNode {
  const { members: words, codes, format } = useWords();
  const { campaign, period, variant, coupon, deliveries } = grant;
  const facts = [
    format.period(period),
    variant && codes.variant(variant),
    words.admittedAt(format.time(grant.admittedAt)),
    grant.erased && codes.reason.erased,
  ];
  return (
    <Card
      title={<a href={linkTo("campaigns", campaign)}>{campaign}</a>}
      hint={facts.filter(Boolean).join(" · ")}
    >
      {coupon && <Coupon coupon={coupon} />}
      <ul className="list">
        {[...deliveries.entries()].map(([position, delivery]) => (
          <Delivery
            key={position}
            campaign={campaign}
            filter={{
              member: memberId,
              period,
              channel: delivery.channel,
            }}
            count={
              deliveries.filter((each) => each.channel === delivery.channel && each.state === delivery.state)
                .length
            }
            delivery={delivery}
          />
        ))}
      </ul>
    </Card>
  );
}

interface DeliveryProps {
  campaign: string;
  filter: Filter;
  /** How many of the member's deliveries are affected by an action on this one. */
  count: number;
  delivery: DeliveryHistory;
}

function Delivery({ delivery, ...chosen }: DeliveryProps): ReactNode {
  const { members: words, campaign: campaignWords, codes, format } = useWords();
  const { channel, state, reason, detail, at, dueAt, attempts, history } = delivery;
  const facts = [
    channel,
    format.time(at),
    attempts > 1 && words.attempts(attempts),
    dueAt && campaignWords.nextTry(format.time(dueAt)),
    detail,
  ];
  return (
    <li className="stack tight">
      <div className="row">
        <StateBadge state={state} />
        <div className="grow">
          <strong>{reason ? codes.reason[reason] : codes.stateMeaning[state]}</strong>
          <p className="muted small">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        {(state === "failed" || state === "cancelled") && (
          <Replay {...chosen} cancelled={state === "cancelled"} />
        )}
        {state === "skipped" && reason && skipsToReplay(reason).length > 0 && (
          <Replay {...chosen} skips={[reason]} />
        )}
        {state === "unknown" && <Resolve {...chosen} />}
      </div>
      <Timeline
        steps={history.map((step) => ({
          at: step.at,
          what: step.reason ? codes.reason[step.reason] : codes.state[step.state],
          notes: [step.channel, step.detail],
        }))}
      />
    </li>
  );
}
