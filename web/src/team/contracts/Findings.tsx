import "./contract.css";

import type { Finding, Table } from "../../api/types";
import { isNumeric } from "../../grid/columns";
import { CellValue } from "../../grid/DataGrid";
import { Badge } from "../../ui/Badge";
import { capitalize, formatCount } from "../../ui/format";

export const isError = ({ severity }: Finding) => severity === "error";

/** Errors come first. */
export function FindingList({ findings }: { findings: Finding[] }) {
  const sorted = [...findings.filter(isError), ...findings.filter((each) => !isError(each))];
  return (
    <ul className="stack" aria-label="Broken rules">
      {sorted.map((finding) => (
        <li key={finding.rule} className="stack tight">
          <p className="finding-title">
            <Badge tone={finding.severity}>{capitalize(finding.severity)}</Badge>
            <strong>{finding.title}</strong>
            <span className="muted">{finding.message}</span>
          </p>
          {finding.sample && <SampleRows sample={finding.sample} title={finding.title} />}
        </li>
      ))}
    </ul>
  );
}

export function SampleRows({ sample, title }: { sample: Table; title: string }) {
  const { columns, rows, total } = sample;
  const alignment = columns.map(({ type }) => (isNumeric(type) ? "number" : undefined));
  return (
    <>
      <div className="framed-table sample-rows" tabIndex={0}>
        <table className="plain-table" aria-label={`Rows that break: ${title}`}>
          <thead>
            <tr>
              {columns.map(({ name, type }, index) => (
                <th key={index} className={alignment[index]} title={type}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody className="code">
            {rows.map((row, number) => (
              <tr key={number}>
                {row.map((value, index) => (
                  <td key={index} className={alignment[index]} title={value ?? undefined}>
                    <CellValue value={value} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {total > rows.length && (
        <p className="muted small">
          A sample: {rows.length} of {formatCount(total)} rows.
        </p>
      )}
    </>
  );
}
