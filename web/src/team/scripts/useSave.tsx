import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { useStore } from "zustand";

import { body, isConflict, server } from "../../api/client";
import type { Script, ScriptContent } from "../../api/types";
import { NamingDialog } from "../items/ItemDialogs";
import { addressOf } from "../items/kinds";
import { byId } from "../queries";
import { contentOf, isChanged, isSameTarget, type ScriptDraft } from "./draft";
import { scriptQuery, useRemember } from "./queries";
import type { ConfirmTakeover } from "./takeover";

/** Creates or saves the script. Render `question`: it asks for the name of a new one. */
export function useSave(
  draft: ScriptDraft,
  script: Script | undefined,
  folder: string,
  confirmTakeover: ConfirmTakeover,
) {
  const queries = useQueryClient();
  const remember = useRemember();
  const navigate = useNavigate();
  const { key: editorKey } = useLocation();
  const [naming, setNaming] = useState(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const changed = useStore(draft.store, isChanged);
  const baseVersion = useStore(draft.store, ({ base }) => base?.version ?? 0);
  const isBehind = script !== undefined && script.version > baseVersion && !busy;

  // Another's version is taken without asking only if no typing is lost by it.
  useEffect(() => {
    if (isBehind && !changed) draft.take(script);
  }, [draft, script, isBehind, changed]);

  async function create(named: { name: string; description: string }) {
    const request = { folder, ...named, content: contentOf(draft.store.getState()) };
    const created = await body(server.POST("/api/workspace/scripts", { body: request }));
    draft.rebase(created);
    await remember(created);
    await navigate(addressOf(created.item), { replace: true, state: { editorKey } });
  }

  /** On top of `version`, which is refused if that is no longer the newest. */
  async function put(id: string, version: number, content: ScriptContent) {
    try {
      const request = { ...byId(id), body: { version, content } };
      const saved = await body(server.PUT("/api/workspace/script", request));
      draft.rebase(saved);
      await remember(saved);
    } catch (failure) {
      const newest = isConflict(failure)
        ? await queries.fetchQuery(scriptQuery(id)).catch(() => undefined)
        : undefined;
      if (!newest || newest.version === version) throw failure;
    }
  }

  async function save(version = baseVersion) {
    if (busy || (script && !changed)) return;
    const content = contentOf(draft.store.getState());
    const keepsTarget = script && isSameTarget(content, script.content);
    setBusy(true);
    setError(undefined);
    try {
      if (keepsTarget || (await confirmTakeover(content.target))) {
        if (script) await put(script.item.id, version, content);
        else setNaming(true);
      }
    } catch (failure) {
      setError(failure as Error);
    }
    setBusy(false);
  }

  const question = naming && (
    <NamingDialog
      title="Create the script"
      action="Create"
      onSubmit={create}
      onClose={() => setNaming(false)}
    />
  );
  const hasConflict = isBehind && changed;
  return { save, busy, changed, hasConflict, error: changed ? error : undefined, question };
}
