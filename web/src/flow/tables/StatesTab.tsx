import "./tables.css";

import { Copy, EyeOff, Layers, RotateCcw } from "lucide-react";
import { useState } from "react";

import type { FlowNode, TableState } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { capitalize, formatCount, formatTime } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { whyWithheld } from "../labels";
import { RunNodeButton } from "../results/OutputTabs";
import { useCannotChangeTables, useTableOf, useTables } from "./queries";
import { CopyDialog, RebuildDialog, RollBackDialog } from "./TableDialogs";

export function StatesTab({ node }: { node: FlowNode }) {
  const isKnown = useTables().data !== undefined;
  const { table, error } = useTableOf(node.id);
  const cannotChange = useCannotChangeTables() || node.state === "invalid";
  const [dialog, setDialog] = useState<"rebuild" | "copy">();
  const close = () => setDialog(undefined);
  if (!isKnown) return <Pending error={error} />;
  if (table?.withheld) {
    return (
      <EmptyState icon={EyeOff} title="You cannot see this table">
        {whyWithheld}
      </EmptyState>
    );
  }
  const states = table?.states ?? [];
  return (
    <>
      <div className="toolbar">
        <span className="muted grow truncate">Each change of the table makes a state.</span>
        <Button icon={Copy} disabled={cannotChange} onClick={() => setDialog("copy")}>
          Start from a copy…
        </Button>
        <Button
          icon={RotateCcw}
          disabled={cannotChange || states.length === 0}
          onClick={() => setDialog("rebuild")}
        >
          Rebuild…
        </Button>
      </div>
      {states.length > 0 ? (
        <StateList node={node.id} states={states} />
      ) : (
        <EmptyState
          icon={Layers}
          title="No table yet in this environment"
          action={node.state !== "invalid" && <RunNodeButton node={node} />}
        >
          Its first run starts one.
        </EmptyState>
      )}
      {dialog === "rebuild" && <RebuildDialog node={node} onClose={close} />}
      {dialog === "copy" && <CopyDialog node={node.id} onClose={close} />}
    </>
  );
}

const counts = ["added", "changed", "closed", "removed"] as const;

function StateList({ node, states }: { node: string; states: TableState[] }) {
  const [wanted, setWanted] = useState<TableState>();
  return (
    <div className="scroll" tabIndex={0}>
      <table className="plain-table table-states" aria-label="States">
        <thead>
          <tr>
            <th>State</th>
            <th>Time</th>
            <th>Cause</th>
            {[...counts, "rows"].map((name) => (
              <th key={name} className="count">
                {capitalize(name)}
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {states.map((state) => (
            <StateRow key={state.number} state={state} onRollBack={() => setWanted(state)} />
          ))}
        </tbody>
      </table>
      {wanted && <RollBackDialog node={node} to={wanted} onClose={() => setWanted(undefined)} />}
    </div>
  );
}

function StateRow({ state, onRollBack }: { state: TableState; onRollBack: () => void }) {
  const cannotChange = useCannotChangeTables();
  return (
    <tr>
      <td>{state.number}</td>
      <td>{formatTime(state.time)}</td>
      <td>{capitalize(state.cause)}</td>
      {counts.map((name) => (
        <td key={name} className={state.changes[name] > 0 ? "count" : "count muted"}>
          {formatCount(state.changes[name])}
        </td>
      ))}
      <td className="count">{formatCount(state.rows)}</td>
      <td className="count">
        {state.current ? (
          <Badge tone="good">Current</Badge>
        ) : (
          <Button
            aria-label={`Roll back to state ${state.number}`}
            disabled={cannotChange}
            onClick={onRollBack}
          >
            Roll back…
          </Button>
        )}
      </td>
    </tr>
  );
}
