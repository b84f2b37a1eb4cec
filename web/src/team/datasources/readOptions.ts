import { ApiError } from "../../api/client";
import type { ReadOption, Value } from "../../api/types";
import { textToValue, valueToText } from "../../flow/inspector/values";
import { capitalize } from "../../ui/format";

export type OptionValues = Record<string, Value>;

export const labelOf = (name: string) => capitalize(name.replaceAll("_", " "));

/** A text may stand in single quotes, as messages write it. That is how to give an empty one. */
const quoted = /^'(.*)'$/s;

/** An option's value as its field holds it. Empty is the default. */
export function toTyped({ type }: ReadOption, value: Value | undefined) {
  if (type === "text" && typeof value === "string" && (value === "" || quoted.test(value)))
    return `'${value}'`;
  const isMap = typeof value === "object" && value !== null && !Array.isArray(value);
  return isMap ? JSON.stringify(Object.entries(value)) : valueToText(value);
}

/** The rows of a schema's field. Nothing for a schema that a program has given as one text. */
export function columnTypesOf(typed: string) {
  if (typed === "") return [];
  return typed.startsWith("[[") ? (JSON.parse(typed) as [string, string][]) : undefined;
}

/** Null for the default. */
export function fromTyped({ type }: ReadOption, typed: string): Value {
  if (typed === "") return null;
  if (type === "boolean") return typed === "true";
  if (type === "text") return quoted.exec(typed)?.[1] ?? typed;
  const columns = type === "schema" ? columnTypesOf(typed) : undefined;
  if (!columns) return textToValue(typed, "text", type === "list");
  const complete = columns.filter(([name, columnType]) => name && columnType.trim());
  return complete.length > 0 ? Object.fromEntries(complete) : null;
}

/** A loader's message in the form's words: `set null_padding to true` names its field, and Yes. */
export function inFormWords(message: string, options: ReadOption[]) {
  const names = new Set(options.map(({ name }) => name));
  // A name without an underscore, such as `header`, is also a plain word, so it needs a lead.
  const lead = String.raw`\bset (?:sheet or )?|\btype in |\bcorrect the |^(?=schema:|\w+ takes )|\bor (?=\w+ to )`;
  const parts = new RegExp(
    String.raw`\bparameter '(\w+)'|(?<!\w)'[^']*'|\bto (true|false)\b|(?<=${lead})(\w+)|\b(\w+_\w+)\b(?!\.\w)`,
    "g",
  );
  return message.replace(parts, (whole, parameter?: string, flag?: string, ...rest: string[]) => {
    if (flag) return flag === "true" ? "to Yes" : "to No";
    const name = parameter ?? rest[0] ?? rest[1] ?? "";
    return names.has(name) ? `“${labelOf(name)}”` : whole;
  });
}

export function errorInFormWords(error: unknown, options: ReadOption[]) {
  if (!(error instanceof ApiError)) return error;
  const problems = error.problems.map(({ message, hint, ...rest }) => ({
    ...rest,
    message: inFormWords(message, options),
    hint: hint && inFormWords(hint, options),
  }));
  return new ApiError(inFormWords(error.message, options), error.status, problems);
}
