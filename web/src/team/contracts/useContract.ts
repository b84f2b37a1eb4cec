import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";

import { body, isConflict, server } from "../../api/client";
import type { Finding, Rule } from "../../api/types";
import { mergeLists } from "../../ui/merge";
import { byId, teamQuery } from "../queries";
import { newAmong } from "./rules";

interface Draft {
  /** The contract on which the changes were begun. */
  base: { rules: Rule[]; version?: string };
  rules: Rule[];
}

const ifChanged = (draft?: Draft) =>
  JSON.stringify(draft?.rules) === JSON.stringify(draft?.base.rules) ? undefined : draft;

const contractQuery = (id: string) =>
  teamQuery(["contract", id], () => body(server.GET("/api/workspace/contract", byId(id))));

/** A datasource's contract as it is being edited. `rules` is absent while it loads. */
export function useContract(id: string) {
  const queries = useQueryClient();
  const query = contractQuery(id);
  const { data: saved, error, refetch } = useQuery(query);
  const [draft, setDraft] = useState<Draft>();
  const [checked, setChecked] = useState<{ rules: Rule[]; findings: Finding[] }>();
  const rules = (draft ?? saved)?.rules;
  const shown = rules ?? [];

  const edit = (change: (now: Rule[]) => Rule[]) =>
    setDraft((now = saved && { base: saved, rules: saved.rules }) =>
      ifChanged(now && { base: now.base, rules: change(now.rules) }),
    );

  async function save() {
    const params = { query: { id, seen: (draft?.base ?? saved)?.version } };
    const request = server.PUT("/api/workspace/contract", { params, body: { rules: shown } });
    const base = await body(request).catch(async (failure: unknown) => {
      if (isConflict(failure)) await refetch();
      throw failure;
    });
    await queries.cancelQueries(query);
    queries.setQueryData(query.queryKey, base);
    setDraft((now) => (!now || now.rules === rules ? undefined : { base, rules: now.rules }));
  }

  return {
    rules,
    error,
    changed: draft !== undefined,
    /** Of the last check, unless a rule has changed since. */
    findings: checked && checked.rules === rules ? checked.findings : undefined,
    /** Given once someone else has saved since the changes were begun. */
    loadTheirs:
      draft && saved && saved.version !== draft.base.version
        ? () => setDraft(ifChanged(merged(draft, saved)))
        : undefined,
    change: (next: Rule[]) => edit(() => next),
    discard: () => setDraft(undefined),
    /** Returns how many rules it added. */
    async propose() {
      const proposal = await body(server.POST("/api/workspace/contract/proposal", byId(id)));
      edit((now) => [...now, ...newAmong(proposal.rules, now)]);
      return newAmong(proposal.rules, shown).length;
    },
    async check() {
      setChecked(undefined);
      const request = { ...byId(id), body: { rules: shown } };
      const { findings } = await body(server.POST("/api/workspace/contract/check", request));
      setChecked({ rules: shown, findings });
    },
    save,
  };
}

const merged = ({ base, rules }: Draft, theirs: Draft["base"]) => ({
  base: theirs,
  rules: mergeLists(base.rules, rules, theirs.rules),
});

export type ContractDraft = ReturnType<typeof useContract>;
