import type { Rule, SqlName } from "../../api/types";
import { isNumeric, isTemporal } from "../../grid/columns";

/** What each component that edits a part of a rule takes. */
export interface RuleFieldsProps {
  rule: Rule;
  columns: SqlName[];
  readOnly: boolean;
  onChange: (rule: Rule) => void;
}

export const ruleKinds: Record<Rule["kind"], string> = {
  columns: "Columns and types",
  not_null: "Not null",
  unique: "Unique",
  accepted_values: "Accepted values",
  range: "Range",
  pattern: "Pattern",
  row_count: "Row count",
  freshness: "Freshness",
  sql: "SQL expression",
};

/** A rule to start from, on the first column that suits it. */
export function newRule(kind: Rule["kind"], columns: SqlName[]): Rule {
  const first = (suits: (type: string) => boolean = () => true) =>
    (columns.find(({ type }) => suits(type ?? "")) ?? columns[0])?.name ?? "";
  const text = first((type) => type === "VARCHAR");
  const parts = {
    columns: { schema: columns.map(({ name, type }) => ({ name, type })), allow_others: true },
    not_null: { column: first() },
    unique: { columns: [first()] },
    accepted_values: { column: text, values: [] },
    range: { column: first(isNumeric) },
    pattern: { column: text, pattern: "" },
    row_count: { min: "1" },
    freshness: { column: first(isTemporal), hours: 24 },
    sql: { sql: "" },
  };
  return { kind, severity: "error", ...parts[kind] };
}

const subjectOf = ({ kind, column, columns }: Rule) => JSON.stringify([kind, column, columns]);

/** The proposed rules that are about something that no present rule is about. */
export function newAmong(proposed: Rule[], present: Rule[]) {
  const covered = new Set(present.map(subjectOf));
  return proposed.filter((rule) => !covered.has(subjectOf(rule)));
}
