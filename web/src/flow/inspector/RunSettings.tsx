import { useId, useState } from "react";

import type { Edit, FlowNode, NodeDetails, Value } from "../../api/types";
import { Checkbox, Field } from "../../ui/Field";
import { Section } from "../../ui/Section";
import { languageOf } from "../languages";
import { edit } from "../state/edits";
import { useInputColumns } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { SavedInput } from "./SavedInput";
import { textToValue, valueToText } from "./values";

type Setting = Extract<Edit, { op: "set_node" }>["name"];

export function RunSettings({ node, details }: { node: FlowNode; details: NodeDetails }) {
  const workspace = useWorkspace();
  const id = useId();
  const [wantsColumns, setWantsColumns] = useState(false);
  const inputs = useInputColumns(node.id, wantsColumns).data?.inputs ?? [];
  const columns = inputs.flatMap((input) =>
    input.columns.map(({ name, type }) => ({ text: `${input.name}.${name}`, detail: type })),
  );
  const set = (name: Setting, value: Value) =>
    edit(workspace, [{ op: "set_node", node: node.id, name, value }]);
  const canPartition = node.outputs.length > 0 && (node.inputs.length > 0 || node.takes_any_input);
  return (
    <Section title="Running">
      {languageOf(node) && (
        <>
          <Field id={`${id}-out`} label="Outputs" aside="separated by commas">
            <SavedInput
              id={`${id}-out`}
              value={valueToText(details.out)}
              placeholder="default"
              onSave={(text) => set("out", textToValue(text, "identifier", true))}
            />
          </Field>
          <Field id={`${id}-timeout`} label="Timeout" aside="seconds">
            <SavedInput
              id={`${id}-timeout`}
              value={details.timeout ?? ""}
              placeholder="None"
              inputMode="decimal"
              onSave={(text) => set("timeout", text.trim() || null)}
            />
          </Field>
        </>
      )}
      {(canPartition || details.partition_by) && (
        <Field id={`${id}-partition`} label="Partition by" aside="input.column">
          <SavedInput
            id={`${id}-partition`}
            value={details.partition_by ?? ""}
            placeholder="None"
            suggestions={columns}
            onFocus={() => setWantsColumns(true)}
            onSave={(text) => set("partition_by", text.trim() || null)}
          />
        </Field>
      )}
      <Checkbox
        label="Run every time"
        checked={details.cache === false}
        onChange={(always) => set("cache", !always)}
      />
    </Section>
  );
}
