import * as Plot from "@observablehq/plot";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import type { Column, Filter, Table } from "../api/types";
import { isNumeric, isTemporal } from "../grid/columns";
import { CompactSelect, Options } from "../ui/Field";
import { formatCount } from "../ui/format";
import { Pending } from "../ui/Pending";
import { useSize } from "../ui/useSize";
import { type Aggregate, aggregates, useChartChoice } from "./chartChoices";
import type { RowSource } from "./source";

const mostBars = 40;

/** The sum of such a column means nothing. */
const isIdentifier = (name: string) => /(^|_)id$/i.test(name);

interface ChartTabProps {
  source: RowSource;
  columns: Column[];
  filters: Filter[];
}

export default function ChartTab({ source, columns, filters }: ChartTabProps) {
  const [chosen, choose] = useChartChoice(source.name);
  const numbers = columns.filter(({ type }) => isNumeric(type)).map(({ name }) => name);
  const xColumn =
    columns.find(({ name }) => name === chosen.x) ??
    columns.find(({ type }) => !isNumeric(type)) ??
    columns[0];
  const x = xColumn?.name ?? "";
  const amount = numbers.filter((name) => !isIdentifier(name)).at(-1);
  const usual = amount === undefined ? "count" : "sum";
  const aggregate = numbers.length > 0 ? (chosen.aggregate ?? usual) : "count";
  const measure = numbers.find((name) => name === chosen.y) ?? amount ?? numbers.at(-1);
  const y = aggregate === "count" ? undefined : measure;

  const request = { x, y, aggregate, filters };
  const { data, error } = useQuery({
    queryKey: [...source.key, "chart", request],
    queryFn: () => source.chart(request),
  });
  const xType = xColumn?.type ?? "";
  const ordered = isTemporal(xType) || (isNumeric(xType) && (data?.total ?? 0) > mostBars);
  const shown = Math.min(data?.rows.length ?? 0, ordered ? Infinity : mostBars);
  const yLabel = y === undefined ? "Count of rows" : `${aggregates[aggregate]} of ${y}`;

  return (
    <div className="chart-tab">
      <div className="chart-options stack tight">
        <CompactSelect
          label="Aggregate"
          value={aggregate}
          onChange={(next) => choose({ aggregate: next as Aggregate })}
        >
          {Object.entries(aggregates).map(([name, label]) => (
            <option key={name} value={name} disabled={name !== "count" && numbers.length === 0}>
              {label}
            </option>
          ))}
        </CompactSelect>
        {y !== undefined && (
          <>
            <span className="muted">of</span>
            <CompactSelect label="Value" value={y} onChange={(next) => choose({ y: next })}>
              <Options values={numbers} />
            </CompactSelect>
          </>
        )}
        <span className="muted">for each</span>
        <CompactSelect label="Group by" value={x} onChange={(next) => choose({ x: next })}>
          <Options values={columns.map(({ name }) => name)} />
        </CompactSelect>
        {data && shown < data.total && (
          <p className="muted">
            The first {formatCount(shown)} of {formatCount(data.total)} groups.
          </p>
        )}
      </div>
      {data ? (
        <Chart table={data} {...{ shown, xType, ordered, yLabel }} xLabel={x} />
      ) : (
        <Pending error={error} />
      )}
    </div>
  );
}

interface ChartProps {
  table: Table;
  shown: number;
  xType: string;
  /** A line along a scale, rather than a bar for each value. */
  ordered: boolean;
  xLabel: string;
  yLabel: string;
}

/** Times are drawn as they are written, whatever their zone. */
function toScale(text: string, type: string) {
  if (!isTemporal(type)) return Number(text);
  return new Date(`${text.slice(0, 10)}T${text.slice(11, 19) || "00:00:00"}Z`);
}

/** Values become numbers only to be placed; the tip shows their exact text. */
function marksOf({ table, shown, xType, ordered }: ChartProps) {
  const points = table.rows.slice(0, shown).map(([x, y]) => ({
    x: ordered ? (x ? toScale(x, xType) : null) : (x ?? "NULL"),
    y: y ? Number(y) : null,
    title: `${x ?? "NULL"}\n${y ?? "NULL"}`,
  }));
  const channels = { x: "x", y: "y", title: "title", tip: true };
  const color = "var(--accent)";
  const marks = ordered
    ? [
        Plot.lineY(points, { ...channels, stroke: color }),
        points.length <= 60 ? Plot.dot(points, { x: "x", y: "y", fill: color, r: 2.5 }) : null,
      ]
    : [Plot.barY(points, { ...channels, fill: color })];
  return { marks, domain: ordered ? undefined : points.map(({ x }) => String(x)) };
}

const letterWidth = 6.5;

/** The axis under bars of this width. Labels that do not fit side by side are set at a slant. */
function barAxisOf(labels: string[], barWidth: number, height: number) {
  const longest = Math.max(...labels.map((label) => label.length));
  const level = Math.floor(barWidth / letterWidth);
  const isSlanted = longest > level && level < 12;
  const slant = barWidth < 18 ? 90 : 45;
  const drop = letterWidth * Math.sin((slant * Math.PI) / 180);
  const slanted = Math.min(longest, Math.max(8, Math.min(24, Math.floor((height * 0.35) / drop))));
  const letters = isSlanted ? slanted : Math.max(level, 1);
  // Long labels often differ only at their end.
  const end = Math.floor(letters / 3);
  const tickFormat = (text: string) =>
    text.length > letters
      ? `${text.slice(0, letters - 1 - end)}…${text.slice(text.length - end)}`
      : text;
  return {
    axis: { tickFormat, tickRotate: isSlanted ? -slant : 0 },
    below: isSlanted ? letters * drop : 0,
    // How far the first label reaches to the left of its bar's middle.
    before: isSlanted && slant < 90 ? letters * drop - barWidth / 2 : 0,
  };
}

function Chart(props: ChartProps) {
  const { table, shown, xType, ordered, xLabel, yLabel } = props;
  const host = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(host);

  useEffect(() => {
    if (width === 0 || shown === 0) return;
    const { marks, domain } = marksOf({ table, shown, xType, ordered, xLabel, yLabel });
    const plotWidth = ordered ? width : Math.min(width, 120 + shown * 110);
    const bars = domain && barAxisOf(domain, (plotWidth - 80) / shown, height);
    const plot = Plot.plot({
      width: plotWidth,
      height,
      marginTop: 30,
      marginLeft: Math.max(56, bars?.before ?? 0),
      marginBottom: 40 + (bars?.below ?? 0),
      x: ordered
        ? { label: xLabel, labelArrow: "none" }
        : { label: xLabel, type: "band", domain, tickSize: 0, padding: 0.25, ...bars?.axis },
      y: {
        label: yLabel,
        labelArrow: "none",
        grid: true,
        nice: true,
        tickSize: 0,
        tickFormat: shortNumber,
      },
      marks: [...marks, Plot.ruleY([0], { stroke: "var(--border-strong)" })],
    });
    plot.setAttribute("aria-hidden", "true");
    host.current?.append(plot);
    return () => plot.remove();
  }, [table, shown, xType, ordered, xLabel, yLabel, width, height]);

  return (
    <div ref={host} className="chart" role="img" aria-label={`${yLabel} for each ${xLabel}`}>
      {shown === 0 && <p className="no-rows">No rows.</p>}
    </div>
  );
}

const shortNumber = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;
