import "./tables.css";

import { useState } from "react";

import type { Filter } from "../../api/types";

/** Leaves of a history the versions that held at that time. */
export function validAt(value: string): Filter[] {
  if (value === "") return [];
  return [
    { column: "valid_from", op: "<=", value },
    { column: "valid_to", op: "after_or_null", value },
  ];
}

/** Text rather than a picker, which takes neither a date alone nor a time copied from the grid. */
export function AsOfField(props: { value: string; onChange: (value: string) => void }) {
  const [typed, setTyped] = useState(props.value);
  const commit = () => props.onChange(typed.trim());
  return (
    <label className="as-of row" title="A date without a time means the end of that day">
      <span className="muted">As of</span>
      <input
        type="search"
        className="input"
        placeholder="YYYY-MM-DD hh:mm"
        autoComplete="off"
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          if (target.value === "") props.onChange("");
        }}
        onBlur={commit}
        onKeyDown={({ key }) => key === "Enter" && commit()}
      />
    </label>
  );
}
