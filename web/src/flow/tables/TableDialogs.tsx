import { useState } from "react";

import { body } from "../../api/client";
import type { FlowNode, TableState } from "../../api/types";
import { Options, SelectField } from "../../ui/Field";
import { formatMinute, plural } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { useCanvas, useProject } from "../state/queries";
import { startRun } from "../state/runs";
import { useApi, useWorkspace } from "../state/workspace";
import { changeTable } from "./queries";

export function useEnvironment() {
  const usual = useProject().data?.environment;
  return useApi().scope.env ?? usual;
}

function afterRebuild({ table }: FlowNode) {
  if (table === "periods") return "Every period is computed again.";
  if (table === "incremental") return "All of the source is read again.";
  return "It then holds only the rows that the node gives now.";
}

export function RebuildDialog({ node, onClose }: { node: FlowNode; onClose: () => void }) {
  const workspace = useWorkspace();
  return (
    <FormDialog
      title="Rebuild the table?"
      action="Rebuild"
      danger
      onSubmit={() => startRun(workspace, { node: node.id, rebuild: true })}
      onClose={onClose}
    >
      <p>
        <code>{node.id}</code> runs now, and its table in <code>{useEnvironment()}</code> starts
        afresh. {afterRebuild(node)} Rows that its sources no longer have do not come back.
      </p>
      <p>The table as it is now stays among the earlier states, for Roll back.</p>
    </FormDialog>
  );
}

export function RollBackDialog(props: { node: string; to: TableState; onClose: () => void }) {
  const { node, to, onClose } = props;
  const workspace = useWorkspace();
  const params = { query: { node, to: to.number } };
  return (
    <FormDialog
      title={`Roll back to state ${to.number}?`}
      action="Roll back"
      onSubmit={() =>
        changeTable(workspace, (api) => body(api.POST("/api/tables/rollback", { params })))
      }
      onClose={onClose}
    >
      <p>
        The table of <code>{node}</code> in <code>{useEnvironment()}</code> goes back to the{" "}
        {plural(to.rows, "row")} that it had on {formatMinute(to.time)}. Its current state is kept.
      </p>
      <p>
        Nodes and exports that read it follow in the next run. That run also takes the node&apos;s
        batch again, so mend the source or the code first.
      </p>
    </FormDialog>
  );
}

export function CopyDialog({ node, onClose }: { node: string; onClose: () => void }) {
  const workspace = useWorkspace();
  const here = useEnvironment();
  // A branch has tables of its own, so it may copy from the environment of the same name.
  const inBranch = useApi().scope.branch !== undefined;
  const others = useCanvas().data?.environments.filter((name) => inBranch || name !== here) ?? [];
  const [chosen, setChosen] = useState<string>();
  const from = chosen ?? (others.includes("prod") ? "prod" : others[0]) ?? "";
  const params = { query: { node, from } };
  return (
    <FormDialog
      title="Start from a copy"
      action="Copy"
      incomplete={from === ""}
      onSubmit={() =>
        changeTable(workspace, (api) => body(api.POST("/api/tables/copy", { params })))
      }
      onClose={onClose}
    >
      <SelectField label="Environment to copy from" value={from} onChange={setChosen}>
        <Options values={others} />
      </SelectField>
      <p>
        The table of <code>{node}</code> in <code>{here}</code> becomes a copy of that one, which
        does not change. Any rows that it has now stay among the earlier states.
      </p>
    </FormDialog>
  );
}
