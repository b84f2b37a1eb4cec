import { queryOptions, skipToken, useQuery } from "@tanstack/react-query";

import { type Api, body } from "../../api/client";
import type { FlowNode, RunState } from "../../api/types";
import { useApi, useTraced, useWorkspace, useWorkspaceState, type Workspace } from "./workspace";

// A key is [scope, group, ...]. The group says when the answer goes out of date:
//   "canvas", "project"  whenever a file or a result changes
//   "node", id           the same, for as long as the node exists
//   "result", "run"      never: a result's key has its version, and events bring a run's state

export const canvasQuery = (api: Api, parent: string | undefined) =>
  queryOptions({
    queryKey: [api.scope, "canvas", parent ?? ""],
    queryFn: () => body(api.GET("/api/flow", { params: { query: { parent } } })),
    gcTime: 0,
  });

/** Never fetched: the event stream fills it. */
export const runQuery = (api: Api) =>
  queryOptions<RunState>({ queryKey: [api.scope, "run"], queryFn: skipToken });

export function useCanvas() {
  const parent = useWorkspaceState((state) => state.parent);
  return useQuery(canvasQuery(useApi(), parent));
}

export function currentCanvas({ store, queries }: Workspace) {
  const { api, parent } = store.getState();
  return queries.getQueryData(canvasQuery(api, parent).queryKey);
}

export function selectedNode(workspace: Workspace) {
  return onlySelected(currentCanvas(workspace)?.nodes, workspace.store.getState().selected);
}

export function selectedNodes(workspace: Workspace) {
  const ids = new Set(workspace.store.getState().selected);
  return currentCanvas(workspace)?.nodes.filter(({ id }) => ids.has(id)) ?? [];
}

export function useSelectedNode() {
  const selected = useWorkspaceState((state) => state.selected);
  return onlySelected(useCanvas().data?.nodes, selected);
}

function onlySelected(nodes: FlowNode[] | undefined, selected: string[]) {
  // The selection may still name nodes that an undo or an outside edit has removed.
  const ids = new Set(selected);
  const found = nodes?.filter(({ id }) => ids.has(id));
  return found?.length === 1 ? found[0] : undefined;
}

function chosenMember(nodes: FlowNode[] | undefined, id: string, chosen?: string) {
  const members = nodes?.find((node) => node.id === id)?.members;
  return (chosen !== undefined && members?.includes(chosen) ? chosen : members?.[0]) ?? id;
}

/** The id that has the results: of the chosen member for an entry with `for_each`, or else `id`. */
export function memberIdOf(workspace: Workspace, id: string) {
  const chosen = workspace.store.getState().members.get(id);
  return chosenMember(currentCanvas(workspace)?.nodes, id, chosen);
}

export function useMemberId(id: string) {
  const chosen = useWorkspaceState((state) => state.members.get(id));
  return chosenMember(useCanvas().data?.nodes, id, chosen);
}

/** The id that edits and runs take: of the entry for a member, or else `id`. */
export const entryIdOf = (workspace: Workspace, id: string) =>
  currentCanvas(workspace)?.nodes.find(({ members }) => members?.includes(id))?.id ?? id;

export const useRunState = () => useQuery(runQuery(useApi())).data;

export const isActive = (run: RunState | undefined) =>
  run?.status === "running" || run?.status === "waiting";

/** A run is going on, or the user may not start one. */
export function useCannotRun() {
  const { canRun } = useWorkspace();
  return isActive(useRunState()) || !canRun;
}

export function useProjectQuery<T>(key: unknown[], get: (api: Api) => Promise<T>, enabled = true) {
  const api = useApi();
  return useQuery({ queryKey: [api.scope, "project", ...key], queryFn: () => get(api), enabled });
}

export const useProject = () => useProjectQuery(["about"], (api) => body(api.GET("/api/project")));

export const usePalette = () =>
  useProjectQuery(["palette"], (api) => body(api.GET("/api/palette")));

export const useConnections = (enabled = true) =>
  useProjectQuery(["connections"], (api) => body(api.GET("/api/connections")), enabled);

export const forNode = (node: string) => ({ params: { query: { node } } });

export function useNodeQuery<T>(
  node: string,
  key: string,
  get: (api: Api) => Promise<T>,
  enabled = true,
) {
  const api = useApi();
  const queryKey = [api.scope, "node", node, key];
  return useQuery({ queryKey, queryFn: () => get(api), enabled, gcTime: 0 });
}

export const useNodeDetails = (node: string) =>
  useNodeQuery(node, "details", (api) => body(api.GET("/api/node", forNode(node))));

export function useInputColumns(id: string, enabled = true) {
  const node = useMemberId(id);
  const get = (api: Api) => body(api.GET("/api/node/inputs", forNode(node)));
  return useNodeQuery(node, "inputs", get, enabled);
}

/** An output's columns and their notes. Without a name, those of the first output. */
export function useOutputColumns(id: string, output?: string, enabled = true) {
  const node = useMemberId(id);
  const get = (api: Api) =>
    body(api.GET("/api/node/columns", { params: { query: { node, output } } }));
  return useNodeQuery(node, `columns ${output ?? ""}`, get, enabled);
}

export const useNodeLog = (node: string) =>
  useNodeQuery(node, "log", (api) => body(api.GET("/api/node/log", forNode(node))));

/** Of the column whose path the canvas shows. */
export function useLineage() {
  const traced = useTraced();
  const api = useApi();
  return useQuery({
    queryKey: [api.scope, "project", "lineage", traced],
    queryFn: traced
      ? () => body(api.GET("/api/node/lineage", { params: { query: traced } }))
      : skipToken,
    gcTime: 0,
  });
}

/** Fetches again what a change may have touched: the canvas first, since nodes may be gone. */
export async function refresh(workspace: Workspace) {
  const { queries, store } = workspace;
  const { scope } = store.getState().api;
  await queries.invalidateQueries({ queryKey: [scope, "canvas"] });
  const nodes = currentCanvas(workspace)?.nodes ?? [];
  const exists = new Set<unknown>(nodes.flatMap(({ id, members = [] }) => [id, ...members]));
  void queries.invalidateQueries({ queryKey: [scope, "project"] });
  await queries.invalidateQueries({
    queryKey: [scope, "node"],
    predicate: ({ queryKey }) => exists.has(queryKey[2]),
  });
}
