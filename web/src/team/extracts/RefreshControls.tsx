import { ChevronDown, Columns3, DatabaseZap, RefreshCw, Square, Undo2 } from "lucide-react";
import { useState } from "react";

import { StatusBadge } from "../../flow/labels";
import { isActive, useRunState } from "../../flow/state/queries";
import { startOrCancelRun, startRun } from "../../flow/state/runs";
import { useWorkspace } from "../../flow/state/workspace";
import { Button, IconButton } from "../../ui/Button";
import { Options, SelectField } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { Menu, MenuItem } from "../../ui/Menu";
import { RollbackDialog } from "./RollbackDialog";

function FullRefreshDialog({ tables, onClose }: { tables: string[]; onClose: () => void }) {
  const workspace = useWorkspace();
  const [table, setTable] = useState("");
  return (
    <FormDialog
      title="Refresh in full"
      action="Refresh in full"
      danger
      onSubmit={() => startRun(workspace, table ? { full_tables: [table] } : { force: true })}
      onClose={onClose}
    >
      <SelectField label="Table" value={table} onChange={setTable}>
        <option value="">All tables</option>
        <Options values={tables} />
      </SelectField>
      <p>Rows that the source no longer has are dropped, even those that were being kept.</p>
    </FormDialog>
  );
}

export function RefreshControls({ id, tables }: { id: string; tables: string[] }) {
  const [asking, setAsking] = useState<"full" | "rollback">();
  const onClose = () => setAsking(undefined);
  const workspace = useWorkspace();
  const run = useRunState();
  const active = isActive(run);
  return (
    <>
      <div className="run-status row" role="status" aria-label="Run">
        {run?.status === "waiting" && "Waiting for its turn…"}
        {run && run.status !== "idle" && run.status !== "waiting" && (
          <>
            <StatusBadge status={run.status} />
            <span className="truncate" title={run.summary}>
              {run.total > 0 && (active ? `${run.done} of ${run.total} done` : run.summary)}
            </span>
          </>
        )}
      </div>
      <Button
        variant={active ? "danger" : "primary"}
        icon={active ? Square : RefreshCw}
        disabled={!workspace.canRun}
        onClick={(event) => startOrCancelRun(workspace, event)}
      >
        {active ? "Cancel refresh" : "Refresh"}
      </Button>
      <Menu align="end" trigger={<IconButton icon={ChevronDown} label="Other ways to refresh" />}>
        <MenuItem
          icon={DatabaseZap}
          disabled={active || !workspace.canRun}
          onSelect={() => setAsking("full")}
        >
          Refresh in full…
        </MenuItem>
        <MenuItem
          icon={Columns3}
          disabled={active || !workspace.canRun}
          onSelect={() => startRun(workspace, { accept_drift: true })}
        >
          Refresh and accept drift
        </MenuItem>
        <MenuItem
          icon={Undo2}
          disabled={active || !workspace.canRun}
          onSelect={() => setAsking("rollback")}
        >
          Roll back…
        </MenuItem>
      </Menu>
      {asking === "full" && <FullRefreshDialog {...{ tables, onClose }} />}
      {asking === "rollback" && <RollbackDialog {...{ id, onClose }} />}
    </>
  );
}
