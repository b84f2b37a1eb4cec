import { QueryObserver } from "@tanstack/react-query";

import { body } from "../../api/client";
import type { RunState } from "../../api/types";
import { toast, toastError } from "../../ui/Toasts";
import { saveFields, settle } from "./edits";
import { forNode, isActive, runQuery } from "./queries";
import type { Workspace } from "./workspace";

interface RunRequest {
  node?: string;
  only_ancestors?: boolean;
  force?: boolean;
  resume?: boolean;
  full_tables?: string[];
  accept_drift?: boolean;
  backfill?: string;
  /** Starts the table of `node` afresh. */
  rebuild?: boolean;
}

/** Saves what was typed, then starts a run. Returns its number, unless it was refused. */
export async function startRun(workspace: Workspace, { rebuild, ...request }: RunRequest = {}) {
  const { queries, store, drafts } = workspace;
  if (!workspace.canRun) return undefined;
  if (!(await saveFields(workspace))) return undefined;
  await settle(workspace);
  const { api } = store.getState();
  const { queryKey } = runQuery(api);
  if (isActive(queries.getQueryData(queryKey))) return undefined;
  for (const [path, draft] of drafts) {
    const refused = draft.getStatus() === "conflict" || draft.getStatus() === "failed";
    if (refused) toast("warning", `Your text of ${path} is not saved, so the run uses the file.`);
  }
  try {
    const started = await body(
      rebuild && request.node
        ? api.POST("/api/tables/rebuild", forNode(request.node))
        : api.POST("/api/run", { body: request }),
    );
    // The event stream may already have said more about this run.
    queries.setQueryData(queryKey, (known) => (known?.number === started.number ? known : started));
    return started.number;
  } catch (error) {
    toastError(error);
    return undefined;
  }
}

export function cancelRun({ store }: Workspace) {
  body(store.getState().api.DELETE("/api/run")).catch(toastError);
}

/** For a button that does both. The second click of a double click would undo the first. */
export function startOrCancelRun(workspace: Workspace, click: { detail: number }) {
  if (click.detail > 1) return;
  const { queries, store } = workspace;
  if (isActive(queries.getQueryData(runQuery(store.getState().api).queryKey))) cancelRun(workspace);
  else void startRun(workspace);
}

export function endOfRun({ queries, store }: Workspace, number: number) {
  const observer = new QueryObserver(queries, runQuery(store.getState().api));
  return new Promise<RunState>((resolve) => {
    function check({ data: run }: { data?: RunState }) {
      if (!run || (run.number === number && isActive(run))) return;
      unsubscribe();
      resolve(run);
    }
    const unsubscribe = observer.subscribe(check);
    check(observer.getCurrentResult());
  });
}
