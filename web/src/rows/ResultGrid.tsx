import { useQueries } from "@tanstack/react-query";
import { type Ref, useCallback, useEffect, useMemo, useState } from "react";

import type { Table } from "../api/types";
import type { GridRow } from "../grid/columns";
import { DataGrid, type GridHandle } from "../grid/DataGrid";
import type { Cell } from "../grid/keys";
import { Notice } from "../ui/Notice";
import { pageQuery, pageSize, type RowSource, type View } from "./source";

interface ResultGridProps {
  ref: Ref<GridHandle>;
  source: RowSource;
  view: View;
  /** The first page, with no sort or filter. */
  plain: Table;
  total?: number;
  onSort: (column: string, add: boolean) => void;
  onFilter: (column: string) => void;
}

const rowsAhead = 40;

const pick = (row: GridRow, places: number[]) => places.map((place) => row[place] ?? null);

function useShownColumns(plain: Table, hidden: string[], notes: RowSource["notes"]) {
  return useMemo(() => {
    const descriptions = new Map(notes?.map((note) => [note.name.toLowerCase(), note.description]));
    const places = plain.columns.flatMap(({ name }, place) => (hidden.includes(name) ? [] : place));
    return {
      places,
      columns: plain.columns
        .filter(({ name }) => !hidden.includes(name))
        .map((column) => ({ ...column, description: descriptions.get(column.name.toLowerCase()) })),
      sample: plain.rows.map((row) => pick(row, places)),
    };
  }, [plain, hidden, notes]);
}

export function ResultGrid({ source, view, plain, total, ...rest }: ResultGridProps) {
  const [from, setFrom] = useState(0);
  const [to, setTo] = useState(0);
  const onRowsInView = useCallback((first: number, last: number) => {
    setFrom(Math.floor(Math.max(0, first - rowsAhead) / pageSize));
    setTo(Math.floor((Math.max(0, last) + rowsAhead) / pageSize));
  }, []);

  // Dragging the scroll bar passes many pages; only those where it rests are fetched.
  const [resting, setResting] = useState({ from, to });
  useEffect(() => {
    const timer = setTimeout(() => setResting({ from, to }), 50);
    return () => clearTimeout(timer);
  }, [from, to]);

  const numbers = Array.from({ length: Math.max(0, to - from + 1) }, (_, index) => from + index);
  const pages = useQueries({
    queries: numbers.map((page) => ({
      ...pageQuery(source, view, page),
      enabled: page >= resting.from && page <= resting.to && page * pageSize < (total ?? 0),
    })),
  });
  const { places, columns, sample } = useShownColumns(plain, view.hidden, source.notes);

  function getRow(row: number) {
    const values = pages[Math.floor(row / pageSize) - from]?.data?.rows[row % pageSize];
    return values && pick(values, places);
  }

  async function getWholeValue({ row, column }: Cell) {
    const shown = getRow(row)?.[column];
    if (shown !== undefined && !shown?.endsWith("…")) return shown;
    const { sort, filters } = view;
    const { rows } = await source.rows({ sort, filters, offset: row, limit: 1 });
    return pick(rows[0] ?? [], places)[column] ?? null;
  }

  const error = pages.find((page) => page.error)?.error;
  return (
    <div className="result-grid fill">
      {error && (
        <Notice tone="error" banner>
          {error.message}
        </Notice>
      )}
      <DataGrid
        label={`Rows of ${source.name}`}
        columns={columns}
        sample={sample}
        rowCount={total ?? 0}
        sort={view.sort}
        {...{ getRow, getWholeValue, onRowsInView }}
        {...rest}
      />
      {total === 0 && (
        <p className="no-rows">{plain.total > 0 ? "No row matches the filters." : "No rows."}</p>
      )}
    </div>
  );
}
