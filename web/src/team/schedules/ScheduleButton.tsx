import { CalendarClock } from "lucide-react";
import { useState } from "react";

import type { Item, Schedule } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { useAutomation } from "./queries";
import { ScheduleDialog } from "./ScheduleDialog";
import { formatFiring } from "./zones";

export function ScheduleBadge({ schedule }: { schedule: Schedule }) {
  if (schedule.switched_off) return <Badge tone="warning">Switched off</Badge>;
  if (schedule.paused) return <Badge tone="warning">Paused</Badge>;
  return schedule.enabled ? <Badge tone="good">On</Badge> : <Badge tone="neutral">Off</Badge>;
}

/** `environment` is the one that a new schedule starts with. */
export function ScheduleButton({ item, environment }: { item: Item; environment?: string }) {
  const schedule = useAutomation(item.id).data?.schedule;
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        icon={CalendarClock}
        title={schedule && `${schedule.firings.reading} (${schedule.timezone})`}
        onClick={() => setOpen(true)}
      >
        Schedule {schedule && <ScheduleBadge schedule={schedule} />}
      </Button>
      {open && <ScheduleDialog {...{ item, environment }} onClose={() => setOpen(false)} />}
    </>
  );
}

/** The schedule in words, for a panel that has room for it. */
export function ScheduleSummary({ item }: { item: Item }) {
  const schedule = useAutomation(item.id).data?.schedule;
  if (!schedule?.enabled || schedule.paused) return null;
  const { firings, timezone } = schedule;
  return (
    <p className="muted small">
      {firings.reading} ({timezone}).
      {firings.next[0] && ` Next: ${formatFiring(firings.next[0], timezone)}.`}
    </p>
  );
}
