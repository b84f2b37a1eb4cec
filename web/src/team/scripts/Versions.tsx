import { useState } from "react";
import { useStore } from "zustand";

import { body, server } from "../../api/client";
import type { Script, ScriptContent } from "../../api/types";
import type { TextSource } from "../../code/CodeEditor";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { formatMinute, plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { toastError } from "../../ui/Toasts";
import { useMe, useRefresh } from "../queries";
import { isChanged, isSameTarget, type ScriptDraft, type Settings, settingsOf } from "./draft";
import { forVersion, useRemember } from "./queries";
import { RestoreDialog } from "./RestoreDialog";
import type { ConfirmTakeover } from "./takeover";

interface Viewed {
  version: number;
  /** The script's newest version when this one was opened. */
  seen: number;
  content: ScriptContent;
  settings: Settings;
  text: TextSource;
}

/** Shows a version in place of the draft or, without one, the draft again. */
type View = (version?: number) => void;

export function useViewedVersion(script?: Script) {
  const [viewed, setViewed] = useState<Viewed>();

  async function load({ item, version: seen }: Script, version: number) {
    const request = server.GET("/api/workspace/script/version", forVersion(item.id, version));
    const content = await body(request);
    const text = { getText: () => content.sql, setText() {}, subscribe: () => () => {} };
    setViewed({ version, seen, content, settings: settingsOf(content, item.folder), text });
  }

  const view: View = (version) => {
    if (script && version !== undefined) load(script, version).catch(toastError);
    else setViewed(undefined);
  };
  return { viewed, view };
}

export function VersionList(props: { script?: Script; viewed?: number; view: View }) {
  const { script, viewed, view } = props;
  const { limits } = useMe();
  if (!script) return <p className="padded muted">Creating the script makes its first version.</p>;
  return (
    <>
      <ul className="versions" aria-label="Versions">
        {script.versions.map(({ version, saved, by }) => (
          <li key={version} className="row" aria-current={version === viewed}>
            <div className="grow">
              <strong>Version {version}</strong>
              <p className="muted small truncate">
                {formatMinute(saved)} · {by}
              </p>
            </div>
            {version === script.version ? (
              <Badge tone="good">Current</Badge>
            ) : (
              <Button aria-label={`View version ${version}`} onClick={() => view(version)}>
                View
              </Button>
            )}
          </li>
        ))}
      </ul>
      <p className="padded muted small">
        Up to {plural(limits.versions_kept, "version")} are kept.
      </p>
    </>
  );
}

interface NoticeProps {
  script: Script;
  draft: ScriptDraft;
  view: View;
}

interface ViewedNoticeProps extends NoticeProps {
  viewed: Viewed;
  canEdit: boolean;
  confirmTakeover: ConfirmTakeover;
}

export function ViewedNotice(props: ViewedNoticeProps) {
  const { script, draft, viewed, canEdit, view, confirmTakeover } = props;
  const { version, content, seen } = viewed;
  const remember = useRemember();
  const refresh = useRefresh();
  const [asking, setAsking] = useState(false);
  const [busy, setBusy] = useState(false);
  const changed = useStore(draft.store, isChanged);
  const hasOtherTarget = !isSameTarget(content, script.content);

  async function restore(keep_target: boolean) {
    setBusy(true);
    try {
      if (hasOtherTarget && !keep_target && !(await confirmTakeover(content.target))) return;
      const query = { id: script.item.id, version, keep_target, seen: String(seen) };
      const request = server.POST("/api/workspace/script/restore", { params: { query } });
      const restored = await body(request);
      draft.take(restored);
      await remember(restored);
      view();
    } catch (error) {
      toastError(error);
      await refresh();
    } finally {
      setBusy(false);
    }
  }

  const isStale = script.version !== seen && !busy;
  const onRestore = () => (changed || hasOtherTarget ? setAsking(true) : restore(false));
  const actions = (
    <>
      {canEdit && !isStale && version !== script.version && (
        <Button busy={busy} onClick={() => !busy && onRestore()}>
          Restore
        </Button>
      )}
      <Button onClick={() => view()}>Back to the script</Button>
    </>
  );
  return (
    <>
      <Notice tone={isStale ? "warning" : "info"} banner action={actions}>
        This is version {version}, which is read-only.
        {isStale &&
          ` ${script.versions[0]?.by} saved version ${script.version} meanwhile. Go back to see it before you restore another.`}
      </Notice>
      {asking && (
        <RestoreDialog
          {...{ version, changed }}
          targets={
            hasOtherTarget ? { now: script.content.target, then: content.target } : undefined
          }
          onRestore={(keepTarget) => void restore(keepTarget)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

export function ConflictNotice(props: NoticeProps & { onSave: (version: number) => void }) {
  const { script, draft, view, onSave } = props;
  const { version, versions } = script;
  const actions = (
    <>
      <Button onClick={() => view(version)}>View theirs</Button>
      <Button onClick={() => draft.take(script)}>Use theirs</Button>
      <Button onClick={() => onSave(version)}>Save mine as the newest</Button>
    </>
  );
  return (
    <div role="alert">
      <Notice tone="warning" banner action={actions}>
        {versions[0]?.by} saved version {version} meanwhile, so your text is not saved.
      </Notice>
    </div>
  );
}
