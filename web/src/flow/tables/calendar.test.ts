import { expect, test } from "vitest";

import { rangeOf, rowsOf } from "./calendar";

const periods = (...starts: string[]) => starts.map((start) => ({ start, due: false }));

test("a page has a row for each day, month or year, and each period has its column", () => {
  const columns = (...given: Parameters<typeof rowsOf>) =>
    rowsOf(...given).map(({ label, cells }) => [label, ...cells.map(({ column }) => column)]);
  const hours = periods("2024-01-31 23:00:00", "2024-02-01 00:00:00", "2024-02-02 09:00:00");
  expect(columns(hours, "hour", "2024-02")).toEqual([
    ["Feb 1", 0],
    ["Feb 2", 9],
  ]);
  const days = periods("2023-12-31", "2024-02-28", "2024-02-29");
  expect(columns(days, "day", "2024")).toEqual([["Feb", 27, 28]]);
  expect(columns(periods("2024-12-23", "2024-12-30", "2025-01-06"), "week", "")).toEqual([
    ["2024", 51, 52],
    ["2025", 0],
  ]);
});

test("a range has the periods that its bounds fall in", () => {
  const months = periods("2024-01-01", "2024-02-01", "2024-03-01");
  expect(rangeOf(months, ["2024-03-09", "2024-02-10"])).toEqual([1, 2]);
  expect(rangeOf(months, ["", "2024-02-01"])).toEqual([1, 1]);
  expect(rangeOf(months, ["2020-01-01", "2024-01-31"])).toEqual([0, 0]);
  expect(rangeOf(months, ["2020-01-01", "2020-01-31"])).toBeUndefined();
  expect(rangeOf(months, ["", ""])).toBeUndefined();
  const hours = periods("2024-01-01 08:00:00", "2024-01-01 09:00:00");
  expect(rangeOf(hours, ["2024-01-01T09:00", ""])).toEqual([1, 1]);
  const repeated = periods("2024-10-27 02:00:00", "2024-10-27 02:00:00");
  expect(rangeOf(repeated, ["2024-10-27T02:00", ""])).toEqual([0, 1]);
});
