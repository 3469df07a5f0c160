import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { fieldNamer } from "../../../../src/domain/members/field-names.ts";
import type { Outline } from "../../../../src/operations/campaigns/outline.ts";
import { Callout } from "../../components/callout.tsx";
import { Field } from "../../components/field.tsx";
import { Scroller } from "../../components/table.tsx";
import { useWords } from "../../words/words.ts";
import { type Draft, isWorkbook } from "./draft.ts";
import { firstRowsQuery } from "./first-rows.ts";

const ENCODINGS = {
  "utf-8": "UTF-8",
  shift_jis: "Shift_JIS",
  "euc-jp": "EUC-JP",
  "utf-16le": "UTF-16",
  "windows-1252": "Windows-1252",
  gbk: "GBK",
  big5: "Big5",
  "euc-kr": "EUC-KR",
};

interface SettingsProps {
  outline: Outline;
  draft: Draft;
  file: File;
  onChange(change: Partial<Draft>): void;
}

/** The settings for reading the file, and its first rows as read with those settings. */
export function FileSettings({ outline, draft, file, onChange }: SettingsProps): ReactNode {
  const { launch: words } = useWords();
  const encoding = draft.encoding || (outline.encoding ?? "utf-8");
  const sample = useQuery(firstRowsQuery(file, encoding)).data;
  return (
    <>
      <div className="fields">
        {isWorkbook(file) ? (
          <Field label={words.sheet} hint={words.sheetHint}>
            {(control) => (
              <input
                {...control}
                value={draft.sheet}
                onChange={({ target }) => onChange({ sheet: target.value })}
              />
            )}
          </Field>
        ) : (
          <Field label={words.encoding}>
            {(control) => (
              <select
                {...control}
                value={encoding}
                onChange={({ target }) => onChange({ encoding: target.value, headers: {} })}
              >
                {Object.entries({ [encoding]: encoding, ...ENCODINGS }).map(([value, name]) => (
                  <option key={value} value={value}>
                    {name}
                  </option>
                ))}
              </select>
            )}
          </Field>
        )}
        <Field label={words.dateOrder}>
          {(control) => (
            <select
              {...control}
              value={draft.dateOrder}
              onChange={({ target }) => onChange({ dateOrder: target.value })}
            >
              <option value="">{words.asConfigured}</option>
              <option value="day-first">{words.dayFirst}</option>
              <option value="month-first">{words.monthFirst}</option>
            </select>
          )}
        </Field>
      </div>
      {sample?.garbled && (
        <Callout tone="warn" title={words.garbled}>
          {words.garbledHint}
        </Callout>
      )}
      {sample && <FirstRows rows={sample.rows} />}
      <ColumnMap outline={outline} draft={draft} headers={sample?.rows[0] ?? []} onChange={onChange} />
    </>
  );
}

function FirstRows({ rows }: { rows: readonly string[][] }): ReactNode {
  return (
    <Scroller label={useWords().launch.firstRows}>
      <table className="sheet">
        <tbody>
          {[...rows.entries()].map(([line, cells]) => (
            <tr key={line}>
              {[...cells.entries()].map(([column, cell]) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

/** Text with suggestions, not a menu: a workbook's headers, or those below a title row, are not known here. */
function ColumnMap({
  outline,
  draft,
  headers,
  onChange,
}: Omit<SettingsProps, "file"> & { headers: readonly string[] }): ReactNode {
  const { launch: words } = useWords();
  const listId = useId();
  const fieldOf = fieldNamer(outline.columns);
  return (
    <fieldset className="stack tight">
      <legend>
        <strong className="block">{words.columns}</strong>
        <span className="muted small">{words.columnsHint}</span>
      </legend>
      <div className="fields">
        {outline.fields.map((field) => {
          const found = headers.find((header) => fieldOf(header) === field);
          const missing = headers.length > 0 && !found && !draft.headers[field];
          return (
            <Field key={field} label={field} hint={missing ? words.columnMissing : undefined}>
              {(control) => (
                <input
                  {...control}
                  list={listId}
                  autoComplete="off"
                  placeholder={found}
                  value={draft.headers[field] ?? ""}
                  onChange={({ target }) =>
                    onChange({ headers: { ...draft.headers, [field]: target.value } })
                  }
                />
              )}
            </Field>
          );
        })}
      </div>
      <datalist id={listId}>
        {[...new Set(headers)].map((header) => (
          <option key={header} value={header} />
        ))}
      </datalist>
    </fieldset>
  );
}
