import { EyeOff, FileOutput, Play, Table2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { body } from "../../api/client";
import type { FlowNode } from "../../api/types";
import { RowViews } from "../../rows/RowViews";
import { plainView, type RowSource } from "../../rows/source";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { whyWithheld } from "../labels";
import { entryIdOf, useCannotRun, useOutputColumns } from "../state/queries";
import { startRun } from "../state/runs";
import { showResults, useApi, useWorkspace } from "../state/workspace";
import { AsOfField, validAt } from "../tables/AsOfField";
import { useOutputChoice } from "./useOutputChoice";

type Tab = "Results" | "Profile" | "Chart";

export function RunNodeButton({ node }: { node: FlowNode }) {
  const workspace = useWorkspace();
  const cannotRun = useCannotRun();
  return (
    <Button
      icon={Play}
      disabled={cannotRun}
      onClick={() => startRun(workspace, { node: entryIdOf(workspace, node.id) })}
    >
      Run this node
    </Button>
  );
}

/** The three views of an output, which share its filters. */
export function OutputTabs({ node, tab }: { node: FlowNode; tab: Tab }) {
  const workspace = useWorkspace();
  const { output, selector } = useOutputChoice(node);
  if (!output && node.state !== "invalid") {
    return (
      <EmptyState
        icon={FileOutput}
        title="This node has no output"
        action={<Button onClick={() => showResults(workspace, "Log")}>Show the log</Button>}
      >
        Its log says what it wrote or checked.
      </EmptyState>
    );
  }
  if (output?.version === undefined && node.withheld) {
    return (
      <EmptyState icon={EyeOff} title="You cannot see these rows">
        {whyWithheld}
      </EmptyState>
    );
  }
  if (output?.version === undefined) {
    const invalid = node.state === "invalid";
    return (
      <>
        {selector && <div className="toolbar">{selector}</div>}
        <EmptyState
          icon={Table2}
          title="No result yet"
          action={!invalid && <RunNodeButton node={node} />}
        >
          {invalid
            ? "Complete its settings, then run it."
            : node.blocked_by
              ? `It is blocked, since ${node.blocked_by} has failed.`
              : "Run it to see its rows here."}
        </EmptyState>
      </>
    );
  }
  const result = { node: node.id, output: output.name, version: output.version };
  const isHistory = node.table === "history" && output === node.outputs[0];
  return (
    <ResultViews key={output.name} {...{ result, tab, isHistory }} lead={selector}>
      {node.state !== "valid" && (
        <span title={node.reason}>
          <Badge tone="warning">From an earlier run</Badge>
        </span>
      )}
    </ResultViews>
  );
}

interface ResultViewsProps {
  /** Its rows never change, since a new result has a new version. */
  result: { node: string; output: string; version: string };
  tab: Tab;
  isHistory: boolean;
  lead: ReactNode;
  children: ReactNode;
}

function ResultViews({ result, tab, isHistory, lead, children }: ResultViewsProps) {
  const api = useApi();
  const [view, setView] = useState(plainView);
  const [asOf, setAsOf] = useState("");
  const notes = useOutputColumns(result.node, result.output, tab === "Results").data?.notes;
  const params = { query: { node: result.node, output: result.output } };
  const source: RowSource = {
    key: [api.scope, "result", result],
    name: result.node,
    notes,
    rows: (request) => body(api.POST("/api/results/rows", { params, body: request })),
    profile: (request) => body(api.POST("/api/results/profile", { params, body: request })),
    chart: (request) => body(api.POST("/api/results/chart", { params, body: request })),
  };
  return (
    <RowViews
      source={source}
      tab={tab === "Results" ? "Rows" : tab}
      view={view}
      onViewChange={setView}
      otherFilters={isHistory ? validAt(asOf) : []}
      lead={lead}
    >
      {children}
      {isHistory && <AsOfField value={asOf} onChange={setAsOf} />}
    </RowViews>
  );
}
