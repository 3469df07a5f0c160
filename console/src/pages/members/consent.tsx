import { useQuery } from "@tanstack/react-query";
import { Bell, BellOff } from "lucide-react";
import type { ReactNode } from "react";
import type { OptOutView } from "../../../../src/operations/consent/consent.ts";
import { api } from "../../api/api.ts";
import { queries } from "../../api/queries.ts";
import { Action } from "../../components/action.tsx";
import { Badge } from "../../components/badge.tsx";
import { Card } from "../../components/card.tsx";
import { Field, ReasonField, textOf } from "../../components/field.tsx";
import { useWords } from "../../words/words.ts";

export function Consent({
  memberId,
  optOuts,
}: {
  memberId: string;
  optOuts: readonly OptOutView[];
}): ReactNode {
  const { consent: words, members } = useWords();
  const inForce = optOuts.filter(({ removedAt }) => removedAt === null);
  const everywhere = inForce.some(({ kind, channel }) => kind === "opt_out" && channel === null);
  return (
    <div>
      <Card title={members.member(memberId)} hint={inForce.length === 0 && words.none}>
        {optOuts.length > 0 && (
          <ul className="list">
            {[...optOuts.entries()].map(([position, optOut]) => (
              <OptOut key={position} memberId={memberId} optOut={optOut} inForce={inForce} />
            ))}
          </ul>
        )}
        {!everywhere && (
          <div>
            <AddOptOut memberId={memberId} />
          </div>
        )}
      </Card>
    </div>
  );
}

interface OptOutProps {
  memberId: string;
  optOut: OptOutView;
  inForce: readonly OptOutView[];
}

function OptOut({ memberId, optOut, inForce }: OptOutProps): ReactNode {
  const { consent: words, lift, codes, format } = useWords();
  const { kind, channel, source, reason, at, removedAt } = optOut;
  // Removing an opt-out for all channels also removes those for single channels, which the member may have made.
  const others = inForce.filter(
    (each) => each !== optOut && each.kind === kind && (channel === null || each.channel === channel),
  ).length;
  const facts = [
    format.time(at),
    codes.source[source] ?? source,
    reason,
    removedAt && words.lifted(format.time(removedAt)),
  ];
  return (
    <li className="row">
      <div className="grow stack tight">
        <div className="row">
          <Badge tone={removedAt ? "quiet" : "warn"}>{codes.optOut[kind]}</Badge>
          {channel ?? words.everyChannel}
        </div>
        <p className="muted small">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {removedAt === null && (
        <Action
          label={lift.label}
          icon={Bell}
          title={lift.title(memberId)}
          confirm={lift.confirm}
          perform={() =>
            api.removeOptOut(memberId, { channel, suppressed: kind === "suppression" }).then(() => lift.done)
          }
        >
          <p>{lift.consequence[kind]}</p>
          {others > 0 && <p>{lift.others(others)}</p>}
        </Action>
      )}
    </li>
  );
}

function AddOptOut({ memberId }: { memberId: string }): ReactNode {
  const { optOut: words, consent, common } = useWords();
  const channels = useQuery(queries.overview).data?.channels ?? [];
  async function perform(form: FormData): Promise<string> {
    await api.addOptOut(memberId, { channel: textOf(form, "channel"), reason: textOf(form, "reason") });
    return words.done;
  }
  return (
    <Action
      label={words.label}
      icon={BellOff}
      title={words.title(memberId)}
      confirm={words.confirm}
      perform={perform}
    >
      <p>{words.consequence}</p>
      <Field label={common.channel}>
        {(control) => (
          <select {...control} name="channel">
            <option value="">{consent.everyChannel}</option>
            {channels.map(({ channel }) => (
              <option key={channel}>{channel}</option>
            ))}
          </select>
        )}
      </Field>
      <ReasonField />
    </Action>
  );
}
