import { X } from "lucide-react";

import type { Parameter, Value } from "../../api/types";
import { isNumeric, isTemporal } from "../../grid/columns";
import { IconButton } from "../../ui/Button";
import { useInputColumns } from "../state/queries";
import { SavedInput } from "./SavedInput";
import { useWholeValue } from "./useWholeValue";
import { mapToValue, type ValueMap, valueToText, withEntry } from "./values";

const usualFormats = [
  { text: "#,##0", detail: "1,235" },
  { text: "#,##0.00", detail: "1,234.50" },
  { text: "0.00", detail: "1234.50" },
  { text: "0%", detail: "12%" },
  { text: "0.0%", detail: "12.3%" },
  { text: "$#,##0.00", detail: "$1,234.50" },
  { text: "yyyy-mm-dd", detail: "2025-03-01" },
  { text: "yyyy-mm-dd hh:mm", detail: "2025-03-01 09:30" },
  { text: "mmm yyyy", detail: "Mar 2025" },
  { text: "@", detail: "Text" },
];

function firstFormat(type: string | undefined) {
  if (type === undefined) return "General";
  if (isTemporal(type)) return type === "DATE" ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm";
  if (!isNumeric(type)) return "@";
  return type.includes("INT") ? "#,##0" : "#,##0.00";
}

/** A map may also be written as JSON in a text. */
function toMap(value: Value | undefined): ValueMap {
  try {
    const map: unknown = typeof value === "string" ? JSON.parse(value) : value;
    return typeof map === "object" && map !== null && !Array.isArray(map) ? (map as ValueMap) : {};
  } catch {
    return {};
  }
}

interface FormatsControlProps {
  id: string;
  node: string;
  param: Parameter;
  save: (value: Value) => Promise<boolean>;
}

/** A spreadsheet's number format for each chosen column of the input. */
export function FormatsControl({ id, node, param, save }: FormatsControlProps) {
  const formats = toMap(param.value ?? param.default);
  const columns = useInputColumns(node).data?.inputs.flatMap((input) => input.columns) ?? [];
  const change = useWholeValue(formats, (next) => save(mapToValue(next)));
  const set = (column: string, format: Value) => change((now) => withEntry(now, column, format));

  async function add(typed: string) {
    const column = typed.trim();
    if (column === "" || Object.hasOwn(formats, column)) return true;
    return set(column, firstFormat(columns.find(({ name }) => name === column)?.type));
  }

  return (
    <div className="grow stack tight">
      {Object.entries(formats).map(([column, format], index) => (
        <div key={column} className="column-format">
          <label className="code truncate" htmlFor={`${id}-${index}`} title={column}>
            <span className="visually-hidden">Format of </span>
            {column}
          </label>
          <SavedInput
            id={`${id}-${index}`}
            value={valueToText(format)}
            code
            suggestions={usualFormats}
            onSave={(text) => set(column, text.trim() || null)}
          />
          <IconButton
            icon={X}
            label={`Remove the format of ${column}`}
            onClick={() => set(column, null)}
          />
        </div>
      ))}
      <div className="row">
        <SavedInput
          id={id}
          value=""
          placeholder="Add a column…"
          suggestions={columns
            .filter(({ name }) => !Object.hasOwn(formats, name))
            .map(({ name, type }) => ({ text: name, detail: type }))}
          onSave={add}
        />
      </div>
    </div>
  );
}
