import { useState } from "react";

import { Checkbox, SelectField } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { RuleArguments } from "./RuleArguments";
import {
  type ColumnRule,
  emptyParts,
  readRule,
  type RuleKind,
  ruleKinds,
  writeRule,
} from "./rules";

interface RuleDialogProps {
  column: string;
  otherColumns: string[];
  /** The rule to change; empty for a new one. */
  written: string;
  /** The dialog stays open, and shows the error, if this throws. */
  onSave: (rule: string) => Promise<unknown>;
  onClose: () => void;
}

const firstRule: ColumnRule = { kind: "not_null", parts: [], warns: false };

export function RuleDialog({ column, otherColumns, written, onSave, onClose }: RuleDialogProps) {
  const [rule, setRule] = useState(readRule(written) ?? firstRule);
  const text = writeRule(rule);
  const choose = (kind: RuleKind) => setRule({ ...rule, kind, parts: emptyParts(kind) });
  return (
    <FormDialog
      title={written ? `Change a rule of ${column}` : `Add a rule to ${column}`}
      action={written ? "Save" : "Add"}
      incomplete={text === undefined}
      onSubmit={() => text && onSave(text)}
      onClose={onClose}
    >
      <SelectField
        label="The column"
        autoFocus
        value={rule.kind}
        onChange={(kind) => choose(kind as RuleKind)}
      >
        {Object.entries(ruleKinds).map(([kind, meaning]) => (
          <option key={kind} value={kind}>
            {meaning}
          </option>
        ))}
      </SelectField>
      <RuleArguments
        key={rule.kind}
        kind={rule.kind}
        otherColumns={otherColumns}
        parts={rule.parts}
        onChange={(parts) => setRule({ ...rule, parts })}
      />
      <Checkbox
        label="Only warn, and let the run go on"
        checked={rule.warns}
        onChange={(warns) => setRule({ ...rule, warns })}
      />
      {text && (
        <p className="muted small">
          Written as <code>{text}</code>
        </p>
      )}
    </FormDialog>
  );
}
