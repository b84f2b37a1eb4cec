import { Link } from "react-router";

import type { Item, Schedule, SchedulesAtStake } from "../../api/types";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { addressOf } from "../items/kinds";
import { useAutomation } from "./queries";

/** Who did what, with a link to what they changed if that is not the scheduled item itself. */
export function SwitchOffReason({ schedule }: { schedule: Schedule }) {
  const { item, switched_off, changed } = schedule;
  if (!changed || changed.id === item.id) return switched_off;
  return (
    <>
      {switched_off} (
      <Link className="link" to={addressOf(changed)}>
        {changed.name}
      </Link>
      )
    </>
  );
}

export function SwitchedOffNotice({ schedule, banner }: { schedule: Schedule; banner?: boolean }) {
  return (
    <Notice tone="warning" banner={banner}>
      The schedule is switched off, because <SwitchOffReason schedule={schedule} />. It ran with{" "}
      {schedule.by}’s rights. Review the change, then switch it on again.
    </Notice>
  );
}

interface ScheduleBannerProps {
  item: Item;
  /** What the user is about to do that would switch off another's schedule, such as "Saving". */
  act?: string | false;
}

interface SwitchOffWarningProps extends ScheduleBannerProps {
  atStake?: SchedulesAtStake;
  banner?: boolean;
}

const mostNamed = 5;

/** Warns before the user switches off someone else's schedules. */
export function SwitchOffWarning({ item, act, atStake, banner }: SwitchOffWarningProps) {
  const { schedules = [], hidden = 0 } = atStake ?? {};
  const others = schedules
    .slice(0, mostNamed)
    .map(({ by, item: its }) => `${by}’s schedule${its.id === item.id ? "" : ` of ${its.name}`}`);
  if (schedules.length > mostNamed) others.push(`${schedules.length - mostNamed} more`);
  if (hidden > 0) others.push(`${plural(hidden, "schedule")} that you cannot see`);
  if (!act || others.length === 0) return null;
  return (
    <Notice tone="warning" banner={banner}>
      {act} will switch off {new Intl.ListFormat("en").format(others)}: a schedule runs with the
      rights of whoever set it.
    </Notice>
  );
}

/** Across an item's page: that its schedule was switched off, or is about to be. */
export function ScheduleBanner({ item, act }: ScheduleBannerProps) {
  const { schedule, at_stake } = useAutomation(item.id).data ?? {};
  return (
    <div role="status" aria-label="Schedule">
      {schedule?.switched_off && <SwitchedOffNotice schedule={schedule} banner />}
      <SwitchOffWarning {...{ item, act }} atStake={at_stake} banner />
    </div>
  );
}

/** A run writes only the datasources that come from its own environment. */
export function UnwrittenNotice(props: { environment: string; counts: Record<string, number> }) {
  const others = Object.entries(props.counts).filter(([name]) => name !== props.environment);
  if (others.length === 0) return null;
  const unwritten = others.map(([name, count]) => `${plural(count, "datasource")} from ${name}`);
  return (
    <Notice tone="warning">
      A run in {props.environment} will not write its {unwritten.join(" and ")}.
    </Notice>
  );
}
