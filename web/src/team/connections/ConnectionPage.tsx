import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useState } from "react";
import { useParams, useSearchParams } from "react-router";

import { body, server } from "../../api/client";
import type { Origin, SharedConnection } from "../../api/types";
import { TopBar } from "../../shell/TopBar";
import { Badge } from "../../ui/Badge";
import { EmptyState } from "../../ui/EmptyState";
import { NewDatasourceDialog } from "../datasources/NewDatasourceDialog";
import { useCanAddSomewhere } from "../items/FolderField";
import { ItemBar } from "../items/ItemBar";
import { Breadcrumbs } from "../layout/Breadcrumbs";
import { PendingPage } from "../layout/PendingPage";
import { byId, connectionsQuery, teamQuery } from "../queries";
import { ConnectionForm } from "./ConnectionForm";
import { TableBrowser } from "./TableBrowser";

export default function ConnectionPage() {
  const { id = "" } = useParams();
  const folder = useSearchParams()[0].get("folder") ?? "root";
  const isNew = id === "new";
  const known = useQuery(connectionsQuery);
  const { data, error } = useQuery({
    ...teamQuery(["connection", id], () => body(server.GET("/api/workspace/connection", byId(id)))),
    enabled: !isNew,
  });
  const types = known.data?.types;
  if (!types || (!isNew && !data)) return <PendingPage error={known.error ?? error} />;
  if (data) return <OpenConnection key={id} connection={data} types={types} />;
  return (
    <>
      <TopBar title="New connection" lead={<Breadcrumbs folder={folder} />}>
        <span className="grow" />
      </TopBar>
      <main className="scroll sheet-page">
        <ConnectionForm folder={folder} types={types} />
      </main>
    </>
  );
}

function OpenConnection(props: { connection: SharedConnection; types: Record<string, string[]> }) {
  const { item, type, is_database, is_unverified } = props.connection;
  const canAdd = useCanAddSomewhere();
  const [keeping, setKeeping] = useState<Origin>();
  const keep = (schema: string, table: string) =>
    setKeeping({ kind: "table", item: item.id, schema, table });
  return (
    <>
      <ItemBar item={item}>
        <Badge tone="neutral">{type}</Badge>
        {is_unverified && <Badge tone="warning">Unverified</Badge>}
        <span className="grow" />
      </ItemBar>
      <div className="columns">
        <main className="scroll fill sheet-page">
          {item.rights.connect ? (
            <ConnectionForm folder={item.folder} {...props} />
          ) : (
            <EmptyState icon={Lock} title="You cannot use this connection">
              Its settings and tables are for those who have Connect on its folder.
            </EmptyState>
          )}
        </main>
        {item.rights.connect && is_database && (
          <aside className="right-panel" aria-label="Browse">
            <TableBrowser connection={item.id} onKeep={canAdd ? keep : undefined} />
          </aside>
        )}
      </div>
      {keeping && (
        <NewDatasourceDialog
          folder={item.folder}
          from={keeping}
          onClose={() => setKeeping(undefined)}
        />
      )}
    </>
  );
}
