import { useQuery } from "@tanstack/react-query";
import { useId } from "react";

import { body, server } from "../../api/client";
import type { FlowNode, Item, Origin } from "../../api/types";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Field, Options, SelectField } from "../../ui/Field";
import { kinds } from "../items/kinds";
import { catalogQuery, searchQuery, teamQuery, useDatabases } from "../queries";
import { may } from "../rights";

export const originLabels: Record<Origin["kind"], string> = {
  upload: "An uploaded file",
  table: "A database table",
  query: "A database query",
  flow: "A flow’s output",
  extract: "An extract’s table",
  script: "A SQL script",
};

/** How an origin names each output of a node. */
export const outputsOf = ({ id, members = [id], outputs }: FlowNode) =>
  members.flatMap((node) =>
    outputs.map(({ name }) => (outputs.length > 1 ? `${node}.${name}` : node)),
  );

interface OriginProps {
  origin: Origin;
  onChange: (origin: Origin) => void;
}

export function OriginFields({ isSettled, ...props }: OriginProps & { isSettled: boolean }) {
  const { kind, item } = props.origin;
  const isRun = kind === "flow" || kind === "extract";
  return (
    <>
      {!isSettled &&
        (isRun ? <RunnableField {...props} kind={kind} /> : <DatabaseField {...props} />)}
      {item && kind === "table" && <TableFields {...props} connection={item} />}
      {item && kind === "query" && <QueryField {...props} />}
      {item && isRun && <OutputField {...props} flow={item} />}
    </>
  );
}

interface ItemFieldProps extends OriginProps {
  label: string;
  items?: Item[];
  /** Said when there is nothing to choose. */
  none: string;
}

function ItemField({ label, items, none, origin, onChange }: ItemFieldProps) {
  return (
    <SelectField
      label={label}
      hint={items?.length === 0 && none}
      value={origin.item ?? ""}
      onChange={(item) => onChange({ kind: origin.kind, item, sql: origin.sql })}
    >
      <option value="">Choose…</option>
      {items?.map(({ id, name, path }) => (
        <option key={id} value={id}>
          {path ? `${name} (${path})` : name}
        </option>
      ))}
    </SelectField>
  );
}

function DatabaseField(props: OriginProps) {
  const items = useDatabases()?.map(({ item }) => item);
  const none = "You do not have Connect on any database.";
  return <ItemField label="Connection" {...{ items, none }} {...props} />;
}

function RunnableField({ kind, ...props }: OriginProps & { kind: "flow" | "extract" }) {
  const items = useQuery(searchQuery("", kind)).data?.items.filter((i) => may(i.rights, "run"));
  const none = `You do not have Run on any ${kind}.`;
  return <ItemField label={kinds[kind].label} {...{ items, none }} {...props} />;
}

function TableFields({ connection, origin, onChange }: OriginProps & { connection: string }) {
  const { schema = "", table = "" } = origin;
  const schemas = useQuery(catalogQuery(connection));
  const tables = useQuery(catalogQuery(connection, schema));
  const error = schemas.error ?? tables.error;
  return (
    <>
      <div className="field-pairs">
        <SelectField
          label="Schema"
          value={schema}
          onChange={(next) => onChange({ ...origin, schema: next, table: undefined })}
        >
          <option value="">The default one</option>
          <Options values={schemas.data?.entries.map(({ name }) => name) ?? []} />
        </SelectField>
        <SelectField
          label="Table"
          value={table}
          onChange={(next) => onChange({ ...origin, table: next })}
        >
          <option value="">{tables.isPending ? "Loading…" : "Choose…"}</option>
          <Options values={tables.data?.entries.map(({ name }) => name) ?? []} />
        </SelectField>
      </div>
      {error && <ErrorNotice error={error} />}
    </>
  );
}

function QueryField({ origin, onChange }: OriginProps) {
  const id = useId();
  return (
    <Field id={id} label="Query" hint="One query, in the database’s own dialect.">
      <textarea
        id={id}
        className="input code"
        aria-describedby={`${id}-note`}
        spellCheck={false}
        value={origin.sql ?? ""}
        onChange={({ target }) => onChange({ ...origin, sql: target.value })}
      />
    </Field>
  );
}

/** An output of a flow, or a table of an extract. */
function OutputField({ flow, origin, onChange }: OriginProps & { flow: string }) {
  const isFlow = origin.kind === "flow";
  const key = isFlow ? "output" : "table";
  const params = { query: { flow, env: origin.environment } };
  const { data: names = [], error } = useQuery(
    teamQuery(["outputs", params], async () =>
      isFlow
        ? (await body(server.GET("/api/flow", { params }))).nodes.flatMap(outputsOf)
        : (await body(server.GET("/api/files/list", { params }))).tables,
    ),
  );
  const value = origin[key] ?? "";
  return (
    <>
      <SelectField
        label={isFlow ? "Output" : "Table"}
        hint={`The datasource is written again after each successful ${isFlow ? "run of the whole flow" : "refresh"}.`}
        value={value}
        onChange={(next) => onChange({ ...origin, [key]: next })}
      >
        <option value="">Choose…</option>
        <Options values={value ? [...names, value] : names} />
      </SelectField>
      {error && <ErrorNotice error={error} />}
    </>
  );
}
