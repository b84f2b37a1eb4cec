import { useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";

import type { Column, Filter, Profile } from "../api/types";
import { CellValue } from "../grid/DataGrid";
import { formatCount, plural } from "../ui/format";
import { Pending } from "../ui/Pending";
import type { RowSource } from "./source";

interface ProfileTabProps {
  source: RowSource;
  columns: Column[];
  filters: Filter[];
}

/** Only the columns in view are profiled. */
export function ProfileTab({ source, columns, filters }: ProfileTabProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 212,
    overscan: 0,
  });
  return (
    <div ref={scroller} className="scroll" role="group" aria-label="Column profiles" tabIndex={0}>
      <div className="profiles" style={{ width: across.getTotalSize() }}>
        {across.getVirtualItems().map(({ index, start, size }) => {
          const column = columns[index];
          return (
            column && (
              <section
                key={column.name}
                className="profile"
                aria-label={`Profile of ${column.name}`}
                style={{ left: start, width: size }}
              >
                <div className="row">
                  <h3 className="grow truncate">{column.name}</h3>
                  <span className="grid-type truncate">{column.type}</span>
                </div>
                <ColumnProfile source={source} column={column.name} filters={filters} />
              </section>
            )
          );
        })}
      </div>
    </div>
  );
}

function ColumnProfile(props: { source: RowSource; column: string; filters: Filter[] }) {
  const { source, column, filters } = props;
  const { data: profile, error } = useQuery({
    queryKey: [...source.key, "profile", column, filters],
    queryFn: () => source.profile({ column, filters }),
  });
  if (!profile) return <Pending error={error} />;
  const { rows, nulls, distinct, distinct_is_exact, min, max, mean } = profile;
  const share = nulls > 0 ? ` (${((100 * nulls) / rows).toFixed(1)}%)` : "";
  const facts = {
    Distinct: (distinct_is_exact ? "" : "about ") + formatCount(distinct),
    NULL: formatCount(nulls) + share,
    Min: min,
    Max: max,
    Mean: mean,
  };
  return (
    <>
      <dl className="profile-facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value !== null && (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd className="truncate" title={value}>
                  {value}
                </dd>
              </div>
            ),
        )}
      </dl>
      {profile.kind === "histogram" ? <Histogram {...profile} /> : <TopValues {...profile} />}
    </>
  );
}

function shareOfLargest(bins: Profile["bins"], count: number) {
  return `${(100 * count) / Math.max(1, ...bins.map((bin) => bin.count))}%`;
}

function Histogram({ bins }: Profile) {
  return (
    <ul className="histogram" aria-label="Histogram">
      {bins.map(({ label, count }, index) => (
        <li key={index} title={`${label}: ${plural(count, "row")}`}>
          <span style={{ height: shareOfLargest(bins, count), minHeight: count > 0 ? 2 : 0 }} />
        </li>
      ))}
    </ul>
  );
}

function TopValues({ bins }: Profile) {
  return (
    <ul className="top-values" aria-label="Most common values">
      {bins.map(({ label, count }, index) => (
        <li key={index} className="row" style={{ backgroundSize: shareOfLargest(bins, count) }}>
          <span className="grow truncate" title={label}>
            <CellValue value={label} />
          </span>
          {formatCount(count)}
        </li>
      ))}
    </ul>
  );
}
