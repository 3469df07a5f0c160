import { useQuery } from "@tanstack/react-query";
import { Ban, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import type { Status } from "../../../../src/operations/campaigns/status.ts";
import { api } from "../../api/api.ts";
import { queries } from "../../api/queries.ts";
import { Action } from "../../components/action.tsx";
import { Choice, ReasonField, textOf } from "../../components/field.tsx";
import { Loaded } from "../../components/states.tsx";
import { useWords } from "../../words/words.ts";

/** Each action has its own `key`. Otherwise an open Pause dialog would become Resume when a colleague pauses first. */
export function PauseOrResume({ status: { campaign, paused, deliveries } }: { status: Status }): ReactNode {
  const { pause, resume } = useWords();
  return paused ? (
    <Action
      key="resume"
      label={resume.label}
      icon={Play}
      look="primary"
      title={resume.title(campaign)}
      confirm={resume.confirm}
      perform={() => api.resume(campaign).then(() => resume.done(campaign))}
    >
      <p>{resume.consequence(deliveries.pending)}</p>
    </Action>
  ) : (
    <Action
      key="pause"
      label={pause.label}
      icon={Pause}
      title={pause.title(campaign)}
      confirm={pause.confirm}
      perform={(form) =>
        api.pause(campaign, { reason: textOf(form, "reason") }).then(() => pause.done(campaign))
      }
    >
      <p>{pause.consequence(deliveries.pending, deliveries.sent)}</p>
      <ReasonField />
    </Action>
  );
}

export function Cancel({ status, period }: { status: Status; period: string | undefined }): ReactNode {
  const { cancel: words } = useWords();
  const { campaign, deliveries } = status;
  async function perform(form: FormData): Promise<string> {
    // If the campaign has only one period, name it: the dialog has already shown what would be voided.
    const only = status.periods.length === 1 ? status.periods[0]?.period || undefined : undefined;
    const { cancelled, voided } = await api.cancel(campaign, {
      period: period ?? only,
      reason: textOf(form, "reason"),
      void: form.has("void") && "all",
    });
    return words.done(cancelled, voided);
  }
  return (
    <Action
      label={words.label}
      icon={Ban}
      look="danger"
      title={words.title(campaign, period)}
      confirm={words.confirm}
      perform={perform}
    >
      <p>{words.consequence(deliveries.pending, deliveries.sent)}</p>
      <VoidChoice campaign={campaign} period={period} />
      <ReasonField />
    </Action>
  );
}

/** Its own query, so that the numbers are read again when the dialog opens. */
function VoidChoice({ campaign, period }: { campaign: string; period: string | undefined }): ReactNode {
  const { cancel: words, format } = useWords();
  return (
    <Loaded query={useQuery(queries.report(campaign, period))}>
      {({ open, currency }) =>
        open.coupons > 0 && (
          <Choice
            type="checkbox"
            name="void"
            label={words.voidToo(open.coupons, format.money(open.amount, currency))}
            hint={words.voidHint}
          />
        )
      }
    </Loaded>
  );
}
