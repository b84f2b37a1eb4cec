export const ruleKinds = {
  not_null: "Is never NULL",
  unique: "Is unique",
  unique_with: "Is unique together with other columns",
  accepted: "Is one of a list of values",
  range: "Is within a range",
  pattern: "Matches a pattern",
  references: "Exists in a column of another node",
  fresh: "Has a recent newest time",
};

export type RuleKind = keyof typeof ruleKinds;

export interface ColumnRule {
  kind: RuleKind;
  /**
   * The columns or values of a list, or the pattern. A range has its two ends, a reference its node
   * and column, and `fresh` its count and unit.
   */
  parts: string[];
  warns: boolean;
}

export const emptyParts = (kind: RuleKind) => (kind === "fresh" ? ["1", "d"] : []);

const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;
const asArgument = (text: string) => (/^[\p{L}\p{N}_.-]+$/u.test(text) ? text : quoted(text));

/** What goes between the brackets. Nothing while a part is missing. */
function writeArguments({ kind, parts }: ColumnRule) {
  const [first = "", second = ""] = parts.map((part) => part.trim());
  switch (kind) {
    case "not_null":
    case "unique":
      return "";
    case "unique_with":
    case "accepted":
      return parts.length > 0 ? parts.map(asArgument).join("|") : undefined;
    case "range":
      return first || second ? asArgument(`${first}..${second}`) : undefined;
    case "pattern":
      return parts[0] ? quoted(parts[0]) : undefined;
    case "references":
      return first && second ? asArgument(`${first}.${second}`) : undefined;
    case "fresh":
      return first && second ? first + second : undefined;
  }
}

/** As `@column` has it, such as `range(0..10): warning`. Nothing while a part is missing. */
export function writeRule(rule: ColumnRule) {
  const inside = writeArguments(rule);
  if (inside === undefined) return undefined;
  return rule.kind + (inside && `(${inside})`) + (rule.warns ? ": warning" : "");
}

// A quoted text, or else anything up to a bar that is neither escaped nor in brackets.
const argument = /\s*(?:'((?:[^']|'')*)'|"((?:[^"]|"")*)"|((?:\\.|\([^()]*\)|[^|])+))\s*(?:\||$)/g;

function readParts(kind: RuleKind, inside: string) {
  const items = [...inside.matchAll(argument)].map(
    ([, single, double, bare = ""]) =>
      single?.replaceAll("''", "'") ?? double?.replaceAll('""', '"') ?? bare.trim(),
  );
  const whole = items.join("|");
  const halves = (pattern: RegExp) => pattern.exec(whole)?.slice(1) ?? [];
  if (kind === "range") return halves(/^(.*?)\s*\.\.\s*(.*)$/);
  if (kind === "references") return halves(/^(.*)\.(.*)$/);
  if (kind === "fresh") return halves(/^(\d+)\s*(\w)$/);
  return kind === "pattern" ? [whole] : items;
}

/** Reads a rule that the server has accepted. Nothing for a kind that this page does not know. */
export function readRule(text: string): ColumnRule | undefined {
  const [, word = "", inside = "", severity] =
    /^(\w+)\s*(?:\((.*)\))?\s*(?::\s*(\w+))?$/s.exec(text) ?? [];
  if (!Object.hasOwn(ruleKinds, word)) return undefined;
  const kind = word as RuleKind;
  return { kind, parts: readParts(kind, inside), warns: severity === "warning" };
}
