import "./tables.css";

import { CalendarDays, EyeOff, Play } from "lucide-react";
import { useState } from "react";

import { body } from "../../api/client";
import type { FlowNode, Period } from "../../api/types";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { CompactSelect } from "../../ui/Field";
import { formatCount, plural } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { whyWithheld } from "../labels";
import { forNode, useCannotRun, useNodeQuery } from "../state/queries";
import { startRun } from "../state/runs";
import { useWorkspace } from "../state/workspace";
import { boundOf, type Every, layouts, pageOf, rangeOf } from "./calendar";
import { type Standing, standingNames, standingOf } from "./calendar";
import { PeriodCalendar } from "./PeriodCalendar";
import { useTableOf } from "./queries";

export function PeriodsTab({ node }: { node: FlowNode }) {
  const { table, error } = useTableOf(node.id);
  if (node.state === "invalid") {
    return (
      <EmptyState icon={CalendarDays} title="Its periods are not known yet">
        Mend the problems in the inspector to see them.
      </EmptyState>
    );
  }
  if (!table) return <Pending error={error} />;
  if (!table.withheld) return <Periods node={node.id} />;
  return (
    <EmptyState icon={EyeOff} title="You cannot see these periods">
      {whyWithheld}
    </EmptyState>
  );
}

function Periods({ node }: { node: string }) {
  const { data, error } = useNodeQuery(node, "periods", (api) =>
    body(api.GET("/api/tables/periods", forNode(node))),
  );
  if (!data) return <Pending error={error} />;
  if (data.periods.length > 0) return <PeriodPicker key={data.every} node={node} {...data} />;
  return <EmptyState icon={CalendarDays} title="No period has finished yet" />;
}

interface PeriodsProps {
  node: string;
  periods: Period[];
  every: Every;
}

type Bounds = [from: string, to: string];

function PeriodPicker({ node, periods, every }: PeriodsProps) {
  const [bounds, setBounds] = useState<Bounds>(["", ""]);
  const [anchor, setAnchor] = useState<string>();
  const [chosenPage, setPage] = useState("");
  const pages = [...new Set(periods.map(({ start }) => pageOf(start, every)))];
  const page = pages.includes(chosenPage) ? chosenPage : (pages.at(-1) ?? "");
  const range = rangeOf(periods, bounds);

  function pick(period: Period, extend: boolean) {
    const bound = boundOf(period);
    const other = extend ? (anchor ?? bound) : bound;
    setAnchor(other);
    setBounds(other < bound ? [other, bound] : [bound, other]);
  }

  return (
    <>
      <div className="toolbar">
        {layouts[every].pageLength > 0 && (
          <PageSelect {...{ periods, every, pages, page }} onChange={setPage} />
        )}
        <span className="grow" />
        <BoundFields {...{ every, bounds }} onChange={setBounds} />
        <BackfillButton node={node} picked={range ? periods.slice(range[0], range[1] + 1) : []} />
      </div>
      <div className="scroll">
        <PeriodCalendar key={page} {...{ periods, every, page, range }} onPick={pick} />
      </div>
      <Legend periods={periods} />
    </>
  );
}

interface PageSelectProps extends Omit<PeriodsProps, "node"> {
  pages: string[];
  page: string;
  onChange: (page: string) => void;
}

function PageSelect({ periods, every, pages, page, onChange }: PageSelectProps) {
  const missing = new Map<string, number>();
  for (const { start } of periods.filter(({ rows }) => rows === undefined)) {
    missing.set(pageOf(start, every), (missing.get(pageOf(start, every)) ?? 0) + 1);
  }
  return (
    <CompactSelect label={every === "hour" ? "Month" : "Year"} value={page} onChange={onChange}>
      {pages.map((name) => (
        <option key={name} value={name}>
          {missing.has(name) ? `${name} (${missing.get(name)} missing)` : name}
        </option>
      ))}
    </CompactSelect>
  );
}

function BoundFields(props: { every: Every; bounds: Bounds; onChange: (bounds: Bounds) => void }) {
  const { every, bounds, onChange } = props;
  return ["From", "To"].map((label, index) => (
    <label key={label} className="row">
      <span className="muted">{label}</span>
      <input
        className="input fit"
        type={every === "hour" ? "datetime-local" : "date"}
        value={bounds[index]}
        onChange={({ target }) => onChange(bounds.with(index, target.value) as Bounds)}
      />
    </label>
  ));
}

function BackfillButton({ node, picked }: { node: string; picked: Period[] }) {
  const workspace = useWorkspace();
  const cannotRun = useCannotRun();
  const backfill = [...picked.slice(0, 1), ...picked.slice(-1)].map(boundOf).join("..");
  return (
    <Button
      icon={Play}
      title="Compute these periods again"
      disabled={cannotRun || picked.length === 0}
      onClick={() => startRun(workspace, { node, backfill })}
    >
      Backfill{picked.length > 0 && ` ${plural(picked.length, "period")}`}
    </Button>
  );
}

function Legend({ periods }: { periods: Period[] }) {
  const standings = periods.map(standingOf);
  const counts = (Object.keys(standingNames) as Standing[])
    .map((standing) => ({ standing, count: standings.filter((s) => s === standing).length }))
    .filter(({ count }) => count > 0);
  return (
    <div className="calendar-legend row wrap muted small">
      {counts.map(({ standing, count }) => (
        <span key={standing} className="row">
          <span className="period" data-standing={standing} />
          {formatCount(count)} {standingNames[standing]}
        </span>
      ))}
      <span className="grow" />
      Click a period, and Shift+click for a range
    </div>
  );
}
