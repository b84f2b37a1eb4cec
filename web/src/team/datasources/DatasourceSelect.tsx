import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import type { DatasourceSelectProps } from "../../flow/host";
import { useDebounced } from "../../ui/useDebounced";
import { topName } from "../items/folders";
import { datasourcesQuery, itemQuery } from "../queries";

const idShape = /^[a-kmnp-z][a-kmnp-z2-9]{11}$/;

/** `value` is an id if it was chosen here. A flow's text may also have a name, or `Folder/name`. */
export function DatasourceSelect({ id, value, onChange }: DatasourceSelectProps) {
  const [text, setText] = useState("");
  const { data } = useQuery({
    ...datasourcesQuery(useDebounced(text.trim())),
    placeholderData: keepPreviousData,
  });
  const listed = data?.datasources ?? [];
  const isUnlisted = value !== "" && !listed.some((each) => each.id === value);
  const isId = idShape.test(value) && !listed.some(({ name }) => name.toLowerCase() === value);
  const unlisted = useQuery({
    ...itemQuery(value),
    enabled: isUnlisted && isId && data !== undefined,
  });
  const unlistedName =
    unlisted.data?.name ?? (unlisted.error ? "Deleted, or not shared with you" : "…");
  const tooMany = data !== undefined && data.total > listed.length;
  return (
    <div className="grow field">
      <select id={id} className="input" value={value} onChange={(e) => onChange(e.target.value)}>
        <option value="">Choose a datasource…</option>
        {isUnlisted && <option value={value}>{isId ? unlistedName : value}</option>}
        {listed.map((each) => (
          <option key={each.id} value={each.id}>
            {each.name} ({each.path || topName})
          </option>
        ))}
      </select>
      {(tooMany || text !== "") && (
        <input
          className="input"
          aria-label="Narrow the list of datasources"
          placeholder="Narrow the list by name"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
    </div>
  );
}
