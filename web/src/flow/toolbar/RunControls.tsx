import { Play, Square } from "lucide-react";

import type { RunState } from "../../api/types";
import { Button } from "../../ui/Button";
import { withCtrl } from "../../ui/format";
import { StatusBadge } from "../labels";
import { isActive, useCanvas, useRunState } from "../state/queries";
import { startOrCancelRun } from "../state/runs";
import { showResults, useWorkspace } from "../state/workspace";
import { PeriodProgress } from "../tables/PeriodProgress";

export function RunControls() {
  const workspace = useWorkspace();
  const run = useRunState();
  const empty = !useCanvas().data?.nodes.length;
  const active = isActive(run);
  return (
    <>
      <div className="run-status row" role="status" aria-label="Run">
        {run && <RunProgress run={run} />}
      </div>
      <Button
        variant={active ? "danger" : "primary"}
        icon={active ? Square : Play}
        title={active ? undefined : withCtrl("Shift+Enter")}
        disabled={!workspace.canRun || (empty && !active)}
        onClick={(event) => startOrCancelRun(workspace, event)}
      >
        {active ? "Cancel run" : "Run all"}
      </Button>
    </>
  );
}

function RunProgress({ run }: { run: RunState }) {
  const workspace = useWorkspace();
  const periods = Object.values(run.periods ?? {});
  switch (run.status) {
    case "idle":
      return null;
    case "waiting":
      return <>Waiting for another run to end…</>;
    case "running":
      if (periods.length > 0) return <PeriodProgress counts={periods} />;
      return (
        <>
          <progress aria-label="Nodes done" value={run.done} max={Math.max(1, run.total)} />
          {run.total > 0 ? `${run.done} of ${run.total} done` : "Starting…"}
        </>
      );
    default:
      return (
        <button
          className="row"
          title="Show History"
          onClick={() => showResults(workspace, "History")}
        >
          <StatusBadge status={run.status} />
          <span className="truncate">{run.summary}</span>
        </button>
      );
  }
}
