import { type Edge, type Node, Position } from "@xyflow/react";

import type { Canvas, FlowNode, Point, Source } from "../../api/types";
import { plural } from "../../ui/format";
import { computedOf, statusOf, statusText, titleOf } from "../labels";
import { localName } from "../state/workspace";
import { card, gap, heightOf, heightWithPorts, type Positions } from "./layout";

// No name of the user's can have a colon or be a plus sign.
export const componentInputs = ":inputs";
export const componentOutputs = ":outputs";
export const newPort = "+";
/** Where the links from the nodes that a card's rules read arrive. */
export const rulesPort = ":rules";

export type Ports = {
  inputs: string[];
  outputs: string[];
};

/** `columns` are those of its own that lie on the path that is shown. */
export type CardElement = Node<{ node: FlowNode; columns?: string[] } & Ports, "card">;
export type BoundaryElement = Node<{ title: string } & Ports, "boundary">;
export type Element = CardElement | BoundaryElement;
/** A line that follows from the code, so it cannot be selected or deleted. */
export type ImpliedEdge = Edge<{ title: string }, "implied">;

const handleSize = 10;

function geometry({ inputs, outputs }: Ports, position: Point, height: number, refers = false) {
  const handle = (type: "source" | "target") => (id: string, index: number) => ({
    id,
    type,
    position: type === "source" ? Position.Right : Position.Left,
    x: (type === "source" ? card.width : 0) - handleSize / 2,
    y: card.header + (index + 0.5) * card.port - handleSize / 2,
    width: handleSize,
    height: handleSize,
  });
  const size = { width: card.width, height };
  const handles = [...inputs.map(handle("target")), ...outputs.map(handle("source"))];
  if (refers) {
    handles.push({ ...handle("target")(rulesPort, 0), y: (card.header - handleSize) / 2 });
  }
  return { position, ...size, measured: size, handles };
}

function spokenName(node: FlowNode) {
  const table = node.table ? `, accumulates (${node.table})` : "";
  const members = node.members ? `, ${plural(node.members.length, "member")}` : "";
  const name = `${titleOf(node)} (${node.id})${members}${table}, ${statusText(statusOf(node))}`;
  const computed = computedOf(node);
  return computed ? `${name}, last computed ${computed}` : name;
}

const cards = new WeakMap<FlowNode, CardElement>();

/** A node that has not changed gives the same element, so that React Flow leaves it alone. */
function toCard(node: FlowNode, position: Point): CardElement {
  const known = cards.get(node);
  if (known?.position.x === position.x && known.position.y === position.y) return known;
  const ports = {
    inputs: [...node.inputs.map(({ name }) => name), ...(node.takes_any_input ? [newPort] : [])],
    outputs: node.outputs.map(({ name }) => name),
  };
  const element: CardElement = {
    id: node.id,
    type: "card",
    data: { node, ...ports },
    ariaLabel: spokenName(node),
    ...geometry(ports, position, heightOf(node), node.refers_to !== undefined),
  };
  cards.set(node, element);
  return element;
}

function toBoundary(id: string, title: string, ports: Ports, position: Point): BoundaryElement {
  const height = heightWithPorts(ports.inputs.length + ports.outputs.length) - card.footer + 10;
  return {
    id,
    type: "boundary",
    data: { title, ...ports },
    draggable: false,
    selectable: false,
    focusable: false,
    ...geometry(ports, position, height),
  };
}

export function toElements(canvas: Canvas, positions: Positions, inComponent: boolean): Element[] {
  const elements = canvas.nodes.map((n) => toCard(n, positions.get(n.id) ?? { x: 0, y: 0 }));
  if (!inComponent) return elements;
  const points = elements.length > 0 ? [...positions.values()] : [{ x: 0, y: 0 }];
  const xs = points.map(({ x }) => x);
  const y = Math.min(...points.map((point) => point.y));
  // Level with the furthest node that reads an input, so that the longest wire is straight.
  const [furthest] = elements
    .filter(({ data }) => data.node.inputs.some(({ from }) => from && !from.node))
    .sort((a, b) => b.position.x - a.position.x);
  const step = card.width + gap.x;
  const given = { inputs: [], outputs: canvas.inputs };
  const taken = { inputs: [...canvas.outputs.map(({ name }) => name), newPort], outputs: [] };
  return [
    toBoundary(componentInputs, "Component inputs", given, {
      x: Math.min(...xs) - step,
      y: furthest?.position.y ?? y,
    }),
    ...elements,
    toBoundary(componentOutputs, "Component outputs", taken, { x: Math.max(...xs) + step, y }),
  ];
}

const implied = (className: string, title: string) =>
  ({ type: "implied", selectable: false, className, data: { title } }) as const;

function whyInferred(target: string, name: string) {
  return `${localName(target)} reads ${name} because its code names it. Change the code to remove this wire, or connect another node in its place.`;
}

/** From each node that a rule reads to the node that has the rule. No rows pass along them. */
export function toRuleLinks({ nodes }: Canvas): Edge[] {
  const firstOutputs = new Map(nodes.map(({ id, outputs }) => [id, outputs[0]?.name]));
  return nodes.flatMap(({ id, refers_to = [] }) =>
    refers_to.flatMap((source) => {
      const sourceHandle = firstOutputs.get(source);
      if (sourceHandle === undefined) return [];
      const title = `A rule of ${localName(id)} refers to ${localName(source)}`;
      return {
        id: `${id} ${rulesPort} ${source}`,
        source,
        sourceHandle,
        target: id,
        targetHandle: rulesPort,
        ariaLabel: title,
        ...implied("rule-link", title),
      };
    }),
  );
}

/** A wire from a port that does not exist is left out; its node has a problem that says so. */
export function toWires(canvas: Canvas): Edge[] {
  const outputs = new Map(canvas.nodes.map((node) => [node.id, node.outputs.map((o) => o.name)]));
  outputs.set(componentInputs, canvas.inputs);
  const targets = [...canvas.nodes, { id: componentOutputs, inputs: canvas.outputs }];
  return targets.flatMap(({ id, inputs }) =>
    inputs.flatMap(({ name, from, inferred }) => {
      const source = from?.node ?? componentInputs;
      if (!from || !outputs.get(source)?.includes(from.output)) return [];
      return {
        id: `${id} ${name}`,
        source,
        sourceHandle: from.output,
        target: id,
        targetHandle: name,
        ariaLabel: `From ${source}.${from.output} to ${id}.${name}${inferred ? ", inferred" : ""}`,
        ...(inferred && implied("inferred", whyInferred(id, name))),
      };
    }),
  );
}

export function toSource(node: string, output: string): Source {
  return node === componentInputs ? { output } : { node, output };
}
