import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { Link } from "react-router";

import { body, server } from "../../api/client";
import type { Datasource, Script, ScriptContent } from "../../api/types";
import { FormDialog } from "../../ui/FormDialog";
import { Notice } from "../../ui/Notice";
import { useDebounced } from "../../ui/useDebounced";
import { addressOf } from "../items/kinds";
import { teamQuery, useFolders } from "../queries";
import { may } from "../rights";
import { pace } from "../runs/queries";

type Target = NonNullable<ScriptContent["target"]>;

const targetQuery = (query: Target) =>
  teamQuery(["datasource", "named", query], () =>
    body(server.GET("/api/workspace/datasource/named", { params: { query } })),
  );

/** Whether a write by the script would take the datasource from another script, or from a flow. */
const isAnothers = ({ origin }: Datasource, script?: Script) =>
  origin.kind === "flow" ||
  (origin.kind === "script" && (!script || origin.item !== script.item.id));

function useCanLookInto() {
  const folders = useFolders();
  return (folder: string) => may(folders.find(({ id }) => id === folder)?.rights, "view");
}

function Writer({ origin: { kind, item: id, item_name } }: Datasource) {
  const isFlow = kind === "flow";
  if (!id || !item_name) return isFlow ? "a flow" : "another script";
  return (
    <>
      the {isFlow ? "flow" : "script"}{" "}
      <Link className="link" to={addressOf({ kind: isFlow ? "flow" : "script", id })}>
        {item_name}
      </Link>
    </>
  );
}

/** Names who has written the target, if that was not this script. */
export function OtherWriterNotice({ script, folder, name: typed }: Target & { script?: Script }) {
  const name = useDebounced(typed);
  const { data } = useQuery({
    ...targetQuery({ folder, name }),
    enabled: useCanLookInto()(folder),
    refetchInterval: pace(false),
  });
  if (!data?.datasource || !isAnothers(data.datasource, script)) return null;
  return (
    <div role="status" aria-label="Writer">
      <Notice tone="warning">
        The rows of {data.datasource.item.name} come from <Writer {...data.datasource} />. A write
        by this script takes it over.
      </Notice>
    </div>
  );
}

/** Asks before the script takes over a datasource, once for its present rows. Render `question`. */
export function useTakeover(script?: Script) {
  const queries = useQueryClient();
  const canLookInto = useCanLookInto();
  const agreed = useRef<string>(undefined);
  const [asking, setAsking] = useState<{
    datasource: Datasource;
    answer: (yes: boolean) => void;
  }>();

  async function confirm(target?: Target) {
    if (!target || !canLookInto(target.folder)) return true;
    const { datasource } = await queries.fetchQuery(targetQuery(target));
    if (!datasource || !isAnothers(datasource, script)) return true;
    const rows = JSON.stringify([datasource.item.id, datasource.written, datasource.last_run?.id]);
    if (agreed.current === rows) return true;
    const yes = await new Promise<boolean>((answer) => setAsking({ datasource, answer }));
    setAsking(undefined);
    if (yes) agreed.current = rows;
    return yes;
  }

  const question = asking && (
    <FormDialog
      title={`Take over ${asking.datasource.item.name}?`}
      action="Take it over"
      danger
      onSubmit={() => asking.answer(true)}
      onClose={() => asking.answer(false)}
    >
      <p>
        Its rows come from <Writer {...asking.datasource} />. This script’s next write replaces them
        for everyone who reads it.{" "}
        {asking.datasource.origin.kind === "flow"
          ? "The flow then no longer writes it."
          : "A script that still names it takes it back when it runs, also on a schedule."}
      </p>
    </FormDialog>
  );
  return { confirm, question };
}

export type ConfirmTakeover = ReturnType<typeof useTakeover>["confirm"];
