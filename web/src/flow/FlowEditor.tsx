import "./flow.css";

import { useQueryClient } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { Unplug } from "lucide-react";
import { lazy, Suspense, useEffect, useRef, useState } from "react";

import { ApiError, createApi, type Scope } from "../api/client";
import { MessagePage } from "../shell/Shell";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { Pending } from "../ui/Pending";
import { Splitter, usePanelSize } from "../ui/Splitter";
import { useSize } from "../ui/useSize";
import { CanvasPanel } from "./canvas/CanvasPanel";
import { useHost } from "./host";
import { Inspector } from "./inspector/Inspector";
import { hasCode } from "./labels";
import { Palette } from "./palette/Palette";
import { ResultsPanel } from "./results/ResultsPanel";
import { SettingsDialog } from "./settings/SettingsDialog";
import { settle } from "./state/edits";
import { discardPreview } from "./state/previews";
import { useCanvas, useSelectedNode } from "./state/queries";
import { useEvents } from "./state/useEvents";
import {
  type Access,
  canvasAround,
  createWorkspace,
  openCanvas,
  unsavedFiles,
  useWorkspace,
  useWorkspaceState,
  WorkspaceContext,
} from "./state/workspace";
import { FlowBar } from "./toolbar/FlowBar";
import { useShortcuts } from "./useShortcuts";

const CodePanel = lazy(() => import("./editor/CodePanel"));

interface FlowEditorProps {
  /** Read once. Give the editor a new key when the branch changes. */
  scope: Scope;
  /** Read once too. Everything is allowed if it is absent. */
  access?: Access;
  onScopeChange: (scope: Scope) => void;
}

export function FlowEditor({ scope, access, onScopeChange }: FlowEditorProps) {
  const queries = useQueryClient();
  const [workspace] = useState(() => createWorkspace(queries, scope, access));

  const [leavingFor, setLeavingFor] = useState<Scope>();

  async function changeScope(next: Scope) {
    await settle(workspace);
    if (next.branch !== scope.branch && unsavedFiles(workspace).length > 0) setLeavingFor(next);
    else enter(next);
  }

  function enter(next: Scope) {
    discardPreview(workspace);
    workspace.store.setState({ api: createApi(next) });
    onScopeChange(next);
  }

  return (
    <WorkspaceContext value={workspace}>
      <ReactFlowProvider>
        <Screen onScopeChange={changeScope} />
      </ReactFlowProvider>
      {leavingFor && (
        <FormDialog
          title="Leave this branch?"
          action="Discard and leave"
          danger
          onSubmit={() => enter(leavingFor)}
          onClose={() => setLeavingFor(undefined)}
        >
          <p>Your text of {unsavedFiles(workspace).join(", ")} is not saved.</p>
        </FormDialog>
      )}
    </WorkspaceContext>
  );
}

function Screen({ onScopeChange }: Pick<FlowEditorProps, "onScopeChange">) {
  const workspace = useWorkspace();
  const { data: canvas, error } = useCanvas();
  const parent = useWorkspaceState((state) => state.parent);
  const offline = useWorkspaceState((state) => state.offline);
  const flow = useWorkspaceState((state) => state.api.scope.flow);
  const banner = useHost()?.banner;
  useEvents();
  useShortcuts();

  const componentIsGone = parent !== undefined && error instanceof ApiError && error.status >= 400;
  useEffect(() => {
    if (componentIsGone) openCanvas(workspace, canvasAround(workspace, parent));
  }, [workspace, componentIsGone, parent]);

  if (error && !canvas && parent === undefined) {
    return (
      <MessagePage>
        <EmptyState
          icon={Unplug}
          title="The flow cannot be opened"
          action={<Button onClick={() => onScopeChange({ flow })}>Open the default flow</Button>}
        >
          {error.message}
        </EmptyState>
      </MessagePage>
    );
  }
  return (
    <>
      <FlowBar onScopeChange={onScopeChange} />
      {banner}
      {offline && (
        <div role="alert">
          <Notice tone="warning" banner>
            The server does not answer. This page reconnects by itself when it is back.
          </Notice>
        </div>
      )}
      <Panels />
      <SettingsDialog />
    </>
  );
}

function Panels() {
  const { canEdit } = useWorkspace();
  const main = useRef<HTMLElement>(null);
  const room = useSize(main);
  const node = useSelectedNode();
  const editing = useWorkspaceState((state) => state.editing);
  const resultsHidden = useWorkspaceState((state) => state.resultsHidden);
  const codeNode = editing && node && hasCode(node) ? node : undefined;

  const inspectorSize = usePanelSize("inspector", 320);
  const editorSize = usePanelSize("editor", 520);
  const [sideWidth, setSideWidth] = codeNode ? editorSize : inspectorSize;
  const [resultsHeight, setResultsHeight] = usePanelSize("results", 300);
  const widest = Math.max(280, (room.width || innerWidth) - 600);
  const tallest = Math.max(140, (room.height || innerHeight) - 140);
  const width = Math.min(sideWidth, widest);
  const height = Math.min(resultsHeight, tallest);

  return (
    <main ref={main} className="flow-panels">
      <div className="fill">
        <div className="flow-panels">
          {canEdit && <Palette />}
          <CanvasPanel />
        </div>
        {!resultsHidden && (
          <Splitter
            label="Height of the results"
            orientation="horizontal"
            {...{ size: height, min: 140, max: tallest, onResize: setResultsHeight }}
          />
        )}
        <ResultsPanel height={height} />
      </div>
      <Splitter
        label="Width of the side panel"
        orientation="vertical"
        {...{ size: width, min: 280, max: widest, onResize: setSideWidth }}
      />
      <div className="side-panel" style={{ width }}>
        {codeNode ? (
          <Suspense fallback={<Pending />}>
            <CodePanel key={codeNode.id} node={codeNode} />
          </Suspense>
        ) : (
          <Inspector />
        )}
      </div>
    </main>
  );
}
