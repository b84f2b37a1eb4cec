import { Funnel, X } from "lucide-react";
import { type FormEvent, useState } from "react";

import type { Column, Filter } from "../api/types";
import { isNumeric } from "../grid/columns";
import { Button, IconButton } from "../ui/Button";
import { CompactSelect, Options } from "../ui/Field";

const operators: Record<Filter["op"], string> = {
  "=": "=",
  "!=": "≠",
  "<": "<",
  "<=": "≤",
  ">": ">",
  ">=": "≥",
  contains: "contains",
  is_null: "is NULL",
  not_null: "is not NULL",
  after_or_null: "is NULL or >",
};

const describe = ({ column, op, value }: Filter) =>
  `${column} ${operators[op]} ${value ?? ""}`.trim();

interface FilterChipsProps {
  filters: Filter[];
  onChange: (filters: Filter[]) => void;
  onAdd: () => void;
}

export function FilterChips({ filters, onChange, onAdd }: FilterChipsProps) {
  return (
    <>
      <Button variant="quiet" icon={Funnel} onClick={onAdd}>
        Filter
      </Button>
      {filters.map((filter, index) => (
        <span key={index} className="chip filter-chip">
          <span className="truncate">{describe(filter)}</span>
          <IconButton
            icon={X}
            label={`Remove the filter ${describe(filter)}`}
            onClick={() => onChange(filters.toSpliced(index, 1))}
          />
        </span>
      ))}
    </>
  );
}

interface FilterFormProps {
  columns: Column[];
  initial: string;
  onAdd: (filter: Filter) => void;
  onClose: () => void;
}

export function FilterForm({ columns, initial, onAdd, onClose }: FilterFormProps) {
  const [opener] = useState(document.activeElement);
  const [column, setColumn] = useState(initial);
  const [op, setOp] = useState<Filter["op"]>("=");
  const [value, setValue] = useState("");
  const takesValue = op !== "is_null" && op !== "not_null";
  const numeric = isNumeric(columns.find(({ name }) => name === column)?.type ?? "");
  const needsNumber = takesValue && numeric && op !== "contains";
  const valid =
    !needsNumber || /^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|nan)$/i.test(value.trim());

  function close() {
    if (opener instanceof HTMLElement) opener.focus();
    onClose();
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    onAdd(takesValue ? { column, op, value: needsNumber ? value.trim() : value } : { column, op });
    close();
  }

  return (
    <form
      className="toolbar filter-form"
      aria-label="New filter"
      onSubmit={submit}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <CompactSelect label="Column" value={column} onChange={setColumn}>
        <Options values={columns.map(({ name }) => name)} />
      </CompactSelect>
      <CompactSelect label="Operator" value={op} onChange={(next) => setOp(next as Filter["op"])}>
        {Object.entries(operators).map(([name, sign]) => (
          <option key={name} value={name}>
            {sign}
          </option>
        ))}
      </CompactSelect>
      {takesValue && (
        <input
          className="input fit"
          aria-label="Value"
          aria-invalid={!valid && value !== ""}
          placeholder={needsNumber ? "A number" : "A value"}
          autoFocus
          value={value}
          onChange={(event) => setValue(event.target.value)}
        />
      )}
      <Button type="submit" variant="primary" disabled={!valid}>
        Apply
      </Button>
      <Button variant="quiet" onClick={close}>
        Cancel
      </Button>
    </form>
  );
}
