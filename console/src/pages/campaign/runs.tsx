import type { ReactNode } from "react";
import type { RunStatus } from "../../../../src/operations/campaigns/status.ts";
import { Badge, PROGRESS_TONES } from "../../components/badge.tsx";
import { TableCard } from "../../components/table-card.tsx";
import { useWords } from "../../words/words.ts";

const SHOWN_RUNS = 20;

export function Runs({ runs }: { runs: readonly RunStatus[] }): ReactNode {
  const { campaign: words, common, codes, format } = useWords();
  return (
    <TableCard
      title={words.runs}
      hint={runs.length > SHOWN_RUNS && words.latestRuns(SHOWN_RUNS, runs.length)}
      rows={runs.slice(0, SHOWN_RUNS)}
      keyOf={({ id }) => id}
      columns={[
        { title: words.started, cell: ({ startedAt }) => format.time(startedAt) },
        { title: words.source, kind: "text", cell: ({ source }) => source },
        { title: common.period, cell: ({ period }) => format.period(period) ?? "–" },
        {
          title: common.state,
          cell: ({ state }) => <Badge tone={PROGRESS_TONES[state]}>{codes.progress[state]}</Badge>,
        },
        { title: common.members, kind: "number", cell: ({ members }) => format.count(members) },
        { title: words.admitted, kind: "number", cell: ({ admitted }) => format.count(admitted) },
        { title: common.badRows, kind: "number", cell: ({ invalidRows }) => format.count(invalidRows) },
      ]}
    />
  );
}
