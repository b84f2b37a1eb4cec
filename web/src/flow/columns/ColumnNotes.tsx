import "./columns.css";

import { useState } from "react";

import type { Code, Column, ColumnNote, FlowNode } from "../../api/types";
import { capitalize } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { useOutputChoice } from "../results/useOutputChoice";
import { useOutputColumns } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { ColumnCard, type NotedColumn } from "./ColumnCard";

const mostWithoutSearch = 12;

/** Notes that fit no column come first, since they need attention. */
function withNotes(columns: Column[], notes: ColumnNote[]): NotedColumn[] {
  const keyOf = ({ name }: { name: string }) => name.toLowerCase();
  const byName = new Map(notes.map((note) => [keyOf(note), note]));
  const known = new Set(columns.map(keyOf));
  return [
    ...notes
      .filter((note) => !known.has(keyOf(note)))
      .map((note) => ({ name: note.name, note, isMissing: columns.length > 0 })),
    ...columns.map((column) => ({ ...column, note: byName.get(keyOf(column)) })),
  ];
}

/** The description and the rules of each column of a node's outputs. */
export function ColumnNotes({ node, code }: { node: FlowNode; code?: Code }) {
  const { canEdit } = useWorkspace();
  const { output, selector } = useOutputChoice(node);
  const { data, error } = useOutputColumns(node.id, output?.name);
  const [search, setSearch] = useState("");
  const all = withNotes(data?.columns ?? [], data?.notes ?? []);
  const canSearch = all.length > mostWithoutSearch;
  const needle = canSearch ? search.trim().toLowerCase() : "";
  return (
    <>
      {(selector || canSearch) && (
        <div className="toolbar">
          {selector}
          {canSearch && (
            <input
              className="input grow"
              aria-label="Find a column"
              placeholder="Find a column"
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
          )}
        </div>
      )}
      {!data && <Pending error={error} />}
      {data && output && (
        <div className="scroll" tabIndex={canEdit ? undefined : 0}>
          {data.unknown && (
            <Notice tone="neutral" banner>
              Its columns are not known yet. {capitalize(data.unknown)}.
            </Notice>
          )}
          {code?.owner === "template" && (
            <Notice tone="neutral" banner>
              What you add is this node’s alone. A rule that {code.path} has is changed there.
            </Notice>
          )}
          <fieldset disabled={!canEdit}>
            <ul key={output.name} aria-label="Columns and rules">
              {all
                .filter(({ name }) => name.toLowerCase().includes(needle))
                .map((column) => (
                  <ColumnCard
                    key={column.name}
                    node={node.id}
                    output={output.name}
                    {...{ column, all }}
                  />
                ))}
            </ul>
          </fieldset>
        </div>
      )}
    </>
  );
}
