import { useQuery } from "@tanstack/react-query";
import { Table2 } from "lucide-react";
import { useId, useState } from "react";

import { body, fileBody, server } from "../../api/client";
import type { ReadOption } from "../../api/types";
import { DataGrid } from "../../grid/DataGrid";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { useDebounced } from "../../ui/useDebounced";
import { errorInFormWords, inFormWords } from "./readOptions";

/** A file's last rows can decide its types, so each preview sends all of it. */
const largestUnasked = 16 * 2 ** 20;

interface UploadPreviewProps {
  file: File;
  folder: string;
  offered: ReadOption[];
  /** As the upload sends them. */
  options: string;
}

/** The first rows that the upload would give. Each file needs one of its own. */
export function UploadPreview({ file, folder, offered, options }: UploadPreviewProps) {
  const id = useId();
  const [asked, setAsked] = useState<string>();
  const isWanted = file.size <= largestUnasked || asked === options;
  const isSettled = useDebounced(options, 400) === options;
  const { data, error } = useQuery({
    queryKey: ["upload preview", id, options],
    queryFn: ({ signal }) => {
      const params = { query: { folder, file: file.name, options } };
      const request = { params, signal, ...fileBody(file) };
      return body(server.POST("/api/workspace/upload/preview", request)).catch((cause: unknown) => {
        throw errorInFormWords(cause, offered);
      });
    },
    enabled: isWanted && isSettled,
    staleTime: Infinity,
    gcTime: 0,
  });

  if (!isWanted) {
    return (
      <EmptyState
        icon={Table2}
        title="This is a large file"
        action={<Button onClick={() => setAsked(options)}>Preview the rows</Button>}
      >
        A preview sends and reads all of it, since its last rows can decide a column’s type.
      </EmptyState>
    );
  }
  if (error) return <ErrorNotice error={error} banner />;
  if (!data) return <Pending label="Reading the file…" />;
  const { columns, rows, total } = data.table;
  return (
    <>
      <p className="toolbar muted" role="status">
        {total > rows.length && `The first ${rows.length} of `}
        {plural(total, "row")} · {plural(columns.length, "column")}
      </p>
      {data.notes.length > 0 && (
        <div className="upload-notes" tabIndex={0}>
          <Notice tone="info" banner>
            {data.notes.map((note) => inFormWords(note, offered)).join("\n")}
          </Notice>
        </div>
      )}
      <DataGrid
        label="First rows of the file"
        columns={columns}
        sample={rows}
        rowCount={rows.length}
        getRow={(index) => rows[index]}
      />
    </>
  );
}
