import { Send } from "lucide-react";
import type { ReactNode } from "react";
import type { Preview } from "../../../../src/operations/launches/preview.ts";
import { api } from "../../api/api.ts";
import { Action } from "../../components/action.tsx";
import { Choice } from "../../components/field.tsx";
import { goTo } from "../../state/route.ts";
import { useWords } from "../../words/words.ts";

/** Sends only the preview's id, so the launch uses exactly the audience and text that were shown. */
export function ConfirmLaunch({ preview }: { preview: Preview }): ReactNode {
  const { confirmLaunch: words, format } = useWords();
  const { id, campaign, members, alreadyAdmitted, invalidRows, coupons, sizeProblem } = preview;
  const size = members + alreadyAdmitted + preview.erased;
  const unlimited = preview.stakes.some(({ amount }) => amount === null);
  async function perform(form: FormData): Promise<string> {
    const guards = { skipInvalid: form.has("skipInvalid"), expect: form.has("expect") ? size : undefined };
    const { admitted, mended } = await api.launch(id, guards);
    goTo("campaigns", campaign);
    return words.done(admitted + mended);
  }
  // Allowed with no new members too: it completes a run that was interrupted after its last member.
  if (size === 0) return null;
  return (
    <Action
      label={words.label}
      icon={Send}
      look="primary"
      title={words.title(campaign)}
      confirm={words.confirm(members + preview.mended)}
      perform={perform}
    >
      {coupons > 0 && <p>{words.issues(coupons, unlimited ? null : format.monies(preview.issued))}</p>}
      <p>{words.sends(preview.deliveries.sent)}</p>
      {invalidRows > 0 && (
        <Choice type="checkbox" name="skipInvalid" required label={words.skipInvalid(invalidRows)} />
      )}
      {sizeProblem && <Choice type="checkbox" name="expect" required label={words.expect(size)} />}
    </Action>
  );
}
