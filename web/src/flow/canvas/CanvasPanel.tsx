import "@xyflow/react/dist/base.css";
import "./canvas.css";

import { useReactFlow } from "@xyflow/react";
import { ChevronRight, Workflow, X } from "lucide-react";
import { type DragEvent, Fragment, useState } from "react";

import type { Point, Problem } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { placeOf, ProblemNotice } from "../../ui/ProblemNotice";
import { toast, toastError } from "../../ui/Toasts";
import { currentCanvas, useCanvas, useRunState } from "../state/queries";
import {
  canvasAround,
  openCanvas,
  showMacro,
  useWorkspace,
  useWorkspaceState,
} from "../state/workspace";
import { useUpload } from "../useUpload";
import { addNode, type NewNode } from "./actions";
import { FlowCanvas } from "./FlowCanvas";
import { card, freeSpot } from "./layout";

export const paletteDragType = "application/x-weir-node";
export const canvasId = "flow-canvas";

const loaders = [
  { template: "load_csv", ending: /\.[ct]sv(\.gz)?$/i },
  { template: "load_json", ending: /\.(json|jsonl|ndjson)(\.gz)?$/i },
  { template: "load_parquet", ending: /\.parquet$/i },
  { template: "load_xlsx", ending: /\.xlsx$/i },
];

export function CanvasPanel() {
  const workspace = useWorkspace();
  const flow = useReactFlow();
  const parent = useWorkspaceState((state) => state.parent);
  const { data: canvas } = useCanvas();
  const { upload, question } = useUpload();

  async function addFiles(files: File[], point: Point) {
    for (const file of files) {
      const template = loaders.find(({ ending }) => ending.test(file.name))?.template;
      if (!template) toast("warning", `${file.name} is not a CSV, JSON, Parquet or Excel file.`);
      const path = template && (await upload(file));
      if (!path) continue;
      const spot = freeSpot(currentCanvas(workspace)?.nodes ?? [], point);
      await addNode(workspace, { template, params: { path } }, spot);
    }
  }

  function onDrop(event: DragEvent) {
    event.preventDefault();
    if (!workspace.canEdit || !canvas) return;
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    const point = { x: x - card.width / 2, y: y - card.header / 2 };
    const dragged = event.dataTransfer.getData(paletteDragType);
    if (dragged) void addNode(workspace, JSON.parse(dragged) as NewNode, point);
    else addFiles([...event.dataTransfer.files], point).catch(toastError);
  }

  return (
    <section className="canvas-panel fill" aria-label="Canvas">
      {parent !== undefined && <Breadcrumb parent={parent} file={canvas?.file} />}
      <FlowProblems />
      <div
        id={canvasId}
        className="canvas-area"
        onDragOver={(e) => e.preventDefault()}
        onDrop={onDrop}
      >
        {canvas ? (
          <FlowCanvas key={parent} canvas={canvas} inComponent={parent !== undefined} />
        ) : (
          <Pending />
        )}
        {canvas?.nodes.length === 0 && canvas.problems.length === 0 && parent === undefined && (
          <EmptyState
            icon={Workflow}
            title={workspace.canEdit ? "Start with some data" : "This flow is empty"}
          >
            {workspace.canEdit &&
              "Drop a CSV, JSON, Parquet or Excel file here, or choose a node from the palette."}
          </EmptyState>
        )}
      </div>
      {question}
    </section>
  );
}

function Breadcrumb({ parent, file }: { parent: string; file?: string }) {
  const workspace = useWorkspace();
  const uses = [];
  for (let use: string | undefined = parent; use; use = canvasAround(workspace, use)) {
    uses.unshift(use);
  }
  const steps = uses.map((use, index, all) => ({
    use,
    name: index === 0 ? use : use.slice(`${all[index - 1]}/`.length),
  }));
  return (
    <nav className="toolbar breadcrumb" aria-label="Breadcrumb">
      <button className="link" onClick={() => openCanvas(workspace, undefined)}>
        Flow
      </button>
      {steps.map(({ use, name }) => (
        <Fragment key={use}>
          <ChevronRight className="muted" />
          {use === parent ? (
            <strong aria-current="page">{name}</strong>
          ) : (
            <button className="link" onClick={() => openCanvas(workspace, use)}>
              {name}
            </button>
          )}
        </Fragment>
      ))}
      <span className="grow" />
      <span className="muted truncate">Edits change every use of {file}</span>
    </nav>
  );
}

/** What is wrong with the flow as a whole, and what the last run said of it. */
function FlowProblems() {
  const workspace = useWorkspace();
  const { problems = [], macro_files: macroFiles = [] } = useCanvas().data ?? {};
  const opener = ({ file: path }: Problem) =>
    macroFiles.includes(path)
      ? (line: number, column: number) => showMacro(workspace, { path, line, column })
      : undefined;
  const run = useRunState();
  const ofRun = (run?.problems ?? []).filter(
    ({ severity, message }) => severity === "error" && !problems.some((p) => p.message === message),
  );
  if (problems.length + ofRun.length === 0) return null;
  return (
    <div className="canvas-problems" role="alert" tabIndex={problems.length > 0 ? 0 : undefined}>
      {problems.map((problem, index) => (
        <ProblemNotice key={index} problem={problem} banner onGoTo={opener(problem)} />
      ))}
      {ofRun.length > 0 && <RunProblems key={run?.number} problems={ofRun} />}
    </div>
  );
}

/** Shown until it is dismissed, or until the next change, which may have mended it. */
function RunProblems({ problems }: { problems: Problem[] }) {
  const lastChange = useWorkspaceState((state) => state.undo.at(-1));
  const [changeBefore] = useState(lastChange);
  const [dismissed, setDismissed] = useState(false);
  if (dismissed || lastChange !== changeBefore) return null;
  const dismiss = <IconButton icon={X} label="Dismiss" onClick={() => setDismissed(true)} />;
  return (
    <Notice tone="error" banner action={dismiss}>
      <strong>The last run failed</strong>
      {problems.map((problem, index) => (
        <div key={index}>
          {problem.message} <span className="muted">{placeOf(problem)}</span>
        </div>
      ))}
    </Notice>
  );
}
