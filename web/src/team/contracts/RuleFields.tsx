import type { Rule } from "../../api/types";
import { CompactSelect, Options } from "../../ui/Field";
import { ColumnList, ValueList } from "./lists";
import type { RuleFieldsProps } from "./rules";
import { SchemaFields } from "./SchemaFields";

/** The parts of a rule, laid out to read as a sentence. */
export function RuleFields(props: RuleFieldsProps) {
  const { rule, columns, readOnly, onChange } = props;
  const set = (part: Partial<Rule>) => onChange({ ...rule, ...part });
  const names = columns.map(({ name }) => name);
  const text = (key: "min" | "max" | "pattern" | "sql", label: string, placeholder: string) => (
    <input
      className={key === "min" || key === "max" ? "input short" : "input code long"}
      aria-label={label}
      placeholder={placeholder}
      spellCheck={false}
      value={rule[key] ?? ""}
      onChange={({ target }) => set({ [key]: target.value || undefined })}
    />
  );
  const column = (
    <CompactSelect label="Column" value={rule.column} onChange={(name) => set({ column: name })}>
      <Options values={[...names, rule.column ?? ""]} />
    </CompactSelect>
  );
  const bounds = (
    <>
      from {text("min", "Minimum", "any")} to {text("max", "Maximum", "any")}
    </>
  );

  switch (rule.kind) {
    case "columns":
      return <SchemaFields {...props} />;
    case "not_null":
      return column;
    case "unique":
      return (
        <ColumnList
          {...{ names, readOnly }}
          values={rule.columns ?? []}
          onChange={(next) => set({ columns: next })}
        />
      );
    case "accepted_values":
      return (
        <>
          {column} is one of
          <ValueList
            readOnly={readOnly}
            values={rule.values ?? []}
            onChange={(values) => set({ values })}
          />
        </>
      );
    case "range":
      return (
        <>
          {column} {bounds}
        </>
      );
    case "pattern":
      return (
        <>
          {column} matches {text("pattern", "Pattern", "A regular expression, for the whole value")}
        </>
      );
    case "row_count":
      return bounds;
    case "freshness":
      return (
        <>
          {column} has a value at most
          <input
            className="input short"
            type="number"
            aria-label="Hours"
            min={1}
            value={rule.hours ?? ""}
            onChange={({ target }) => set({ hours: Math.round(target.valueAsNumber) || undefined })}
          />
          hours old
        </>
      );
    case "sql":
      return text("sql", "Expression", "True of each row, such as shipped >= ordered");
  }
}
