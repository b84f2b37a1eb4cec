import "./upload.css";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useId, useState } from "react";

import { body, fileBody, server } from "../../api/client";
import type { Datasource, ReadOption } from "../../api/types";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Field } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { useRefresh } from "../queries";
import { ReadOptionField } from "./ReadOptionField";
import { errorInFormWords, fromTyped, type OptionValues, toTyped } from "./readOptions";
import { UploadPreview } from "./UploadPreview";

export const readOptionsQuery = (file: string) => ({
  queryKey: ["read options", file],
  queryFn: () => body(server.GET("/api/workspace/upload/options", { params: { query: { file } } })),
  staleTime: Infinity,
});

/**
 * The fields that choose a file and say how to read it, and the way to send it. The options that
 * the user leaves alone are those in `kept`.
 */
export function useUploadForm(folder: string, kept: OptionValues = {}) {
  const [{ file, count }, setChosen] = useState<{ file?: File; count: number }>({ count: 0 });
  const [typed, setTyped] = useState<Record<string, string>>({});
  const { data, error } = useQuery({ ...readOptionsQuery(file?.name ?? ""), enabled: !!file });
  const offered = data?.options ?? [];

  function valueOf(option: ReadOption) {
    const text = typed[option.name];
    const value = text === undefined ? (kept[option.name] ?? null) : fromTyped(option, text);
    return value === null || value === option.default ? [] : [[option.name, value] as const];
  }
  const options = JSON.stringify(Object.fromEntries(offered.flatMap(valueOf)));

  async function send(
    target: { name: string; replace?: true; seen?: string },
    signal: AbortSignal,
  ) {
    if (!file) throw new Error("Choose a file.");
    const params = { query: { ...target, folder, file: file.name, options } };
    const request = server.PUT("/api/workspace/datasources", { params, signal, ...fileBody(file) });
    return body(request).catch((cause: unknown) => {
      throw errorInFormWords(cause, offered);
    });
  }

  const fileField = <FileField onChange={(next) => setChosen({ file: next, count: count + 1 })} />;
  const reading = error ? (
    <ErrorNotice error={error} />
  ) : (
    file &&
    data && (
      <div className="upload-reading">
        {offered.length > 0 && (
          <div className="upload-options field-pairs" role="group" aria-label="How to read it">
            {offered.map((option) => (
              <ReadOptionField
                key={option.name}
                option={option}
                typed={typed[option.name] ?? toTyped(option, kept[option.name])}
                onChange={(text) => setTyped({ ...typed, [option.name]: text })}
              />
            ))}
          </div>
        )}
        <section className="upload-preview fill" aria-label="Preview">
          <UploadPreview key={count} {...{ file, folder, offered, options }} />
        </section>
      </div>
    )
  );
  return { file, fileField, reading, isReady: data !== undefined, send };
}

function FileField({ onChange }: { onChange: (file?: File) => void }) {
  const id = useId();
  return (
    <Field id={id} label="File" hint="CSV, JSON, Parquet or Excel, up to 10 GB.">
      <input
        id={id}
        className="file-input"
        type="file"
        aria-describedby={`${id}-note`}
        accept=".csv,.tsv,.json,.jsonl,.ndjson,.gz,.parquet,.xlsx"
        onChange={({ target }) => onChange(target.files?.[0])}
      />
    </Field>
  );
}

export function ReplaceUploadDialog(props: { datasource: Datasource; onClose: () => void }) {
  const { datasource, onClose } = props;
  const { item } = datasource;
  const queries = useQueryClient();
  const refresh = useRefresh();
  const [base, setBase] = useState(datasource);
  const upload = useUploadForm(item.folder, base.origin.options as OptionValues | undefined);

  async function replace(closed: AbortSignal) {
    const target = { name: item.name, replace: true as const, seen: base.version };
    // A file that breaks the contract is a failed write, which the page shows too.
    await upload.send(target, closed).finally(refresh);
    await queries.invalidateQueries({ queryKey: ["rows", item.id] });
  }

  return (
    <FormDialog
      title={`Replace the file of ${item.name}`}
      action="Replace"
      size={upload.file && "wide"}
      incomplete={!upload.isReady}
      onSubmit={replace}
      onLoadTheirs={datasource.version === base.version ? undefined : () => setBase(datasource)}
      onClose={onClose}
    >
      <p className="muted">
        Flows, scripts and views that read it get the new rows. The file is read with the options of{" "}
        {base.origin.file}, unless you change them.
      </p>
      {upload.fileField}
      {upload.reading}
    </FormDialog>
  );
}
