import type { Period } from "../../api/types";

export type Every = "hour" | "day" | "week" | "month";

export interface CalendarRow {
  label: string;
  /** `index` is among all the periods, and `column` counts from 0. */
  cells: { index: number; column: number }[];
}

const months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const numbers = (first: number, count: number) =>
  Array.from({ length: count }, (_, index) => String(first + index));

// A start is in the flow's time zone, so it is taken apart as text and never as a local Date.
const part = (start: string, from: number) => Number(start.slice(from, from + 2));
const monthOf = (start: string) => months[part(start, 5) - 1] ?? "";
const yearOf = (start: string) => start.slice(0, 4);

function weekOf(start: string) {
  const milliseconds = Date.parse(start.slice(0, 10)) - Date.parse(`${yearOf(start)}-01-01`);
  return Math.floor(milliseconds / (7 * 86_400_000));
}

interface Layout {
  headings: string[];
  /** Periods whose starts agree in this many characters are on one page. */
  pageLength: number;
  row: (start: string) => string;
  column: (start: string) => number;
}

export const layouts: Record<Every, Layout> = {
  hour: {
    headings: numbers(0, 24),
    pageLength: "2024-01".length,
    row: (start) => `${monthOf(start)} ${part(start, 8)}`,
    column: (start) => part(start, 11),
  },
  day: {
    headings: numbers(1, 31),
    pageLength: "2024".length,
    row: monthOf,
    column: (start) => part(start, 8) - 1,
  },
  week: {
    headings: numbers(1, 53).map((week, index) => (index % 4 === 0 ? week : "")),
    pageLength: 0,
    row: yearOf,
    column: weekOf,
  },
  month: { headings: months, pageLength: 0, row: yearOf, column: (start) => part(start, 5) - 1 },
};

export const pageOf = (start: string, every: Every) => start.slice(0, layouts[every].pageLength);

export function rowsOf(periods: Period[], every: Every, page: string) {
  const layout = layouts[every];
  const rows: CalendarRow[] = [];
  for (const [index, { start }] of periods.entries()) {
    if (!start.startsWith(page)) continue;
    const label = layout.row(start);
    if (rows.at(-1)?.label !== label) rows.push({ label, cells: [] });
    rows.at(-1)?.cells.push({ index, column: layout.column(start) });
  }
  return rows;
}

/** As both a date field and a backfill take it: 2024-01-31, or 2024-01-31T09:00. */
export const boundOf = ({ start }: Period) => start.slice(0, 16).replace(" ", "T");

/** The first and the last of the periods that two bounds touch, in whichever order they are. */
export function rangeOf(periods: Period[], bounds: string[]): [number, number] | undefined {
  const [first, last = first] = bounds.filter(Boolean).sort();
  if (first === undefined || last === undefined) return undefined;
  const holding = (bound: string) => periods.findLastIndex((period) => boundOf(period) <= bound);
  const end = holding(last);
  // When the clocks go back, two hours have one name.
  const start = periods[Math.max(0, holding(first))]?.start;
  return end < 0 ? undefined : [periods.findIndex((period) => period.start === start), end];
}

export type Standing = "loaded" | "again" | "due" | "missing";

export function standingOf({ rows, due }: Period): Standing {
  if (rows === undefined) return due ? "due" : "missing";
  return due ? "again" : "loaded";
}

export const standingNames: Record<Standing, string> = {
  loaded: "loaded",
  again: "loaded and due again",
  due: "missing and due",
  missing: "missing",
};
