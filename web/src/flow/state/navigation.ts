import type { Definition, FlowNode } from "../../api/types";
import { currentCanvas, memberIdOf } from "./queries";
import { chooseMember, openCanvas, parentOf, showMacro, type Workspace } from "./workspace";

/** Selects a node on whichever canvas it is. For a member of `for_each`, that is its entry. */
export function showNode(workspace: Workspace, id: string) {
  let node = id;
  for (const entry of currentCanvas(workspace)?.nodes ?? []) {
    const member = (entry.members ?? [entry.id]).find(
      (each) => id === each || id.startsWith(`${each}/`),
    );
    if (member) chooseMember(workspace, entry.id, member);
    if (member === id) node = entry.id;
  }
  workspace.store.setState({ parent: parentOf(node), selected: [node], reveal: { node } });
}

/** With `for_each`, it opens the chosen member. */
export function openComponent(workspace: Workspace, { id }: FlowNode) {
  const member = memberIdOf(workspace, id);
  chooseMember(workspace, id, member);
  openCanvas(workspace, member);
}

export function showDefinition(workspace: Workspace, { node, path, line }: Definition) {
  if (path !== undefined) showMacro(workspace, { path, line });
  if (node === undefined) return;
  // What defines a data file's node is its settings, and not the built-in code that reads it.
  const target = currentCanvas(workspace)?.nodes.find(({ id }) => id === node);
  if (target?.kind === "source") workspace.store.setState({ editing: false });
  showNode(workspace, node);
}
