import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import type { FlowGroup } from "../../api/types";
import { EmptyState } from "../../ui/EmptyState";
import { formatMinute, formatTime } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { Section } from "../../ui/Section";
import { teamQuery } from "../queries";
import { Duration, RunBadge } from "../runs/labels";
import { detailsQuery, isUnfinished, listRuns, pace, runAddress } from "../runs/queries";
import { RunOutcome } from "../runs/RunOutcome";
import { RunSteps } from "./RunSteps";

const mostListed = 20;

/** The last run as it goes on, or an earlier one. */
export function GroupRuns({ group: { item, last_run } }: { group: FlowGroup }) {
  const [chosen, setChosen] = useState<string>();
  const { data } = useQuery({
    ...teamQuery(["group-runs", item.id], () => listRuns({ item: item.id })),
    refetchInterval: ({ state }) =>
      pace(state.data?.runs.some(({ run }) => isUnfinished(run)) ?? false),
  });
  const shown = chosen ?? last_run?.id;
  if (!shown) {
    return (
      <EmptyState icon={Play} title="It has not run yet">
        Press Run, or give it a schedule.
      </EmptyState>
    );
  }
  return (
    <div className="columns">
      <div className="scroll sheet-page group-run" tabIndex={0}>
        <LiveRun id={shown} />
      </div>
      <aside className="right-panel" aria-label="History">
        <Section title="Recent runs">
          <ul className="shelf">
            {data?.runs.slice(0, mostListed).map(({ run }) => (
              <li key={run.id}>
                <button
                  className="list-row small"
                  aria-current={run.id === shown}
                  onClick={() => setChosen(run.id)}
                >
                  <span className="grow truncate figures">{formatMinute(run.started)}</span>
                  <RunBadge run={run} />
                </button>
              </li>
            ))}
          </ul>
          <Link className="link small" to={`/runs?item=${encodeURIComponent(item.id)}`}>
            All of its runs
          </Link>
        </Section>
      </aside>
    </div>
  );
}

function LiveRun({ id }: { id: string }) {
  const { data, error } = useQuery(detailsQuery(id));
  if (!data) return <Pending error={error} />;
  const { run, cells } = data;
  const done = cells.filter(({ status }) => status === "ok").length;
  return (
    <div className="sheet wide stack">
      <div className="row">
        <span className="row" role="status" aria-label="Run">
          <RunBadge run={run} />
          {cells.length > 0 && `${done} of ${cells.length} done`}
        </span>
        <span className="grow truncate muted">
          · {formatTime(run.started)} · {run.cause === "schedule" ? "on schedule, as" : "by"}{" "}
          {run.by}
        </span>
        <span className="figures">
          <Duration run={run} />
        </span>
        <Link className="button quiet" to={runAddress(id)}>
          Details
        </Link>
      </div>
      <RunOutcome run={run} />
      <RunSteps cells={cells} />
    </div>
  );
}
