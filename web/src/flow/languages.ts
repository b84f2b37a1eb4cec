import type { FlowNode, Language } from "../api/types";

export const languages: Record<Language, { name: string; monogram: string }> = {
  python: { name: "Python", monogram: "Py" },
  r: { name: "R", monogram: "R" },
  javascript: { name: "JavaScript", monogram: "JS" },
};

/** Nothing for SQL and for a component. */
export const languageOf = ({ kind }: Pick<FlowNode, "kind">) =>
  Object.hasOwn(languages, kind) ? (kind as Language) : undefined;

/** What a node runs: its file, template or component, or else the language of its code. */
export function definitionOf(node: FlowNode) {
  if (node.kind === "source") return "Data file";
  const language = languageOf(node);
  return language ? languages[language].name : (node.uses ?? "SQL");
}
