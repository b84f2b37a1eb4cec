import { useQueryClient } from "@tanstack/react-query";
import { useId, useState } from "react";

import { ApiError, body, fileBody, server } from "../../api/client";
import type { Item } from "../../api/types";
import { Field, TextField } from "../../ui/Field";
import { capitalize } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { useRefresh } from "../queries";

/** The parameters of the load templates that settle how a file is read, each with examples. */
const examples = {
  delimiter: "; or |",
  encoding: "latin-1 or utf-16",
  decimal_separator: ". or ,",
  date_format: "%d/%m/%Y",
  sheet: "Its name",
  range: "A1:F200",
  header: "true or false",
  header_rows: "Rows of names",
  skip: "Lines before the data",
  skip_footer: "Lines after the data",
  totals: "keep or drop",
  comment: "# or %",
  all_rows: "true or false",
  null_padding: "true or false",
  trust_formulas: "true or false",
  fill_merged: "true or false",
  null_values: "-999, unknown",
  schema: '{"zip": "VARCHAR"}',
};
type Option = keyof typeof examples;

function optionsFor({ name }: File): Option[] {
  const shared: Option[] = ["decimal_separator", "date_format", "null_values", "schema"];
  const layout: Option[] = ["header", "header_rows", "skip", "skip_footer", "totals", "comment"];
  const table: Option[] = [...layout, "all_rows", ...shared];
  if (/\.parquet$/i.test(name)) return [];
  if (/\.xlsx$/i.test(name)) return ["sheet", "range", "trust_formulas", "fill_merged", ...table];
  if (/\.(json|jsonl|ndjson)(\.gz)?$/i.test(name)) return ["encoding", ...shared];
  return ["delimiter", "encoding", "null_padding", ...table];
}

function valueOf(option: Option, text: string) {
  if (option === "null_values") return text.split(",").map((each) => each.trim());
  const isFlag = examples[option] === "true or false";
  return isFlag && /^(true|false)$/.test(text) ? text === "true" : text;
}

/** The fields that choose a file and say how to read it, and the way to send it. */
export function useUploadForm(onChosen?: (file: File) => void) {
  const id = useId();
  const [file, setFile] = useState<File>();
  const [typed, setTyped] = useState<Partial<Record<Option, string>>>({});
  const [open, setOpen] = useState(false);
  const offered = file ? optionsFor(file) : [];

  async function send(target: { folder: string; name: string; replace?: boolean }) {
    if (!file) throw new Error("Choose a file.");
    const given = offered.flatMap((key) => (typed[key] ? [[key, valueOf(key, typed[key])]] : []));
    const options = given.length > 0 ? JSON.stringify(Object.fromEntries(given)) : undefined;
    const params = { query: { ...target, file: file.name, options } };
    try {
      return await body(server.PUT("/api/workspace/datasources", { params, ...fileBody(file) }));
    } catch (error) {
      if (error instanceof ApiError && error.problems.length > 0) setOpen(true);
      throw error;
    }
  }

  const fields = (
    <>
      <Field id={id} label="File" hint="CSV, JSON, Parquet or Excel, up to 10 GB.">
        <input
          id={id}
          className="file-input"
          type="file"
          aria-describedby={`${id}-note`}
          accept=".csv,.tsv,.txt,.json,.jsonl,.ndjson,.gz,.parquet,.xlsx"
          onChange={({ target }) => {
            const chosen = target.files?.[0];
            setFile(chosen);
            if (chosen) onChosen?.(chosen);
          }}
        />
      </Field>
      {offered.length > 0 && (
        <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>How to read it</summary>
          <div className="field-pairs">
            {offered.map((key) => (
              <TextField
                key={key}
                label={capitalize(key.replaceAll("_", " "))}
                placeholder={examples[key]}
                value={typed[key] ?? ""}
                onChange={(text) => setTyped({ ...typed, [key]: text })}
              />
            ))}
          </div>
        </details>
      )}
    </>
  );
  return { fields, hasFile: file !== undefined, send };
}

export function ReplaceUploadDialog({ item, onClose }: { item: Item; onClose: () => void }) {
  const queries = useQueryClient();
  const refresh = useRefresh();
  const upload = useUploadForm();

  async function replace() {
    // A file that breaks the contract is a failed write, which the page shows too.
    await upload.send({ folder: item.folder, name: item.name, replace: true }).finally(refresh);
    await queries.invalidateQueries({ queryKey: ["rows", item.id] });
  }

  return (
    <FormDialog
      title={`Replace the file of ${item.name}`}
      action="Replace"
      incomplete={!upload.hasFile}
      onSubmit={replace}
      onClose={onClose}
    >
      <p className="muted">Flows, scripts and views that read it get the new rows.</p>
      {upload.fields}
    </FormDialog>
  );
}
