import { Download, RotateCcw, Scale } from "lucide-react";
import type { ReactNode } from "react";
import type { DeliveryState } from "../../../src/domain/deliveries/delivery.ts";
import type { Resolution } from "../../../src/domain/deliveries/transitions.ts";
import { api, type Filter } from "../api/api.ts";
import { useWords } from "../words/words.ts";
import { Action } from "./action.tsx";
import { Choice } from "./field.tsx";

interface SelectedDeliveries {
  campaign: string;
  filter: Filter;
  count: number;
}

export function Replay({
  campaign,
  filter,
  count,
  cancelled = false,
}: SelectedDeliveries & { cancelled?: boolean }): ReactNode {
  const words = useWords().replay;
  return (
    <Action
      label={cancelled ? words.cancelledLabel : words.label}
      icon={RotateCcw}
      title={words.title(count)}
      confirm={words.confirm(count)}
      perform={async () => words.done((await api.replay(campaign, { ...filter, cancelled })).changed)}
    >
      <p>{words.consequence(count, campaign)}</p>
    </Action>
  );
}

export function Resolve({ campaign, filter, count }: SelectedDeliveries): ReactNode {
  const words = useWords().resolve;
  return (
    <Action
      label={words.label}
      icon={Scale}
      title={words.title(count)}
      confirm={words.confirm(count)}
      perform={async (form) =>
        words.done((await api.resolve(campaign, filter, form.get("as") as Resolution)).changed)
      }
    >
      <fieldset className="stack tight">
        <legend>{words.advice}</legend>
        {Object.entries(words.choices).map(([value, { label, hint }]) => (
          <Choice
            key={value}
            type="radio"
            name="as"
            value={value}
            required
            label={label}
            hint={hint(count)}
          />
        ))}
      </fieldset>
    </Action>
  );
}

export function Export({
  campaign,
  filter,
  count,
  state,
}: SelectedDeliveries & { state?: DeliveryState }): ReactNode {
  const words = useWords().export;
  return (
    <Action
      label={words.label}
      icon={Download}
      title={words.title(count)}
      confirm={words.confirm}
      perform={() => api.export(campaign, { ...filter, state }).then(() => words.done)}
    >
      <p>{words.consequence}</p>
    </Action>
  );
}
