import "./grid.css";

import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  type Ref,
  useEffect,
  useId,
  useImperativeHandle,
  useMemo,
  useRef,
  useState,
} from "react";

import { formatCount } from "../ui/format";
import { useSize } from "../ui/useSize";
import { ColumnHeader } from "./ColumnHeader";
import { fitWidth, type GridColumn, type GridRow, isNumeric } from "./columns";
import { type Cell, cellAfterKey } from "./keys";
import { rowHeight, useRowScroll } from "./useRowScroll";
import { copyValue, ValueDialog } from "./ValueDialog";

const headerHeight = 38;

export interface Sort {
  column: string;
  descending?: boolean;
}

export interface GridHandle {
  goToRow: (row: number) => void;
}

interface DataGridProps {
  ref?: Ref<GridHandle>;
  label: string;
  columns: GridColumn[];
  /** Rows by which to size the columns. */
  sample: GridRow[];
  rowCount: number;
  /** Nothing while the row is loading. */
  getRow: (index: number) => GridRow | undefined;
  /** For when `getRow` shortens long values. */
  getWholeValue?: (cell: Cell) => Promise<string | null>;
  sort?: Sort[];
  onSort?: (column: string, add: boolean) => void;
  onFilter?: (column: string) => void;
  onRowsInView?: (first: number, last: number) => void;
}

/** Draws only the rows and columns in view. Values are text, and are shown as they come. */
export function DataGrid(props: DataGridProps) {
  const { label, columns, sample, rowCount, getRow, sort, onSort, onFilter, onRowsInView } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const view = Math.max(0, height - headerHeight);
  const { offset, trackHeight, scrollTo, onScroll } = useRowScroll(scroller, rowCount, view);
  const [active, setActive] = useState<Cell>({ row: 0, column: 0 });
  const [opened, setOpened] = useState<{ title: string; value: Promise<string | null> }>();

  const gutter = Math.max(40, formatCount(rowCount).length * 7 + 20);
  const widths = useMemo(() => columns.map((c, i) => fitWidth(c, i, sample)), [columns, sample]);
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => widths[index] ?? 0,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 2,
  });
  useEffect(() => across.measure(), [across, widths]);
  const shownColumns = across.getVirtualItems().flatMap(({ index, start, size }) => {
    const column = columns[index];
    return column ? [{ index, column, style: { left: start, width: size } }] : [];
  });

  const first = Math.floor(offset / rowHeight);
  const last = Math.min(rowCount - 1, Math.floor((offset + view) / rowHeight));
  const shownRows = Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
  useEffect(() => onRowsInView?.(first, last), [onRowsInView, first, last]);

  const cellId = (row: number, column: number) => `${id}-${row}-${column}`;
  const isActive = (row: number, column: number) => active.row === row && active.column === column;
  const activeIsDrawn =
    (active.row < 0 || shownRows.includes(active.row)) &&
    shownColumns.some(({ index }) => index === active.column);

  function moveTo(wanted: Cell) {
    const row = Math.max(-1, Math.min(rowCount - 1, wanted.row));
    const column = Math.max(0, Math.min(columns.length - 1, wanted.column));
    setActive({ row, column });
    if (column !== active.column) across.scrollToIndex(column);
    if (row * rowHeight < offset) scrollTo(row * rowHeight);
    else if ((row + 1) * rowHeight > offset + view) scrollTo((row + 1) * rowHeight - view);
  }

  useImperativeHandle(props.ref, () => ({
    goToRow: (row) => moveTo({ row, column: active.column }),
  }));

  const wholeValue = (cell: Cell) =>
    props.getWholeValue?.(cell) ?? Promise.resolve(getRow(cell.row)?.[cell.column] ?? null);

  function open(cell: Cell) {
    const title = `${columns[cell.column]?.name}, row ${formatCount(cell.row + 1)}`;
    setOpened({ title, value: wholeValue(cell) });
  }

  function onKeyDown(event: KeyboardEvent) {
    const ctrl = event.ctrlKey || event.metaKey;
    const page = Math.max(1, Math.floor(view / rowHeight));
    const extent = { rows: rowCount, columns: columns.length, page };
    const next = cellAfterKey(event.key, ctrl, active, extent);
    const name = columns[active.column]?.name ?? "";
    const onValue = active.row >= 0 && active.row < rowCount;
    if (next) moveTo(next);
    else if (event.key === "Enter" && !ctrl && onValue) open(active);
    else if (event.key === "Enter" && !ctrl) onSort?.(name, event.shiftKey);
    else if (event.key === "c" && ctrl && onValue) void copyValue(wholeValue(active));
    else if (event.key === "f" && !ctrl) onFilter?.(name);
    else return;
    event.preventDefault();
  }

  function orderOf(column: GridColumn) {
    const key = sort?.find((each) => each.column === column.name);
    return key && (key.descending ? "descending" : "ascending");
  }

  return (
    <>
      <div
        ref={scroller}
        className="grid"
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-readonly
        aria-rowcount={rowCount + 1}
        aria-colcount={columns.length + 1}
        aria-activedescendant={activeIsDrawn ? cellId(active.row, active.column) : undefined}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div
          className="grid-track"
          style={{ width: across.getTotalSize(), height: trackHeight + headerHeight }}
        >
          <div className="grid-view" style={{ height }}>
            <div
              className="grid-header"
              role="row"
              aria-rowindex={1}
              style={{ height: headerHeight }}
            >
              <div className="grid-gutter" role="columnheader" style={{ width: gutter }}>
                <span className="visually-hidden">Row</span>
              </div>
              {shownColumns.map(({ index, column, style }) => (
                <ColumnHeader
                  key={index}
                  id={cellId(-1, index)}
                  {...{ column, index, style }}
                  active={isActive(-1, index)}
                  order={orderOf(column)}
                  onSort={onSort && ((add) => onSort(column.name, add))}
                  onFilter={onFilter && (() => onFilter(column.name))}
                  onResize={(width) => across.resizeItem(index, width)}
                />
              ))}
            </div>
            {shownRows.map((row) => (
              <div
                key={row}
                className="grid-row"
                role="row"
                aria-rowindex={row + 2}
                style={{
                  top: Math.round(headerHeight + row * rowHeight - offset),
                  height: rowHeight,
                }}
              >
                <div className="grid-gutter" role="rowheader" style={{ width: gutter }}>
                  {formatCount(row + 1)}
                </div>
                {shownColumns.map(({ index, column, style }) => (
                  <div
                    key={index}
                    id={cellId(row, index)}
                    className={isNumeric(column.type) ? "grid-cell numeric" : "grid-cell"}
                    role="gridcell"
                    aria-colindex={index + 2}
                    data-active={isActive(row, index) || undefined}
                    style={style}
                    onMouseDown={() => setActive({ row, column: index })}
                    onDoubleClick={() => open({ row, column: index })}
                  >
                    <CellValue value={getRow(row)?.[index]} />
                  </div>
                ))}
              </div>
            ))}
          </div>
        </div>
      </div>
      {opened && <ValueDialog {...opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

export function CellValue({ value }: { value: string | null | undefined }) {
  if (value === undefined) return <span className="grid-loading" />;
  if (value === null) return <span className="grid-null">NULL</span>;
  // A cell is one line high, so each line break is drawn as a sign.
  return value.split(/(\r\n|[\n\r])/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="grid-break" title="Line break">
        ↵
      </span>
    ),
  );
}
