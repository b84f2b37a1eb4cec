import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import {
  ArrowUpRight,
  CalendarClock,
  Check,
  CircleDashed,
  Clock,
  ShieldCheck,
  X,
} from "lucide-react";
import { Link } from "react-router";

import type { Lineage } from "../../api/types";
import { Badge, type BadgeProps } from "../../ui/Badge";
import { formatAge, formatTime } from "../../ui/format";
import { itemPath } from "../items/folders";
import { addressOf, KindIcon, kinds } from "../items/kinds";
import { runAddress } from "../runs/queries";
import { useRevealOnFocus } from "./ViewControls";

export type CardNode = Node<Lineage["nodes"][number] & { isFocus: boolean; focusAddress: string }>;

const freshnesses = {
  fresh: { tone: "good", icon: Check, children: "Fresh" },
  behind: { tone: "warning", icon: Clock, children: "Behind" },
  failed: { tone: "error", icon: X, children: "Failed" },
  never: { tone: "neutral", icon: CircleDashed, children: "Never run" },
} satisfies Record<string, BadgeProps>;

export function LineageCard({ data }: NodeProps<CardNode>) {
  const { item, freshness, has_contract, is_scheduled, isFocus, focusAddress } = data;
  const reveal = useRevealOnFocus(item.id);
  return (
    <div
      className="card lineage-card"
      data-freshness={freshness}
      data-focus={isFocus || undefined}
      onFocus={reveal}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <div className="row">
        <KindIcon kind={item.kind} />
        <Link
          className="lineage-name grow truncate"
          to={focusAddress}
          title={`${kinds[item.kind].label}: ${itemPath(item)} / ${item.name}`}
          aria-label={`Focus on ${item.name}`}
          aria-current={isFocus}
          draggable={false}
        >
          {item.name}
        </Link>
        <Link
          className="button quiet icon"
          to={addressOf(item)}
          aria-label={`Open ${item.name}`}
          title="Open"
        >
          <ArrowUpRight />
        </Link>
      </div>
      <p className="muted truncate">{itemPath(item)}</p>
      <div className="lineage-marks row muted">
        {freshness ? <Badge {...freshnesses[freshness]} /> : kinds[item.kind].label}
        <LastOutcome {...data} />
        {has_contract && <ShieldCheck role="img" aria-label="Has a contract" />}
        {is_scheduled && <CalendarClock role="img" aria-label="Is scheduled" />}
      </div>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}

/** The age of the last success, or else a link to the run that failed, here or upstream. */
function LastOutcome({ item, succeeded, failure }: Lineage["nodes"][number]) {
  const success = succeeded ? `Last succeeded ${formatTime(succeeded)}` : "It has never succeeded";
  if (!failure) {
    return (
      <span className="grow truncate" title={succeeded && success}>
        {succeeded && formatAge(succeeded)}
      </span>
    );
  }
  const isOwn = failure.item === item.id;
  const run = isOwn ? `The failed run of ${item.name}` : `The failed run upstream of ${item.name}`;
  return (
    <Link
      className="link grow truncate"
      to={runAddress(failure.run)}
      aria-label={run}
      title={`${run}: ${formatTime(failure.ended)}. ${success}`}
      draggable={false}
    >
      {isOwn ? formatAge(failure.ended) : "after a failure"}
    </Link>
  );
}
