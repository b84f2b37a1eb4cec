import { expect, test } from "vitest";

import type { FlowNode } from "../../api/types";
import { arrange, card, gap, heightOf, positionsOf } from "./layout";

function node(id: string, upstream: string[]): FlowNode {
  const inputs = upstream.map((from) => ({ name: from, from: { node: from, output: "result" } }));
  return {
    id,
    label: "",
    kind: "sql",
    role: "transform",
    inputs,
    outputs: [],
    state: "new",
    reason: "",
    problems: [],
  };
}

const braid = (count: number) =>
  Array.from({ length: count }, (_, n) =>
    node(
      `n${n}`,
      [n - 5, n - 7].filter((m) => m >= 0).map((m) => `n${m}`),
    ),
  );

test.each([30, 300])("%i nodes go left to right, and none covers another", (count) => {
  const nodes = braid(count);
  const positions = arrange(nodes);
  const at = (id = "") => positions.get(id) ?? { x: NaN, y: NaN };
  for (const each of nodes) {
    const { x, y } = at(each.id);
    for (const { from } of each.inputs) expect(at(from?.node).x + card.width).toBeLessThan(x);
    const covered = nodes.filter(
      ({ id }) => at(id).x === x && at(id).y >= y && at(id).y < y + heightOf(each),
    );
    expect(covered).toEqual([each]);
  }
});

test.each([0, 300])("a cycle and an id such as constructor are placed among %i nodes", (count) => {
  const nodes = [...braid(count), node("constructor", ["b"]), node("b", ["constructor", "gone"])];
  const points = [...arrange(nodes).values()];
  expect(points.filter(({ x, y }) => Number.isFinite(x + y))).toHaveLength(count + 2);
});

test("a node without a position goes below those that have one", () => {
  const placed = { ...node("a", []), position: { x: 50, y: 500 } };
  const positions = positionsOf([placed, node("b", ["a"])]);
  expect(positions.get("a")).toEqual(placed.position);
  expect(positions.get("b")?.y).toBeGreaterThan(500 + heightOf(placed));
});

test("a discovered node goes beside the placed node that it is wired to, and covers none", () => {
  const found = (id: string, upstream: string[]) => ({ ...node(id, upstream), unlisted: true });
  const model = { ...found("model", ["old", "data"]), position: { x: 224, y: 0 } };
  const old = { ...found("old", []), position: { x: 0, y: 0 } };
  const positions = positionsOf([model, old, found("data", []), found("report", ["model"])]);
  expect(positions.get("report")).toEqual({ x: 448, y: 0 });
  expect(positions.get("data")?.x).toBe(0);
  expect(positions.get("data")?.y).toBeGreaterThan(heightOf(old));
});

test("a node goes right of what its rules read, unless that would turn a wire around", () => {
  const paid = { ...node("paid", ["orders"]), refers_to: ["customers", "report"] };
  const report = node("report", ["paid", "customers"]);
  const positions = arrange([paid, report, node("orders", []), node("customers", [])]);
  const columnOf = (id: string) => (positions.get(id)?.x ?? NaN) / (card.width + gap.x);
  expect(["orders", "customers", "paid", "report"].map(columnOf)).toEqual([0, 0, 1, 2]);
});
