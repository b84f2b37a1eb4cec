import "./tables.css";

import { Layers } from "lucide-react";

import type { TableMode } from "../../api/types";
import { modes } from "./modes";

export function TableMark({ mode }: { mode: TableMode }) {
  return (
    <span className="table-mark" title={`Accumulates (${mode}). ${modes[mode].meaning}`}>
      <Layers />
    </span>
  );
}
