import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { body, server } from "../../api/client";
import type { Generation } from "../../api/types";
import { SelectField } from "../../ui/Field";
import { formatTime, plural } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { Pending } from "../../ui/Pending";
import { byId, teamQuery } from "../queries";

const describe = ({ generation, refreshed, rows }: Generation) =>
  `${generation}: ${formatTime(refreshed)}, ${plural(rows, "row")}`;

export function RollbackDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const [chosen, setChosen] = useState<number>();
  const { data, error } = useQuery({
    ...teamQuery(["generations", id], () =>
      body(server.GET("/api/workspace/extract/generations", byId(id))),
    ),
    gcTime: 0,
  });
  const { published, kept = [] } = data ?? {};
  const before = kept.find(({ generation }) => generation < (published?.generation ?? Infinity));
  const to = chosen ?? (before ?? kept[0])?.generation ?? 0;
  return (
    <FormDialog
      title="Roll back"
      action="Roll back"
      danger
      incomplete={kept.length === 0}
      onSubmit={() =>
        body(server.POST("/api/workspace/extract/rollback", { params: { query: { id, to } } }))
      }
      onClose={onClose}
    >
      {!data && <Pending error={error} />}
      {published && <p>The published file is generation {describe(published)}.</p>}
      {data && kept.length === 0 && (
        <p>No earlier generation is kept. A refresh keeps the file that it replaces.</p>
      )}
      {kept.length > 0 && (
        <SelectField
          label="Generation to publish"
          hint="The extract’s datasources get its rows too, until the next refresh. The file that is published now is kept."
          value={to}
          onChange={(next) => setChosen(Number(next))}
        >
          {kept.map((each) => (
            <option key={each.generation} value={each.generation}>
              {describe(each)}
            </option>
          ))}
        </SelectField>
      )}
    </FormDialog>
  );
}
