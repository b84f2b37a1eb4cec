import { formatCount, plural } from "../../ui/format";

/** Of all the nodes that are computing periods. */
export function PeriodProgress({ counts }: { counts: { done: number; total: number }[] }) {
  const done = counts.reduce((sum, count) => sum + count.done, 0);
  const total = counts.reduce((sum, count) => sum + count.total, 0);
  return (
    <>
      <progress aria-label="Periods done" value={done} max={Math.max(1, total)} />
      {formatCount(done)} of {plural(total, "period")}
    </>
  );
}
