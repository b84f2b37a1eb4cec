import { Plus, Trash2, X } from "lucide-react";
import { useId, useState } from "react";

import type { ColumnNote } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { IconButton } from "../../ui/Button";
import { SavedInput } from "../inspector/SavedInput";
import { useWholeValue } from "../inspector/useWholeValue";
import { applyEdits, succeeds } from "../state/edits";
import { useWorkspace } from "../state/workspace";
import { RuleDialog } from "./RuleDialog";
import { readRule } from "./rules";

export interface NotedColumn {
  name: string;
  type?: string;
  note?: ColumnNote;
  /** The note names a column that the output does not have. */
  isMissing?: boolean;
}

interface ColumnCardProps {
  node: string;
  output: string;
  column: NotedColumn;
  all: NotedColumn[];
}

export function ColumnCard({ node, output, column, all }: ColumnCardProps) {
  const { name, type, note, isMissing } = column;
  const workspace = useWorkspace();
  const id = useId();
  // The rule that the dialog shows; empty for a new one.
  const [editing, setEditing] = useState<string>();
  const description = note && !note.inherited_from ? note.description : "";
  const rules = [...new Set(note?.rules)];
  const change = useWholeValue({ description, rules }, (own) =>
    applyEdits(workspace, [{ op: "set_column", node, output, name, ...own }]),
  );
  const changeRules = (next: (rules: string[]) => string[]) =>
    change((own) => ({ ...own, rules: [...new Set(next(own.rules))] }));
  const saveRule = (rule: string) =>
    changeRules((now) =>
      editing ? now.map((old) => (old === editing ? rule : old)) : [...now, rule],
    );
  const removeRule = (rule: string) =>
    succeeds(changeRules((now) => now.filter((each) => each !== rule)));

  return (
    <li className="column-card stack tight" aria-label={name}>
      <div className="row">
        <label className="code truncate" htmlFor={id} title={name}>
          <span className="visually-hidden">Description of </span>
          {name}
        </label>
        <span className="grow muted small truncate">{type}</span>
        {isMissing ? (
          <>
            <Badge tone="warning">No such column</Badge>
            <IconButton
              icon={Trash2}
              label={`Remove the notes on ${name}`}
              onClick={() => succeeds(change(() => ({ description: "", rules: [] })))}
            />
          </>
        ) : (
          <IconButton icon={Plus} label={`Add a rule to ${name}`} onClick={() => setEditing("")} />
        )}
      </div>
      <div className="row">
        <SavedInput
          id={id}
          value={description}
          placeholder={note?.inherited_from ? "Describe it differently" : "Describe it"}
          onSave={(text) => succeeds(change((own) => ({ ...own, description: text })))}
        />
      </div>
      {note?.inherited_from && (
        <p id={`${id}-note`} className="small">
          {note.description} <span className="muted">· inherited from {note.inherited_from}</span>
        </p>
      )}
      {rules.length > 0 && (
        <ul className="row wrap" aria-label={`Rules of ${name}`}>
          {rules.map((rule) => (
            <RuleChip
              key={rule}
              rule={rule}
              onEdit={() => setEditing(rule)}
              onRemove={() => removeRule(rule)}
            />
          ))}
        </ul>
      )}
      {editing !== undefined && (
        <RuleDialog
          column={name}
          otherColumns={all.flatMap((each) => (each === column || each.isMissing ? [] : each.name))}
          written={editing}
          onSave={saveRule}
          onClose={() => setEditing(undefined)}
        />
      )}
    </li>
  );
}

function RuleChip(props: { rule: string; onEdit: () => void; onRemove: () => void }) {
  const { rule, onEdit, onRemove } = props;
  return (
    <li className="chip" data-warns={readRule(rule)?.warns || undefined}>
      <button className="code truncate" title={`Change ${rule}`} onClick={onEdit}>
        {rule}
      </button>
      <IconButton icon={X} label={`Remove ${rule}`} onClick={onRemove} />
    </li>
  );
}
