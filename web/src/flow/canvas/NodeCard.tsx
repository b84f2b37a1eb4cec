import { useQuery } from "@tanstack/react-query";
import { Handle, type NodeProps, Position, useViewportStore } from "@xyflow/react";
import { memo } from "react";

import type { FlowNode, RunState } from "../../api/types";
import { formatCount, plural } from "../../ui/format";
import { computedOf, type Status, StatusBadge, statusOf, titleOf } from "../labels";
import { definitionOf } from "../languages";
import { NodeIcon } from "../NodeIcon";
import { runQuery } from "../state/queries";
import { localName, useApi, useWorkspace } from "../state/workspace";
import { TableMark } from "../tables/TableMark";
import { type BoundaryElement, type CardElement, newPort, type Ports, rulesPort } from "./elements";
import { card } from "./layout";

function PortList({ names, type }: { names: string[]; type: "source" | "target" }) {
  const { canEdit } = useWorkspace();
  const position = type === "source" ? Position.Right : Position.Left;
  return (
    <div className={`card-ports ${type}`}>
      {names.map((name) => (
        <div key={name} className="card-port" style={{ height: card.port }}>
          <Handle
            id={name}
            type={type}
            position={position}
            isConnectable={canEdit}
            isConnectableStart={canEdit}
          />
          <span className="truncate">{name === newPort ? "+ add" : name}</span>
        </div>
      ))}
    </div>
  );
}

function CardPorts({ inputs, outputs }: Ports) {
  return (
    <div className="card-body">
      {inputs.length > 0 && <PortList names={inputs} type="target" />}
      {outputs.length > 0 && <PortList names={outputs} type="source" />}
    </div>
  );
}

const RulesHandle = () => (
  <Handle
    id={rulesPort}
    className="rules-handle"
    type="target"
    position={Position.Left}
    isConnectable={false}
    isConnectableStart={false}
    isConnectableEnd={false}
    style={{ top: card.header / 2 }}
  />
);

function statusInRun(run: RunState, id: string): Status | null {
  if (run.status !== "running") return null;
  if (run.running.some((each) => each === id || each.startsWith(`${id}/`))) return "running";
  return Object.hasOwn(run.ended, id) ? (run.ended[id] ?? null) : null;
}

/** A node's state or, while a run is going on, what that has done with it. */
export function useNodeStatus(node: FlowNode): Status {
  const api = useApi();
  const inRun = useQuery({ ...runQuery(api), select: (run) => statusInRun(run, node.id) }).data;
  return inRun ?? statusOf(node);
}

/** The reason for computing all rows is too long for a card, so it is left to the tooltip. */
function ComputedTag({ computed }: { computed: string }) {
  return (
    <div className="card-computed truncate muted" title={`Its last run computed ${computed}`}>
      {computed.startsWith("all rows") ? "all rows" : computed}
    </div>
  );
}

export const NodeCard = memo(function NodeCard({ data }: NodeProps<CardElement>) {
  const { node } = data;
  const status = useNodeStatus(node);
  const tooSmallToRead = useViewportStore(({ transform: [, , zoom] }) => zoom < 0.25);
  if (tooSmallToRead) {
    return (
      <div className="card distant" data-status={status} style={{ paddingTop: card.header }}>
        {node.refers_to && <RulesHandle />}
        <CardPorts {...data} />
      </div>
    );
  }
  const rows = node.outputs[0]?.rows;
  const isExplained = status === statusOf(node) && !["valid", "new", "withheld"].includes(status);
  const reason = isExplained && (node.blocked_by ? `by ${node.blocked_by}` : node.reason);
  // Once a run has reached the node, its count may be that of the run before.
  const computed = status === statusOf(node) && computedOf(node);
  const subtitle = node.label ? localName(node.id) : definitionOf(node);
  return (
    <div className="card" data-status={status} data-kind={node.kind}>
      {data.columns && (
        <div className="card-columns code truncate" title={data.columns.join(", ")}>
          {data.columns.join(", ")}
        </div>
      )}
      <div className="card-header" style={{ height: card.header }}>
        <NodeIcon node={node} />
        <div className="grow">
          <div className="card-title truncate" title={titleOf(node)}>
            {titleOf(node)}
          </div>
          <div className="truncate muted">{subtitle}</div>
        </div>
        {node.table && <TableMark mode={node.table} />}
        {node.members && (
          <span
            className="card-members"
            title={`For each: ${plural(node.members.length, "member")}`}
          >
            ×{formatCount(node.members.length)}
          </span>
        )}
      </div>
      {node.refers_to && <RulesHandle />}
      <CardPorts {...data} />
      <div className="card-footer" style={{ height: card.footer }} title={node.reason || undefined}>
        <StatusBadge status={status} />
        <span className="truncate muted">
          {reason || (rows !== undefined && plural(rows, "row"))}
        </span>
      </div>
      {computed && <ComputedTag computed={computed} />}
    </div>
  );
});

export function BoundaryCard({ data }: NodeProps<BoundaryElement>) {
  return (
    <div className="card boundary">
      <div className="card-header section-title" style={{ height: card.header }}>
        {data.title}
      </div>
      <CardPorts {...data} />
    </div>
  );
}
