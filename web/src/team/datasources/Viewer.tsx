import { Table2 } from "lucide-react";
import { useState } from "react";

import { body, server } from "../../api/client";
import type { Datasource, ExportFormat, SavedView } from "../../api/types";
import { RowViews } from "../../rows/RowViews";
import { fitView, type RowSource } from "../../rows/source";
import { Badge } from "../../ui/Badge";
import { EmptyState } from "../../ui/EmptyState";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { StaleNotice } from "../../ui/StaleNotice";
import { Tabs } from "../../ui/Tabs";
import { BreachBanner } from "../contracts/Breach";
import { ContractTab } from "../contracts/ContractTab";
import { useContract } from "../contracts/useContract";
import { ExportButtons } from "../exports/ExportButtons";
import { ItemBar } from "../items/ItemBar";
import { kinds } from "../items/kinds";
import { LeaveGuard } from "../layout/LeaveGuard";
import { byId } from "../queries";
import { isUnfinished } from "../runs/queries";
import { ScheduleBanner } from "../schedules/notices";
import { ScheduleButton } from "../schedules/ScheduleButton";
import { About } from "./About";
import { SaveViewButtons } from "./SaveViewButtons";
import { useView } from "./useView";
import { isRefreshable } from "./writes";

const tabs = ["Rows", "Profile", "Chart", "Contract"] as const;

function rowsOf({ item, written, rows, columns, last_run }: Datasource): RowSource {
  const about = <Body,>(request: Body) => ({ ...byId(item.id), body: request });
  return {
    // The time of a write does not tell apart two of the same second.
    key: ["rows", item.id, written, rows, last_run?.status === "ok" && last_run.id],
    name: item.name,
    notes: columns,
    rows: (request) => body(server.POST("/api/workspace/datasource/rows", about(request))),
    profile: (request) => body(server.POST("/api/workspace/datasource/profile", about(request))),
    chart: (request) => body(server.POST("/api/workspace/datasource/chart", about(request))),
  };
}

/** A datasource's rows, as they are or as a saved view shows them. */
export function Viewer({ datasource, saved }: { datasource: Datasource; saved?: SavedView }) {
  const { columns, written, last_run } = datasource;
  const contract = useContract(datasource.item.id);
  const canSchedule = !saved && isRefreshable(datasource);
  const item = saved?.item ?? datasource.item;
  const [tab, setTab] = useState<(typeof tabs)[number]>("Rows");
  const { wanted, setView, canUpdate, update, loadTheirs } = useView(saved);
  const view = fitView(wanted, columns);
  const lost = wanted.filters.filter((filter) => !view.filters.includes(filter));

  function startExport(format: ExportFormat) {
    const request = { ...byId(datasource.item.id), body: { format, view } };
    return body(server.POST("/api/workspace/datasource/export", request));
  }

  return (
    <>
      <ItemBar item={item}>
        <Badge tone="neutral">{kinds[item.kind].label}</Badge>
        <span className="grow" />
        {written && (
          <SaveViewButtons
            {...{ datasource, saved, view }}
            onUpdate={canUpdate(view) ? () => update(view) : undefined}
          />
        )}
        {canSchedule && <ScheduleButton item={item} />}
      </ItemBar>
      <div className="columns">
        <main className="fill">
          {loadTheirs && <StaleNotice banner onLoad={loadTheirs} />}
          {canSchedule && <ScheduleBanner item={item} />}
          {last_run && <BreachBanner key={last_run.id} run={last_run} folded={!!saved} />}
          {written && lost.length > 0 && (
            <Notice tone="warning" banner>
              Filters on columns that are gone are left out:{" "}
              {lost.map(({ column }) => column).join(", ")}.
            </Notice>
          )}
          {written ? (
            <Tabs
              label="Views of the data"
              names={saved ? tabs.filter((name) => name !== "Contract") : tabs}
              value={tab}
              onChange={setTab}
              aside={tab !== "Contract" && <ExportButtons start={startExport} />}
            >
              {tab === "Contract" ? (
                <ContractTab {...{ datasource, contract }} />
              ) : (
                <RowViews
                  source={rowsOf(datasource)}
                  tab={tab}
                  view={wanted}
                  onViewChange={setView}
                  canHideColumns
                />
              )}
            </Tabs>
          ) : isUnfinished(last_run) ? (
            <Pending label="Writing its first rows…" />
          ) : (
            <EmptyState icon={Table2} title="No rows yet">
              They appear here once a write succeeds.
            </EmptyState>
          )}
        </main>
        <About datasource={datasource} saved={saved} />
      </div>
      <LeaveGuard wouldLose={() => contract.changed} />
    </>
  );
}
