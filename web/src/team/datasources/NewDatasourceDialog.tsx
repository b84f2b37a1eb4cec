import { useState } from "react";
import { useNavigate } from "react-router";

import { body, server } from "../../api/client";
import type { Origin } from "../../api/types";
import { SelectField, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { FolderField, useFolderChoice } from "../items/FolderField";
import { addressOf } from "../items/kinds";
import { OriginFields, originLabels } from "./OriginFields";
import { useUploadForm } from "./Upload";

const choices = ["upload", "table", "query", "flow", "extract"] as const;

interface NewDatasourceDialogProps {
  /** Where to keep it, if the user has Edit there. */
  folder: string;
  /** Given on the page of a connection, flow or extract, where its kind and item are settled. */
  from?: Origin;
  onClose: () => void;
}

export function NewDatasourceDialog({ folder: near, from, onClose }: NewDatasourceDialogProps) {
  const navigate = useNavigate();
  const [origin, setOrigin] = useState<Origin>(from ?? { kind: "upload" });
  const [folder, setFolder] = useFolderChoice(near);
  const [typedName, setName] = useState<string>();
  const upload = useUploadForm(folder);
  const fileStem = upload.file?.name.replace(/\.\w+(\.gz)?$/, "");

  const isUpload = origin.kind === "upload";
  const suggested = isUpload ? fileStem : (origin.table ?? origin.output?.replace(/[./]/g, "_"));
  const name = (typedName ?? suggested ?? "").trim();
  const isChosen = origin.item && (origin.table || origin.output || origin.sql?.trim());

  async function create(closed: AbortSignal) {
    const { item } = isUpload
      ? await upload.send({ name }, closed)
      : await body(server.POST("/api/workspace/datasources", { body: { folder, name, origin } }));
    await navigate(addressOf(item));
  }

  return (
    <FormDialog
      title={from ? "Keep as a datasource" : "New datasource"}
      action="Create"
      size={isUpload && upload.file ? "wide" : undefined}
      incomplete={!name || !(isUpload ? upload.isReady : isChosen)}
      onSubmit={create}
      onClose={onClose}
    >
      {!from && (
        <SelectField
          label="From"
          autoFocus
          value={origin.kind}
          onChange={(kind) => setOrigin({ kind: kind as Origin["kind"] })}
        >
          {choices.map((kind) => (
            <option key={kind} value={kind}>
              {originLabels[kind]}
            </option>
          ))}
        </SelectField>
      )}
      <div className="stack" style={{ display: isUpload ? undefined : "none" }}>
        {!from && upload.fileField}
      </div>
      {!isUpload && <OriginFields origin={origin} isSettled={!!from} onChange={setOrigin} />}
      <div className="field-pairs">
        <TextField label="Name" value={typedName ?? suggested ?? ""} onChange={setName} />
        <FolderField value={folder} onChange={setFolder} />
      </div>
      {isUpload && upload.reading}
    </FormDialog>
  );
}
