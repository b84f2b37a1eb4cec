import { type Api, body } from "../../api/client";
import { settle } from "../state/edits";
import { isActive, refresh, useProjectQuery, useRunState } from "../state/queries";
import { useWorkspace, type Workspace } from "../state/workspace";

export const useTables = () => useProjectQuery(["tables"], (api) => body(api.GET("/api/tables")));

export function useTableOf(node: string) {
  const { data, error } = useTables();
  return { table: data?.tables.find(({ name }) => name === node), error };
}

/** A run is going on, or the user may not change the flow's data. */
export function useCannotChangeTables() {
  const { canEdit } = useWorkspace();
  return isActive(useRunState()) || !canEdit;
}

/** Ends when the page shows the outcome. Throws if refused. */
export async function changeTable(workspace: Workspace, change: (api: Api) => Promise<unknown>) {
  await settle(workspace);
  try {
    await change(workspace.store.getState().api);
  } finally {
    await refresh(workspace);
  }
}
