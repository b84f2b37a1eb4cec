import { useId, useState } from "react";

import { Checkbox, Field, Options, SelectField, TextField } from "../../ui/Field";
import { useCanvas, useOutputColumns } from "../state/queries";
import { localName } from "../state/workspace";
import type { RuleKind } from "./rules";

interface PartsProps {
  parts: string[];
  onChange: (parts: string[]) => void;
}

interface RuleArgumentsProps extends PartsProps {
  kind: RuleKind;
  otherColumns: string[];
}

/** The fields that a kind of rule needs. */
export function RuleArguments({ kind, otherColumns, ...props }: RuleArgumentsProps) {
  if (kind === "unique_with") return <OtherColumns names={otherColumns} {...props} />;
  if (kind === "accepted") return <AcceptedValues {...props} />;
  if (kind === "range") return <RangeEnds {...props} />;
  if (kind === "references") return <ReferencedColumn {...props} />;
  if (kind === "fresh") return <GreatestAge {...props} />;
  if (kind !== "pattern") return null;
  return (
    <TextField
      label="Pattern"
      hint="A regular expression that the whole value must match."
      placeholder="[A-Z]{2}[0-9]+"
      value={props.parts[0] ?? ""}
      onChange={(text) => props.onChange([text])}
    />
  );
}

function OtherColumns({ names, parts, onChange }: PartsProps & { names: string[] }) {
  const [offered] = useState([...new Set([...names, ...parts])]);
  return (
    <div className="rule-columns stack tight" role="group" aria-label="Other columns">
      {offered.length === 0 && <p className="muted">No other column is known.</p>}
      {offered.map((name) => (
        <Checkbox
          key={name}
          label={name}
          checked={parts.includes(name)}
          onChange={(on) => onChange(on ? [...parts, name] : parts.filter((each) => each !== name))}
        />
      ))}
    </div>
  );
}

const emptyText = "''";

function AcceptedValues({ parts, onChange }: PartsProps) {
  const id = useId();
  const [text, setText] = useState(parts.map((value) => value || emptyText).join("\n"));
  function change(typed: string) {
    setText(typed);
    const lines = typed.split("\n").filter((line) => line.trim() !== "");
    // Spaces around a value are dropped, unless the rule had them already.
    const values = lines.map((line) => (parts.includes(line) ? line : line.trim()));
    onChange(values.map((value) => (value === emptyText ? "" : value)));
  }
  return (
    <Field id={id} label="Values" aside="one on each line" hint="Write '' for the empty text.">
      <textarea
        id={id}
        className="input code"
        spellCheck={false}
        value={text}
        onChange={(event) => change(event.target.value)}
      />
    </Field>
  );
}

function RangeEnds({ parts: [least = "", most = ""], onChange }: PartsProps) {
  return (
    <div className="field-pairs">
      <TextField
        label="At least"
        placeholder="No limit"
        value={least}
        onChange={(text) => onChange([text, most])}
      />
      <TextField
        label="At most"
        placeholder="No limit"
        value={most}
        onChange={(text) => onChange([least, text])}
      />
    </div>
  );
}

function ReferencedColumn({ parts: [table = "", column = ""], onChange }: PartsProps) {
  const listId = useId();
  const tables = (useCanvas().data?.nodes ?? []).flatMap(({ id, outputs, members }) =>
    (members ? [] : outputs).map(({ name: output }, index) => ({
      id,
      output,
      name: index === 0 ? localName(id) : `${localName(id)}.${output}`,
    })),
  );
  const names = tables.map(({ name }) => name).sort();
  const chosen = tables.find(({ name }) => name === table);
  const columns = useOutputColumns(chosen?.id ?? "", chosen?.output, !!chosen).data?.columns ?? [];
  return (
    <div className="field-pairs">
      <SelectField label="Node" value={table} onChange={(name) => onChange([name, column])}>
        <option value="">Choose…</option>
        <Options values={table ? [...names, table] : names} />
      </SelectField>
      <TextField
        label="Column"
        list={listId}
        value={column}
        onChange={(text) => onChange([table, text])}
      />
      <datalist id={listId}>
        <Options values={columns.map(({ name }) => name)} />
      </datalist>
    </div>
  );
}

function GreatestAge({ parts: [count = "", unit = "d"], onChange }: PartsProps) {
  return (
    <div className="field-pairs">
      <TextField
        label="At most this old"
        type="number"
        min={1}
        value={count}
        onChange={(text) => onChange([text, unit])}
      />
      <SelectField label="Unit" value={unit} onChange={(next) => onChange([count, next])}>
        <option value="m">Minutes</option>
        <option value="h">Hours</option>
        <option value="d">Days</option>
        <option value="w">Weeks</option>
      </SelectField>
    </div>
  );
}
