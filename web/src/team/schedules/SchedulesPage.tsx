import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Pencil } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import type { Item, Schedule } from "../../api/types";
import { TopBar } from "../../shell/TopBar";
import { IconButton } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { plural } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { ItemLink } from "../items/ItemLink";
import { ListTable } from "../layout/ListTable";
import { RunBadge } from "../runs/labels";
import { pace, runAddress } from "../runs/queries";
import { schedulesQuery } from "./queries";
import { ScheduleBadge } from "./ScheduleButton";
import { ScheduleDialog } from "./ScheduleDialog";
import { formatFiring } from "./zones";

const columns = {
  Item: undefined,
  State: 105,
  When: undefined,
  Next: undefined,
  "Time zone": 140,
  "Runs as": 90,
  "Last run": 110,
};

export default function SchedulesPage() {
  const { data, error } = useQuery({ ...schedulesQuery, refetchInterval: pace(false) });
  const [opened, setOpened] = useState<Item>();
  const schedules = data?.schedules;
  const off = schedules?.filter(({ switched_off }) => switched_off).length ?? 0;
  return (
    <>
      <TopBar title="Schedules" lead={<></>}>
        <span className="grow" />
      </TopBar>
      <main className="fill">
        <div className="scroll fill">
          {!schedules && <Pending error={error} />}
          {schedules?.length === 0 && (
            <EmptyState icon={CalendarClock} title="Nothing is scheduled">
              Press Schedule on the page of a script, flow, extract, datasource or flow group.
            </EmptyState>
          )}
          {schedules && schedules.length > 0 && (
            <ListTable label="Schedules" columns={columns} hasActions>
              {schedules.map((each) => (
                <Row key={each.item.id} schedule={each} onOpen={() => setOpened(each.item)} />
              ))}
            </ListTable>
          )}
        </div>
        <footer className="pager">
          {schedules && plural(schedules.length, "schedule")}
          {off > 0 && ` · ${off} switched off by another person’s change`}
        </footer>
      </main>
      {opened && <ScheduleDialog item={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function Row({ schedule, onOpen }: { schedule: Schedule; onOpen: () => void }) {
  const { item, cron, firings, timezone, enabled, switched_off, by, last_run } = schedule;
  const { paused, environment, unwritten } = schedule;
  const omission =
    unwritten && `In ${environment}, it leaves ${plural(unwritten, "datasource")} unwritten`;
  const next =
    enabled && !paused && firings.next[0]
      ? formatFiring(firings.next[0], timezone)
      : switched_off && `None: ${switched_off}`;
  return (
    <tr>
      <td>
        <ItemLink item={item} />
      </td>
      <td>
        <div className="row">
          <ScheduleBadge schedule={schedule} />
        </div>
      </td>
      <td title={`${firings.reading} (${cron})`}>
        {firings.reading}
        {omission && (
          <p className="field-problem truncate" title={omission}>
            {omission}
          </p>
        )}
      </td>
      <td className="muted figures" title={next}>
        {next}
      </td>
      <td className="muted">{timezone}</td>
      <td className="muted">{by}</td>
      <td>
        {last_run && (
          <Link className="row" to={runAddress(last_run.id)}>
            <RunBadge run={last_run} />
          </Link>
        )}
      </td>
      <td className="actions">
        <IconButton icon={Pencil} label={`Schedule of ${item.name}`} onClick={onOpen} />
      </td>
    </tr>
  );
}
