import { Plus, X } from "lucide-react";
import { useId } from "react";

import type { ReadOption } from "../../api/types";
import { Button, IconButton } from "../../ui/Button";
import { Options, SelectField, TextField } from "../../ui/Field";
import { columnTypesOf, labelOf } from "./readOptions";

interface ReadOptionFieldProps {
  option: ReadOption;
  typed: string;
  onChange: (typed: string) => void;
}

export function ReadOptionField({ option, typed, onChange }: ReadOptionFieldProps) {
  const { name, type, choices } = option;
  const field = { label: labelOf(name), value: typed, onChange };
  const columns = type === "schema" && columnTypesOf(typed);
  if (columns) {
    const set = (next: ColumnTypes) => onChange(next.length > 0 ? JSON.stringify(next) : "");
    return <ColumnTypeFields label={field.label} columns={columns} onChange={set} />;
  }
  if (type === "boolean") {
    return (
      <SelectField {...field} value={typed || String(option.default ?? "")}>
        {option.default === null && <option value="">Automatic</option>}
        <option value="true">Yes</option>
        <option value="false">No</option>
      </SelectField>
    );
  }
  if (type === "choice") {
    return (
      <SelectField {...field}>
        <option value="">Automatic</option>
        <Options values={choices} />
      </SelectField>
    );
  }
  return (
    <TextField
      {...field}
      inputMode={type === "number" ? "numeric" : undefined}
      placeholder={type === "list" ? "Such as -999, n.a." : "Automatic"}
    />
  );
}

type ColumnTypes = [name: string, type: string][];

const usualTypes = ["VARCHAR", "BIGINT", "DECIMAL(18,2)", "DOUBLE", "BOOLEAN", "DATE", "TIMESTAMP"];

interface ColumnTypeFieldsProps {
  label: string;
  columns: ColumnTypes;
  onChange: (columns: ColumnTypes) => void;
}

function ColumnTypeFields({ label, columns, onChange }: ColumnTypeFieldsProps) {
  const types = useId();
  return (
    <div className="field wide" role="group" aria-label={label}>
      <span className="field-label">{label}</span>
      {columns.map(([name, type], index) => (
        <div key={index} className="row">
          <input
            className="input code"
            aria-label={`Column ${index + 1}: name`}
            placeholder="Column"
            spellCheck={false}
            value={name}
            onChange={({ target }) => onChange(columns.with(index, [target.value, type]))}
          />
          <input
            className="input code"
            aria-label={`Column ${index + 1}: type`}
            placeholder="Type"
            list={types}
            spellCheck={false}
            value={type}
            onChange={({ target }) => onChange(columns.with(index, [name, target.value]))}
          />
          <IconButton
            icon={X}
            label={`Remove column ${index + 1}`}
            onClick={() => onChange(columns.toSpliced(index, 1))}
          />
        </div>
      ))}
      <datalist id={types}>
        <Options values={usualTypes} />
      </datalist>
      <div>
        <Button icon={Plus} onClick={() => onChange([...columns, ["", ""]])}>
          Set a column’s type
        </Button>
      </div>
    </div>
  );
}
