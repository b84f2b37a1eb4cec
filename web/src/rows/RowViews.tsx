import "./rows.css";

import { useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useMemo, useRef, useState } from "react";

import type { Filter } from "../api/types";
import type { GridHandle, Sort } from "../grid/DataGrid";
import { formatCount, plural } from "../ui/format";
import { Pending } from "../ui/Pending";
import { ColumnChooser } from "./ColumnChooser";
import { FilterChips, FilterForm } from "./Filters";
import { ProfileTab } from "./ProfileTab";
import { ResultGrid } from "./ResultGrid";
import { fitView, pageQuery, plainView, type RowSource, type View } from "./source";

const ChartTab = lazy(() => import("./ChartTab"));

/** Ascending, then descending, then not at all. With `add`, the other keys stay. */
function nextSort(sort: Sort[], column: string, add: boolean): Sort[] {
  const now = sort.find((key) => key.column === column);
  const kept = add ? sort : sort.filter((key) => key === now);
  if (!now) return [...kept, { column }];
  return kept.flatMap((key) =>
    key !== now ? key : now.descending ? [] : { column, descending: true },
  );
}

interface RowViewsProps {
  source: RowSource;
  tab: "Rows" | "Profile" | "Chart";
  view: View;
  onViewChange: (view: View) => void;
  canHideColumns?: boolean;
  /** They apply besides the view's, and have a control of their own in place of chips. */
  otherFilters?: Filter[];
  /** In the toolbar, before and after the count of rows. */
  lead?: ReactNode;
  children?: ReactNode;
}

/** The grid, the profile or the chart of stored rows. The three share one view. */
export function RowViews(props: RowViewsProps) {
  const { source, tab, view: wanted, onViewChange, canHideColumns, lead, children } = props;
  const grid = useRef<GridHandle>(null);
  const [filtering, setFiltering] = useState<string>();

  // New rows may have other columns, so their plain first page comes before any view of them.
  const { data: plain, error } = useQuery(pageQuery(source, plainView, 0));
  const own = useMemo(() => fitView(wanted, plain?.columns ?? []), [wanted, plain]);
  const view = { ...own, filters: [...own.filters, ...(props.otherFilters ?? [])] };
  const first = useQuery(pageQuery(source, view, 0));
  if (!plain) return <Pending error={error} />;

  const { filters, hidden } = view;
  const change = (part: Partial<View>) => onViewChange({ ...own, ...part });
  const columns = plain.columns.filter(({ name }) => !hidden.includes(name));
  const total = filters.length > 0 ? first.data?.total : plain.total;
  const count = plural(plain.total, "row");
  return (
    <>
      <div className="toolbar">
        {lead}
        <span className="muted" role="status">
          {filters.length > 0 && total !== undefined ? `${formatCount(total)} of ${count}` : count}
          {` · ${plural(plain.columns.length, "column")}`}
        </span>
        {children}
        {canHideColumns && (
          <ColumnChooser
            columns={plain.columns}
            hidden={hidden}
            onChange={(next) => change({ hidden: next })}
          />
        )}
        <FilterChips
          filters={own.filters}
          onChange={(next) => change({ filters: next })}
          onAdd={() => setFiltering(columns[0]?.name)}
        />
        <span className="grow" />
        {tab === "Rows" && plain.total > 100 && (
          <GoToRow onGo={(row) => grid.current?.goToRow(row)} />
        )}
      </div>
      {filtering !== undefined && (
        <FilterForm
          key={filtering}
          columns={plain.columns}
          initial={filtering}
          onAdd={(filter) => change({ filters: [...own.filters, filter] })}
          onClose={() => setFiltering(undefined)}
        />
      )}
      {first.error && <Pending error={first.error} />}
      {!first.error && tab === "Rows" && (
        <ResultGrid
          key={JSON.stringify([filters, hidden])}
          ref={grid}
          {...{ source, view, plain, total }}
          onSort={(column, add) => change({ sort: nextSort(view.sort, column, add) })}
          onFilter={setFiltering}
        />
      )}
      {first.data && tab === "Profile" && <ProfileTab {...{ source, columns, filters }} />}
      {first.data && tab === "Chart" && (
        <Suspense fallback={<Pending />}>
          <ChartTab {...{ source, columns, filters }} />
        </Suspense>
      )}
    </>
  );
}

function GoToRow({ onGo }: { onGo: (index: number) => void }) {
  return (
    <input
      className="input go-to-row"
      aria-label="Go to row"
      placeholder="Go to row"
      inputMode="numeric"
      onKeyDown={({ key, currentTarget }) => {
        const row = Number(currentTarget.value.replace(/\D/g, ""));
        if (key === "Enter" && row > 0) onGo(row - 1);
      }}
    />
  );
}
