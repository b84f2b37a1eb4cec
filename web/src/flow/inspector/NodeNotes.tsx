import { useId } from "react";

import type { Code, FlowNode, NodeDetails, Value } from "../../api/types";
import { Checkbox, Field } from "../../ui/Field";
import { plural } from "../../ui/format";
import { Section } from "../../ui/Section";
import { titleOf } from "../labels";
import { edit } from "../state/edits";
import { useCanvas } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { SavedInput } from "./SavedInput";
import { textToValue, valueToText } from "./values";

export function NodeNotes({ node, details }: { node: FlowNode; details: NodeDetails }) {
  const workspace = useWorkspace();
  const id = useId();
  const set = (name: "label" | "description" | "tags" | "keep", value: Value) =>
    edit(workspace, [{ op: "set_node", node: node.id, name, value }]);
  return (
    <Section title="Node">
      <Field id={`${id}-label`} label="Label">
        <SavedInput
          id={`${id}-label`}
          value={details.label}
          placeholder={titleOf(node)}
          onSave={(text) => set("label", text.trim() || null)}
        />
      </Field>
      <Field id={`${id}-description`} label="Description">
        <SavedInput
          id={`${id}-description`}
          value={details.description}
          multiline
          onSave={(text) => set("description", text.trim() || null)}
        />
      </Field>
      <Field id={`${id}-tags`} label="Tags" aside="separated by commas">
        <SavedInput
          id={`${id}-tags`}
          value={valueToText([...new Set(details.tags)])}
          placeholder="None"
          unit="item"
          suggestions={useTagSuggestions()}
          onSave={(text) => set("tags", textToValue(text, "identifier", true))}
        />
      </Field>
      {node.outputs.length > 0 && (
        <Checkbox
          label="Store its result in command-line runs too"
          checked={details.keep}
          onChange={(keep) => set("keep", keep || null)}
        />
      )}
      {details.code && <p className="muted small">{ownership(node, details.code)}</p>}
    </Section>
  );
}

function useTagSuggestions() {
  const tags = useCanvas().data?.nodes.flatMap((node) => node.tags ?? []);
  return [...new Set(tags)].sort().map((text) => ({ text }));
}

function ownership(node: FlowNode, { owner, path, users }: Code) {
  if (owner === "built_in")
    return node.uses ? `Linked to the built-in template ${node.uses}.` : "Its code is built in.";
  if (owner === "template") return `Linked to ${path}, used by ${plural(users, "node")}.`;
  return `Its code is ${path}.`;
}
