import "./run.css";

import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { Link, useParams } from "react-router";

import type { RunDetails } from "../../api/types";
import { TopBar } from "../../shell/TopBar";
import { formatCount, formatTime } from "../../ui/format";
import { FindingList } from "../contracts/Findings";
import { RunSteps } from "../flow-groups/RunSteps";
import { ItemLink } from "../items/ItemLink";
import { addressOf, kinds } from "../items/kinds";
import { RelatedLinks } from "../items/RelatedLinks";
import { Facts } from "../layout/Facts";
import { PendingPage } from "../layout/PendingPage";
import { may } from "../rights";
import { causes, Duration, RunBadge } from "./labels";
import { detailsQuery, isUnfinished, runAddress } from "./queries";
import { RunOutcome } from "./RunOutcome";
import { StopButton } from "./StopButton";

const crumbs = (
  <nav className="crumbs" aria-label="Pages above">
    <Link to="/runs">Runs</Link>
    <ChevronRight />
  </nav>
);

export default function RunPage() {
  const { id = "" } = useParams();
  const { data, error } = useQuery(detailsQuery(id));
  if (!data) return <PendingPage error={error} />;
  const { run, item, log, findings, cells } = data;
  return (
    <>
      <TopBar title={item.name} lead={crumbs}>
        <span className="row" role="status" aria-label="Run">
          <RunBadge run={run} />
        </span>
        <span className="grow" />
        {isUnfinished(run) && may(item.rights, "run") && <StopButton run={id} />}
        <RelatedLinks item={item} />
      </TopBar>
      <main className="scroll sheet-page" tabIndex={0}>
        <div className="sheet wide stack">
          <RunOutcome run={run} />
          <RunFacts {...data} />
          {cells.length > 0 && <RunSteps cells={cells} />}
          {findings.length > 0 && (
            <section className="box stack" aria-label="Contract">
              <h2>Contract</h2>
              <FindingList findings={findings} />
            </section>
          )}
          {run.status !== "skipped" && run.notes.length > 0 && (
            <section className="box stack" aria-label="Notes">
              <h2>Notes</h2>
              <p className="run-log">{run.notes.join("\n")}</p>
            </section>
          )}
          {log.length > 0 && (
            <section className="box stack" aria-label="Log">
              <h2>Log</h2>
              <pre className="run-log">{log.join("\n")}</pre>
            </section>
          )}
        </div>
      </main>
    </>
  );
}

function RunFacts({ run, item }: RunDetails) {
  const { status, started, ended, slot, parent, datasource, rows, attempts } = run;
  const hasBegun = status !== "skipped" && status !== "waiting";
  return (
    <section className="box field-pairs run-facts" aria-label="About the run">
      <Facts
        facts={{
          [kinds[item.kind].label]: <ItemLink item={item} />,
          Cause: causes[run.cause],
          By: run.by,
          Environment: run.environment,
          "Part of": parent && (
            <Link className="link" to={runAddress(parent)}>
              {run.cause === "datasource"
                ? "The refresh of a datasource"
                : `The run of its ${run.cause}`}
            </Link>
          ),
          Target: datasource && datasource !== item.id && (
            <Link className="link" to={addressOf({ kind: "datasource", id: datasource })}>
              Open the datasource
            </Link>
          ),
        }}
      />
      <Facts
        facts={{
          Due: slot && formatTime(slot),
          [hasBegun ? "Started" : "Recorded"]: formatTime(started),
          Ended: hasBegun && ended && formatTime(ended),
          Duration: hasBegun && <Duration run={run} />,
          Attempts: attempts > 1 && attempts,
          Rows: status === "ok" && rows !== undefined && formatCount(rows),
        }}
      />
    </section>
  );
}
