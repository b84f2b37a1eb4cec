import {
  Check,
  CircleAlert,
  CircleDashed,
  Clock,
  EyeOff,
  LoaderCircle,
  Square,
  Unlink,
  X,
} from "lucide-react";

import type { FlowNode } from "../api/types";
import { Badge, type BadgeProps } from "../ui/Badge";
import { localName } from "./state/workspace";

export const titleOf = (node: FlowNode) => node.label || localName(node.id);

export const hasCode = ({ kind }: FlowNode) => kind !== "component";

const statuses = {
  valid: { tone: "good", icon: Check, children: "Valid" },
  stale: { tone: "warning", icon: Clock, children: "Stale" },
  new: { tone: "neutral", icon: CircleDashed, children: "Not run" },
  broken: { tone: "error", icon: Unlink, children: "Broken" },
  failed: { tone: "error", icon: X, children: "Failed" },
  invalid: { tone: "error", icon: CircleAlert, children: "Invalid" },
  running: { tone: "info", icon: LoaderCircle, children: "Running" },
  ran: { tone: "good", icon: Check, children: "Ran" },
  fused: { tone: "good", icon: Check, children: "Fused" },
  cached: { tone: "neutral", icon: Check, children: "Cached" },
  blocked: { tone: "warning", icon: Square, children: "Blocked" },
  withheld: { tone: "neutral", icon: EyeOff, children: "Withheld" },
  ok: { tone: "good", icon: Check, children: "Succeeded" },
  interrupted: { tone: "warning", icon: Square, children: "Cancelled" },
} satisfies Record<string, BadgeProps>;

export type Status = keyof typeof statuses;

/** What a node's badge says while no run is going on. */
export const statusOf = (node: FlowNode): Status =>
  node.blocked_by ? "blocked" : node.withheld && node.state === "new" ? "withheld" : node.state;

/** How much its last run computed. For a failed node the server still tells of an earlier run. */
export const computedOf = (node: FlowNode) => (node.state === "failed" ? undefined : node.computed);

export const whyWithheld =
  "Its result is withheld: it is shown only to those who may read all that it was computed from.";

export const statusText = (status: Status) => statuses[status].children;

/** The state of a node, or how a node or a run ended. */
export const StatusBadge = ({ status }: { status: Status }) => <Badge {...statuses[status]} />;
