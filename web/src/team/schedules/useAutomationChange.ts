import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";

import { body, isConflict, server } from "../../api/client";
import type { Automation, Schedule } from "../../api/types";
import { useRefresh } from "../queries";
import { automationQuery } from "./queries";

export type ScheduleFields = Pick<Schedule, "cron" | "timezone" | "environment" | "enabled">;

interface Change {
  /** Empty to remove it. */
  webhook?: string;
  /** Null to remove it. */
  schedule?: ScheduleFields | null;
}

/**
 * Changes an item's webhook, its schedule or both. The two share one version: that of `begun`,
 * which moves on only with the user's own changes and with `loadTheirs`.
 */
export function useAutomationChange(id: string, current: Automation) {
  const queries = useQueryClient();
  const refresh = useRefresh();
  const { queryKey } = automationQuery(id);
  const [begun, setBegun] = useState(current);

  async function send({ webhook, schedule }: Change) {
    const params = { query: { id, seen: begun.version } };
    if (webhook !== undefined) {
      const saved = await body(
        server.PUT("/api/workspace/webhook", { params, body: { url: webhook } }),
      );
      await queries.cancelQueries({ queryKey });
      queries.setQueryData(queryKey, saved);
      setBegun(saved);
      params.query.seen = saved.version;
    }
    if (schedule === undefined) return;
    if (schedule) await body(server.PUT("/api/workspace/schedule", { params, body: schedule }));
    else await body(server.DELETE("/api/workspace/schedule", { params }));
    await refresh();
  }

  const change = useMutation({
    mutationFn: send,
    onError: () => queries.invalidateQueries({ queryKey }),
  });
  const loadTheirs = () => {
    setBegun(current);
    change.reset();
  };
  const isStale = isConflict(change.error) && current.version !== begun.version;
  return { begun, change, loadTheirs: isStale ? loadTheirs : undefined };
}
