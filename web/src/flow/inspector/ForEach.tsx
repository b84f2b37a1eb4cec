import { Plus, Trash2 } from "lucide-react";
import { useId, useState } from "react";

import type { Value } from "../../api/types";
import { Button, IconButton } from "../../ui/Button";
import { Field, Options, SelectField, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { Section } from "../../ui/Section";
import { applyEdits, succeeds } from "../state/edits";
import { useCanvas } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { SavedInput } from "./SavedInput";
import { useWholeValue } from "./useWholeValue";
import {
  mapToValue,
  referenceTo,
  textToValue,
  type ValueMap,
  valueToText,
  withEntry,
} from "./values";

function useListVariables() {
  const variables = useCanvas().data?.variables ?? [];
  return variables.flatMap(({ name, declaration }) =>
    declaration.type?.startsWith("list") ? name : [],
  );
}

/** The lists for whose values the node is repeated. */
export function ForEach({ node, lists }: { node: string; lists: ValueMap }) {
  const workspace = useWorkspace();
  const [adding, setAdding] = useState(false);
  const change = useWholeValue(lists, (next) =>
    applyEdits(workspace, [{ op: "set_node", node, name: "for_each", value: mapToValue(next) }]),
  );
  const set = (name: string, values: Value) => change((now) => withEntry(now, name, values));
  const names = Object.keys(lists);
  return (
    <Section title="For each">
      {Object.entries(lists).map(([name, values]) => (
        <ValueList key={name} {...{ name, values }} onSave={(next) => succeeds(set(name, next))} />
      ))}
      {names.length > 1 && <p className="muted small">Each combination of values is a member.</p>}
      <div>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {names.length > 0 ? "Add a list…" : "Repeat for a list…"}
        </Button>
      </div>
      {adding && <NewListDialog taken={names} onAdd={set} onClose={() => setAdding(false)} />}
    </Section>
  );
}

interface ValueListProps {
  name: string;
  values: Value;
  onSave: (values: Value) => Promise<boolean>;
}

function ValueList({ name, values, onSave }: ValueListProps) {
  const id = useId();
  const variables = useListVariables().map((each) => ({ text: referenceTo(each) }));
  return (
    <Field id={id} label={`Values of ${name}`} aside={<code>{`{{ each.${name} }}`}</code>}>
      <div className="parameter-control">
        <SavedInput
          id={id}
          value={valueToText(values)}
          suggestions={variables}
          onSave={(text) => onSave(textToValue(text, "text", true))}
        />
        <IconButton icon={Trash2} label={`Remove the list ${name}`} onClick={() => onSave(null)} />
      </div>
    </Field>
  );
}

interface NewListDialogProps {
  taken: string[];
  onAdd: (name: string, values: Value) => Promise<unknown>;
  onClose: () => void;
}

function NewListDialog({ taken, onAdd, onClose }: NewListDialogProps) {
  const variables = useListVariables();
  const [typedName, setName] = useState("");
  const [variable, setVariable] = useState("");
  const [text, setText] = useState("");
  const name = typedName.trim();
  const values = variable ? referenceTo(variable) : textToValue(text, "text", true);

  function add() {
    if (!/^[a-z_]\w*$/i.test(name))
      throw new Error("A name has letters, digits and _, and does not start with a digit.");
    if (taken.includes(name)) throw new Error(`There is already a list named ${name}.`);
    return onAdd(name, values);
  }

  return (
    <FormDialog
      title="Repeat the node for a list"
      action="Add"
      incomplete={!name || values === null}
      onSubmit={add}
      onClose={onClose}
    >
      <TextField
        label="Name"
        hint={`The node’s parameters can then use {{ each.${name || "firm"} }}.`}
        placeholder="firm"
        autoFocus
        value={typedName}
        onChange={setName}
      />
      {variables.length > 0 && (
        <SelectField label="Variable" value={variable} onChange={setVariable}>
          <option value="">None, the values are typed here</option>
          <Options values={variables} />
        </SelectField>
      )}
      {!variable && (
        <TextField
          label="Values"
          hint="Separated by commas. The node runs once for each."
          placeholder="North, South"
          value={text}
          onChange={setText}
        />
      )}
    </FormDialog>
  );
}
