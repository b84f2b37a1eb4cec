import type { Value } from "../../api/types";

/** A value as it stands in a field. A list is JSON only when commas could not tell its items. */
export function valueToText(value: Value | undefined): string {
  if (value === undefined || value === null) return "";
  if (typeof value !== "object") return String(value);
  const isPlain = (item: unknown) =>
    typeof item !== "object" && item !== "" && !/,|^\s|\s$/.test(String(item));
  return Array.isArray(value) && value.every(isPlain) ? value.join(", ") : JSON.stringify(value);
}

function parseTextList(text: string) {
  try {
    const items: unknown = JSON.parse(text);
    return Array.isArray(items) && items.every((item) => typeof item === "string") ? items : null;
  } catch {
    return null;
  }
}

/** What to save for a field's text. Null, for an empty field, brings the default back. */
export function textToValue(text: string, type: string, isList: boolean): Value {
  const trimmed = text.trim();
  if (type === "text" && !isList) return text === "" ? null : text;
  if (trimmed === "") return null;
  if (variableIn(trimmed)) return trimmed;
  const mayBeList = isList || ["file", "expressions", "ordering"].includes(type);
  const items = mayBeList ? parseTextList(trimmed) : null;
  if (items || !isList) return items ?? trimmed;
  return trimmed
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The variable that is the whole of a value. */
export function variableIn(value: Value | undefined) {
  return typeof value === "string" ? /^\{\{\s*var\.(\w+)\s*\}\}$/.exec(value)?.[1] : undefined;
}

export const referenceTo = (variable: string) => `{{ var.${variable} }}`;

export type ValueMap = Record<string, Value>;

/** The map with one name set or, for null, removed. The names keep their order. */
export function withEntry(map: ValueMap, name: string, value: Value): ValueMap {
  const entries = Object.entries({ ...map, [name]: value });
  return Object.fromEntries(entries.filter(([, each]) => each !== null));
}

/** An empty map is saved as no value. */
export const mapToValue = (map: ValueMap): Value => (Object.keys(map).length > 0 ? map : null);
