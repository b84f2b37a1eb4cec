import { create } from "zustand";

import { body } from "../../api/client";
import type { CopiedNode, FlowNode, Point } from "../../api/types";
import { toastError } from "../../ui/Toasts";
import { edit, settle } from "../state/edits";
import { currentCanvas } from "../state/queries";
import type { Workspace } from "../state/workspace";
import { pinned } from "./actions";
import { card, gap, heightOf, positionsOf, rounded } from "./layout";

type Box = Point & { height: number };
type Copy = { node: CopiedNode; box: Box };

/**
 * The nodes as they were when they were copied. It belongs to the browser's tab, so they can be
 * pasted into a component, another branch or another flow.
 */
export const useClipboard = create<{ copies?: Promise<Copy[]> }>(() => ({}));

function boxesOf(workspace: Workspace, nodes: FlowNode[]): Box[] {
  const positions = positionsOf(currentCanvas(workspace)?.nodes ?? []);
  return nodes.map((node) => ({ x: 0, y: 0, ...positions.get(node.id), height: heightOf(node) }));
}

async function fetchCopies(workspace: Workspace, nodes: FlowNode[]): Promise<Copy[]> {
  const boxes = boxesOf(workspace, nodes);
  try {
    await settle(workspace);
    const request = { body: { nodes: nodes.map(({ id }) => id) } };
    const copied = await body(workspace.store.getState().api.POST("/api/flow/copy", request));
    return boxes.flatMap((box, index) => {
      const node = copied.nodes[index];
      return node ? { node, box } : [];
    });
  } catch (error) {
    toastError(error);
    return [];
  }
}

const overlap = (a: Box, b: Box) =>
  Math.abs(a.x - b.x) < card.width && a.y < b.y + b.height + gap.y && b.y < a.y + a.height + gap.y;

/** How far to move the boxes: so that their corner is `at`, or else down to where there is room. */
function offsetOf(boxes: Box[], taken: Box[], at?: Point): Point {
  if (at) {
    const [xs, ys] = [boxes.map(({ x }) => x), boxes.map(({ y }) => y)];
    return { x: at.x - Math.min(...xs), y: at.y - Math.min(...ys) };
  }
  let down = 0;
  const collides = (box: Box) => taken.some((other) => overlap({ ...box, y: box.y + down }, other));
  while (boxes.some(collides)) down += gap.y;
  return { x: 0, y: down };
}

async function addCopies(workspace: Workspace, copies: Copy[], at?: Point) {
  if (!workspace.canEdit || copies.length === 0) return;
  const { store } = workspace;
  const taken = boxesOf(workspace, currentCanvas(workspace)?.nodes ?? []);
  const { x, y } = offsetOf(
    copies.map(({ box }) => box),
    taken,
    at,
  );
  const nodes = copies.map(({ node, box }) => ({
    ...node,
    position: rounded({ x: box.x + x, y: box.y + y }),
  }));
  const { parent } = store.getState();
  await edit(workspace, [...pinned(workspace), { op: "paste", parent, nodes }], ({ added }) => {
    if (added[0]) store.setState({ selected: added, reveal: { node: added[0] } });
  });
}

export function copyNodes(workspace: Workspace, nodes: FlowNode[]) {
  useClipboard.setState({ copies: fetchCopies(workspace, nodes) });
}

export async function pasteNodes(workspace: Workspace, at?: Point) {
  await addCopies(workspace, (await useClipboard.getState().copies) ?? [], at);
}

/** Leaves the clipboard as it is. */
export async function duplicateNodes(workspace: Workspace, nodes: FlowNode[]) {
  if (workspace.canEdit) await addCopies(workspace, await fetchCopies(workspace, nodes));
}
