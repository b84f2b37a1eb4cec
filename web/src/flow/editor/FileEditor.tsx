import "./editor.css";

import { Trash2 } from "lucide-react";
import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from "react";

import { body } from "../../api/client";
import type { Problem } from "../../api/types";
import CodeEditor, { type CodeEditorHandle } from "../../code/CodeEditor";
import { toDiagnostic } from "../../code/diagnostics";
import type { LanguageService } from "../../code/language";
import { IconButton } from "../../ui/Button";
import { FormDialog } from "../../ui/FormDialog";
import { Pending } from "../../ui/Pending";
import { useSaveKey } from "../../ui/useSaveKey";
import type { Revision } from "../state/Draft";
import { openDraft, removeFile } from "../state/edits";
import { useProjectQuery } from "../state/queries";
import { type Place, useWorkspace } from "../state/workspace";
import { DraftNotice, saveStates } from "./DraftNotice";

interface FileEditorProps {
  place: Place;
  problems: Problem[];
  language?: "sql" | "toml";
  /** What Ctrl+Enter does in place of saving. */
  submit?: { label: string; run: () => void };
  /** Absent if the file cannot be removed. The warning says what removing it means. */
  removal?: { warning: string; onDone?: () => void };
}

/** A file of the flow that is no node's code. It is saved as it is typed. */
export default function FileEditor(props: FileEditorProps) {
  const { path } = props.place;
  const { data, error } = useProjectQuery(["file", path], async (api) => {
    const { text, version } = await body(api.GET("/api/files", { params: { query: { path } } }));
    return { text: text ?? "", version };
  });
  return (
    <section className="fill" aria-label="Code editor">
      {data ? <OpenFile {...props} disk={data} /> : <Pending error={error} />}
    </section>
  );
}

function OpenFile(props: FileEditorProps & { disk: Revision }) {
  const { place, problems, language, submit, removal, disk } = props;
  const { path } = place;
  const workspace = useWorkspace();
  const editor = useRef<CodeEditorHandle>(null);
  const bar = useRef<HTMLDivElement>(null);
  const [draft] = useState(() => openDraft(workspace, path, disk));
  const status = useSyncExternalStore(draft.subscribe, draft.getStatus);
  const [removing, setRemoving] = useState(false);
  const service = useMemo<LanguageService>(() => {
    const own = problems.filter(({ file }) => file === path);
    return { problems: async (text) => own.flatMap((each) => toDiagnostic(each, text) ?? []) };
  }, [problems, path]);

  useEffect(() => draft.observe(disk), [draft, disk]);
  useEffect(() => () => void draft.save(), [draft]);
  useEffect(() => {
    if (place.line) editor.current?.goTo(place.line, Math.max(1, place.column ?? 1));
  }, [place]);
  useSaveKey(() => draft.save());

  async function remove() {
    await removeFile(workspace, path);
    removal?.onDone?.();
  }

  return (
    <>
      <div ref={bar} className="toolbar file-bar" tabIndex={-1}>
        <h2 className="grow truncate">{path}</h2>
        <span className="muted" role="status" aria-label="Save state">
          {workspace.canEdit ? saveStates[status] : "Read-only"}
        </span>
        {workspace.canEdit && removal && (
          <IconButton icon={Trash2} label="Remove this file" onClick={() => setRemoving(true)} />
        )}
      </div>
      <div role="alert">
        <DraftNotice path={path} draft={draft} />
      </div>
      <CodeEditor
        ref={editor}
        label={`Text of ${path}`}
        language={language}
        source={draft}
        readOnly={!workspace.canEdit}
        service={service}
        submitLabel={submit?.label ?? "Save"}
        onSubmit={submit?.run ?? (() => draft.save())}
        onLeave={() => bar.current?.focus()}
      />
      {removing && (
        <FormDialog
          title={`Remove ${path}?`}
          action="Remove"
          danger
          onSubmit={remove}
          onClose={() => setRemoving(false)}
        >
          <p>{removal?.warning}</p>
        </FormDialog>
      )}
    </>
  );
}
