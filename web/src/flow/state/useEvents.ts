import { useEffect } from "react";

import { body } from "../../api/client";
import { inPageWords } from "../../api/pageWords";
import type { RunState } from "../../api/types";
import { refresh, runQuery } from "./queries";
import { useApi, useWorkspace, type Workspace } from "./workspace";

/** However fast changes come, one refresh runs and at most one waits. */
function coalescedRefresh(workspace: Workspace) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await workspace.queue;
      await refresh(workspace);
    }
    running = false;
  };
}

/** Follows the server while the tab is visible: a browser has only six connections to give. */
export function useEvents() {
  const workspace = useWorkspace();
  const api = useApi();
  useEffect(() => {
    const { store, queries } = workspace;
    const onChange = coalescedRefresh(workspace);
    let ended = false;
    let events: EventSource | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;

    function close() {
      clearTimeout(retry);
      events?.close();
    }

    function connect() {
      close();
      if (document.hidden || ended) return;
      events = new EventSource(api.url("/api/events"));
      events.addEventListener("open", () => store.setState({ offline: false }));
      events.addEventListener("changed", onChange);
      events.addEventListener("run", ({ data }) => {
        queries.setQueryData(
          runQuery(api).queryKey,
          inPageWords(JSON.parse(data as string) as RunState),
        );
      });
      events.addEventListener("error", () => {
        close();
        store.setState({ offline: true });
        // A stream does not say why it failed. This request notices a token that has expired.
        const probe = () => body(api.GET("/api/run")).then(connect, connect);
        retry = setTimeout(() => void probe(), 2000);
      });
    }

    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      ended = true;
      document.removeEventListener("visibilitychange", connect);
      close();
    };
  }, [workspace, api]);
}
