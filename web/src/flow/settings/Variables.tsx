import { useState } from "react";

import type { Canvas, Variable } from "../../api/types";
import { Options, SelectField, TextField } from "../../ui/Field";
import { useOutcome } from "../../ui/useOutcome";
import { textToValue, valueToText } from "../inspector/values";
import { applyEdits } from "../state/edits";
import { useWorkspace, useWorkspaceState } from "../state/workspace";
import { EntryForm, EntryList } from "./EntryList";

const scalars = ["text", "number", "boolean", "date", "timestamp"];
const types = [...scalars, ...scalars.map((type) => `list<${type}>`)];

export function Variables({ canvas }: { canvas: Canvas }) {
  const inComponent = useWorkspaceState((state) => state.parent !== undefined);
  const [chosen, setChosen] = useState(canvas.variables[0]?.name);
  const variable = canvas.variables.find(({ name }) => name === chosen);
  return (
    <EntryList
      entries={canvas.variables.map((v) => ({ name: v.name, detail: v.declaration.type ?? "" }))}
      chosen={variable?.name}
      addLabel={inComponent ? "New parameter" : "New variable"}
      onChoose={setChosen}
    >
      <VariableForm key={variable?.name} canvas={canvas} variable={variable} onSaved={setChosen} />
    </EntryList>
  );
}

function toForm(variable: Variable | undefined) {
  const { type, description, environments, from, ...rest } = variable?.declaration ?? {};
  return {
    name: variable?.name ?? "",
    type: type ?? "text",
    default: valueToText(rest.default),
    description: description ?? "",
    node: from?.node ?? "",
    column: from?.column ?? "",
    environments: Object.fromEntries(
      Object.entries(environments ?? {}).map(([name, value]) => [name, valueToText(value)]),
    ),
  };
}

function toDeclaration(form: ReturnType<typeof toForm>, before?: Variable["declaration"]) {
  const isList = form.type.startsWith("list");
  const parse = (text: string) => textToValue(text, form.type, isList) ?? undefined;
  const values = Object.entries(form.environments).flatMap(([name, text]) => {
    const value = parse(text);
    return value === undefined ? [] : [[name, value] as const];
  });
  const sameDefault = form.default === valueToText(before?.default);
  return {
    type: form.type,
    default: sameDefault ? before?.default : parse(form.default),
    description: form.description || undefined,
    environments: values.length > 0 ? Object.fromEntries(values) : undefined,
    from: form.node ? { node: form.node, column: form.column } : undefined,
  };
}

interface VariableFormProps {
  canvas: Canvas;
  variable?: Variable;
  onSaved: (name: string) => void;
}

function VariableForm({ canvas, variable, onSaved }: VariableFormProps) {
  const workspace = useWorkspace();
  const parent = useWorkspaceState((state) => state.parent);
  // Only what was typed, so that a change from elsewhere to another field shows and stays.
  const [typed, setTyped] = useState<Partial<ReturnType<typeof toForm>>>({});
  const saved = toForm(variable);
  const form = {
    ...saved,
    ...typed,
    environments: { ...saved.environments, ...typed.environments },
  };
  const { attempt, notice } = useOutcome();
  const name = form.name.trim();
  const field = (key: Exclude<keyof typeof form, "environments">) => ({
    value: form[key],
    onChange: (value: string) => setTyped({ ...typed, [key]: value }),
  });

  async function save() {
    if (!variable && canvas.variables.some((each) => each.name === name)) {
      throw new Error(`There is already one named ${name}.`);
    }
    const declaration = toDeclaration(form, variable?.declaration);
    await applyEdits(workspace, [{ op: "set_variable", parent, name, declaration }]);
    setTyped({});
    onSaved(name);
  }
  const remove = () => applyEdits(workspace, [{ op: "set_variable", parent, name }]);

  const environments = [...new Set([...canvas.environments, ...Object.keys(form.environments)])];
  return (
    <EntryForm
      label="Variable"
      notice={notice}
      canSave={name !== "" && JSON.stringify(form) !== JSON.stringify(saved)}
      onSave={() => attempt(save)}
      onRemove={variable && (() => attempt(remove))}
    >
      <p className="muted wide">
        {parent === undefined
          ? "A variable gives one value to many nodes. Bind it with a parameter’s variable button."
          : `These are the parameters of ${canvas.file}. Each use of it gives them values.`}
      </p>
      <TextField label="Name" disabled={variable !== undefined} {...field("name")} />
      <SelectField label="Type" {...field("type")}>
        <Options values={[...types, form.type]} />
      </SelectField>
      <TextField label="Default" {...field("default")} />
      <TextField label="Description" {...field("description")} />
      {parent === undefined && (
        <>
          <h3 className="section-title wide">In an environment</h3>
          {environments.map((environment) => (
            <TextField
              key={environment}
              label={`Value in ${environment}`}
              placeholder={form.default}
              value={form.environments[environment] ?? ""}
              onChange={(text) =>
                setTyped({ ...typed, environments: { ...typed.environments, [environment]: text } })
              }
            />
          ))}
          <h3 className="section-title wide">Computed from a node with one row</h3>
          <SelectField label="Node" {...field("node")}>
            <option value="">None</option>
            <Options values={[...canvas.nodes.map(({ id }) => id), form.node].filter(Boolean)} />
          </SelectField>
          <TextField label="Column" disabled={!form.node} {...field("column")} />
        </>
      )}
    </EntryForm>
  );
}
