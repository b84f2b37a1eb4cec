import { body } from "../../api/client";
import { saveFields } from "./edits";
import { entryIdOf, forNode, memberIdOf } from "./queries";
import { endOfRun, startRun } from "./runs";
import { type PreviewState, showResults, type Workspace } from "./workspace";

/** Only the newest preview counts. Returns a way to report on it, which lapses when it is over. */
function begin(workspace: Workspace, node: string) {
  const { store } = workspace;
  workspace.previewing?.abort();
  const { signal } = (workspace.previewing = new AbortController());
  const rows = store.getState().previewRows;
  function report(state: Omit<PreviewState, "node" | "rows">) {
    if (!signal.aborted) store.setState({ preview: { node, rows, ...state } });
  }
  return { signal, rows, report };
}

/** The code in the editor, if that is open on this node. */
function typedCode(workspace: Workspace, node: string) {
  const { openCode } = workspace.store.getState();
  return openCode?.node === entryIdOf(workspace, node) ? openCode.getText() : undefined;
}

export async function startPreview(workspace: Workspace, id: string) {
  if (!workspace.canEdit) return;
  const node = memberIdOf(workspace, id);
  const { api } = workspace.store.getState();
  const { signal, rows, report } = begin(workspace, node);
  const text = typedCode(workspace, node);
  report({ status: "running" });
  showResults(workspace, "Preview");
  try {
    if (!(await saveFields(workspace))) {
      if (!signal.aborted) discardPreview(workspace);
      return;
    }
    await workspace.flowEdits;
    const request = { ...forNode(node), body: { text, rows }, signal };
    report({ status: "done", result: await body(api.POST("/api/preview", request)) });
  } catch (error) {
    report({ status: "done", error: error as Error });
  }
}

export async function runAncestorsAndPreview(workspace: Workspace, node: string) {
  const before = workspace.store.getState().preview;
  const { signal, report } = begin(workspace, node);
  report({ status: "ancestors" });
  const entry = entryIdOf(workspace, node);
  const number = await startRun(workspace, { node: entry, only_ancestors: true });
  const run = number === undefined ? undefined : await endOfRun(workspace, number);
  if (signal.aborted) return;
  if (run && run.status !== "interrupted") await startPreview(workspace, node);
  else workspace.store.setState({ preview: before });
}

export function discardPreview(workspace: Workspace) {
  workspace.previewing?.abort();
  workspace.store.setState({ preview: undefined });
}
