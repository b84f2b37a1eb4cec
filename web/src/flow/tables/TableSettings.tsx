import { useId, useState } from "react";

import type { Edit, FlowNode, NodeDetails, TableMode, Value } from "../../api/types";
import { Field, SelectField } from "../../ui/Field";
import { Section } from "../../ui/Section";
import { SavedInput } from "../inspector/SavedInput";
import { textToValue, valueToText } from "../inspector/values";
import { edit } from "../state/edits";
import { useInputColumns, useOutputColumns } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { modes, modesFor } from "./modes";

interface Setting {
  name: Extract<Edit, { op: "set_table" }>["name"];
  label: string;
  aside?: string;
  hint?: string;
  placeholder?: string;
  columns?: "one" | "several";
  /** The label of each value. The empty value leaves the setting out. */
  choices?: Record<string, string>;
  /** A value that means the same as none. */
  usual?: string;
}

const key: Setting = {
  name: "key",
  label: "Key",
  aside: "separated by commas",
  columns: "several",
};
const changedAt: Setting = {
  name: "changed_at",
  label: "Changed at",
  aside: "column",
  placeholder: "None",
  columns: "one",
};
const missingRows = { name: "deletes", label: "Rows that no longer come" } as const;
const earlierStates: Setting = {
  name: "earlier_states",
  label: "Earlier states",
  aside: "kept for Roll back",
  placeholder: "10",
};

const settingsOf: Record<TableMode, Setting[]> = {
  append: [],
  merge: [key, changedAt],
  history: [
    key,
    { ...changedAt, placeholder: "The start of the run" },
    {
      ...missingRows,
      choices: {
        "": "Close, but fail if that is all",
        apply: "Close, even all",
        keep: "Keep open",
      },
    },
  ],
  periods: [
    {
      name: "every",
      label: "Every",
      choices: { hour: "Hour", day: "Day", week: "Week", month: "Month" },
      hint: "Plain SQL has $period_start and $period_end. Directives and parameters have {{ period.start }} and {{ period.end }}.",
    },
    { name: "from", label: "First period", placeholder: "YYYY-MM-DD" },
    { name: "to", label: "Last period", placeholder: "The last that has finished" },
    { name: "lookback", label: "Lookback", aside: "periods done again", placeholder: "0" },
  ],
  incremental: [
    { name: "cursor", label: "Cursor", aside: "column", columns: "one" },
    key,
    { name: "overlap", label: "Overlap", aside: "such as 10m", placeholder: "None" },
    { ...missingRows, choices: { "": "Remove", keep: "Keep" }, usual: "apply" },
    {
      name: "reconcile",
      label: "Look for deleted and late rows",
      choices: { "": "Yes", false: "No, trust the cursor" },
      usual: "true",
    },
  ],
};

export function TableSettings({ node, details }: { node: FlowNode; details: NodeDetails }) {
  const workspace = useWorkspace();
  const { table } = details;
  const offered = modesFor(node);
  if (offered.length === 0) return null;
  const set = (name: Setting["name"], value: Value) =>
    edit(workspace, [{ op: "set_table", node: node.id, name, value }]);
  return (
    <Section title="Accumulated table">
      <SelectField
        label="Accumulate"
        hint={table && modes[table.mode].meaning}
        value={table?.mode ?? ""}
        onChange={(mode) => set("mode", mode || null)}
      >
        <option value="">No, each run replaces its rows</option>
        {offered.map((mode) => (
          <option key={mode} value={mode}>
            {modes[mode].label}
          </option>
        ))}
      </SelectField>
      {table &&
        [...settingsOf[table.mode], earlierStates].map((setting) => {
          const Control = setting.choices ? ChosenSetting : TypedSetting;
          return (
            <Control
              key={setting.name}
              node={node.id}
              setting={setting}
              text={valueToText(table.values[setting.name])}
              onSave={(value) => set(setting.name, value)}
            />
          );
        })}
    </Section>
  );
}

interface SettingProps {
  node: string;
  setting: Setting;
  text: string;
  onSave: (value: Value) => Promise<boolean>;
}

function ChosenSetting({ setting, text: written, onSave }: SettingProps) {
  const { label, hint, choices = {}, usual } = setting;
  const text = written === usual ? "" : written;
  return (
    <SelectField {...{ label, hint }} value={text} onChange={(value) => onSave(value || null)}>
      {!Object.hasOwn(choices, text) && <option>{text}</option>}
      {Object.entries(choices).map(([value, name]) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </SelectField>
  );
}

/** A node that still lacks its key has an error and so no columns. Its inputs' then stand in. */
function useColumnSuggestions(node: string, enabled: boolean) {
  const own = useOutputColumns(node, undefined, enabled).data?.columns;
  const inputs = useInputColumns(node, enabled).data?.inputs ?? [];
  const columns = own?.length ? own : inputs.flatMap((input) => input.columns);
  const types = new Map(columns.map(({ name, type }) => [name, type]));
  return [...types].map(([text, detail]) => ({ text, detail }));
}

function TypedSetting({ node, setting, text, onSave }: SettingProps) {
  const { label, aside, placeholder, columns } = setting;
  const id = useId();
  const [wantsColumns, setWantsColumns] = useState(false);
  const suggestions = useColumnSuggestions(node, wantsColumns);
  return (
    <Field {...{ id, label, aside }}>
      <SavedInput
        {...{ id, placeholder }}
        value={text}
        suggestions={columns && suggestions}
        unit={columns === "several" ? "item" : "text"}
        onFocus={() => setWantsColumns(columns !== undefined)}
        onSave={(typed) => onSave(textToValue(typed, "identifier", columns === "several"))}
      />
    </Field>
  );
}
