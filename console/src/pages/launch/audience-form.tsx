import { ArrowRight, FileUp } from "lucide-react";
import type { ReactNode } from "react";
import type { Grain } from "../../../../src/domain/campaigns/period.ts";
import type { Outline } from "../../../../src/operations/campaigns/outline.ts";
import { Field } from "../../components/field.tsx";
import { useWords } from "../../words/words.ts";
import { type Draft, EMPTY_DRAFT } from "./draft.ts";
import { FileSettings } from "./file-settings.tsx";

const PERIOD_INPUTS: Record<Exclude<Grain, "ever">, { type: string; placeholder?: string }> = {
  year: { type: "number", placeholder: "YYYY" },
  month: { type: "month", placeholder: "YYYY-MM" },
  day: { type: "date" },
  event: { type: "text" },
};

interface FormProps {
  outline: Outline;
  picker: ReactNode;
  draft: Draft;
  busy: boolean;
  onChange(change: Partial<Draft>): void;
  onSubmit(): void;
  /** Why the last check failed. */
  children: ReactNode;
}

export function AudienceForm({
  outline,
  picker,
  draft,
  busy,
  onChange,
  onSubmit,
  children,
}: FormProps): ReactNode {
  const { launch: words, common, codes, format } = useWords();
  const { once, hasAudience } = outline;
  const { file, period } = draft;
  return (
    <form
      className="card"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <fieldset className="stack loose" disabled={busy}>
        <div className="fields">
          {picker}
          {once !== "ever" && (
            <Field label={common.period} hint={codes.once[once]}>
              {(control) => (
                <input
                  {...control}
                  {...PERIOD_INPUTS[once]}
                  required
                  value={period}
                  onChange={({ target }) => onChange({ period: target.value })}
                />
              )}
            </Field>
          )}
        </div>
        <label className="drop">
          <FileUp />
          <strong>{file?.name ?? words.dropFile}</strong>
          <span className="muted small">
            {file
              ? words.anotherFile(format.bytes(file.size))
              : hasAudience
                ? words.ownAudience
                : words.formats}
          </span>
          <input
            type="file"
            aria-label={words.file}
            required={!hasAudience && !file}
            onChange={({ target }) => {
              const chosen = target.files?.[0];
              if (chosen) onChange({ ...(chosen.name !== file?.name && EMPTY_DRAFT), period, file: chosen });
              // So that choosing the same file again, after correcting it, counts as a change.
              target.value = "";
            }}
          />
        </label>
        {file && <FileSettings outline={outline} draft={draft} file={file} onChange={onChange} />}
        {children}
        <div className="row end">
          <span className="muted small">{words.nothingYet}</span>
          <button type="submit" className="primary">
            {busy ? words.checking : words.check}
            <ArrowRight />
          </button>
        </div>
      </fieldset>
    </form>
  );
}
