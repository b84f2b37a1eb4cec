import { useQuery } from "@tanstack/react-query";
import { RefreshCw, ScrollText } from "lucide-react";
import { useState } from "react";

import { body, server } from "../../api/client";
import type { AuditEvent } from "../../api/types";
import { SqlText } from "../../code/SqlText";
import { Button, IconButton } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { EmptyState } from "../../ui/EmptyState";
import { capitalize, formatTime } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { useDebounced } from "../../ui/useDebounced";
import { Facts } from "../layout/Facts";
import { ListTable } from "../layout/ListTable";
import { teamQuery } from "../queries";

const pageSize = 100;
const columns = { Time: 205, User: 130, Event: 190, Item: 280, Details: undefined };

const fields = [
  { key: "event", label: "Event", placeholder: "Event, such as upload" },
  { key: "user", label: "User", placeholder: "User name" },
  { key: "text", label: "Text", placeholder: "Text in item or details" },
] as const;

type Filters = Partial<Record<"event" | "user" | "text" | "item", string>>;

export function AuditLog() {
  const [typed, setTyped] = useState<Filters>({});
  // For each page after the first, the number that its events are below.
  const [bounds, setBounds] = useState<number[]>([]);
  const [opened, setOpened] = useState<AuditEvent>();
  const query = { ...useDebounced(typed), partial: true, before: bounds.at(-1) };
  const { data, error, refetch } = useQuery(
    teamQuery(["audit", query], () => body(server.GET("/api/admin/audit", { params: { query } }))),
  );
  const last = data?.events[pageSize - 1];

  function filter(change: Filters) {
    setTyped({ ...typed, ...change });
    setBounds([]);
    setOpened(undefined);
  }

  return (
    <>
      <div className="toolbar">
        {fields.map(({ key, label, placeholder }) => (
          <input
            key={key}
            className="input fit"
            aria-label={label}
            placeholder={placeholder}
            value={typed[key] ?? ""}
            onChange={({ target }) => filter({ [key]: target.value || undefined })}
          />
        ))}
        {typed.item && <Button onClick={() => filter({ item: undefined })}>Show every item</Button>}
        <span className="grow" />
        <IconButton icon={RefreshCw} label="Look for new events" onClick={() => refetch()} />
      </div>
      <div key={query.before} className="scroll fill">
        {data ? <Events events={data.events} onOpen={setOpened} /> : <Pending error={error} />}
      </div>
      <footer className="pager">
        <span className="grow">Page {bounds.length + 1}</span>
        <Button disabled={bounds.length === 0} onClick={() => setBounds(bounds.slice(0, -1))}>
          Newer
        </Button>
        <Button disabled={!last} onClick={() => last && setBounds([...bounds, last.number])}>
          Older
        </Button>
      </footer>
      {opened && (
        <EventDialog event={opened} onFilter={filter} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}

/** The SQL comes first, and ids are left to the event's dialog. */
function summarize({ details: { sql, ...others } }: AuditEvent) {
  const named = Object.entries(others)
    .filter(([name]) => !/_ids?$/.test(name))
    .map(([name, value]) => `${name.replaceAll("_", " ")}: ${value}`);
  return (sql ? [sql, ...named] : named).join(" · ").slice(0, 300);
}

function Events({ events, onOpen }: { events: AuditEvent[]; onOpen: (event: AuditEvent) => void }) {
  if (events.length === 0) return <EmptyState icon={ScrollText} title="No events match" />;
  return (
    <ListTable label="Events" columns={columns}>
      {events.map((event) => (
        <tr key={event.number}>
          <td className="muted">{formatTime(event.at)}</td>
          <td>{event.user}</td>
          <td>
            <button className="audit-event code truncate" onClick={() => onOpen(event)}>
              {event.event}
            </button>
          </td>
          <td title={event.path}>{event.path}</td>
          <td className="muted">{summarize(event)}</td>
        </tr>
      ))}
    </ListTable>
  );
}

interface EventDialogProps {
  event: AuditEvent;
  onFilter: (filters: Filters) => void;
  onClose: () => void;
}

function EventDialog({ event, onFilter, onClose }: EventDialogProps) {
  const { at, user, address, path, item } = event;
  const { sql, ...details } = event.details;
  const others = Object.entries(details).map(([name, value]) => [
    capitalize(name.replaceAll("_", " ")),
    value,
  ]);
  return (
    <Dialog size="medium" title={event.event} onClose={onClose}>
      <div className="dialog-body stack" tabIndex={0}>
        <Facts facts={{ Time: formatTime(at), User: user, Address: address, Item: path }} />
        {others.length > 0 && <Facts facts={Object.fromEntries(others)} />}
        {sql && <SqlText sql={sql} />}
        {item && (
          <div>
            <Button onClick={() => onFilter({ item })}>Show only this item</Button>
          </div>
        )}
      </div>
    </Dialog>
  );
}
