import "./palette.css";

import { useReactFlow } from "@xyflow/react";
import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";

import type { Language } from "../../api/types";
import { addNode, type NewNode } from "../canvas/actions";
import { canvasId, paletteDragType } from "../canvas/CanvasPanel";
import { card, freeSpot, gap, positionsOf } from "../canvas/layout";
import { titleOf } from "../labels";
import { languages } from "../languages";
import { NodeIcon, type NodeLook } from "../NodeIcon";
import { showNode } from "../state/navigation";
import { currentCanvas, selectedNode, useCanvas, usePalette } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { paletteSearchId } from "../useShortcuts";

interface Entry extends NodeLook {
  group: string;
  label: string;
  description: string;

  /** What it adds, or the id of the node that it goes to. */
  target: NewNode | string;
}

const groups = {
  load: "Load",
  transform: "Transform",
  check: "Check",
  export: "Export",
  component: "Components",
};

const sqlEntry: Entry = {
  group: "Code",
  label: "SQL",
  description: "A node with SQL of its own.",
  role: "transform",
  kind: "sql",
  target: {},
};

const languageEntry = (language: Language): Entry => ({
  ...sqlEntry,
  label: languages[language].name,
  description: `A node with ${languages[language].name} code of its own.`,
  kind: language,
  target: { language },
});

function useEntries(search: string): Entry[] {
  const palette = usePalette().data;
  const items = palette?.items ?? [];
  const canvas = useCanvas().data;
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word));

  const all = [sqlEntry, ...(palette?.languages ?? []).map(languageEntry)];
  for (const [role, group] of Object.entries(groups)) {
    for (const item of items.filter((each) => each.role === role)) {
      const containsItself =
        item.kind === "component" && canvas?.file === `components/${item.name}.yaml`;
      if (containsItself) continue;
      all.push({
        ...item,
        group,
        uses: item.name,
        label: item.label || item.name,
        target: { [item.kind]: item.name },
      });
    }
  }
  if (words.length === 0) return all;

  const byLabel = all.filter(({ label }) => matches(label));
  const byDescription = all.filter((e) => !byLabel.includes(e) && matches(e.description));
  const onCanvas = (canvas?.nodes ?? [])
    .filter((node) => matches(`${node.id} ${node.label}`))
    .slice(0, 20)
    .map((node) => ({ ...node, label: node.id, description: titleOf(node), target: node.id }));
  return [
    ...[...byLabel, ...byDescription].map((entry) => ({ ...entry, group: "Add a node" })),
    ...onCanvas.map((entry) => ({ ...entry, group: "On the canvas" })),
  ];
}

export function Palette() {
  const workspace = useWorkspace();
  const flow = useReactFlow();
  const [search, setSearch] = useState("");
  const entries = useEntries(search);
  // An edit names the version of the flow that it is made on.
  const isReady = useCanvas().data !== undefined;

  /** A new node goes beside the selected one, or else to the left of the view. */
  function choose({ target, role }: Entry) {
    if (!isReady) return;
    setSearch("");
    if (typeof target === "string") return showNode(workspace, target);
    const view = document.getElementById(canvasId)?.getBoundingClientRect() ?? new DOMRect();
    const nodes = currentCanvas(workspace)?.nodes ?? [];
    const beside = positionsOf(nodes).get(selectedNode(workspace)?.id ?? "");
    const wanted = beside
      ? { x: beside.x + (role === "load" ? 0 : card.width + gap.x), y: beside.y }
      : flow.screenToFlowPosition({ x: view.left + 32, y: view.top + view.height / 5 });
    void addNode(workspace, target, freeSpot(nodes, wanted));
  }

  function moveFocus(event: KeyboardEvent<HTMLElement>) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, button")];
    stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
  }

  return (
    <aside className="palette" aria-label="Palette" onKeyDown={moveFocus}>
      <div className="palette-search">
        <Search />
        <input
          id={paletteSearchId}
          className="input"
          aria-label="Search nodes"
          placeholder="Search nodes"
          autoComplete="off"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => {
            if (key === "Enter" && !ctrlKey && !metaKey && search && entries[0]) choose(entries[0]);
            if (key === "Escape") setSearch("");
          }}
        />
        {!search && <kbd>/</kbd>}
      </div>
      <ul className="scroll">
        {entries.map((entry, index) => (
          <li key={JSON.stringify(entry.target)}>
            {entry.group !== entries[index - 1]?.group && (
              <h2 className="section-title">{entry.group}</h2>
            )}
            <button
              className="palette-item"
              title={entry.description}
              aria-disabled={!isReady}
              tabIndex={index === 0 ? 0 : -1}
              draggable={typeof entry.target !== "string"}
              onDragStart={(e) =>
                e.dataTransfer.setData(paletteDragType, JSON.stringify(entry.target))
              }
              onClick={({ detail: clicks }) => clicks <= 1 && choose(entry)}
            >
              <NodeIcon node={entry} />
              <span className="truncate">{entry.label}</span>
            </button>
          </li>
        ))}
        {entries.length === 0 && <li className="padded muted">Nothing matches.</li>}
      </ul>
    </aside>
  );
}
