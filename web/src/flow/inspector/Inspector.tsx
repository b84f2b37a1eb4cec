import "./inspector.css";

import { Boxes, CopyPlus, Trash2 } from "lucide-react";
import { useState } from "react";

import type { Canvas, FlowNode } from "../../api/types";
import { Button, IconButton } from "../../ui/Button";
import { plural, withCtrl } from "../../ui/format";
import { Section } from "../../ui/Section";
import { removals } from "../canvas/actions";
import { duplicateNodes } from "../canvas/clipboard";
import { componentOutputs } from "../canvas/elements";
import { StatusBadge, statusOf } from "../labels";
import { edit } from "../state/edits";
import { showNode } from "../state/navigation";
import { useCanvas } from "../state/queries";
import { localName, useWorkspace, useWorkspaceState } from "../state/workspace";
import { OrphanTables } from "../tables/OrphanTables";
import { MakeComponentDialog } from "./NodeMenu";
import { NodeInspector } from "./NodeInspector";
import { PortSelectors } from "./PortSelectors";
import { valueToText } from "./values";

export function Inspector() {
  const canvas = useCanvas().data;
  const selected = useWorkspaceState((state) => state.selected);
  const nodes = canvas?.nodes.filter(({ id }) => selected.includes(id)) ?? [];
  const only = nodes.length === 1 ? nodes[0] : undefined;
  return (
    <aside className="fill" aria-label="Inspector">
      {canvas && only && <NodeInspector key={only.id} canvas={canvas} node={only} />}
      {nodes.length > 1 && <Selection nodes={nodes} />}
      {canvas && nodes.length === 0 && <Overview canvas={canvas} />}
    </aside>
  );
}

function NodeList({ nodes }: { nodes: FlowNode[] }) {
  const workspace = useWorkspace();
  return (
    <ul>
      {nodes.map((node) => (
        <li key={node.id}>
          <button
            className="list-row"
            title={node.reason}
            onClick={() => showNode(workspace, node.id)}
          >
            <span className="grow truncate">{localName(node.id)}</span>
            <StatusBadge status={statusOf(node)} />
          </button>
        </li>
      ))}
    </ul>
  );
}

function Selection({ nodes }: { nodes: FlowNode[] }) {
  const workspace = useWorkspace();
  const [naming, setNaming] = useState(false);
  const ids = nodes.map(({ id }) => id);
  return (
    <>
      <header className="panel-header">
        <h2>{plural(nodes.length, "node")} selected</h2>
      </header>
      <fieldset className="inspector-actions row" disabled={!workspace.canEdit}>
        <Button icon={Boxes} onClick={() => setNaming(true)}>
          Make component
        </Button>
        <IconButton
          icon={CopyPlus}
          label="Duplicate"
          keys={withCtrl("D")}
          onClick={() => duplicateNodes(workspace, nodes)}
        />
        <Button icon={Trash2} variant="danger" onClick={() => edit(workspace, removals(nodes))}>
          Delete
        </Button>
      </fieldset>
      <div className="scroll panel-section">
        <NodeList nodes={nodes} />
      </div>
      {naming && <MakeComponentDialog nodes={ids} onClose={() => setNaming(false)} />}
    </>
  );
}

const keys = [
  ["Find or add a node", "/"],
  ["Go to canvas, inspector, results", "C, I, R"],
  ["Edit code", "E"],
  ["Preview", withCtrl("Enter")],
  ["Run all", withCtrl("Shift+Enter")],
  ["Select several", "Shift+drag"],
  ["Duplicate", withCtrl("D")],
  ["Undo", withCtrl("Z")],
];

function Overview({ canvas }: { canvas: Canvas }) {
  const { store, canEdit } = useWorkspace();
  const inComponent = useWorkspaceState((state) => state.parent !== undefined);
  const broken = canvas.nodes.filter(({ state }) =>
    ["broken", "failed", "invalid"].includes(state),
  );
  const valid = canvas.nodes.filter(({ state }) => state === "valid").length;
  const count = canvas.nodes.length;
  // Such a folder may have no flow file to name.
  const isAllFound = count > 0 && canvas.nodes.every(({ unlisted }) => unlisted);
  return (
    <>
      <header className="panel-header">
        <div className="grow">
          <h2 className="truncate">{isAllFound ? "Discovered nodes" : canvas.file}</h2>
          <p className="muted small">
            {count > 0 ? `${plural(count, "node")}, ${valid} valid` : "No nodes yet"}
          </p>
        </div>
      </header>
      <div className="scroll">
        {broken.length > 0 && (
          <Section title="Needs attention">
            <NodeList nodes={broken.slice(0, 50)} />
          </Section>
        )}
        <OrphanTables canvas={canvas} />
        {inComponent && (
          <Section title="Component outputs">
            <fieldset disabled={!canEdit}>
              <PortSelectors
                canvas={canvas}
                target={componentOutputs}
                ports={canvas.outputs}
                addLabel="Add output"
              />
            </fieldset>
          </Section>
        )}
        <Section title={inComponent ? "Component parameters" : "Variables"}>
          {canvas.variables.length > 0 ? (
            <dl className="pairs">
              {canvas.variables.map(({ name, value }) => (
                <div key={name}>
                  <dt className="code truncate">{name}</dt>
                  <dd className="muted truncate">{valueToText(value)}</dd>
                </div>
              ))}
            </dl>
          ) : (
            <p className="muted">None yet. Declare one to use a value in several nodes.</p>
          )}
          <div>
            <Button
              disabled={!canEdit}
              onClick={() => store.setState({ settingsTab: "Variables" })}
            >
              {inComponent ? "Edit parameters" : "Edit variables"}
            </Button>
          </div>
        </Section>
        <Section title="Keys">
          <dl className="pairs">
            {keys.map(([action, key]) => (
              <div key={action}>
                <dt className="muted">{action}</dt>
                <dd>
                  <kbd>{key}</kbd>
                </dd>
              </div>
            ))}
          </dl>
        </Section>
      </div>
    </>
  );
}
