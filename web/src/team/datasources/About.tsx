import { useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import type { Datasource, Origin, SavedView, Value } from "../../api/types";
import { SqlText } from "../../code/SqlText";
import { valueToText } from "../../flow/inspector/values";
import { Button } from "../../ui/Button";
import { formatTime, plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Section } from "../../ui/Section";
import { addressOf, kinds } from "../items/kinds";
import { Facts } from "../layout/Facts";
import { may } from "../rights";
import { ScheduleSummary } from "../schedules/ScheduleButton";
import { originLabels } from "./OriginFields";
import { inFormWords, labelOf } from "./readOptions";
import { readOptionsQuery, ReplaceUploadDialog } from "./Upload";
import { isRefreshable, LastWrite, RefreshNow } from "./writes";

export function About({ datasource, saved }: { datasource: Datasource; saved?: SavedView }) {
  const { item, origin, columns, last_run, written, rows } = datasource;
  const [replacing, setReplacing] = useState(false);
  const offered = useQuery({ ...readOptionsQuery(origin.file ?? ""), enabled: !!origin.file }).data;
  const notes = (last_run?.notes ?? []).map((note) =>
    offered ? inFormWords(note, offered.options) : note,
  );
  const canRun = may(item.rights, "run");
  return (
    <aside className="right-panel" aria-label="About" tabIndex={0}>
      {saved && (
        <Section title="Saved view">
          {saved.item.description && <p>{saved.item.description}</p>}
          <p>
            Shows{" "}
            <Link className="link" to={addressOf(item)}>
              {item.name}
            </Link>
          </p>
        </Section>
      )}
      <Section title="Description">
        {item.description ? <p>{item.description}</p> : <p className="muted">None yet.</p>}
      </Section>
      <Section title="Origin">
        <OriginFacts origin={origin} />
      </Section>
      <Section title="Last write">
        {last_run && <LastWrite run={{ ...last_run, notes }} canStop={canRun} />}
        {written && last_run?.status !== "ok" && (
          <Notice tone="neutral">
            Holds {plural(rows, "row")}, written {formatTime(written)}
          </Notice>
        )}
        {origin.kind !== "upload" && canRun && <RefreshNow item={item.id} />}
        {isRefreshable(datasource) && <ScheduleSummary item={item} />}
        {origin.kind === "upload" && may(item.rights, "edit") && (
          <div>
            <Button icon={Upload} onClick={() => setReplacing(true)}>
              Replace the file…
            </Button>
          </div>
        )}
      </Section>
      {columns.length > 0 && (
        <Section title="Columns">
          <dl className="pairs described">
            {columns.map(({ name, type, description }) => (
              <div key={name}>
                <dt className="code truncate">{name}</dt>
                <dd className="muted small truncate">{type}</dd>
                {description && <dd className="description muted small">{description}</dd>}
              </div>
            ))}
          </dl>
        </Section>
      )}
      {replacing && (
        <ReplaceUploadDialog datasource={datasource} onClose={() => setReplacing(false)} />
      )}
    </aside>
  );
}

function OriginFacts({ origin }: { origin: Origin }) {
  const { item: id, item_name, schema, table, sql } = origin;
  const options = Object.entries(origin.options ?? {}).map(([name, value]) => [
    labelOf(name),
    typeof value === "boolean" ? (value ? "Yes" : "No") : valueToText(value as Value) || "None",
  ]);
  const kind =
    origin.kind === "flow" || origin.kind === "extract" || origin.kind === "script"
      ? origin.kind
      : "connection";
  const link = id && item_name && (
    <Link className="link" to={addressOf({ kind, id })}>
      {item_name}
    </Link>
  );
  return (
    <>
      <Facts
        facts={{
          From: originLabels[origin.kind],
          [kinds[kind].label]: link,
          File: origin.file,
          ...Object.fromEntries(options),
          Table: table && (schema ? `${schema}.${table}` : table),
          Output: origin.output,
          Environment: origin.environment,
        }}
      />
      {sql && <SqlText sql={sql} />}
    </>
  );
}
