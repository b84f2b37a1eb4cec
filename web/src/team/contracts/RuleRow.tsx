import { Check, Trash2 } from "lucide-react";

import type { Finding, Rule } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { CompactSelect } from "../../ui/Field";
import { capitalize } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { SampleRows } from "./Findings";
import { RuleFields } from "./RuleFields";
import { type RuleFieldsProps, ruleKinds } from "./rules";

interface RuleRowProps extends RuleFieldsProps {
  number: number;
  /** What the last check made of it. Absent if it has not been checked. */
  finding?: Finding | "none";
  onRemove: () => void;
}

export function RuleRow({ number, finding, onRemove, ...fields }: RuleRowProps) {
  const { rule, readOnly, onChange } = fields;
  return (
    <li>
      <fieldset
        className="rule"
        aria-label={`Rule ${number}: ${ruleKinds[rule.kind]}`}
        disabled={readOnly}
      >
        <span className="rule-number muted small figures">
          {finding === "none" ? <Check role="img" aria-label="Holds" /> : number}
        </span>
        <span className="rule-kind">{ruleKinds[rule.kind]}</span>
        <div className="rule-fields row grow">
          <RuleFields {...fields} />
        </div>
        <CompactSelect
          label="Severity"
          value={rule.severity ?? "error"}
          onChange={(severity) => onChange({ ...rule, severity: severity as Rule["severity"] })}
        >
          <option value="error">Error</option>
          <option value="warning">Warning</option>
        </CompactSelect>
        {!readOnly && (
          <IconButton icon={Trash2} label={`Remove rule ${number}`} onClick={onRemove} />
        )}
      </fieldset>
      {finding && finding !== "none" && (
        <div className="rule-finding stack tight">
          <Notice tone={finding.severity}>{capitalize(finding.message)}</Notice>
          {finding.sample && <SampleRows sample={finding.sample} title={finding.title} />}
        </div>
      )}
    </li>
  );
}
