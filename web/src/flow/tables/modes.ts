import type { FlowNode, TableMode, TableState } from "../../api/types";
import { formatCount } from "../../ui/format";

export const modes: Record<TableMode, { label: string; meaning: string }> = {
  append: { label: "Append", meaning: "It keeps all the rows that its runs have given." },
  merge: { label: "Merge", meaning: "It keeps the newest row of each key." },
  history: {
    label: "History",
    meaning: "It keeps every version of each key, with valid_from and valid_to.",
  },
  periods: {
    label: "Periods",
    meaning: "It runs once for each finished period that it lacks, and keeps them all.",
  },
  incremental: {
    label: "Incremental",
    meaning: "It keeps a copy of the source, and fetches only the rows that changed.",
  },
};

/** Those that the node can have, and the one that it has anyway. */
export function modesFor({ outputs, kind, uses = "", table }: FlowNode) {
  const fits = (mode: TableMode) => {
    if (mode === "periods") return outputs.length === 1;
    if (mode !== "incremental") return outputs.length > 0;
    return kind === "template" && ["load_table", "load_query"].includes(uses);
  };
  return (Object.keys(modes) as TableMode[]).filter((mode) => mode === table || fits(mode));
}

/** As in "3 added, 1 closed". */
export function describeChanges({ changes, cause, rows }: TableState) {
  if (cause.startsWith("copy")) return `${formatCount(rows)} copied`;
  const parts = (["added", "changed", "closed", "removed"] as const)
    .filter((kind) => changes[kind] > 0)
    .map((kind) => `${formatCount(changes[kind])} ${kind}`);
  return parts.join(", ") || "No row changed";
}
