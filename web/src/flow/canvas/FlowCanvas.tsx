import {
  Background,
  type Connection,
  type Edge,
  MiniMap,
  type OnEdgesChange,
  type OnNodesChange,
  ReactFlow,
} from "@xyflow/react";
import {
  type KeyboardEvent,
  type MouseEvent,
  useCallback,
  useDeferredValue,
  useMemo,
  useRef,
  useState,
} from "react";

import type { Canvas, FlowNode, Point } from "../../api/types";
import { fitOptions } from "../../ui/ZoomPanel";
import { hasCode } from "../labels";
import { edit } from "../state/edits";
import { openComponent } from "../state/navigation";
import { currentCanvas, selectedNode, useLineage } from "../state/queries";
import { editCode, useWorkspace, useWorkspaceState, type Workspace } from "../state/workspace";
import { runShortcut } from "../useShortcuts";
import { moveNodes, removals, wiring } from "./actions";
import { CanvasMenu } from "./CanvasMenu";
import {
  componentOutputs,
  type Element,
  toElements,
  toRuleLinks,
  toSource,
  toWires,
} from "./elements";
import { ImpliedLine } from "./ImpliedLine";
import { type Positions, positionsOf, selfAndDescendants } from "./layout";
import { BoundaryCard, NodeCard } from "./NodeCard";
import { lightElement, lightWire, pathOf } from "./path";
import { useReveal } from "./useReveal";
import { ViewControls } from "./ViewControls";

const nodeTypes = { card: NodeCard, boundary: BoundaryCard };
const edgeTypes = { implied: ImpliedLine };
const multiSelectionKeys = ["Control", "Meta", "Shift"];
const proOptions = { hideAttribution: true };

const mapSize = { width: 170, height: 96 };
const mostNodesAtAGlance = 60;

const stateOf = (element: Element) => (element.type === "card" ? element.data.node.state : "");

/** A large flow would fit only as specks, so it opens where it starts, with a map of the rest. */
function firstViewOf(positions: Positions, large: boolean, inComponent: boolean) {
  const [start] = [...positions.values()].sort((a, b) => a.x - b.x || a.y - b.y);
  if (!large || !start) return { fitView: start !== undefined || inComponent };
  const zoom = 0.7;
  return { defaultViewport: { x: 24 - start.x * zoom, y: 24 - start.y * zoom, zoom } };
}

function toggled(ids: string[], changes: { id: string; selected: boolean }[]) {
  const next = new Set(ids);
  for (const { id, selected } of changes) next[selected ? "add" : "delete"](id);
  return [...next];
}

function open(workspace: Workspace, node: FlowNode) {
  if (node.kind === "component") openComponent(workspace, node);
  else if (hasCode(node)) editCode(workspace);
}

/** Where nodes are while they are dragged, and until the server has their new place. */
function useMoves() {
  const workspace = useWorkspace();
  const [moved, setMoved] = useState<Positions>(new Map());
  const latest = useRef(moved);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const move = useCallback(
    (changes: Positions, dragging: boolean) => {
      const next = new Map([...latest.current, ...changes]);
      setMoved((latest.current = next));
      clearTimeout(timer.current);
      if (dragging) return;
      // The pause makes one step of a held arrow key.
      timer.current = setTimeout(async () => {
        await moveNodes(workspace, next);
        // The query cache tells React of the new positions in a task of its own.
        setTimeout(() => latest.current === next && setMoved((latest.current = new Map())), 50);
      }, 150);
    },
    [workspace],
  );
  return { moved, move };
}

export function FlowCanvas({ canvas, inComponent }: { canvas: Canvas; inComponent: boolean }) {
  const workspace = useWorkspace();
  const selected = useWorkspaceState((state) => state.selected);
  const [selectedWires, setSelectedWires] = useState<string[]>([]);
  const large = canvas.nodes.length > mostNodesAtAGlance;
  const showMap = useDeferredValue(large, false);
  const { moved, move } = useMoves();
  const [menuAt, setMenuAt] = useState<Point>();
  const frame = useRef<HTMLDivElement>(null);

  const positions = useMemo(() => positionsOf(canvas.nodes), [canvas.nodes]);
  const [firstView] = useState(() => firstViewOf(positions, large, inComponent));
  const parent = useWorkspaceState((state) => state.parent);
  const lineage = useLineage().data;
  const path = useMemo(() => lineage && pathOf(lineage, parent), [lineage, parent]);
  const elements = useMemo(() => {
    const chosen = new Set(selected);
    return toElements(canvas, new Map([...positions, ...moved]), inComponent)
      .map((element) => (path ? lightElement(element, path) : element))
      .map((element) => (chosen.has(element.id) ? { ...element, selected: true } : element));
  }, [canvas, positions, moved, inComponent, selected, path]);
  const allWires = useMemo(
    () => toWires(canvas).map((wire) => (path ? lightWire(wire, path) : wire)),
    [canvas, path],
  );
  const ruleLinks = useMemo(() => (path ? [] : toRuleLinks(canvas)), [canvas, path]);
  const wires = useMemo(
    () => [
      ...ruleLinks,
      ...allWires.map((w) => (selectedWires.includes(w.id) ? { ...w, selected: true } : w)),
    ],
    [ruleLinks, allWires, selectedWires],
  );
  useReveal(frame, positions);

  const onNodesChange = useCallback<OnNodesChange<Element>>(
    (changes) => {
      const selections = changes.getByType("select");
      if (selections.length > 0) {
        const exists = new Set(currentCanvas(workspace)?.nodes.map(({ id }) => id));
        const next = toggled(workspace.store.getState().selected, selections);
        workspace.store.setState({ selected: next.filter((id) => exists.has(id)) });
      }
      const moves = changes.getByType("position");
      if (moves.length > 0) {
        const points = moves.flatMap(({ id, position }) =>
          position ? [[id, position] as const] : [],
        );
        move(
          new Map(points),
          moves.some(({ dragging }) => dragging),
        );
      }
    },
    [workspace, move],
  );

  const onEdgesChange = useCallback<OnEdgesChange>((changes) => {
    setSelectedWires((ids) => toggled(ids, changes.getByType("select")));
  }, []);

  const onConnect = useCallback(
    ({ source, sourceHandle, target, targetHandle }: Connection) => {
      const from = toSource(source, sourceHandle ?? "");
      void edit(workspace, [wiring(workspace, target, targetHandle ?? "", from)]);
    },
    [workspace],
  );

  const isValidConnection = useCallback(
    ({ source, target }: Connection | Edge) =>
      target === componentOutputs ||
      !selfAndDescendants(currentCanvas(workspace)?.nodes ?? [], target).has(source),
    [workspace],
  );

  const onNodeDoubleClick = useCallback(
    (_: unknown, element: Element) => element.type === "card" && open(workspace, element.data.node),
    [workspace],
  );

  function deleteSelection() {
    const nodes = canvas.nodes.filter(({ id }) => selected.includes(id));
    const ids = nodes.map(({ id }) => id);
    const cuts = allWires
      .filter(({ id, selectable }) => selectable !== false && selectedWires.includes(id))
      .filter(({ source, target }) => !ids.includes(source) && !ids.includes(target))
      .map(({ target, targetHandle }) => wiring(workspace, target, targetHandle ?? ""));
    if (!workspace.canEdit || nodes.length + cuts.length === 0) return;
    workspace.store.setState({ selected: [] });
    setSelectedWires([]);
    frame.current?.focus();
    void edit(workspace, [...cuts, ...removals(nodes)]);
  }

  function onContextMenu(event: MouseEvent) {
    const target = event.target as HTMLElement;
    if (!target.closest(".react-flow__renderer")) return;
    event.preventDefault();
    const id = target.closest<HTMLElement>(".react-flow__node")?.dataset.id;
    const isOnSelection = id
      ? selected.includes(id)
      : target.closest(".react-flow__nodesselection");
    if (!isOnSelection) {
      workspace.store.setState({ selected: id ? [id] : [] });
      setSelectedWires([]);
    }
    setMenuAt({ x: event.clientX, y: event.clientY });
  }

  // In the capture phase, so that Enter sees the selection as it was before React Flow's turn.
  function onKeyDown(event: KeyboardEvent) {
    if ((event.target as HTMLElement).closest("[role=menu]")) return;
    const ctrl = event.ctrlKey || event.metaKey;
    const node = selectedNode(workspace);
    const onSelectedNode = node && (event.target as HTMLElement).dataset.id === node.id;
    if (event.key === "Delete" || event.key === "Backspace") deleteSelection();
    else if (event.key === "Enter" && ctrl) runShortcut(workspace, event.nativeEvent);
    else if (event.key === "Enter" && !event.shiftKey && onSelectedNode) open(workspace, node);
    else if (event.key === "a" && ctrl) {
      workspace.store.setState({ selected: canvas.nodes.map(({ id }) => id) });
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div
      ref={frame}
      className="canvas-frame"
      tabIndex={-1}
      onKeyDownCapture={onKeyDown}
      onContextMenu={onContextMenu}
    >
      <ReactFlow<Element>
        aria-label="Nodes and wires"
        nodes={elements}
        edges={wires}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        onNodesChange={onNodesChange}
        onEdgesChange={onEdgesChange}
        onConnect={onConnect}
        isValidConnection={isValidConnection}
        onNodeDoubleClick={onNodeDoubleClick}
        {...firstView}
        onlyRenderVisibleElements={large}
        fitViewOptions={fitOptions}
        nodesDraggable={workspace.canEdit}
        nodesConnectable={workspace.canEdit}
        minZoom={0.05}
        maxZoom={1.5}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        multiSelectionKeyCode={multiSelectionKeys}
        edgesFocusable={false}
        zoomOnDoubleClick={false}
        connectionRadius={28}
        proOptions={proOptions}
      >
        <Background gap={20} size={1.5} color="var(--border-strong)" />
        <ViewControls />
        {showMap && (
          <MiniMap
            pannable
            zoomable
            style={mapSize}
            maskStrokeColor="var(--accent)"
            maskStrokeWidth={1}
            ariaLabel="Map of the flow"
            nodeClassName={stateOf}
          />
        )}
      </ReactFlow>
      {menuAt && (
        <CanvasMenu
          key={`${menuAt.x} ${menuAt.y}`}
          point={menuAt}
          onDelete={deleteSelection}
          onClose={() => setMenuAt(undefined)}
          onClosed={() => frame.current?.focus()}
        />
      )}
    </div>
  );
}
