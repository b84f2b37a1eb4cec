import type { QueryClient } from "@tanstack/react-query";
import { createContext, use } from "react";
import { createStore, type StoreApi, useStore } from "zustand";

import { type Api, createApi, type Scope } from "../../api/client";
import type { Preview, ProjectFile } from "../../api/types";
import type { Draft } from "./Draft";

export const resultTabs = [
  "Results",
  "Profile",
  "Chart",
  "States",
  "Periods",
  "Preview",
  "Columns",
  "Diff",
  "Tests",
  "Log",
  "History",
] as const;
export const settingsTabs = [
  "Variables",
  "Connections",
  "Macros",
  "Extensions",
  "Discovery",
] as const;

/** Saving the files takes one change back, or makes it again. */
export interface Step {
  files: ProjectFile[];
  /** The canvas on which the change was made. */
  parent?: string;
  /** Typing in one file makes one step, however often it was saved. */
  typedIn?: string;
}

/** A file, and perhaps a position in it. Both numbers count from 1. */
export interface Place {
  path: string;
  line?: number;
  column?: number;
}

export interface PreviewState {
  node: string;
  status: "running" | "ancestors" | "done";
  /** Of each input; null for all. */
  rows: number | null;
  result?: Preview;
  error?: Error;
}

/** What this page knows and the server does not. The server's state is in the query cache. */
export interface WorkspaceState {
  api: Api;
  /** The use of a component whose inside the canvas shows. */
  parent?: string;
  selected: string[];
  /** For an entry with `for_each`, the member that was last chosen or opened. */
  members: Map<string, string>;
  /** A node that the canvas should bring into view. */
  reveal?: { node: string };
  editing: boolean;
  /** Where the code editor should put the focus, and perhaps its cursor. */
  editorTarget?: { line?: number; column?: number };
  /** The text in the code editor, saved or not. */
  openCode?: { node: string; getText: () => string };
  resultTab: (typeof resultTabs)[number];
  resultsHidden: boolean;
  /** The column whose path the canvas shows. */
  traced?: { node: string; output: string; column: string };
  settingsTab?: (typeof settingsTabs)[number];
  /** What the settings show under Macros. */
  macro?: Place;
  previewRows: number | null;
  preview?: PreviewState;
  /** Edits of the flow whose outcome the page does not show yet. */
  editsUnderWay: number;
  undo: Step[];
  redo: Step[];
  offline: boolean;
}

export interface Access {
  canEdit: boolean;
  canRun: boolean;
}

const fullAccess = { canEdit: true, canRun: true };

/** A field of the inspector, whose text is saved only on Enter or when it is left. */
export interface TypedField {
  isUnsaved: () => boolean;
  /** Says whether the field's text is now saved. */
  save: () => Promise<boolean>;
}

/** The flow editor's state for one branch. */
export interface Workspace extends Access {
  store: StoreApi<WorkspaceState>;
  queries: QueryClient;
  /** By path. One with unsaved text outlives its editor. */
  drafts: Map<string, Draft>;
  /** Those that are on the page. */
  fields: Set<TypedField>;
  /** While the page is being closed or reloaded, its requests have to outlive it. */
  isClosing?: boolean;
  /** Ends when every change that was asked for so far has been answered. */
  queue: Promise<unknown>;
  /** The same for edits of the flow alone: a preview needs those, and brings its own code. */
  flowEdits?: Promise<unknown>;
  previewing?: AbortController;
}

export function createWorkspace(
  queries: QueryClient,
  scope: Scope,
  access: Access = fullAccess,
): Workspace {
  const store = createStore<WorkspaceState>(() => ({
    api: createApi(scope),
    selected: [],
    members: new Map(),
    editing: false,
    resultTab: "Results",
    resultsHidden: false,
    previewRows: 1000,
    editsUnderWay: 0,
    undo: [],
    redo: [],
    offline: false,
  }));
  return {
    ...access,
    store,
    queries,
    drafts: new Map(),
    fields: new Set(),
    queue: Promise.resolve(),
  };
}

/** The paths of the files whose typed text has not reached the server. */
export const unsavedFiles = ({ drafts }: Workspace) =>
  [...drafts].filter(([, draft]) => draft.getStatus() !== "saved").map(([path]) => path);

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace() {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("This component belongs inside a FlowEditor.");
  return workspace;
}

export function useWorkspaceState<T>(select: (state: WorkspaceState) => T) {
  return useStore(useWorkspace().store, select);
}

export const useApi = () => useWorkspaceState((state) => state.api);

/** A path is shown only beside its explanation. */
export const useTraced = () =>
  useWorkspaceState(({ traced, resultTab, selected: [id], members }) =>
    resultTab === "Columns" && id && (members.get(id) ?? id) === traced?.node ? traced : undefined,
  );

export function parentOf(node: string) {
  return node.includes("/") ? node.slice(0, node.lastIndexOf("/")) : undefined;
}

export const localName = (node: string) => node.slice(node.lastIndexOf("/") + 1);

export function openCanvas({ store }: Workspace, parent: string | undefined) {
  if (store.getState().parent !== parent) store.setState({ parent, selected: [] });
}

/** The canvas that holds the use of a component. An entry with `for_each` has no canvas. */
export function canvasAround({ store }: Workspace, use: string) {
  const outer = parentOf(use);
  return outer !== undefined && store.getState().members.has(outer) ? parentOf(outer) : outer;
}

/** A node that is given as its own member has no `for_each`, or has it no longer. */
export function chooseMember({ store }: Workspace, entry: string, member: string) {
  const members = new Map(store.getState().members);
  if (member === entry) members.delete(entry);
  else members.set(entry, member);
  store.setState({ members });
}

export function showMacro({ store }: Workspace, macro: Place) {
  store.setState({ settingsTab: "Macros", macro });
}

export function editCode({ store }: Workspace, line?: number, column?: number) {
  store.setState({ editing: true, editorTarget: { line, column } });
}

export function showResults({ store }: Workspace, resultTab: WorkspaceState["resultTab"]) {
  store.setState({ resultTab, resultsHidden: false });
}
