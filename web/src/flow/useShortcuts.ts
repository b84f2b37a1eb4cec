import { useEffect } from "react";

import { copyNodes, duplicateNodes, pasteNodes } from "./canvas/clipboard";
import { hasCode } from "./labels";
import { redo, saveDrafts, undo } from "./state/edits";
import { startPreview } from "./state/previews";
import { selectedNode, selectedNodes } from "./state/queries";
import { startRun } from "./state/runs";
import { editCode, unsavedFiles, useWorkspace, type Workspace } from "./state/workspace";

export const paletteSearchId = "palette-search";

/** The key that goes to each panel, and where in it the focus lands: the first that is there. */
const panels: Record<string, string[]> = {
  "/": [`#${paletteSearchId}`],
  c: [".react-flow__node.selected", ".react-flow__node[tabindex]"],
  i: [".side-panel .tab-panel :is(input, select, textarea)", ".side-panel button"],
  r: [".results-panel [role=grid]", ".results-panel [role=tab][aria-selected=true]"],
};

function focusFirst(selectors: string[]) {
  selectors.flatMap((each) => document.querySelector<HTMLElement>(each) ?? [])[0]?.focus();
}

/** Elsewhere, and over selected text, these keys keep their usual meaning. */
function clipboardAction(workspace: Workspace, key: string, target: Element) {
  if (target.closest(".results-panel") || String(getSelection() ?? "") !== "") return undefined;
  if (key === "v") return () => pasteNodes(workspace);
  const nodes = selectedNodes(workspace);
  if (nodes.length === 0) return undefined;
  if (key === "c") return () => copyNodes(workspace, nodes);
  return key === "d" ? () => duplicateNodes(workspace, nodes) : undefined;
}

function actionFor(workspace: Workspace, event: KeyboardEvent) {
  const target = event.target as Element;
  if (target.closest("[role=dialog], [role=menu]") || event.altKey) return undefined;
  const ctrl = event.ctrlKey || event.metaKey;
  const key = event.key.toLowerCase();
  const node = selectedNode(workspace);

  if (ctrl && key === "enter" && event.shiftKey) return () => startRun(workspace);
  if (ctrl && key === "enter" && node && hasCode(node))
    return () => startPreview(workspace, node.id);
  if (ctrl && key === "s") return () => saveDrafts(workspace);
  if (target.closest("input:not([type=checkbox]), textarea, .monaco-editor")) return undefined;
  if (ctrl && key === "z") return () => (event.shiftKey ? redo : undo)(workspace);
  if (ctrl && key === "y") return () => redo(workspace);
  if (ctrl) return event.shiftKey ? undefined : clipboardAction(workspace, key, target);
  if (target.closest("select")) return undefined;
  const panel = panels[key];
  if (panel) return () => focusFirst(panel);
  if (key === "e" && node && hasCode(node)) return () => editCode(workspace);
  return undefined;
}

export function runShortcut(workspace: Workspace, event: KeyboardEvent) {
  const action = actionFor(workspace, event);
  if (!action) return;
  event.preventDefault();
  void action();
}

/** The browser still asks, since the server may refuse what is sent. */
function saveOnLeaving(workspace: Workspace, event: BeforeUnloadEvent) {
  const fields = [...workspace.fields].filter((field) => field.isUnsaved());
  if (fields.length + unsavedFiles(workspace).length === 0) return;
  workspace.isClosing = true;
  void Promise.all(fields.map((field) => field.save())).then(() => (workspace.isClosing = false));
  saveDrafts(workspace);
  event.preventDefault();
}

/** The keys that work anywhere on the page, and the guard against closing it with unsaved text. */
export function useShortcuts() {
  const workspace = useWorkspace();
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => runShortcut(workspace, event);
    const onLeave = (event: BeforeUnloadEvent) => saveOnLeaving(workspace, event);
    addEventListener("keydown", onKeyDown);
    addEventListener("beforeunload", onLeave);
    return () => {
      removeEventListener("keydown", onKeyDown);
      removeEventListener("beforeunload", onLeave);
    };
  }, [workspace]);
}
