import { type Api, ApiError, body, isConflict } from "../../api/client";
import type { Canvas, Edit, NodeDetails, ProjectFile, Saved } from "../../api/types";
import { toast, toastError } from "../../ui/Toasts";
import { Draft, type Revision } from "./Draft";
import { currentCanvas, refresh } from "./queries";
import { openCanvas, type Step, type Workspace, type WorkspaceState } from "./workspace";

const mostSteps = 200;

/** Sends one change at a time, so that each carries the version that the one before it made. */
function enqueue<T>(workspace: Workspace, change: (api: Api) => Promise<T>) {
  const { api } = workspace.store.getState();
  const answer = workspace.queue.then(() => change(api));
  workspace.queue = answer.catch(() => undefined);
  return answer;
}

/** A preview and the selection stay with their node, and do not pass to a new one with its id. */
function followIds({ preview, selected }: WorkspaceState, { added, renamed }: Saved) {
  if (added.length + renamed.length === 0) return {};
  const now = (id: string) => renamed.reduce((old, { from, to }) => (old === from ? to : old), id);
  const node = preview && now(preview.node);
  const isKept = node !== undefined && !added.includes(node);
  return {
    selected: selected.map(now),
    preview: preview && isKept ? { ...preview, node } : undefined,
  };
}

/** Answers that were on their way describe the files as they were, so they are dropped. */
async function adopt({ queries, store, drafts }: Workspace, api: Api, saved: Saved) {
  // What was typed into a file goes with the file, since no editor could reach it again.
  for (const file of saved.undo) if (file.version === "") drafts.delete(file.path);
  store.setState((state) => followIds(state, saved));
  await queries.cancelQueries({ queryKey: [api.scope, "canvas"] });
  await queries.cancelQueries({ queryKey: [api.scope, "node"] });
  queries.setQueriesData<Canvas>(
    { queryKey: [api.scope, "canvas"] },
    (canvas) => canvas && { ...canvas, version: saved.version },
  );
}

function remember({ store }: Workspace, step: Step) {
  if (step.files.length === 0) return;
  const { undo } = store.getState();
  const last = undo.at(-1);
  if (step.typedIn !== undefined && last?.typedIn === step.typedIn) {
    const files = step.files.map((file) => ({ ...file, text: last.files[0]?.text ?? file.text }));
    store.setState({ undo: [...undo.slice(0, -1), { ...step, files }], redo: [] });
  } else {
    store.setState({ undo: [...undo.slice(1 - mostSteps), step], redo: [] });
  }
}

export function saveDrafts({ drafts }: Workspace) {
  for (const draft of drafts.values()) void draft.save();
}

/** Says whether all that is typed in the inspector is saved, and warns if it is not. */
export async function saveFields({ fields }: Workspace) {
  const saved = (await Promise.all([...fields].map((field) => field.save()))).every(Boolean);
  if (!saved) {
    toast("warning", "A setting is not saved, so nothing ran. Press Enter in it, or Escape.");
  }
  return saved;
}

/** Ends when everything typed or edited so far has reached the server. */
export async function settle(workspace: Workspace) {
  await Promise.all([...workspace.drafts.values()].map((draft) => draft.save()));
  await workspace.queue;
}

/**
 * Makes all of the edits or none, and ends when the page shows the outcome. Throws if refused.
 * Then `select` chooses what the edits made, unless the user has chosen something since the save.
 */
export async function applyEdits(workspace: Workspace, edits: Edit[], select?: Select) {
  const { parent } = workspace.store.getState();
  const seen = currentCanvas(workspace)?.version;
  const onlyMoves = edits.every(({ op }) => op === "move");
  const count = (step: number) =>
    workspace.store.setState(({ editsUnderWay }) => ({ editsUnderWay: editsUnderWay + step }));
  saveDrafts(workspace);
  count(1);
  let outcome: { saved: Saved; selected: string[] };
  try {
    const answer = enqueue(workspace, async (api) => {
      const version = onlyMoves ? undefined : (currentCanvas(workspace)?.version ?? seen);
      const request = { body: { version, edits }, keepalive: workspace.isClosing };
      const saved = await body(api.POST("/api/flow/edits", request));
      await adopt(workspace, api, saved);
      remember(workspace, { files: saved.undo, parent });
      return { saved, selected: workspace.store.getState().selected };
    });
    workspace.flowEdits = workspace.queue;
    outcome = await answer;
  } catch (error) {
    if (!isConflict(error)) throw error;
    const message = "The flow was changed elsewhere, so this edit was not saved. It is reloaded.";
    throw new ApiError(message, 409);
  } finally {
    await refresh(workspace).finally(() => count(-1));
  }
  if (workspace.store.getState().selected === outcome.selected) select?.(outcome.saved);
}

type Select = (saved: Saved) => void;

/** As applyEdits, but a refusal is shown as a toast. Says whether the edits were made. */
export const edit = (workspace: Workspace, edits: Edit[], select?: Select) =>
  succeeds(applyEdits(workspace, edits, select));

/** Says whether a change was made, and shows its refusal as a toast. */
export async function succeeds(change: Promise<unknown>) {
  try {
    await change;
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}

/** Returns the file's new version. */
async function saveCode(workspace: Workspace, file: ProjectFile & { text: string }) {
  const { parent } = workspace.store.getState();
  try {
    return await enqueue(workspace, async (api) => {
      const saved = await body(api.PUT("/api/files", { body: { files: [file] } }));
      const version = saved.undo.find(({ path }) => path === file.path)?.version ?? file.version;
      await adopt(workspace, api, saved);
      workspace.queries.setQueriesData<NodeDetails>({ queryKey: [api.scope, "node"] }, (node) =>
        node?.code?.path === file.path
          ? { ...node, code: { ...node.code, text: file.text, version } }
          : undefined,
      );
      const fileKey = [api.scope, "project", "file", file.path];
      await workspace.queries.cancelQueries({ queryKey: fileKey });
      workspace.queries.setQueriesData({ queryKey: fileKey }, { text: file.text, version });
      remember(workspace, { files: saved.undo, parent, typedIn: file.path });
      return version;
    });
  } finally {
    void refresh(workspace);
  }
}

/** As one step of Undo. Ends when the page shows the outcome, and throws if refused. */
async function changeFile(workspace: Workspace, change: (api: Api) => Promise<ProjectFile>) {
  const { parent } = workspace.store.getState();
  await settle(workspace);
  await enqueue(workspace, async (api) => {
    const saved = await body(api.PUT("/api/files", { body: { files: [await change(api)] } }));
    await adopt(workspace, api, saved);
    remember(workspace, { files: saved.undo, parent });
  });
  await refresh(workspace);
}

export const addFile = (workspace: Workspace, path: string, text: string) =>
  changeFile(workspace, async () => ({ path, text, version: "" }));

export const removeFile = (workspace: Workspace, path: string) =>
  changeFile(workspace, async (api) => {
    const { version } = await body(api.GET("/api/files", { params: { query: { path } } }));
    return { path, text: null, version };
  });

/** The draft of a file: the one that still has unsaved text, or else a new one. */
export function openDraft(workspace: Workspace, path: string, disk: Revision) {
  const kept = workspace.drafts.get(path);
  if (kept && kept.getStatus() !== "saved") return kept;
  const draft = new Draft(disk, (revision) => saveCode(workspace, { path, ...revision }));
  workspace.drafts.set(path, draft);
  return draft;
}

async function travel(workspace: Workspace, from: "undo" | "redo") {
  const { store } = workspace;
  const to = from === "undo" ? "redo" : "undo";
  saveDrafts(workspace);
  try {
    await enqueue(workspace, async (api) => {
      const step = store.getState()[from].at(-1);
      if (!step) return;
      openCanvas(workspace, step.parent);
      const saved = await body(api.PUT("/api/files", { body: { files: step.files } }));
      await adopt(workspace, api, saved);
      store.setState((state) => ({
        [from]: state[from].slice(0, -1),
        [to]: [...state[to], { files: saved.undo, parent: step.parent }],
      }));
    });
  } catch (error) {
    if (isConflict(error)) {
      store.setState({ [from]: [] });
      toast("error", `A file was changed elsewhere since, so there is nothing safe to ${from}.`);
    } else {
      toastError(error);
    }
  }
  await refresh(workspace);
}

export const undo = (workspace: Workspace) => travel(workspace, "undo");
export const redo = (workspace: Workspace) => travel(workspace, "redo");
