import { useRef, useState } from "react";
import { useStore } from "zustand";

import { body, server } from "../../api/client";
import type { ExportFormat, Script } from "../../api/types";
import type { CodeEditorHandle } from "../../code/CodeEditor";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Notice } from "../../ui/Notice";
import { Splitter, usePanelSize } from "../../ui/Splitter";
import { useSaveKey } from "../../ui/useSaveKey";
import { BreachBanner } from "../contracts/Breach";
import { ExportButtons } from "../exports/ExportButtons";
import { LeaveGuard } from "../layout/LeaveGuard";
import { useDatabases, useFolders, useMe } from "../queries";
import { may } from "../rights";
import { ScheduleBanner } from "../schedules/notices";
import {
  changesTheWork,
  createDraft,
  defaultEngine,
  isChanged,
  placeOf,
  settingsOf,
} from "./draft";
import { ResultPanel } from "./ResultPanel";
import { RunBar } from "./RunBar";
import { ScriptBar } from "./ScriptBar";
import { SidePanel } from "./SidePanel";
import { SqlEditor } from "./SqlEditor";
import { useTakeover } from "./takeover";
import { useSave } from "./useSave";
import { type Attempt, useSqlRun } from "./useSqlRun";
import { ConflictNotice, useViewedVersion, ViewedNotice } from "./Versions";

function useDraft(script: Script | undefined, folder: string) {
  const { engines } = useMe();
  const engine = engines.includes(defaultEngine) ? defaultEngine : engines[0];
  return useState(() => createDraft(script, settingsOf({ sql: "", engine }, folder)))[0];
}

/** `script` is absent until it is created, in `folder`. */
export function ScriptEditor({ script, folder }: { script?: Script; folder: string }) {
  const editor = useRef<CodeEditorHandle>(null);
  const draft = useDraft(script, folder);
  const [draftName] = useState(() => Math.random().toString(36).slice(2));
  const takeover = useTakeover(script);
  const saving = useSave(draft, script, folder, takeover.confirm);
  const { run, start, cancel } = useSqlRun();
  const { viewed, view } = useViewedVersion(script);
  const [hasSelection, setHasSelection] = useState(false);
  const [height, setHeight] = usePanelSize("script-result", 340);

  const own = useStore(draft.store, (state) => state.settings);
  const isOtherWork = useStore(draft.store, changesTheWork);
  const settings = viewed?.settings ?? own;
  const text = viewed?.text ?? draft.text;
  const folderRights = useFolders().find(({ id }) => id === folder)?.rights;
  const canEdit = may(script?.item.rights ?? folderRights, "edit");
  const readOnly = !canEdit || viewed !== undefined;
  const databases = useDatabases();
  const { connection } = settings;
  const canRun = !connection || (databases?.some(({ item }) => item.id === connection) ?? false);

  const owner = script ? { script: script.item.id } : { draft: draftName };

  /** The selection if there is one, and otherwise everything. */
  function attempt(): Attempt {
    const wholeText = text.getText();
    const selection = editor.current?.getSelection();
    const query = { sql: selection?.text ?? wholeText, ...placeOf(settings), ...owner };
    return { query, wholeText, start: selection?.start };
  }
  const onRun = () => canRun && start(attempt());

  /** Of the run that is shown, whatever has been typed or selected since. */
  function startExport(format: ExportFormat) {
    const query = { ...(run ?? attempt()).query, draft: undefined, ...owner };
    return body(server.POST("/api/workspace/sql/export", { body: { query, format } }));
  }
  useSaveKey(() => !readOnly && saving.save());

  return (
    <>
      <ScriptBar {...{ script, folder, canEdit, readOnly, saving }} />
      <div className="columns">
        <main className="fill">
          <RunBar
            {...{ settings, databases, readOnly, canRun, hasSelection, onRun }}
            connectionName={
              connection === script?.content.connection ? script.connection_name : undefined
            }
            onChange={draft.set}
            onStop={run?.status === "running" ? cancel : undefined}
          />
          {script && viewed && (
            <ViewedNotice
              key={viewed.version}
              {...{ script, draft, viewed, canEdit, view }}
              confirmTakeover={takeover.confirm}
            />
          )}
          {script && !viewed && saving.hasConflict && (
            <ConflictNotice {...{ script, draft, view }} onSave={saving.save} />
          )}
          {script && (
            <ScheduleBanner
              item={script.item}
              act={viewed ? canEdit && "Restoring other SQL" : isOtherWork && "Saving"}
            />
          )}
          {script?.last_run && (
            <BreachBanner key={script.last_run.id} run={script.last_run} folded />
          )}
          {saving.error && <ErrorNotice error={saving.error} banner />}
          {!canRun && databases && (
            <Notice tone="neutral" banner>
              You can read this SQL, but running it needs Connect on its connection.
            </Notice>
          )}
          <SqlEditor
            ref={editor}
            {...{ text, readOnly, run, onRun, canRun, connection }}
            engine={settings.engine}
            onSelection={setHasSelection}
          />
          <Splitter
            label="Height of the result"
            orientation="horizontal"
            {...{ size: height, min: 120, max: innerHeight - 200, onResize: setHeight }}
          />
          <ResultPanel
            {...{ run, height }}
            actions={<ExportButtons start={startExport} disabled={!run && !canRun} />}
            onGoTo={({ line, character }) => editor.current?.goTo(line + 1, character + 1)}
          />
        </main>
        <SidePanel
          {...{ script, settings, readOnly, canRun, view }}
          changed={saving.changed}
          confirmTakeover={takeover.confirm}
          viewed={viewed?.version}
          onChange={draft.set}
          onInsert={readOnly ? undefined : (sql) => editor.current?.insert(sql)}
        />
      </div>
      {takeover.question}
      {saving.question}
      <LeaveGuard
        wouldLose={(next) =>
          isChanged(draft.store.getState()) && (script !== undefined || !next?.state?.editorKey)
        }
      />
    </>
  );
}
