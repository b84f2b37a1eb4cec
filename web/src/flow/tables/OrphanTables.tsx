import { useState } from "react";

import { body } from "../../api/client";
import type { AccumulatedTable, Canvas } from "../../api/types";
import { Button } from "../../ui/Button";
import { Options, SelectField } from "../../ui/Field";
import { plural } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { Section } from "../../ui/Section";
import { useWorkspace } from "../state/workspace";
import { modes } from "./modes";
import { changeTable, useCannotChangeTables, useTables } from "./queries";
import { useEnvironment } from "./TableDialogs";

/** The tables whose nodes were removed, were renamed in the file, or no longer accumulate. */
export function OrphanTables({ canvas }: { canvas: Canvas }) {
  // To the server, a node whose table settings have an error has no table.
  const isClaimed = (name: string) => canvas.nodes.some(({ id, table }) => id === name && table);
  const orphans =
    useTables().data?.tables.filter(({ name, orphan }) => orphan && !isClaimed(name)) ?? [];
  // In a file that cannot be read, every node seems to be gone.
  const isUnread = canvas.nodes.length === 0 && canvas.problems.some((p) => p.severity === "error");
  if (orphans.length === 0 || isUnread) return null;
  return (
    <Section title="Tables without a node">
      <p className="muted">No node fills them any longer. They are kept until you drop them.</p>
      <ul className="stack">
        {orphans.map((table) => (
          <Orphan key={table.name} table={table} />
        ))}
      </ul>
    </Section>
  );
}

function Orphan({ table }: { table: AccumulatedTable }) {
  const cannotChange = useCannotChangeTables();
  const [dialog, setDialog] = useState<"give" | "drop">();
  const close = () => setDialog(undefined);
  const rows = table.states.find(({ current }) => current)?.rows;
  return (
    <li className="stack tight">
      <div className="row">
        <span className="code grow truncate" title={table.name}>
          {table.name}
        </span>
        <span className="muted small">
          {modes[table.mode].label}, {rows === undefined ? "withheld" : plural(rows, "row")}
        </span>
      </div>
      <fieldset className="row" disabled={cannotChange || table.withheld}>
        <Button onClick={() => setDialog("give")}>Give to a node…</Button>
        <Button variant="danger" onClick={() => setDialog("drop")}>
          Drop…
        </Button>
      </fieldset>
      {dialog === "give" && <GiveDialog table={table} onClose={close} />}
      {dialog === "drop" && <DropDialog table={table} onClose={close} />}
    </li>
  );
}

interface OrphanDialogProps {
  table: AccumulatedTable;
  onClose: () => void;
}

function GiveDialog({ table, onClose }: OrphanDialogProps) {
  const workspace = useWorkspace();
  const takers = useTables().data?.tables.filter((t) => !t.orphan && t.mode === table.mode) ?? [];
  const [chosen, setChosen] = useState<string>();
  const taker =
    takers.find(({ name }) => name === chosen) ??
    takers.find(({ states }) => states.length === 0) ??
    takers[0];
  const params = { query: { orphan: table.name, node: taker?.name ?? "" } };
  return (
    <FormDialog
      title={`Give ${table.name} to a node`}
      action="Give"
      incomplete={!taker}
      onSubmit={() =>
        changeTable(workspace, (api) => body(api.POST("/api/tables/move", { params })))
      }
      onClose={onClose}
    >
      {taker ? (
        <SelectField
          label="Node"
          hint={
            taker.states.length > 0 || taker.withheld
              ? `The table that it has now is kept without a node, as ${table.name}.`
              : "Its next run goes on from this table."
          }
          value={taker.name}
          onChange={setChosen}
        >
          <Options values={takers.map(({ name }) => name)} />
        </SelectField>
      ) : (
        <p>
          No node can take it yet. Select one, and choose {modes[table.mode].label} under
          Accumulate.
        </p>
      )}
    </FormDialog>
  );
}

function DropDialog({ table, onClose }: OrphanDialogProps) {
  const workspace = useWorkspace();
  const params = { query: { orphan: table.name } };
  return (
    <FormDialog
      title="Drop the table?"
      action="Drop"
      danger
      onSubmit={() => changeTable(workspace, (api) => body(api.DELETE("/api/tables", { params })))}
      onClose={onClose}
    >
      <p>
        This deletes <code>{table.name}</code> in <code>{useEnvironment()}</code>, with all of its
        earlier states. It cannot be undone, and a run may not be able to compute its rows again.
      </p>
    </FormDialog>
  );
}
