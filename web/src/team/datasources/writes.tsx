import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";

import { body, server } from "../../api/client";
import type { Datasource, WorkspaceRun } from "../../api/types";
import { Button } from "../../ui/Button";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatTime, plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { toastError } from "../../ui/Toasts";
import { byId, useRefresh } from "../queries";
import { isUnfinished, pace } from "../runs/queries";

/** Whether it has a refresh of its own: a file has none, and a script's is the script's. */
export const isRefreshable = ({ origin }: Datasource) =>
  origin.kind !== "upload" && origin.kind !== "script";

/** The `refetchInterval` of a query whose answer has a last write. */
export const followWrites = (query: { state: { data?: { last_run?: WorkspaceRun } } }) =>
  pace(isUnfinished(query.state.data?.last_run));

interface RefreshNowProps {
  /** The script or datasource. */
  item: string;
  /** Why the user cannot start a write, if so. */
  obstacle?: string;
  /** Asked before each write, which starts only if it gives true. */
  confirm?: () => Promise<boolean>;
  /** Beside the button. */
  children?: ReactNode;
}

export function RefreshNow({ item, obstacle, confirm, children }: RefreshNowProps) {
  const start = useMutation({
    async mutationFn() {
      if (!confirm || (await confirm())) await body(server.POST("/api/workspace/run", byId(item)));
    },
    onSettled: useRefresh(),
  });
  return (
    <div className="stack tight">
      <div className="row wrap">
        <Button
          icon={RefreshCw}
          busy={start.isPending}
          disabled={obstacle !== undefined}
          onClick={() => !start.isPending && start.mutate()}
        >
          Refresh now
        </Button>
        {children}
      </div>
      {obstacle && <p className="muted small">{obstacle}</p>}
      {start.error && <ErrorNotice error={start.error} />}
    </div>
  );
}

export function LastWrite({ run, canStop }: { run: WorkspaceRun; canStop: boolean }) {
  const refresh = useRefresh();
  const { id, status, by, rows = 0, error, notes } = run;
  const when = formatTime(run.ended ?? run.started);
  const stop = () => body(server.DELETE("/api/workspace/run", byId(id))).then(refresh, toastError);
  return (
    <div className="stack tight" role="status" aria-label="Last write">
      {isUnfinished(run) && (
        <Notice tone="info" action={canStop && <Button onClick={stop}>Stop</Button>}>
          {status === "waiting" ? "Waiting for its turn" : "Writing"}… · by {by}
        </Notice>
      )}
      {status === "ok" && (
        <Notice tone="good">
          Written {when}: {plural(rows, "row")} · by {by}
        </Notice>
      )}
      {status === "failed" && (
        <Notice tone={run.interrupted ? "warning" : "error"}>
          {run.interrupted ? "Interrupted" : "Failed"} {when} · by {by}
          <div>{error}</div>
        </Notice>
      )}
      {notes.map((note, index) => (
        <p key={index} className="muted small">
          {note}
        </p>
      ))}
    </div>
  );
}
