import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Outline } from "../../../../src/operations/campaigns/outline.ts";
import { api } from "../../api/api.ts";
import { Callout } from "../../components/callout.tsx";
import { Card } from "../../components/card.tsx";
import { Field, textOf } from "../../components/field.tsx";
import { Failure } from "../../components/states.tsx";
import { useWords } from "../../words/words.ts";

export function TestSend({ outline: { campaign, messages } }: { outline: Outline }): ReactNode {
  const { test: words, common, codes } = useWords();
  const addresses = [...new Set(messages.map(({ address }) => address ?? ("member_id" as const)))];
  const variants = [...new Set(messages.flatMap(({ variant }) => variant ?? []))];
  const test = useMutation({
    mutationFn: (form: FormData) =>
      api.sendTest(campaign, {
        to: addresses.flatMap((address) => textOf(form, address) ?? []),
        variant: textOf(form, "variant"),
      }),
  });
  return (
    <Card title={words.title} hint={words.hint}>
      <form
        className="fields bottom"
        onSubmit={(event) => {
          event.preventDefault();
          test.mutate(new FormData(event.currentTarget));
        }}
      >
        {addresses.map((address) => (
          <Field key={address} label={codes.address[address]}>
            {(control) => <input {...control} name={address} required={addresses.length === 1} />}
          </Field>
        ))}
        {variants.length > 0 && (
          <Field label={common.variant}>
            {(control) => (
              <select {...control} name="variant">
                {variants.map((variant) => (
                  <option key={variant}>{variant}</option>
                ))}
              </select>
            )}
          </Field>
        )}
        <div>
          <button type="submit" disabled={test.isPending}>
            {test.isPending ? common.working : words.send}
          </button>
        </div>
      </form>
      {test.error && <Failure error={test.error} />}
      {[...(test.data?.results ?? []).entries()].map(([position, { channel, outcome }]) => (
        <Callout
          key={position}
          role="alert"
          tone={outcome.kind === "accepted" ? "good" : "bad"}
          title={`${channel}: ${codes.outcome[outcome.kind]}`}
        >
          {outcome.kind !== "accepted" && outcome.detail}
        </Callout>
      ))}
    </Card>
  );
}
