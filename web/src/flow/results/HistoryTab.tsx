import "./reports.css";

import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useState } from "react";

import { body } from "../../api/client";
import type { NodeReport, Run } from "../../api/types";
import { EmptyState } from "../../ui/EmptyState";
import { formatDuration, formatTime } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { StatusBadge } from "../labels";
import { useProjectQuery } from "../state/queries";
import { useApi } from "../state/workspace";
import { NodeLog, TestResults } from "./NodeLog";

export function HistoryTab() {
  const { data, error } = useProjectQuery(["history"], (api) => body(api.GET("/api/history")));
  const [chosen, setChosen] = useState<number>();
  if (!data) return <Pending error={error} />;
  const shown = data.runs.find(({ run }) => run === chosen) ?? data.runs[0];
  if (!shown) {
    return (
      <EmptyState icon={History} title="No runs yet">
        Each run is listed here with its report.
      </EmptyState>
    );
  }
  return (
    <div className="history">
      <ul className="history-runs" aria-label="Runs">
        {data.runs.map((run) => (
          <li key={run.run}>
            <button
              className="list-row"
              aria-current={run === shown}
              onClick={() => setChosen(run.run)}
            >
              <span className="grow">
                <strong>Run {run.run}</strong> <span className="muted">{run.environment}</span>
                <span className="history-time muted truncate">{formatTime(run.started)}</span>
              </span>
              <StatusBadge status={run.status} />
            </button>
          </li>
        ))}
      </ul>
      <RunDetails key={shown.run} run={shown} />
    </div>
  );
}

function RunDetails({ run }: { run: Run }) {
  const api = useApi();
  const { data, error } = useQuery({
    queryKey: [api.scope, "history", run],
    queryFn: () => body(api.GET("/api/history/run", { params: { query: { run: run.run } } })),
  });
  return (
    <div className="fill">
      <div className="toolbar muted">{run.summary}</div>
      <div className="scroll" tabIndex={0}>
        {!data && <Pending error={error} />}
        {data?.nodes?.map((report) => (
          <ReportRow key={report.id} report={report} />
        ))}
        {data && !data.nodes?.length && <p className="padded muted">It computed no node.</p>}
      </div>
    </div>
  );
}

function ReportRow({ report }: { report: NodeReport }) {
  const [open, setOpen] = useState(report.status === "failed");
  return (
    <details className="history-node" open={open} onToggle={(e) => setOpen(e.currentTarget.open)}>
      <summary>
        <span className="row">
          <span className="grow truncate">{report.id}</span>
          {report.computed && (
            <span className="history-computed muted small truncate" title={report.computed}>
              {report.computed}
            </span>
          )}
          <span className="muted small">
            {report.computed && "· "}
            {formatDuration(report.milliseconds)}
          </span>
          <StatusBadge status={report.status} />
        </span>
      </summary>
      {open && (
        <div className="stack tight">
          <NodeLog report={report} />
          {report.tests.length > 0 && <TestResults tests={report.tests} />}
        </div>
      )}
    </details>
  );
}
