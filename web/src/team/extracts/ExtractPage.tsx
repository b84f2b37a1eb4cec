import "./extract.css";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";

import { body } from "../../api/client";
import type { Item } from "../../api/types";
import FileEditor from "../../flow/editor/FileEditor";
import { refresh, useProjectQuery } from "../../flow/state/queries";
import { startRun } from "../../flow/state/runs";
import { useEvents } from "../../flow/state/useEvents";
import {
  createWorkspace,
  type Place,
  useApi,
  useWorkspace,
  WorkspaceContext,
} from "../../flow/state/workspace";
import { Badge } from "../../ui/Badge";
import { Pending } from "../../ui/Pending";
import { Section } from "../../ui/Section";
import { Splitter, usePanelSize } from "../../ui/Splitter";
import { GrantedConnections } from "../connections/GrantedConnections";
import { DraftGuard } from "../flows/DraftGuard";
import { ItemBar } from "../items/ItemBar";
import { MissingPage, PendingPage } from "../layout/PendingPage";
import { itemQuery } from "../queries";
import { accessTo } from "../rights";
import { ScheduleBanner } from "../schedules/notices";
import { ScheduleButton } from "../schedules/ScheduleButton";
import { FileList, manifest } from "./FileList";
import { RefreshControls } from "./RefreshControls";
import { Reports } from "./Reports";
import { TableList } from "./TableList";

export default function ExtractPage() {
  const { id = "" } = useParams();
  const { data: item, error } = useQuery(itemQuery(id));
  if (!item) return <PendingPage error={error} />;
  if (item.kind !== "extract") return <MissingPage />;
  return <OpenExtract key={`${id} ${item.rights.level}`} item={item} />;
}

/** An extract's files, runs and events are served as a flow's are, so it has the same state. */
function OpenExtract({ item }: { item: Item }) {
  const queries = useQueryClient();
  const [workspace] = useState(() => createWorkspace(queries, { flow: item.id }, accessTo(item)));
  return (
    <WorkspaceContext value={workspace}>
      <Screen item={item} />
      <DraftGuard />
    </WorkspaceContext>
  );
}

function Screen({ item }: { item: Item }) {
  const workspace = useWorkspace();
  const api = useApi();
  const { data, error } = useProjectQuery(["files"], () => body(api.GET("/api/files/list")));
  const [place, setPlace] = useState<Place>({ path: manifest });
  const [height, setHeight] = usePanelSize("extract-reports", 280);
  useEvents();
  const removal = {
    warning: "Its text cannot be brought back.",
    onDone: () => setPlace({ path: manifest }),
  };
  if (!data) return <Pending error={error} />;

  const { files, problems, tables, is_published } = data;
  return (
    <>
      <ItemBar item={item}>
        <Badge tone="neutral">Extract</Badge>
        <span className="grow" />
        <RefreshControls id={item.id} tables={tables} />
        <ScheduleButton item={item} />
      </ItemBar>
      <ScheduleBanner item={item} act={workspace.canEdit && "Any change here"} />
      <div className="columns">
        <FileList
          {...{ files, problems }}
          current={place.path}
          onOpen={(path) => setPlace({ path })}
        />
        <main className="fill">
          <FileEditor
            key={place.path}
            place={place}
            problems={problems}
            language={place.path === manifest ? "toml" : "sql"}
            submit={{ label: "Refresh", run: () => startRun(workspace) }}
            removal={place.path === manifest ? undefined : removal}
          />
          <Splitter
            label="Height of the reports"
            orientation="horizontal"
            {...{ size: height, min: 120, max: innerHeight - 200, onResize: setHeight }}
          />
          <Reports {...{ height, files, problems }} onGoTo={setPlace} />
        </main>
        <aside className="right-panel" aria-label="About">
          {item.description && (
            <Section title="Description">
              <p>{item.description}</p>
            </Section>
          )}
          <Section title="Connections">
            <p className="muted small">
              The <code>source</code> of a query names one of these.
            </p>
            <GrantedConnections item={item} onChanged={() => refresh(workspace)} />
          </Section>
          <TableList item={item} tables={tables} />
          <Section title="Published file">
            {is_published ? (
              <div>
                <a className="button" href={api.url("/api/published")} download>
                  <Download /> Download DuckDB file
                </a>
              </div>
            ) : (
              <p className="muted">None until a refresh succeeds.</p>
            )}
          </Section>
        </aside>
      </div>
    </>
  );
}
