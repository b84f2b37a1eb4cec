import "./insights.css";

import { CircleHelp, FileOutput, Route } from "lucide-react";

import type { FlowNode } from "../../api/types";
import { EmptyState } from "../../ui/EmptyState";
import { capitalize } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { parseColumn } from "../canvas/path";
import { showNode } from "../state/navigation";
import { entryIdOf, useLineage, useOutputColumns } from "../state/queries";
import { chooseMember, useTraced, useWorkspace } from "../state/workspace";
import { useOutputChoice } from "./useOutputChoice";

export function ColumnsTab({ node }: { node: FlowNode }) {
  const { output, selector } = useOutputChoice(node, useTraced()?.output);
  if (!output) return <EmptyState icon={FileOutput} title="This node has no output" />;
  return (
    <>
      {selector && <div className="toolbar">{selector}</div>}
      <Columns key={output.name} node={node.id} output={output.name} />
    </>
  );
}

function Columns({ node, output }: { node: string; output: string }) {
  const workspace = useWorkspace();
  const traced = useTraced();
  const { data, error } = useOutputColumns(node, output);
  if (!data) return <Pending error={error} />;
  if (data.columns.length === 0) {
    return (
      <EmptyState icon={CircleHelp} title="Its columns are not known yet">
        {capitalize(data.unknown ?? "")}.
      </EmptyState>
    );
  }
  const chosen = traced?.output === output ? traced.column : undefined;
  function trace(column: string) {
    chooseMember(workspace, entryIdOf(workspace, node), node);
    workspace.store.setState({ traced: column === chosen ? undefined : { node, output, column } });
  }
  return (
    <div className="history">
      <ul className="history-runs" aria-label="Columns">
        {data.columns.map(({ name, type }) => (
          <li key={name}>
            <button className="list-row" aria-current={name === chosen} onClick={() => trace(name)}>
              <span className="code grow truncate">{name}</span>
              <span className="muted small truncate">{type}</span>
            </button>
          </li>
        ))}
      </ul>
      {chosen === undefined ? (
        <EmptyState icon={Route} title="Choose a column">
          The canvas shows where it comes from, and what it affects.
        </EmptyState>
      ) : (
        <Lineage />
      )}
    </div>
  );
}

function Lineage() {
  const { data, error } = useLineage();
  if (!data) return <Pending error={error} />;
  return (
    <div className="column-lineage scroll padded" tabIndex={0}>
      <ColumnList title="Computed from" names={data.sources} />
      <ColumnList title="Filtered or joined by" names={data.filtered_by} />
      <ColumnList title="Affects" names={data.affects} />
      {data.unknown.length > 0 && <ColumnList title="Cannot be traced" names={data.unknown} />}
    </div>
  );
}

function ColumnList({ title, names }: { title: string; names: string[] }) {
  const workspace = useWorkspace();
  function follow(name: string) {
    const traced = parseColumn(name);
    workspace.store.setState({ traced });
    showNode(workspace, traced.node);
  }
  return (
    <section aria-label={title}>
      <h3 className="section-title">{title}</h3>
      {names.length === 0 && <p className="muted">Nothing</p>}
      <ul>
        {names.map((name) => (
          <li key={name}>
            <button className="link code" title={name} onClick={() => follow(name)}>
              {parseColumn(name).node}.{parseColumn(name).column}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
