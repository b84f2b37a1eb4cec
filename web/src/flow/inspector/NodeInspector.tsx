import { Boxes, CodeXml, Play } from "lucide-react";
import { useId, useState } from "react";

import type { Canvas, Code, FlowNode, NodeDetails, Parameter } from "../../api/types";
import { SqlText } from "../../code/SqlText";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { Field } from "../../ui/Field";
import { capitalize, plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { Section } from "../../ui/Section";
import { Tabs } from "../../ui/Tabs";
import { useNodeStatus } from "../canvas/NodeCard";
import { computedOf, hasCode, StatusBadge, statusOf, titleOf } from "../labels";
import { definitionOf, languageOf } from "../languages";
import { NodeIcon } from "../NodeIcon";
import { edit } from "../state/edits";
import { PreviewButton } from "../editor/PreviewButton";
import { useCannotRun, useNodeDetails } from "../state/queries";
import { startRun } from "../state/runs";
import { editCode, openCanvas, showNode, showResults, useWorkspace } from "../state/workspace";
import { LastChange } from "../tables/LastChange";
import { TableSettings } from "../tables/TableSettings";
import { NodeMenu } from "./NodeMenu";
import { ParameterField } from "./ParameterField";
import { PortSelectors } from "./PortSelectors";
import { RunSettings } from "./RunSettings";
import { SavedInput } from "./SavedInput";

export const editCodeId = "edit-code";

export function NodeInspector({ canvas, node }: { canvas: Canvas; node: FlowNode }) {
  const { data: details, error } = useNodeDetails(node.id);
  const [tab, setTab] = useState<"Settings" | "SQL">("Settings");
  const names =
    node.kind === "component" || languageOf(node)
      ? (["Settings"] as const)
      : (["Settings", "SQL"] as const);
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
      <Tabs label="Inspector" names={names} value={tab} onChange={setTab}>
        {!details && <Pending error={error} />}
        {details && tab === "Settings" && <NodeSettings {...{ canvas, node, details }} />}
        {details && tab === "SQL" && <CompiledSql details={details} />}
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
        <Button icon={Boxes} onClick={() => openCanvas(workspace, node.id)}>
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
  const labelId = useId();
  const set = (name: "label" | "keep", value: string | boolean | null) =>
    edit(workspace, [{ op: "set_node", node: node.id, name, value }]);
  // A parameter's problem stands at its field.
  const problems = node.problems.filter(
    ({ message }) => !details.params.some(({ problem }) => problem === message),
  );
  const hasReason = node.reason && !["valid", "new", "invalid"].includes(statusOf(node));
  const computed = computedOf(node);
  return (
    <div className="scroll">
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
      {node.table && <LastChange node={node.id} />}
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
        <Section title="Node">
          <Field id={labelId} label="Label">
            <SavedInput
              id={labelId}
              value={details.label}
              placeholder={titleOf(node)}
              onSave={(text) => set("label", text.trim() || null)}
            />
          </Field>
          {node.outputs.length > 0 && (
            <label className="row">
              <input
                type="checkbox"
                checked={details.keep}
                onChange={(event) => set("keep", event.target.checked || null)}
              />
              Store its result in command-line runs too
            </label>
          )}
          {details.code && <p className="muted small">{ownership(node, details.code)}</p>}
        </Section>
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

function ownership(node: FlowNode, { owner, path, users }: Code) {
  if (owner === "built_in")
    return node.uses ? `Linked to the built-in template ${node.uses}.` : "Its code is built in.";
  if (owner === "template") return `Linked to ${path}, used by ${plural(users, "node")}.`;
  return `Its code is ${path}.`;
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

function CompiledSql({ details }: { details: NodeDetails }) {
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
