import "./reports.css";

import { Check, TriangleAlert, X } from "lucide-react";

import type { NodeReport } from "../../api/types";
import { SqlText } from "../../code/SqlText";
import { CellValue } from "../../grid/DataGrid";
import { Badge } from "../../ui/Badge";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { LogMessage } from "./LogMessage";

interface NodeLogProps {
  report: NodeReport;
  showSql?: boolean;
  onGoTo?: (line: number, column: number) => void;
}

export function NodeLog({ report, showSql, onGoTo }: NodeLogProps) {
  const errors = report.errors ?? (report.error ? [report.error] : []);
  const stored = report.outputs.flatMap(({ name, rows }) =>
    rows === null ? [] : `${name}: ${plural(rows, "row")}`,
  );
  return (
    <div className="stack tight">
      {errors.map((problem, index) => (
        <ProblemNotice key={index} problem={problem} onGoTo={onGoTo} />
      ))}
      {report.messages.map((message, index) => (
        <LogMessage key={index} {...message} />
      ))}
      {report.exported && <Notice tone="good">Wrote {report.exported}</Notice>}
      {stored.length > 0 && <p className="muted small">{stored.join(" · ")}</p>}
      {report.sql && (
        <details open={showSql}>
          <summary>{report.status === "blocked" ? "SQL that did not run" : "Executed SQL"}</summary>
          <SqlText sql={report.sql} />
        </details>
      )}
    </div>
  );
}

type Test = NodeReport["tests"][number];

/** Those that did not pass come first. */
export function TestResults({ tests }: { tests: Test[] }) {
  const passed = (test: Test) => Number(test.failing_rows === 0);
  return (
    <ul className="stack tight">
      {tests
        .toSorted((a, b) => passed(a) - passed(b))
        .map((test) => (
          <TestResult key={test.name} {...test} />
        ))}
    </ul>
  );
}

function TestResult({ name, severity, failing_rows, sample = [] }: Test) {
  const columns = Object.keys(sample[0] ?? {});
  const warns = severity === "warning" && failing_rows !== null;
  return (
    <li className="test-result">
      <div className="row">
        {failing_rows === 0 ? (
          <Badge tone="good" icon={Check}>
            Passed
          </Badge>
        ) : (
          <Badge tone={warns ? "warning" : "error"} icon={warns ? TriangleAlert : X}>
            {warns ? "Warning" : "Failed"}
          </Badge>
        )}
        <span className="code truncate">{name}</span>
        <span className="muted small">
          {failing_rows === null && "Its query failed; the log says why"}
          {!!failing_rows && plural(failing_rows, "failing row")}
          {!!failing_rows &&
            failing_rows > sample.length &&
            `, of which ${sample.length} are shown`}
        </span>
      </div>
      {sample.length > 0 && (
        <div className="framed-table failing-rows" tabIndex={0}>
          <table className="plain-table code" aria-label={`Failing rows of ${name}`}>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column}>{column}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {sample.map((row, index) => (
                <tr key={index}>
                  {columns.map((column) => (
                    <td key={column}>
                      <CellValue value={row[column]} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </li>
  );
}
