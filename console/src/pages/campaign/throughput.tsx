import { Activity } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "../../components/card.tsx";
import { Empty } from "../../components/states.tsx";
import { type Point, useThroughput } from "../../state/throughput.ts";
import { useWords } from "../../words/words.ts";

export function Throughput({ campaign, left }: { campaign: string; left: number }): ReactNode {
  const { campaign: words, common } = useWords();
  const { points, perSecond } = useThroughput(campaign);
  const pace = left > 0 && perSecond > 0 && (
    <p className="row">
      <strong>{common.perSecond(perSecond)}</strong>
      <span className="muted small">{common.timeLeft(left / perSecond)}</span>
    </p>
  );
  return (
    <Card title={words.throughput} hint={words.throughputHint} aside={pace}>
      {points.length > 1 && points.some((point) => point.perSecond > 0) ? (
        <Chart points={points} />
      ) : (
        <Empty icon={Activity} title={left > 0 ? words.measuring : words.idle} />
      )}
    </Card>
  );
}

function Chart({ points }: { points: readonly Point[] }): ReactNode {
  const { campaign: words, format } = useWords();
  const [first, last] = [points[0], points.at(-1)] as [Point, Point];
  const peak = Math.max(...points.map(({ perSecond }) => perSecond));
  const top = roundUp(peak * 1.1);
  const span = last.at - first.at;
  const line = points
    .map(({ at, perSecond }) => `${(100 * (at - first.at)) / span},${100 - (100 * perSecond) / top}`)
    .join(" ");
  return (
    <div className="chart">
      <div className="y-axis" aria-hidden>
        {[top, top / 2, 0].map((tick) => (
          <span key={tick}>{format.rate(tick)}</span>
        ))}
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={words.chart(peak)}>
        <path className="grid" d="M0 0h100M0 50h100M0 100h100" />
        <polygon points={`0,100 ${line} 100,100`} />
        <polyline points={line} />
      </svg>
      <div className="x-axis" aria-hidden>
        <span>{words.ago(span / 1000)}</span>
        <span>{words.now}</span>
      </div>
    </div>
  );
}

/** Rounds up to a number whose half is also a round number, for the labels of the axis. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}
