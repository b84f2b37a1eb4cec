import { CircleCheck } from "lucide-react";
import { useState } from "react";

import type { Problem } from "../../api/types";
import { HistoryTab } from "../../flow/results/HistoryTab";
import { isActive, useRunState } from "../../flow/state/queries";
import type { Place } from "../../flow/state/workspace";
import { Badge } from "../../ui/Badge";
import { EmptyState } from "../../ui/EmptyState";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { Tabs } from "../../ui/Tabs";

const tabs = ["Problems", "History"] as const;
type Tab = (typeof tabs)[number];

interface ReportsProps {
  height: number;
  files: string[];
  problems: Problem[];
  onGoTo: (place: Place) => void;
}

export function Reports({ height, files, problems, onGoTo }: ReportsProps) {
  const run = useRunState();
  const ofRun = run?.problems.filter((a) => !problems.some((b) => a.message === b.message)) ?? [];
  const all = [...problems, ...ofRun];
  // A tab that was chosen holds until the next refresh, whose outcome then shows itself.
  const [chosen, setChosen] = useState<{ tab: Tab; during?: number }>();
  const hasError = all.some(({ severity }) => severity === "error");
  const fitting = hasError && !isActive(run) ? "Problems" : "History";
  const tab = chosen && chosen.during === run?.number ? chosen.tab : fitting;
  const count = all.length > 0 && <Badge tone={hasError ? "error" : "warning"}>{all.length}</Badge>;
  return (
    <section className="extract-reports" aria-label="Reports" style={{ height }}>
      <Tabs
        label="Reports"
        names={tabs}
        value={tab}
        badges={{ Problems: count }}
        onChange={(next) => setChosen({ tab: next, during: run?.number })}
      >
        {tab === "History" && <HistoryTab />}
        {tab === "Problems" && all.length === 0 && (
          <EmptyState icon={CircleCheck} title="No problems" />
        )}
        {tab === "Problems" && all.length > 0 && (
          <div className="scroll" tabIndex={0}>
            {all.map((problem, index) => (
              <ProblemNotice
                key={index}
                banner
                problem={problem}
                onGoTo={
                  files.includes(problem.file)
                    ? (line, column) => onGoTo({ path: problem.file, line, column })
                    : undefined
                }
              />
            ))}
          </div>
        )}
      </Tabs>
    </section>
  );
}
