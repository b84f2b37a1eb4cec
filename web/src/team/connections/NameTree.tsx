import "./names.css";

import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

import type { SqlName } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { Pending } from "../../ui/Pending";

/** Writes SQL at the editor's cursor. Without it, the names are only to be read. */
export type Insert = ((sql: string) => void) | undefined;

function Name({ entry, onInsert }: { entry: SqlName; onInsert: Insert }) {
  const { name, sql } = entry;
  if (!onInsert) return <span className="code truncate sql-name">{name}</span>;
  return (
    <button className="code truncate sql-name" title={`Write ${sql}`} onClick={() => onInsert(sql)}>
      {name}
    </button>
  );
}

interface TableRowProps {
  entry: SqlName;
  onInsert: Insert;
  aside?: ReactNode;
  /** Its columns, which are mounted only while it is open. */
  children: ReactNode;
}

export function TableRow({ entry, onInsert, aside, children }: TableRowProps) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <div className="tree-row">
        <IconButton
          icon={open ? ChevronDown : ChevronRight}
          label={`Columns of ${entry.name}`}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
        <Name entry={entry} onInsert={onInsert} />
        {aside}
      </div>
      {open && children}
    </li>
  );
}

interface ColumnListProps {
  columns?: SqlName[];
  error: Error | null;
  onInsert: Insert;
}

export function ColumnList({ columns, error, onInsert }: ColumnListProps) {
  if (!columns) return <Pending error={error} />;
  return (
    <ul className="column-names">
      {columns.map((column) => (
        <li key={column.name} className="tree-row" title={column.description}>
          <Name entry={column} onInsert={onInsert} />
          <span className="name-aside truncate">{column.type}</span>
        </li>
      ))}
      {columns.length === 0 && <li className="muted small">No columns yet.</li>}
    </ul>
  );
}

export function NameFilter(props: { value: string; onChange: (text: string) => void }) {
  return (
    <input
      className="input"
      aria-label="Filter by name"
      placeholder="Filter by name"
      autoComplete="off"
      value={props.value}
      onChange={(event) => props.onChange(event.target.value)}
    />
  );
}
