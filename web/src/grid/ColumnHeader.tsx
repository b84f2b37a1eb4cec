import { ArrowDown, ArrowUp, Funnel } from "lucide-react";
import { type CSSProperties, useRef } from "react";

import { type GridColumn, isNumeric } from "./columns";

interface ColumnHeaderProps {
  id: string;
  column: GridColumn;
  index: number;
  active: boolean;
  order?: "ascending" | "descending";
  style: CSSProperties & { width: number };
  onSort?: (add: boolean) => void;
  onFilter?: () => void;
  onResize: (width: number) => void;
}

export function ColumnHeader(props: ColumnHeaderProps) {
  const { id, column, index, active, order, style, onSort, onFilter, onResize } = props;
  const leftEdge = useRef(0);
  const title = [`${column.name} (${column.type})`, column.description].filter(Boolean).join("\n");
  const heading = (
    <>
      <span className="grid-heading-text" title={title}>
        <span className={column.description ? "grid-described truncate" : "truncate"}>
          {column.name}
        </span>
        <span className="grid-type truncate">{column.type}</span>
      </span>
      {order && (order === "ascending" ? <ArrowUp /> : <ArrowDown />)}
    </>
  );
  return (
    <div
      id={id}
      className={isNumeric(column.type) ? "grid-header-cell numeric" : "grid-header-cell"}
      role="columnheader"
      aria-colindex={index + 2}
      aria-sort={order}
      aria-description={column.description || undefined}
      data-active={active || undefined}
      style={style}
    >
      {onSort ? (
        <button className="grid-heading" tabIndex={-1} onClick={(event) => onSort(event.shiftKey)}>
          {heading}
        </button>
      ) : (
        <span className="grid-heading">{heading}</span>
      )}
      {onFilter && (
        <button
          className="grid-filter"
          tabIndex={-1}
          aria-label={`Filter ${column.name}`}
          onClick={onFilter}
        >
          <Funnel />
        </button>
      )}
      <span
        className="grid-resizer"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          leftEdge.current = event.clientX - style.width;
        }}
        onPointerMove={(event) => {
          if (event.currentTarget.hasPointerCapture(event.pointerId)) {
            onResize(Math.max(64, event.clientX - leftEdge.current));
          }
        }}
      />
    </div>
  );
}
