import { useMutation, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type FormEvent, useState } from "react";

import { body, server } from "../../api/client";
import type { Item } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { Button, IconButton } from "../../ui/Button";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { CompactSelect } from "../../ui/Field";
import { Pending } from "../../ui/Pending";
import { KindIcon } from "../items/kinds";
import { byId, connectionsQuery, teamQuery, useRefresh } from "../queries";
import { may } from "../rights";

/** The connections that a flow or an extract may use. */
export function GrantedConnections({ item, onChanged }: { item: Item; onChanged: () => void }) {
  const refresh = useRefresh();
  const [chosen, setChosen] = useState("");
  const mine = useQuery(connectionsQuery).data?.connections ?? [];
  const { data, error } = useQuery(
    teamQuery(["granted", item.id], () =>
      body(server.GET("/api/workspace/flow/connections", byId(item.id))),
    ),
  );
  const change = useMutation({
    mutationFn(connections: string[]) {
      const params = { query: { id: item.id, seen: data?.version } };
      return body(server.PUT("/api/workspace/flow/connections", { params, body: { connections } }));
    },
    onSuccess() {
      setChosen("");
      onChanged();
    },
    // After a conflict, the list then shows the other's change.
    onSettled: refresh,
  });
  if (!data) return <Pending error={error} />;
  const ids = data.connections.map(({ id }) => id);
  const others = mine.map((each) => each.item).filter(({ id }) => !ids.includes(id));
  const canEdit = may(item.rights, "edit");

  function grant(event: FormEvent) {
    event.preventDefault();
    change.mutate([...ids, chosen]);
  }

  return (
    <div className="granted stack tight">
      <ul aria-label="Granted connections">
        {data.connections.map(({ id, name, usable }) => (
          <li key={id} className="row">
            <KindIcon kind="connection" />
            <span className="grow truncate code">{name}</span>
            {!usable && <Badge tone="warning">You lack Connect</Badge>}
            {canEdit && (
              <IconButton
                icon={X}
                label={`Remove ${name}`}
                disabled={change.isPending}
                onClick={() => change.mutate(ids.filter((each) => each !== id))}
              />
            )}
          </li>
        ))}
        {ids.length === 0 && <li className="row muted">None is granted.</li>}
      </ul>
      {canEdit && others.length > 0 && (
        <form className="row" onSubmit={grant}>
          <CompactSelect
            label="Connection to grant"
            className="input"
            value={chosen}
            onChange={setChosen}
          >
            <option value="">Choose a connection…</option>
            {others.map(({ id, name, path }) => (
              <option key={id} value={id}>
                {path ? `${name} (${path})` : name}
              </option>
            ))}
          </CompactSelect>
          <Button
            type="submit"
            disabled={!others.some(({ id }) => id === chosen) || change.isPending}
          >
            Grant
          </Button>
        </form>
      )}
      {canEdit && mine.length === 0 && (
        <p className="muted small">You can grant only connections that you have Connect on.</p>
      )}
      {change.error && <ErrorNotice error={change.error} />}
    </div>
  );
}
