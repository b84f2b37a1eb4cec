import { Graph, layout } from "@dagrejs/dagre";

import type { FlowNode, Point } from "../../api/types";

// Cards have a size that follows from their ports, so that nothing has to be measured.
export const card = { width: 180, header: 44, port: 18, footer: 30 };
export const gap = { x: 44, y: 24 };

export const heightWithPorts = (ports: number) => card.header + ports * card.port + card.footer;

export function heightOf({ inputs, outputs, takes_any_input }: FlowNode) {
  return heightWithPorts(Math.max(1, inputs.length + (takes_any_input ? 1 : 0), outputs.length));
}

export type Positions = Map<string, Point>;

const upstreamOf = (node: FlowNode) => node.inputs.flatMap(({ from }) => from?.node ?? []);

/** Dagre knows nothing of ports. Below zero, most wires would cross on their way into them. */
function portsAgree(nodes: FlowNode[], levelOf: (id?: string) => number | undefined) {
  let votes = 0;
  for (const node of nodes) {
    const levels = node.inputs.flatMap(({ from }) => (from && levelOf(from.node)) ?? []);
    levels.forEach((level, index) => (votes += Math.sign(level - (levels[index - 1] ?? level))));
  }
  return votes;
}

// Beyond this, dagre holds the page up for a large part of a second at every new wire.
const mostForDagre = 100;

let lastArranged = { shape: "", positions: new Map() as Positions };

/** Left to right, by the wires among these nodes. A change of state alone costs nothing. */
export function arrange(nodes: FlowNode[]): Positions {
  const shape = JSON.stringify(
    nodes.map((node) => [node.id, heightOf(node), node.inputs, node.refers_to]),
  );
  if (shape !== lastArranged.shape) {
    const positions = nodes.length > mostForDagre ? packInColumns(nodes) : arrangeWithDagre(nodes);
    lastArranged = { shape, positions };
  }
  return lastArranged.positions;
}

/** The links of rules that can go left to right as wires do. A rule may also read a descendant. */
function forwardRuleLinks(nodes: FlowNode[]) {
  const before = new Map(nodes.map((node) => [node.id, upstreamOf(node)]));
  const links: [string, string][] = [];
  for (const { id, refers_to = [] } of nodes) {
    for (const other of refers_to) {
      const ancestors = new Set([other]);
      for (const each of ancestors) before.get(each)?.forEach((next) => ancestors.add(next));
      if (ancestors.has(id)) continue;
      before.get(id)?.push(other);
      links.push([other, id]);
    }
  }
  return links;
}

function arrangeWithDagre(nodes: FlowNode[]) {
  // The graph keeps its nodes in plain objects, where an id such as "constructor" is not safe.
  const keys = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const graph = new Graph();

  graph.setGraph({ rankdir: "LR", ranksep: gap.x, nodesep: gap.y });
  nodes.forEach((node, index) => {
    graph.setNode(`n${index}`, { width: card.width, height: heightOf(node) });
  });
  nodes.forEach((node, index) => {
    for (const upstream of upstreamOf(node)) {
      const key = keys.get(upstream);
      if (key) graph.setEdge(key, `n${index}`, {});
    }
    // The wires from a component's inputs need room between the cards too.
    if (node.inputs.some(({ from }) => from && !from.node)) {
      graph
        .setNode("inputs", { width: 0, height: 0 })
        .setEdge("inputs", `n${index}`, { width: 1, height: card.header * 2, labelpos: "c" });
    }
  });
  for (const [from, to] of forwardRuleLinks(nodes)) {
    const [source, target] = [keys.get(from), keys.get(to)];
    if (source && target) graph.setEdge(source, target, {});
  }
  if (nodes.length > 0) layout(graph);

  const centreOf = (id?: string) =>
    graph.node(id === undefined ? "inputs" : (keys.get(id) ?? "")) as Point | undefined;
  const upsideDown = portsAgree(nodes, (id) => centreOf(id)?.y) < 0;
  const positions: Positions = new Map();
  for (const node of nodes) {
    const { x, y } = centreOf(node.id) ?? { x: 0, y: 0 };
    const middle = upsideDown ? (graph.graph().height ?? 0) - y : y;
    positions.set(node.id, rounded({ x: x - card.width / 2, y: middle - heightOf(node) / 2 }));
  }
  return positions;
}

/** A column for each depth, in which a node sits as near as it can to those that it reads. */
function packInColumns(nodes: FlowNode[]) {
  const ids = new Set(nodes.map(({ id }) => id));
  const positions: Positions = new Map();
  const isReady = (node: FlowNode) =>
    upstreamOf(node).every((id) => positions.has(id) || !ids.has(id));
  function wantedLevel(node: FlowNode) {
    const levels = upstreamOf(node).flatMap((id) => positions.get(id)?.y ?? []);
    return levels.length > 0 ? Math.min(...levels) : 0;
  }

  let waiting = nodes;
  for (let x = 0; waiting.length > 0; x += card.width + gap.x) {
    const ready = waiting.filter(isReady);
    // In a cycle no node is ready, so one goes first.
    const column = (ready.length > 0 ? ready : waiting.slice(0, 1))
      .map((node) => ({ node, wanted: wantedLevel(node) }))
      .sort((a, b) => a.wanted - b.wanted);
    let free = 0;
    for (const { node, wanted } of column) {
      const y = Math.max(free, Math.min(wanted, free + heightOf(node)));
      positions.set(node.id, { x, y });
      free = y + heightOf(node) + gap.y;
    }
    waiting = waiting.filter(({ id }) => !positions.has(id));
  }
  return positions;
}

export const rounded = ({ x, y }: Point) => ({ x: Math.round(x), y: Math.round(y) });

/** Right of the placed nodes that it reads, or else left of those that read it. */
function besideNeighbours(node: FlowNode, nodes: FlowNode[], positions: Positions) {
  const placed = (ids: string[]) =>
    ids.flatMap((id) => positions.get(id) ?? []).sort((a, b) => a.x - b.x);
  const step = card.width + gap.x;
  const input = placed(upstreamOf(node)).at(-1);
  if (input) return { x: input.x + step, y: input.y };
  const readers = nodes.filter((other) => upstreamOf(other).includes(node.id));
  const [reader] = placed(readers.map(({ id }) => id));
  return reader && { x: reader.x - step, y: reader.y };
}

// More than these are a flow of their own, which is better arranged as a whole.
const mostNewcomers = 8;

/**
 * A node's own position, or else a computed one. A few newly discovered nodes go beside the nodes
 * that they are wired to. Any others go below all that have a place.
 */
export function positionsOf(nodes: FlowNode[]): Positions {
  const positions: Positions = new Map();
  for (const { id, position } of nodes) if (position) positions.set(id, position);
  const newcomers = nodes.filter(({ position, unlisted }) => unlisted && !position);
  for (const node of newcomers.length <= mostNewcomers ? newcomers : []) {
    const wanted = besideNeighbours(node, nodes, positions);
    if (wanted) positions.set(node.id, spotAmong(nodes, positions, wanted, heightOf(node)));
  }

  let left = Infinity;
  let bottom = -Infinity;
  for (const node of nodes) {
    const point = positions.get(node.id);
    if (!point) continue;
    left = Math.min(left, point.x);
    bottom = Math.max(bottom, point.y + heightOf(node));
  }
  const origin = positions.size > 0 ? { x: left, y: bottom + 2 * gap.y } : { x: 0, y: 0 };
  for (const [id, { x, y }] of arrange(nodes.filter(({ id }) => !positions.has(id)))) {
    positions.set(id, { x: origin.x + x, y: origin.y + y });
  }
  return positions;
}

/** The first place at or below `wanted` where a new card covers no other. */
export const freeSpot = (nodes: FlowNode[], wanted: Point) =>
  spotAmong(nodes, positionsOf(nodes), wanted, heightWithPorts(2));

function spotAmong(nodes: FlowNode[], positions: Positions, wanted: Point, ownHeight: number) {
  const spot = rounded(wanted);
  const inColumn = nodes
    .flatMap((node) => {
      const point = positions.get(node.id);
      return point ? { ...point, height: heightOf(node) } : [];
    })
    .filter(({ x }) => Math.abs(x - spot.x) < card.width + gap.y)
    .sort((a, b) => a.y - b.y);
  for (const { y, height } of inColumn) {
    const overlaps = y < spot.y + ownHeight && spot.y < y + height + gap.y;
    if (overlaps) spot.y = y + height + gap.y;
  }
  return spot;
}

/** The node and all that read from it: a wire from one of these into it would be a cycle. */
export function selfAndDescendants(nodes: FlowNode[], id: string) {
  const readers = new Map<string, string[]>();
  for (const node of nodes) {
    for (const upstream of upstreamOf(node)) {
      readers.set(upstream, [...(readers.get(upstream) ?? []), node.id]);
    }
  }
  const found = new Set([id]);
  for (const each of found) readers.get(each)?.forEach((reader) => found.add(reader));
  return found;
}
