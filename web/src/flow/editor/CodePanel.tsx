import "./editor.css";

import { CircleAlert, CircleCheck, FileX, X } from "lucide-react";
import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from "react";

import { body } from "../../api/client";
import type { Code, Diagnostic, FlowNode } from "../../api/types";
import CodeEditor, { type CodeEditorHandle } from "../../code/CodeEditor";
import type { LanguageService } from "../../code/language";
import { IconButton } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { plural } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { editCodeId } from "../inspector/NodeInspector";
import { titleOf } from "../labels";
import { languageOf } from "../languages";
import { MemberBar } from "../MemberSelect";
import { NodeIcon } from "../NodeIcon";
import { PreviewRowsSelector } from "../results/PreviewTab";
import { Draft } from "../state/Draft";
import { openDraft } from "../state/edits";
import { showDefinition } from "../state/navigation";
import { startPreview } from "../state/previews";
import { forNode, useMemberId, useNodeDetails } from "../state/queries";
import { useApi, useWorkspace, useWorkspaceState, type Workspace } from "../state/workspace";
import { CodeNotices } from "./CodeNotices";
import { saveStates } from "./DraftNotice";
import { InputColumnList } from "./InputColumnList";
import { PreviewButton } from "./PreviewButton";

const closeId = "close-editor";

export default function CodePanel({ node }: { node: FlowNode }) {
  const workspace = useWorkspace();
  const { data: details, error } = useNodeDetails(node.id);
  // A description or a rule that is on its way rewrites the file, so the editor opens after it.
  const isSettled = useWorkspaceState((state) => state.editsUnderWay === 0);
  // A file that is removed while it is being edited stays on the screen.
  const [code, setCode] = useState<Code>();
  if (details?.code && details.code !== code && (code || isSettled)) setCode(details.code);
  const isKnown = details !== undefined && isSettled;

  function close() {
    workspace.store.setState({ editing: false });
    setTimeout(() => document.getElementById(editCodeId)?.focus());
  }

  return (
    <section className="fill" aria-label="Code editor">
      <header className="panel-header">
        <NodeIcon node={node} />
        <div className="grow">
          <h2 className="truncate">{titleOf(node)}</h2>
          <p className="muted small truncate">{code?.path ?? node.id}</p>
        </div>
        <PreviewRowsSelector />
        <PreviewButton node={node.id} />
        <IconButton id={closeId} icon={X} label="Close editor" onClick={close} />
      </header>
      <MemberBar node={node} />
      {code && <OpenCode key={`${code.owner} ${code.path}`} node={node} code={code} />}
      {!code && !isKnown && <Pending error={error} />}
      {!code && isKnown && (
        <EmptyState icon={FileX} title="Its code cannot be read">
          {node.reason}
        </EmptyState>
      )}
    </section>
  );
}

const revisionOf = ({ text, version = "" }: Code) => ({ text, version });

function draftOf(workspace: Workspace, code: Code) {
  const { path } = code;
  if (code.owner === "built_in" || path === undefined) {
    return new Draft(revisionOf(code), () => Promise.reject(new Error("It is built in.")));
  }
  return openDraft(workspace, path, revisionOf(code));
}

function useLanguageService(node: string, isSql: boolean): LanguageService {
  const api = useApi();
  return useMemo(() => {
    const about = <Body,>(body: Body) => ({ ...forNode(node), body });
    const problems = async (text: string) =>
      (await body(api.POST("/api/editor/problems", about({ text })))).diagnostics;
    if (!isSql) return { problems };
    return {
      complete: (cursor) => body(api.POST("/api/editor/completion", about(cursor))),
      hover: (cursor) => body(api.POST("/api/editor/hover", about(cursor))),
      signature: (cursor) => body(api.POST("/api/editor/signature", about(cursor))),
      problems,
    };
  }, [api, node, isSql]);
}

function OpenCode({ node, code }: { node: FlowNode; code: Code }) {
  const workspace = useWorkspace();
  const editor = useRef<CodeEditorHandle>(null);
  const [draft] = useState(() => draftOf(workspace, code));
  const status = useSyncExternalStore(draft.subscribe, draft.getStatus);
  const [problems, setProblems] = useState<Diagnostic[]>();
  const target = useWorkspaceState((state) => state.editorTarget);

  const language = languageOf(node);
  const readOnly = code.owner === "built_in" || !workspace.canEdit;

  useEffect(() => draft.observe(revisionOf(code)), [draft, code]);

  useEffect(() => {
    if (readOnly) return;
    workspace.store.setState({ openCode: { node: node.id, getText: draft.getText } });
    return () => {
      workspace.store.setState({ openCode: undefined });
      void draft.save();
    };
  }, [workspace, draft, node.id, readOnly]);

  useEffect(() => {
    if (!target) return;
    if (target.line) editor.current?.goTo(target.line, Math.max(1, target.column ?? 1));
    else editor.current?.focus();
    workspace.store.setState({ editorTarget: undefined });
  }, [workspace, target]);

  return (
    <>
      <InputColumnList
        node={node}
        onInsert={readOnly ? undefined : (t) => editor.current?.insert(t)}
      />
      <CodeNotices node={node} code={code} draft={draft} />
      <CodeEditor
        ref={editor}
        label={`Code of ${node.id}`}
        source={draft}
        readOnly={readOnly}
        language={language}
        service={useLanguageService(useMemberId(node.id), !language)}
        context={node}
        onProblems={setProblems}
        onDefinition={language ? undefined : (found) => showDefinition(workspace, found)}
        submitLabel="Preview"
        onSubmit={() => startPreview(workspace, node.id)}
        onLeave={() => document.getElementById(closeId)?.focus()}
      />
      <footer className="editor-status row">
        {problems?.length === 0 && (
          <span className="row">
            <CircleCheck /> No problems
          </span>
        )}
        {problems?.[0] && (
          <button
            className="row"
            title="Next problem (F8)"
            onClick={() => editor.current?.showNextProblem()}
          >
            <CircleAlert
              data-tone={problems.some(({ severity }) => severity === 1) ? "error" : "warning"}
            />
            <span className="truncate">
              {plural(problems.length, "problem")}: {problems[0].message.split("\n")[0]}
            </span>
          </button>
        )}
        <span className="grow" />
        <span role="status" aria-label="Save state">
          {readOnly ? "Read-only" : saveStates[status]}
        </span>
      </footer>
    </>
  );
}
