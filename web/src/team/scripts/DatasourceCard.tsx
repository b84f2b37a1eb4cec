import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { Link } from "react-router";

import type { Folder, Script } from "../../api/types";
import { TextField } from "../../ui/Field";
import { Section } from "../../ui/Section";
import { LastWrite, RefreshNow } from "../datasources/writes";
import { FolderField } from "../items/FolderField";
import { addressOf } from "../items/kinds";
import { useFolders } from "../queries";
import { may } from "../rights";
import { ScheduleButton, ScheduleSummary } from "../schedules/ScheduleButton";
import type { Settings } from "./draft";
import { type ConfirmTakeover, OtherWriterNotice } from "./takeover";

export interface DatasourceCardProps {
  script?: Script;
  settings: Settings;
  readOnly: boolean;
  /** The draft differs from the saved version. */
  changed: boolean;
  canRun: boolean;
  onChange: (change: Partial<Settings>) => void;
  confirmTakeover: ConfirmTakeover;
}

function obstacleOf({ script, changed, canRun }: DatasourceCardProps, folders: Folder[]) {
  if (!script || changed) return "Save first: only the saved version is written.";
  const target = folders.find(({ id }) => id === script.content.target?.folder);
  if (!may(script.item.rights, "run")) return "Writing needs Run on the script’s folder.";
  if (!may(target?.rights, "edit")) return "Writing needs Edit on the datasource’s folder.";
  return canRun ? undefined : "Writing needs Connect on the connection.";
}

export function DatasourceCard(props: DatasourceCardProps) {
  const { script, settings, readOnly, onChange, confirmTakeover } = props;
  const queries = useQueryClient();
  const obstacle = obstacleOf(props, useFolders());
  const run = script?.last_run;
  const written = run?.status === "ok" ? run.id : undefined;
  const hasTarget = settings.targetName.trim() !== "";

  useEffect(() => {
    if (!written) return;
    void queries.invalidateQueries({ queryKey: ["team", "datasources"] });
    void queries.invalidateQueries({ queryKey: ["team", "datasource"] });
  }, [queries, written]);

  return (
    <Section title="Datasource">
      <TextField
        label="Name"
        placeholder={readOnly ? "None" : "Name one to keep the whole result"}
        disabled={readOnly}
        value={settings.targetName}
        onChange={(targetName) => onChange({ targetName })}
      />
      {hasTarget && (
        <>
          <FolderField
            value={settings.targetFolder}
            hiddenPath={script?.target_path}
            disabled={readOnly}
            onChange={(targetFolder) => onChange({ targetFolder })}
          />
          <OtherWriterNotice
            script={script}
            folder={settings.targetFolder}
            name={settings.targetName.trim()}
          />
          <RefreshNow
            item={script?.item.id ?? ""}
            obstacle={obstacle}
            confirm={() => confirmTakeover(script?.content.target)}
          >
            {script?.content.target && <ScheduleButton item={script.item} />}
          </RefreshNow>
          {script && <ScheduleSummary item={script.item} />}
        </>
      )}
      {run && <LastWrite run={run} canStop={may(script?.item.rights, "run")} />}
      {run?.datasource && written && (
        <Link className="link small" to={addressOf({ kind: "datasource", id: run.datasource })}>
          Open the datasource
        </Link>
      )}
    </Section>
  );
}
