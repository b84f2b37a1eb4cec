import { Boxes, Download, EyeOff, ScrollText, ShieldCheck } from "lucide-react";

import type { FlowNode } from "../../api/types";
import { EmptyState } from "../../ui/EmptyState";
import { formatDuration, formatTime } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { toastError } from "../../ui/Toasts";
import { StatusBadge, whyWithheld } from "../labels";
import { languageOf } from "../languages";
import { useNodeLog } from "../state/queries";
import { editCode, useApi, useWorkspace } from "../state/workspace";
import { NodeLog, TestResults } from "./NodeLog";
import { RunNodeButton } from "./OutputTabs";

/** The report that goes with the node's rows and badge, and where it comes from. */
function useReport(node: FlowNode) {
  const { data, error, refetch } = useNodeLog(node.id);
  const run = data?.run;
  const origin = run ? `Run ${run.run} · ${formatTime(run.started)}` : "An earlier result, reused";
  return { data, error, refetch, report: run?.nodes?.[0] ?? data?.reused, origin };
}

/** Whether what the node last gave may differ from what it would give now. */
const isOutdated = (node: FlowNode) =>
  node.state !== "valid" && node.state !== "failed" && !node.withheld;

function OutdatedNotice({ node, what }: { node: FlowNode; what: string }) {
  if (!isOutdated(node)) return null;
  return (
    <Notice tone="warning" banner>
      {what} from an earlier run{node.state === "new" && !node.blocked_by ? "" : `: ${node.reason}`}
      .
    </Notice>
  );
}

function InsideComponent() {
  return (
    <EmptyState icon={Boxes} title="Tests and logs belong to its nodes">
      Open the component and select one, or see them all under History.
    </EmptyState>
  );
}

function NotRun({ node }: { node: FlowNode }) {
  return (
    <EmptyState
      icon={ScrollText}
      title="No run has computed it in this environment"
      action={node.state !== "invalid" && <RunNodeButton node={node} />}
    >
      {languageOf(node)
        ? "What it prints and draws appears here after a run."
        : "Its tests, messages and executed SQL appear here after a run."}
    </EmptyState>
  );
}

export function TestsTab({ node }: { node: FlowNode }) {
  return node.kind === "component" ? <InsideComponent /> : <Tests node={node} />;
}

export function LogTab({ node }: { node: FlowNode }) {
  return node.kind === "component" ? <InsideComponent /> : <Log node={node} />;
}

function Tests({ node }: { node: FlowNode }) {
  const { data, error, report, origin } = useReport(node);
  if (!data) return <Pending error={error} />;
  if (node.withheld)
    return (
      <EmptyState icon={EyeOff} title="You cannot see its tests">
        {whyWithheld}
      </EmptyState>
    );
  if (!report) return <NotRun node={node} />;
  if (report.tests.length === 0) {
    return (
      <EmptyState icon={ShieldCheck} title="No tests ran">
        {languageOf(node) ? (
          "To test its result, connect a check or a SQL node to it."
        ) : (
          <>
            Add <code>-- @test name</code> to its code, above a query for the rows that are wrong.
          </>
        )}
      </EmptyState>
    );
  }
  const passed = report.tests.filter(({ failing_rows }) => failing_rows === 0).length;
  return (
    <>
      <div className="toolbar muted">
        {passed} of {report.tests.length} passed · {origin}
      </div>
      <OutdatedNotice node={node} what="These tests are" />
      <div className="scroll padded" tabIndex={0}>
        <TestResults tests={report.tests} />
      </div>
    </>
  );
}

function Log({ node }: { node: FlowNode }) {
  const workspace = useWorkspace();
  const api = useApi();
  const { data, error, refetch, report, origin } = useReport(node);
  if (!data) return <Pending error={error} />;
  if (!report) return <NotRun node={node} />;
  // A browser tells the page nothing of a download that fails.
  async function checkFile() {
    if ((await refetch()).data?.can_download) return;
    toastError(new Error("The exported file is gone. Run the node to write it again."));
  }
  return (
    <>
      <div className="toolbar">
        <StatusBadge status={report.status} />
        <span className="muted grow truncate">
          {origin}
          {data.run && ` · ${formatDuration(report.milliseconds)}`}
        </span>
        {data.can_download && (
          <a
            className="button"
            download
            href={api.url("/api/node/export", { node: node.id })}
            onClick={checkFile}
          >
            <Download />{" "}
            {node.state !== "valid" && !node.withheld
              ? "Download the stale export"
              : "Download exported data"}
          </a>
        )}
      </div>
      {report.status !== "blocked" && (
        <OutdatedNotice
          node={node}
          what={data.can_download ? "This log and the exported file are" : "This log is"}
        />
      )}
      <div className="scroll padded" tabIndex={0}>
        <NodeLog
          report={languageOf(node) ? { ...report, sql: undefined } : report}
          showSql
          onGoTo={(line, column) => editCode(workspace, line, column)}
        />
      </div>
    </>
  );
}
