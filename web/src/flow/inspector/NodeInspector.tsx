import { Boxes, CodeXml, Play } from "lucide-react";
import { useState } from "react";

import type { Canvas, FlowNode, NodeDetails, Parameter } from "../../api/types";
import { SqlText } from "../../code/SqlText";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { capitalize } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { Section } from "../../ui/Section";
import { Tabs } from "../../ui/Tabs";
import { useNodeStatus } from "../canvas/NodeCard";
import { ColumnNotes } from "../columns/ColumnNotes";
import { computedOf, hasCode, StatusBadge, statusOf, titleOf } from "../labels";
import { definitionOf, languageOf } from "../languages";
import { MemberBar } from "../MemberSelect";
import { NodeIcon } from "../NodeIcon";
import { PreviewButton } from "../editor/PreviewButton";
import { openComponent, showNode } from "../state/navigation";
import { useCannotRun, useMemberId, useNodeDetails } from "../state/queries";
import { startRun } from "../state/runs";
import { editCode, showResults, useWorkspace } from "../state/workspace";
import { LastChange } from "../tables/LastChange";
import { TableSettings } from "../tables/TableSettings";
import { ForEach } from "./ForEach";
import { NodeMenu } from "./NodeMenu";
import { NodeNotes } from "./NodeNotes";
import { ParameterField } from "./ParameterField";
import { PortSelectors } from "./PortSelectors";
import { RunSettings } from "./RunSettings";

export const editCodeId = "edit-code";

type Tab = "Settings" | "Columns and rules" | "SQL";

function tabsOf(node: FlowNode): Tab[] {
  if (!hasCode(node)) return ["Settings"];
  const columns: Tab[] = node.outputs.length > 0 ? ["Columns and rules"] : [];
  return languageOf(node) ? ["Settings", ...columns] : ["Settings", ...columns, "SQL"];
}

export function NodeInspector({ canvas, node }: { canvas: Canvas; node: FlowNode }) {
  const { data: details, error } = useNodeDetails(node.id);
  const [wanted, setTab] = useState<Tab>("Settings");
  const names = tabsOf(node);
  const tab = names.includes(wanted) ? wanted : "Settings";
  return (
    <>
      <header className="panel-header">
        <NodeIcon node={node} />
        <div className="grow">
          <h2 className="truncate">{titleOf(node)}</h2>
          <p className="muted small truncate">{node.label ? node.id : definitionOf(node)}</p>
        </div>
        <StatusBadge status={useNodeStatus(node)} />
        <NodeMenu node={node} code={details?.code} />
      </header>
      <NodeActions node={node} />
      <MemberBar node={node} />
      <Tabs label="Inspector" names={names} value={tab} onChange={setTab}>
        {!details && <Pending error={error} />}
        {details && tab === "Settings" && <NodeSettings {...{ canvas, node, details }} />}
        {details && tab === "Columns and rules" && <ColumnNotes node={node} code={details.code} />}
        {details && tab === "SQL" && <CompiledSql node={node.id} />}
      </Tabs>
    </>
  );
}

function NodeActions({ node }: { node: FlowNode }) {
  const workspace = useWorkspace();
  const cannotRun = useCannotRun();
  return (
    <div className="inspector-actions row">
      {node.kind === "component" ? (
        <Button icon={Boxes} onClick={() => openComponent(workspace, node)}>
          Open component
        </Button>
      ) : (
        <>
          <Button id={editCodeId} icon={CodeXml} title="E" onClick={() => editCode(workspace)}>
            {workspace.canEdit ? "Edit code" : "View code"}
          </Button>
          <PreviewButton node={node.id} />
        </>
      )}
      <Button
        icon={Play}
        title="Run this node and its ancestors"
        disabled={cannotRun}
        onClick={() => startRun(workspace, { node: node.id })}
      >
        Run
      </Button>
    </div>
  );
}

interface NodeSettingsProps {
  canvas: Canvas;
  node: FlowNode;
  details: NodeDetails;
}

function NodeSettings({ canvas, node, details }: NodeSettingsProps) {
  const workspace = useWorkspace();
  const member = useMemberId(node.id);
  // A parameter's problem stands at its field.
  const problems = node.problems.filter(
    ({ message }) => !details.params.some(({ problem }) => problem === message),
  );
  const hasReason = node.reason && !["valid", "new", "invalid"].includes(statusOf(node));
  const computed = computedOf(node);
  return (
    <div className="scroll" tabIndex={workspace.canEdit ? undefined : 0}>
      {(details.description || hasReason || computed || problems.length > 0) && (
        <div className="panel-section stack tight">
          {details.description && <p className="muted">{details.description}</p>}
          {hasReason && <StateReason node={node} />}
          {computed && <p className="muted">Its last run computed {computed}.</p>}
          {problems.map((problem, index) => (
            <ProblemNotice
              key={index}
              problem={problem}
              onGoTo={details.code && ((line, column) => editCode(workspace, line, column))}
            />
          ))}
        </div>
      )}
      {node.table && <LastChange node={member} />}
      <fieldset className="node-settings" disabled={!workspace.canEdit}>
        {(node.inputs.length > 0 || node.takes_any_input) && (
          <Section title="Inputs">
            <PortSelectors
              canvas={canvas}
              target={node.id}
              ports={node.inputs}
              addLabel={node.takes_any_input ? "Add input" : undefined}
            />
          </Section>
        )}
        {details.params.length > 0 && <Parameters node={node} params={details.params} />}
        {hasCode(node) && <TableSettings node={node} details={details} />}
        {hasCode(node) && <RunSettings node={node} details={details} />}
        <ForEach node={node.id} lists={details.for_each ?? {}} />
        <NodeNotes node={node} details={details} />
      </fieldset>
    </div>
  );
}

function StateReason({ node }: { node: FlowNode }) {
  const workspace = useWorkspace();
  const { state, blocked_by: blocker } = node;
  const failed = state === "failed";
  return (
    <Notice tone={node.withheld ? "info" : failed || state === "broken" ? "error" : "warning"}>
      {capitalize(node.reason)}
      {blocker && (
        <div>
          <button className="link" onClick={() => showNode(workspace, blocker)}>
            Go to {blocker}
          </button>
        </div>
      )}
      {failed && (
        <div>
          <button className="link" onClick={() => showResults(workspace, "Log")}>
            Show the log
          </button>
        </div>
      )}
    </Notice>
  );
}

/** A long list shows what is needed at first, and folds the rest away until an error names one. */
function Parameters({ node, params }: { node: FlowNode; params: Parameter[] }) {
  const isMain = ({ required, type }: Parameter) =>
    params.length <= 6 || required || type === "connection" || type === "unknown";
  const more = params.filter((param) => !isMain(param));
  const [startsOpen] = useState(more.some(({ value }) => value !== undefined && value !== null));
  const words = node.reason.split(/\W+/);
  const isAskedFor = more.some(({ name, problem }) => problem || words.includes(name));
  const [wasAskedFor, setWasAskedFor] = useState(isAskedFor);
  if (isAskedFor && !wasAskedFor) setWasAskedFor(true);
  const field = (param: Parameter) => (
    <ParameterField key={param.name} node={node.id} param={param} all={params} />
  );
  return (
    <Section title="Parameters">
      {params.filter(isMain).map(field)}
      {more.length > 0 && (
        <details open={startsOpen || wasAskedFor}>
          <summary>More options ({more.length})</summary>
          <div className="stack">{more.map(field)}</div>
        </details>
      )}
    </Section>
  );
}

function CompiledSql({ node }: { node: string }) {
  const { data: details, error } = useNodeDetails(useMemberId(node));
  if (!details) return <Pending error={error} />;
  if (details.compiled === undefined) {
    return (
      <EmptyState icon={CodeXml} title="It does not compile yet">
        Mend the problems under Settings to see its SQL.
      </EmptyState>
    );
  }
  return (
    <div className="scroll padded stack" tabIndex={0}>
      <p className="muted small">
        What the current settings compile to. The log has what last ran.
      </p>
      <SqlText sql={details.compiled} />
    </div>
  );
}
