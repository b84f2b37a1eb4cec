import type { Canvas, Edit, FlowNode, Point, Source } from "../../api/types";
import { languageOf } from "../languages";
import { edit } from "../state/edits";
import { showNode } from "../state/navigation";
import { currentCanvas } from "../state/queries";
import { localName, type Workspace } from "../state/workspace";
import { componentOutputs, newPort } from "./elements";
import { arrange, type Positions, positionsOf, rounded } from "./layout";

export type NewNode = Omit<Extract<Edit, { op: "add_node" }>, "op" | "parent" | "position">;

/** The moves, and one for every node without a position, which would otherwise jump. */
export function pinned(workspace: Workspace, moved: Positions = new Map()): Edit[] {
  const nodes = currentCanvas(workspace)?.nodes ?? [];
  const computed = positionsOf(nodes);
  return nodes.flatMap(({ id, position }) => {
    const point = moved.get(id) ?? (position ? undefined : computed.get(id));
    return point ? { op: "move", node: id, position: rounded(point) } : [];
  });
}

export const moveNodes = (workspace: Workspace, moved: Positions) =>
  edit(workspace, pinned(workspace, moved));

export const arrangeNodes = (workspace: Workspace) =>
  moveNodes(workspace, arrange(currentCanvas(workspace)?.nodes ?? []));

export async function addNode(workspace: Workspace, node: NewNode, position: Point) {
  const { parent } = workspace.store.getState();
  const add: Edit = { op: "add_node", ...node, parent, position: rounded(position) };
  await edit(workspace, [...pinned(workspace), add], ({ added: [id] }) => {
    if (id) showNode(workspace, id);
  });
}

export const removal = (node: string): Edit => ({ op: "remove_node", node });

/** Among others, a discovered data file is left out: it goes with the last node that names it. */
export function removals(nodes: FlowNode[]) {
  const removable = nodes.filter(({ kind, unlisted }) => kind !== "source" || !unlisted);
  return (removable.length > 0 ? removable : nodes).map(({ id }) => removal(id));
}

/** A name for a new port, after what is connected to it. */
function portName(canvas: Canvas | undefined, target: string, from: Source) {
  const node = canvas?.nodes.find(({ id }) => id === target);
  // The code that a Python, R or JavaScript node starts with takes this argument.
  if (node && languageOf(node) && node.inputs.length === 0) return "source";
  const ports = target === componentOutputs ? canvas?.outputs : node?.inputs;
  const taken = new Set(ports?.map(({ name }) => name.toLowerCase()));
  const stem = localName(from.node ?? from.output).replace(/\W|^(?=\d)/g, "_");
  let name = stem;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}_${count}`;
  return name;
}

/** Connects an input of a node or an output of the component; without `from`, disconnects it. */
export function wiring(workspace: Workspace, target: string, port: string, from?: Source): Edit {
  const name = port === newPort && from ? portName(currentCanvas(workspace), target, from) : port;
  return target === componentOutputs
    ? { op: "set_output", parent: workspace.store.getState().parent ?? "", name, from }
    : { op: "connect", node: target, input: name, from };
}
