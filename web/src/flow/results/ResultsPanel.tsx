import "./results.css";

import { ChevronDown, ChevronUp, MousePointerClick } from "lucide-react";

import type { FlowNode } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { Pending } from "../../ui/Pending";
import { Tabs } from "../../ui/Tabs";
import { MemberSelect } from "../MemberSelect";
import { useMemberId, useNodeDetails, useSelectedNode } from "../state/queries";
import { resultTabs, showResults, useWorkspace, useWorkspaceState } from "../state/workspace";
import { PeriodsTab } from "../tables/PeriodsTab";
import { StatesTab } from "../tables/StatesTab";
import { ColumnsTab } from "./ColumnsTab";
import { DiffTab } from "./DiffTab";
import { HistoryTab } from "./HistoryTab";
import { LogTab, TestsTab } from "./LogTabs";
import { OutputTabs } from "./OutputTabs";
import { PreviewTab } from "./PreviewTab";

/** The tabs of an accumulated table are there only while its node is selected. */
function useTabs() {
  const mode = useSelectedNode()?.table;
  const wanted = useWorkspaceState((state) => state.resultTab);
  const names = resultTabs.filter((name) =>
    name === "States" ? mode !== undefined : name !== "Periods" || mode === "periods",
  );
  return { names, tab: names.includes(wanted) ? wanted : "Results" };
}

export function ResultsPanel({ height }: { height: number }) {
  const workspace = useWorkspace();
  const node = useSelectedNode();
  const { names, tab } = useTabs();
  const hidden = useWorkspaceState((state) => state.resultsHidden);
  return (
    <section
      className="results-panel"
      aria-label="Results"
      data-hidden={hidden || undefined}
      style={{ height: hidden ? undefined : height }}
    >
      <Tabs
        label="Results"
        names={names}
        value={tab}
        onChange={(name) => showResults(workspace, name)}
        aside={
          <>
            {tab !== "History" && <span className="muted small truncate">{node?.id}</span>}
            {tab !== "History" && node && <MemberSelect node={node} />}
            <IconButton
              icon={hidden ? ChevronUp : ChevronDown}
              label={hidden ? "Show the results" : "Hide the results"}
              onClick={() => workspace.store.setState({ resultsHidden: !hidden })}
            />
          </>
        }
      >
        {!hidden && <TabContent />}
      </Tabs>
    </section>
  );
}

function TabContent() {
  const node = useSelectedNode();
  const { tab } = useTabs();
  if (tab === "History") return <HistoryTab />;
  if (!node) {
    return (
      <EmptyState icon={MousePointerClick} title="Select a node">
        Its rows, tests and log appear here.
      </EmptyState>
    );
  }
  return node.members ? <MemberTab entry={node} tab={tab} /> : <NodeTab node={node} tab={tab} />;
}

type Tab = Exclude<(typeof resultTabs)[number], "History">;

/** An entry with `for_each` has no results of its own, so the chosen member stands in. */
function MemberTab({ entry, tab }: { entry: FlowNode; tab: Tab }) {
  const { data, error } = useNodeDetails(useMemberId(entry.id));
  return data?.member ? <NodeTab node={data.member} tab={tab} /> : <Pending error={error} />;
}

function NodeTab({ node, tab }: { node: FlowNode; tab: Tab }) {
  if (tab === "States") return <StatesTab key={node.id} node={node} />;
  if (tab === "Periods") return <PeriodsTab key={node.id} node={node} />;
  if (tab === "Preview") return <PreviewTab key={node.id} node={node} />;
  if (tab === "Columns") return <ColumnsTab key={node.id} node={node} />;
  if (tab === "Diff") return <DiffTab key={node.id} node={node} />;
  if (tab === "Tests") return <TestsTab node={node} />;
  if (tab === "Log") return <LogTab node={node} />;
  return <OutputTabs key={node.id} node={node} tab={tab} />;
}
