import { createStore } from "zustand";

import type { Script, ScriptContent } from "../../api/types";
import type { TextSource } from "../../code/CodeEditor";

/** All of a script but its SQL, as the form holds it. What is not set is empty. */
export interface Settings {
  engine: string;
  connection: string;
  targetName: string;
  targetFolder: string;
}

interface DraftState {
  sql: string;
  settings: Settings;
  /** The version that the changes began from. Absent until the script is created. */
  base?: Pick<Script, "version" | "content">;
}

export const defaultEngine = "duckdb";

export function settingsOf(
  { engine, connection, target }: ScriptContent,
  folder: string,
): Settings {
  return {
    engine: engine || defaultEngine,
    connection: connection ?? "",
    targetName: target?.name ?? "",
    targetFolder: target?.folder ?? folder,
  };
}

/** Where the SQL runs, as a request says it. */
export const placeOf = ({ engine, connection }: Pick<Settings, "engine" | "connection">) =>
  connection ? { connection } : { engine };

export function contentOf({ sql, settings }: DraftState): ScriptContent {
  const name = settings.targetName.trim();
  const target = name ? { name, folder: settings.targetFolder } : undefined;
  return { sql, ...placeOf(settings), target };
}

export const isSameTarget = ({ target: a }: ScriptContent, { target: b }: ScriptContent) =>
  a?.name === b?.name && a?.folder === b?.folder;

export function isChanged(state: DraftState) {
  if (!state.base) return state.sql.trim() !== "";
  const { content } = state.base;
  const saved = contentOf({ sql: content.sql, settings: settingsOf(content, "") });
  return JSON.stringify(contentOf(state)) !== JSON.stringify(saved);
}

/** Whether it differs in what a schedule's owner has vouched for. */
export function changesTheWork(state: DraftState) {
  const workOf = ({ sql, connection, target }: ScriptContent) =>
    JSON.stringify([sql, connection ?? "", target?.folder]);
  return state.base !== undefined && workOf(contentOf(state)) !== workOf(state.base.content);
}

const stateOf = ({ item, version, content }: Script): DraftState => ({
  sql: content.sql,
  settings: settingsOf(content, item.folder),
  base: { version, content },
});

/** A script as it is being edited. `blank` is how one that is not created yet starts. */
export function createDraft(script: Script | undefined, blank: Settings) {
  const store = createStore<DraftState>(() =>
    script ? stateOf(script) : { sql: "", settings: blank },
  );
  const text: TextSource = {
    getText: () => store.getState().sql,
    setText: (sql) => store.setState({ sql }),
    subscribe: store.subscribe,
  };
  return {
    store,
    text,
    set: (change: Partial<Settings>) =>
      store.setState(({ settings }) => ({ settings: { ...settings, ...change } })),
    /** Drops the changes, and shows this version. */
    take: (next: Script) => store.setState(stateOf(next)),
    /** Keeps what is typed, as changes to this version. */
    rebase: ({ version, content }: Script) => store.setState({ base: { version, content } }),
  };
}

export type ScriptDraft = ReturnType<typeof createDraft>;
