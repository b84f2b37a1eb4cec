import "./insights.css";

import { useQuery } from "@tanstack/react-query";
import { FileOutput, GitCompareArrows, X } from "lucide-react";
import { useState } from "react";

import { body } from "../../api/client";
import type { Diff, FlowNode } from "../../api/types";
import { CellValue } from "../../grid/DataGrid";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { CompactSelect, Options } from "../../ui/Field";
import { capitalize, plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { useHost } from "../host";
import { useCanvas, useProject } from "../state/queries";
import { useApi } from "../state/workspace";
import { useOutputChoice } from "./useOutputChoice";

const gitPrefix = "git:";

export function DiffTab({ node }: { node: FlowNode }) {
  const { output, selector } = useOutputChoice(node);
  const project = useProject().data;
  const env = useApi().scope.env ?? project?.environment;
  const branches = useHost() ? [] : (project?.branches ?? []);
  const others = useCanvas().data?.environments.filter((name) => name !== env) ?? [];
  const [against, setAgainst] = useState("");
  return (
    <>
      <div className="toolbar">
        {selector}
        <CompactSelect label="Compare with" value={against} onChange={setAgainst}>
          <option value="">Against the previous result</option>
          {others.map((name) => (
            <option key={name} value={name}>
              Against {name}
            </option>
          ))}
          {branches.length > 0 && (
            <optgroup label="The last commit of a branch">
              {branches.map((name) => (
                <option key={name} value={gitPrefix + name}>
                  Against {gitPrefix + name}
                </option>
              ))}
            </optgroup>
          )}
        </CompactSelect>
      </div>
      {output ? (
        <Comparison key={output.name + against} {...{ node, output, against }} />
      ) : (
        <EmptyState icon={FileOutput} title="This node has no output" />
      )}
    </>
  );
}

interface ComparisonProps {
  node: FlowNode;
  output: FlowNode["outputs"][number];
  against: string;
}

/** A branch has to be computed, so it is compared again only when this node has changed. */
function useDiff({ node, output, against }: ComparisonProps, key: string[]) {
  const api = useApi();
  const query = { node: node.id, output: output.name };
  const group = against.startsWith(gitPrefix)
    ? ["result", node.id, output.version, node.state]
    : ["node", node.id];
  return useQuery({
    queryKey: [api.scope, ...group, "diff", output.name, against, key],
    queryFn: () =>
      body(api.POST("/api/results/diff", { params: { query }, body: { against, key } })),
    gcTime: 0,
  });
}

function Comparison(props: ComparisonProps) {
  const { against } = props;
  const [key, setKey] = useState<string[]>([]);
  const { data, error } = useDiff(props, key);
  if (!data) {
    const label = against.startsWith(gitPrefix)
      ? `Computing what differs in ${against}…`
      : undefined;
    return <Pending error={error} label={label} />;
  }
  if (!data.diff) {
    return (
      <EmptyState
        icon={GitCompareArrows}
        title="Nothing to compare"
        action={key.length > 0 && <Button onClick={() => setKey([])}>Compare without a key</Button>}
      >
        {capitalize(data.reason ?? "")}. {data.hint && `${capitalize(data.hint)}.`}
      </EmptyState>
    );
  }
  const { diff } = data;
  const duplicates = diff.duplicate_keys.before + diff.duplicate_keys.after;
  return (
    <div className="scroll padded stack tight" tabIndex={0}>
      <div className="row" role="group" aria-label="Counts">
        <Badge tone={diff.added ? "good" : "neutral"}>
          {diff.added.toLocaleString("en")} added
        </Badge>
        <Badge tone={diff.removed ? "error" : "neutral"}>
          {diff.removed.toLocaleString("en")} removed
        </Badge>
        {key.length > 0 && (
          <Badge tone={diff.changed ? "warning" : "neutral"}>
            {diff.changed.toLocaleString("en")} changed
          </Badge>
        )}
        <span className="muted grow">{plural(diff.unchanged, "row")} the same</span>
        <KeyChoice diff={diff} chosen={key} onChange={setKey} />
      </div>
      {diff.stale && <Notice tone="warning">The last result is stale: {diff.stale}</Notice>}
      {duplicates > 0 && <Notice tone="warning">Some rows share a key.</Notice>}
      {diff.schema.map(({ column, change, from, to }) => (
        <Notice key={column + change} tone="info">
          Column <code>{column}</code> was {change}
          {from && to && ` from ${from} to ${to}`}
        </Notice>
      ))}
      <Samples diff={diff} />
    </div>
  );
}

interface KeyChoiceProps {
  diff: Diff;
  chosen: string[];
  onChange: (key: string[]) => void;
}

function KeyChoice({ diff, chosen, onChange }: KeyChoiceProps) {
  const shared = diff.columns.after.filter(
    ({ name }) => !chosen.includes(name) && diff.columns.before.some((old) => old.name === name),
  );
  return (
    <>
      {chosen.map((name) => (
        <Button
          key={name}
          icon={X}
          title="Take out of the key"
          onClick={() => onChange(chosen.filter((other) => other !== name))}
        >
          {name}
        </Button>
      ))}
      <CompactSelect label="Key" value="" onChange={(name) => onChange([...chosen, name])}>
        <option value="">{chosen.length > 0 ? "Add to the key…" : "Match rows by…"}</option>
        <Options values={shared.map(({ name }) => name)} />
      </CompactSelect>
    </>
  );
}

type Row = Diff["samples"]["added"][number];

function Samples({ diff: { samples, columns, added, removed, changed } }: { diff: Diff }) {
  const names = [...new Set([...columns.after, ...columns.before].map(({ name }) => name))];
  const rows: { kind: string; row: Row; before?: Row; columns?: string[] }[] = [
    ...samples.changed.map(({ after, ...rest }) => ({ kind: "changed", row: after, ...rest })),
    ...samples.added.map((row) => ({ kind: "added", row })),
    ...samples.removed.map((row) => ({ kind: "removed", row })),
  ];
  if (rows.length === 0) return null;
  return (
    <>
      <div className="framed-table failing-rows" tabIndex={0}>
        <table className="plain-table code diff-rows" aria-label="Rows that differ">
          <thead>
            <tr>
              <th>Row</th>
              {names.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ kind, row, before, columns: different }, index) => (
              <tr key={index} data-kind={kind}>
                <td>{kind}</td>
                {names.map((name) => (
                  <td key={name}>
                    {before && different?.includes(name) && (
                      <>
                        <del>
                          <CellValue value={before[name]} />
                        </del>
                        {" → "}
                      </>
                    )}
                    {Object.hasOwn(row, name) && <CellValue value={row[name]} />}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length < added + removed + changed && (
        <p className="muted small">These are the first of each kind.</p>
      )}
    </>
  );
}
