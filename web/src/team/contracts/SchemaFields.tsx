import { Plus, X } from "lucide-react";

import type { Rule } from "../../api/types";
import { Button, IconButton } from "../../ui/Button";
import { Checkbox } from "../../ui/Field";
import { plural } from "../../ui/format";
import type { RuleFieldsProps } from "./rules";

type Schema = NonNullable<Rule["schema"]>;

/** The columns that must be there, each with a type or with any. */
export function SchemaFields({ rule, columns, readOnly, onChange }: RuleFieldsProps) {
  const { schema = [], allow_others = false } = rule;
  const set = (next: Schema) => onChange({ ...rule, schema: next });
  const unlisted = columns.find(({ name }) => !schema.some((each) => each.name === name));
  const field = (index: number, key: "name" | "type", placeholder: string) => (
    <input
      className="input code"
      aria-label={`Column ${index + 1}: ${key}`}
      placeholder={placeholder}
      spellCheck={false}
      value={schema[index]?.[key] ?? ""}
      onChange={({ target }) =>
        set(schema.map((each, at) => (at === index ? { ...each, [key]: target.value } : each)))
      }
    />
  );
  return (
    <details className="rule-schema grow">
      <summary>
        {plural(schema.length, "column")}, {allow_others ? "and any others" : "and no others"}
      </summary>
      <div className="stack tight">
        {schema.map((_, index) => (
          <div key={index} className="row">
            {field(index, "name", "Name")}
            {field(index, "type", "Any type")}
            {!readOnly && (
              <IconButton
                icon={X}
                label={`Remove column ${index + 1}`}
                onClick={() => set(schema.filter((_, at) => at !== index))}
              />
            )}
          </div>
        ))}
        <div className="row">
          {!readOnly && (
            <Button
              icon={Plus}
              onClick={() => set([...schema, { name: unlisted?.name ?? "", type: unlisted?.type }])}
            >
              Add a column
            </Button>
          )}
          <Checkbox
            label="Allow other columns"
            checked={allow_others}
            onChange={(allowed) => onChange({ ...rule, allow_others: allowed })}
          />
        </div>
      </div>
    </details>
  );
}
