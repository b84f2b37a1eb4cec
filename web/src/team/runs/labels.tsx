import { Check, Clock, LoaderCircle, SkipForward, Square, X } from "lucide-react";
import { useEffect, useState } from "react";

import type { RunCause, RunStatus, WorkspaceRun } from "../../api/types";
import { Badge, type BadgeProps } from "../../ui/Badge";
import { formatDuration } from "../../ui/format";

export const statuses = {
  waiting: { tone: "neutral", icon: Clock, children: "Waiting" },
  running: { tone: "info", icon: LoaderCircle, children: "Running" },
  ok: { tone: "good", icon: Check, children: "Succeeded" },
  failed: { tone: "error", icon: X, children: "Failed" },
  skipped: { tone: "neutral", icon: SkipForward, children: "Skipped" },
} satisfies Record<RunStatus, BadgeProps>;

const interrupted: BadgeProps = { tone: "warning", icon: Square, children: "Interrupted" };

export const causes: Record<RunCause, string> = {
  user: "By hand",
  schedule: "Schedule",
  group: "Flow group",
  flow: "After its origin",
  datasource: "For a refresh",
};

type Outcome = { status: RunStatus; interrupted?: boolean };

export const lookOf = (run: Outcome) => (run.interrupted ? interrupted : statuses[run.status]);

export const RunBadge = ({ run }: { run: Outcome }) => <Badge {...lookOf(run)} />;

/** How long a run took, or has taken so far. Nothing for one that has not begun. */
export function Duration({ run: { status, started, ended } }: { run: WorkspaceRun }) {
  if (status === "skipped" || status === "waiting") return null;
  if (!ended) return <Stopwatch since={Date.parse(started)} />;
  return formatDuration(Date.parse(ended) - Date.parse(started));
}

function Stopwatch({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((now - since) / 1000));
  return seconds < 60 ? `${seconds} s` : formatDuration(seconds * 1000);
}
