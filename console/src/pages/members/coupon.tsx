import { RefreshCw, TicketX } from "lucide-react";
import type { ReactNode } from "react";
import type { CouponState } from "../../../../src/domain/coupons/coupon.ts";
import type { CouponDetails } from "../../../../src/operations/coupons/coupons.ts";
import { api } from "../../api/api.ts";
import { Action } from "../../components/action.tsx";
import { Badge, type Tone } from "../../components/badge.tsx";
import { Field, ReasonField, textOf } from "../../components/field.tsx";
import { useWords } from "../../words/words.ts";
import { Timeline } from "./timeline.tsx";

const TONES: Record<CouponState, Tone> = { open: "busy", redeemed: "good", expired: "quiet", void: "bad" };

export function Coupon({ coupon }: { coupon: CouponDetails }): ReactNode {
  const { coupon: words, common, codes, format } = useWords();
  const { code, state, expires_at, history } = coupon;
  const worth = common.worth(coupon);
  return (
    <div className="coupon stack tight">
      <div className="row">
        <div className="grow">
          <div className="row">
            <span className="figure">{worth}</span>
            <Badge tone={TONES[state]}>{codes.couponState[state]}</Badge>
          </div>
          <code>{code}</code>
          <p className="muted small">
            {expires_at ? words.validUntil(format.time(expires_at)) : words.neverExpires}
          </p>
        </div>
        <div className="row">
          {state !== "redeemed" && <Reissue code={code} worth={worth} />}
          {state === "open" && <Void code={code} worth={worth} />}
        </div>
      </div>
      <Timeline
        steps={history.map((event) => ({
          at: event.at,
          what: codes.couponEvent[event.kind],
          notes: [event.code === code ? null : event.code, event.order_id, event.note],
        }))}
      />
    </div>
  );
}

interface CodeProps {
  code: string;
  worth: string;
}

function Void({ code, worth }: CodeProps): ReactNode {
  const { void: words } = useWords();
  return (
    <Action
      label={words.label}
      icon={TicketX}
      look="danger"
      title={words.title}
      confirm={words.confirm}
      perform={(form) => api.voidCoupon(code, { reason: textOf(form, "reason") }).then(() => words.done)}
    >
      <p>{words.consequence(code, worth)}</p>
      <ReasonField />
    </Action>
  );
}

function Reissue({ code, worth }: CodeProps): ReactNode {
  const { reissue: words } = useWords();
  async function perform(form: FormData): Promise<string> {
    await api.reissueCoupon(code, { reason: textOf(form, "reason"), new_code: textOf(form, "newCode") });
    return words.done;
  }
  return (
    <Action
      label={words.label}
      icon={RefreshCw}
      title={words.title}
      confirm={words.confirm}
      perform={perform}
    >
      <p>{words.consequence(code, worth)}</p>
      <ReasonField />
      <Field label={words.newCode} hint={words.newCodeHint}>
        {(control) => <input {...control} name="newCode" autoComplete="off" />}
      </Field>
    </Action>
  );
}
