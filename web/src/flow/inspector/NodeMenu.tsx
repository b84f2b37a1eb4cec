import {
  Boxes,
  Copy,
  CopyPlus,
  Ellipsis,
  FastForward,
  Link,
  Pencil,
  RefreshCw,
  StepForward,
  Table2,
  Trash2,
} from "lucide-react";
import { useState } from "react";

import { body } from "../../api/client";
import type { Code, Edit, FlowNode } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { withCtrl } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { Menu, MenuItem, MenuSeparator } from "../../ui/Menu";
import { NameDialog } from "../../ui/NameDialog";
import { removal } from "../canvas/actions";
import { duplicateNodes } from "../canvas/clipboard";
import { useHost } from "../host";
import { languageOf } from "../languages";
import { applyEdits, edit } from "../state/edits";
import { showNode } from "../state/navigation";
import { memberIdOf, useCannotRun } from "../state/queries";
import { startRun } from "../state/runs";
import { localName, useWorkspace, type Workspace } from "../state/workspace";

export function NodeMenu({ node, code }: { node: FlowNode; code?: Code }) {
  const workspace = useWorkspace();
  const cannotRun = useCannotRun();
  const [dialog, setDialog] = useState<"rename" | "link" | "component">();
  const [replacement, setReplacement] = useState<string>();
  const close = () => setDialog(undefined);
  const keepOutput = useHost()?.onKeepOutput;
  const { id } = node;

  async function rename(name: string) {
    if (name === localName(id)) return;
    await applyEdits(workspace, [{ op: "rename_node", node: id, name }], () =>
      showNode(workspace, id.slice(0, -localName(id).length) + name),
    );
  }

  return (
    <>
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Node actions" />}>
        <MenuItem
          icon={FastForward}
          disabled={cannotRun || !node.inputs.some(({ from }) => from)}
          onSelect={() => startRun(workspace, { node: id, only_ancestors: true })}
        >
          Run ancestors
        </MenuItem>
        <MenuItem
          icon={RefreshCw}
          disabled={cannotRun || node.state === "invalid"}
          onSelect={() => startRun(workspace, { node: id, force: true })}
        >
          Run again, even if valid
        </MenuItem>
        <MenuItem
          icon={StepForward}
          hint="Run, reusing what the last run read from databases"
          disabled={cannotRun || node.state === "invalid"}
          onSelect={() => startRun(workspace, { resume: true })}
        >
          Resume
        </MenuItem>
        {(node.table === "incremental" || node.table === "periods") && (
          <MenuItem
            icon={RefreshCw}
            hint="Run, letting its table give up rows that the source no longer has"
            disabled={cannotRun || !workspace.canEdit || node.state === "invalid"}
            onSelect={() => startRun(workspace, { node: id, accept_drift: true })}
          >
            Refresh and accept drift
          </MenuItem>
        )}
        {keepOutput && (
          <MenuItem
            icon={Table2}
            disabled={node.outputs.length === 0}
            onSelect={() => keepOutput({ ...node, members: [memberIdOf(workspace, id)] })}
          >
            Keep as a datasource…
          </MenuItem>
        )}
        {workspace.canEdit && (
          <>
            <MenuSeparator />
            <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
              Rename…
            </MenuItem>
            <MenuItem
              icon={CopyPlus}
              aside={withCtrl("D")}
              onSelect={() => duplicateNodes(workspace, [node])}
            >
              Duplicate
            </MenuItem>
            {code && code.owner !== "node" && (
              <MenuItem
                icon={Copy}
                onSelect={() => edit(workspace, [{ op: "own_code", node: id }])}
              >
                Give it its own code
              </MenuItem>
            )}
            {code && !languageOf(node) && (
              <MenuItem icon={Link} onSelect={() => setDialog("link")}>
                Link to a template…
              </MenuItem>
            )}
            <MenuItem icon={Boxes} onSelect={() => setDialog("component")}>
              Make component…
            </MenuItem>
            <MenuSeparator />
            <MenuItem icon={Trash2} aside="Del" onSelect={() => edit(workspace, [removal(id)])}>
              Delete
            </MenuItem>
          </>
        )}
      </Menu>
      {dialog === "rename" && (
        <NameDialog
          title="Rename the node"
          hint="Letters, digits, _ and -. Its wires, results and unit tests follow, and so does the SQL that names it."
          action="Rename"
          initial={localName(id)}
          onSubmit={rename}
          onClose={close}
        />
      )}
      {dialog === "link" && code && (
        <LinkDialog node={id} code={code} onTaken={setReplacement} onClose={close} />
      )}
      {replacement !== undefined && !dialog && (
        <ReplaceCodeDialog
          node={id}
          template={replacement}
          onClose={() => setReplacement(undefined)}
        />
      )}
      {dialog === "component" && <MakeComponentDialog nodes={[id]} onClose={close} />}
    </>
  );
}

interface LinkDialogProps {
  node: string;
  code: Code;
  /** A template has that name, and would take the place of the node's own code. */
  onTaken: (template: string) => void;
  onClose: () => void;
}

const link = (workspace: Workspace, node: string, template: string) =>
  applyEdits(workspace, [{ op: "link_template", node, template }]);

function LinkDialog({ node, code, onTaken, onClose }: LinkDialogProps) {
  const workspace = useWorkspace();

  async function choose(name: string) {
    const { items } = await body(workspace.store.getState().api.GET("/api/palette"));
    const isTaken = items.some((item) => item.kind === "template" && item.name === name);
    if (isTaken && code.owner === "node") onTaken(name);
    else await link(workspace, node, name);
  }

  return (
    <NameDialog
      title="Link to a template"
      hint="With a template’s name, the node runs that template. With a new name, the node’s code becomes a template in the palette."
      action="Link"
      onSubmit={choose}
      onClose={onClose}
    />
  );
}

function ReplaceCodeDialog(props: { node: string; template: string; onClose: () => void }) {
  const { node, template, onClose } = props;
  const workspace = useWorkspace();
  return (
    <FormDialog
      title="Replace the node’s SQL?"
      action="Replace its SQL"
      danger
      onSubmit={() => link(workspace, node, template)}
      onClose={onClose}
    >
      <p>
        There is already a template named <code>{template}</code>, and the node would run that in
        place of its own SQL. To keep its SQL as a template, choose a new name.
      </p>
    </FormDialog>
  );
}

export function MakeComponentDialog({ nodes, onClose }: { nodes: string[]; onClose: () => void }) {
  const workspace = useWorkspace();

  async function make(name: string) {
    const change: Edit = { op: "make_component", nodes, name };
    await applyEdits(workspace, [change], ({ added: [id] }) => {
      if (id) showNode(workspace, id);
    });
  }

  return (
    <NameDialog
      title="Make a component"
      hint="The selection moves into a sub-flow, which you can then add from the palette."
      action="Make component"
      onSubmit={make}
      onClose={onClose}
    />
  );
}
