import { type CSSProperties, type KeyboardEvent, useState } from "react";

import type { Period } from "../../api/types";
import { plural } from "../../ui/format";
import { boundOf, type Every, layouts, rowsOf, standingNames, standingOf } from "./calendar";

interface PeriodCalendarProps {
  periods: Period[];
  every: Every;
  page: string;
  range?: [number, number];
  /** With `extend`, the range should reach to that period. */
  onPick: (period: Period, extend: boolean) => void;
}

function describe(period: Period) {
  const rows = period.rows === undefined ? "" : `, ${plural(period.rows, "row")}`;
  return `${boundOf(period).replace("T", " ")}: ${standingNames[standingOf(period)]}${rows}`;
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const cells = [...event.currentTarget.querySelectorAll("button")];
  const at = cells.indexOf(event.target as HTMLButtonElement);
  const inColumn = (cell: HTMLElement) => cell.style.gridColumn === cells[at]?.style.gridColumn;
  const next = {
    ArrowLeft: cells[at - 1],
    ArrowRight: cells[at + 1],
    ArrowUp: cells.slice(0, at).findLast(inColumn),
    ArrowDown: cells.slice(at + 1).find(inColumn),
    Home: cells[0],
    End: cells.at(-1),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** One page of periods. It is one stop for Tab, and the arrows move within it. */
export function PeriodCalendar({ periods, every, page, range, onPick }: PeriodCalendarProps) {
  const rows = rowsOf(periods, every, page);
  const { headings } = layouts[every];
  const [focused, setFocused] = useState(rows[0]?.cells[0]?.index);
  const cell = ({ index, column }: { index: number; column: number }) => {
    const period = periods[index];
    return (
      period && (
        <button
          key={index}
          className="period"
          style={{ gridColumn: column + 2 }}
          data-standing={standingOf(period)}
          title={describe(period)}
          aria-pressed={range !== undefined && index >= range[0] && index <= range[1]}
          tabIndex={index === focused ? 0 : -1}
          onFocus={() => setFocused(index)}
          onClick={({ shiftKey }) => onPick(period, shiftKey)}
        />
      )
    );
  };
  return (
    <div
      className="calendar"
      role="group"
      aria-label="Calendar"
      style={{ "--columns": headings.length } as CSSProperties}
      onKeyDown={moveFocus}
    >
      <div className="calendar-row calendar-headings" aria-hidden>
        {["", ...headings].map((heading, index) => (
          <span key={index}>{heading}</span>
        ))}
      </div>
      {rows.map(({ label, cells }) => (
        <div key={label} className="calendar-row">
          <span>{label}</span>
          {cells.map(cell)}
        </div>
      ))}
    </div>
  );
}
