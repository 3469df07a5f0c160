import { useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import type { AuditEntry } from "../../../src/operations/audit/read-audit.ts";
import type { AuditDetails, AuditOutcome } from "../../../src/pipeline/ledger/audit-store.ts";
import { api } from "../api/api.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { Page } from "../components/page.tsx";
import { Empty, Failure, Loaded, OperatorsOnly } from "../components/states.tsx";
import { Table } from "../components/table.tsx";
import { useWords } from "../words/words.ts";

const OUTCOME_TONES: Record<AuditOutcome, Tone> = {
  started: "busy",
  done: "good",
  refused: "warn",
  denied: "warn",
  failed: "bad",
};

export function AuditPage(): ReactNode {
  const { audit, shell } = useWords();
  return (
    <Page title={shell.nav.audit} lead={audit.lead}>
      <OperatorsOnly>
        <AuditLog />
      </OperatorsOnly>
    </Page>
  );
}

function AuditLog(): ReactNode {
  const { audit } = useWords();
  const log = useInfiniteQuery({
    queryKey: ["audit"],
    queryFn: ({ pageParam }) => api.audit(pageParam),
    initialPageParam: null as string | null,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ entries }) => entries),
  });
  return (
    <>
      <Loaded query={log}>{(entries) => <Entries entries={entries} />}</Loaded>
      {log.isFetchNextPageError && <Failure error={log.error} />}
      {log.hasNextPage && (
        <button
          type="button"
          className="centred"
          disabled={log.isFetching}
          onClick={() => void log.fetchNextPage()}
        >
          {audit.older}
        </button>
      )}
    </>
  );
}

function Entries({ entries }: { entries: readonly AuditEntry[] }): ReactNode {
  const { audit, codes, format } = useWords();
  if (entries.length === 0) {
    return (
      <Empty icon={ScrollText} title={audit.empty}>
        {audit.emptyHint}
      </Empty>
    );
  }
  return (
    <div className="card">
      <Table
        label={audit.lead}
        rows={entries}
        keyOf={({ id }) => id}
        columns={[
          { title: audit.when, cell: ({ at }) => format.time(at) },
          { title: audit.who, cell: ({ actor }) => actor },
          { title: audit.what, cell: ({ action }) => <strong>{codes.action[action] ?? action}</strong> },
          { title: audit.details, kind: "text", cell: ({ details }) => <Details details={details} /> },
          {
            title: audit.outcome,
            cell: ({ outcome }) => <Badge tone={OUTCOME_TONES[outcome]}>{codes.auditOutcome[outcome]}</Badge>,
          },
        ]}
      />
    </div>
  );
}

/** Shows the target of an action first, and then its numbers. */
const SUBJECTS = ["campaign", "period", "member", "code", "channel"];

function Details({ details }: { details: AuditDetails }): ReactNode {
  const { codes, format } = useWords();
  // A preview's id means nothing to a reader.
  const names = [...new Set([...SUBJECTS, ...Object.keys(details)])].filter((name) => name !== "preview");
  return (
    <ul className="facts">
      {names.map((name) => {
        const value = details[name];
        if (value === undefined || value === false) return null;
        return (
          <li key={name}>
            <span className="muted">{codes.detail[name] ?? name}</span>{" "}
            {typeof value === "number" ? format.count(value) : value}
          </li>
        );
      })}
    </ul>
  );
}
