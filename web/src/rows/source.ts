import { queryOptions } from "@tanstack/react-query";

import type { operations } from "../api/schema";
import type { Filter, Profile, Table } from "../api/types";
import type { Sort } from "../grid/DataGrid";

type Request<Name extends "getRows" | "getProfile" | "getChart"> =
  operations[Name]["requestBody"]["content"]["application/json"];

/** Stored rows: an output's result, or a datasource. */
export interface RowSource {
  /** For the query cache. The rows under one key never change. */
  key: unknown[];
  name: string;
  /** What the columns mean. It can change while the rows do not. */
  notes?: { name: string; description?: string }[];
  rows: (request: Request<"getRows">) => Promise<Table>;
  profile: (request: Request<"getProfile">) => Promise<Profile>;
  chart: (request: Request<"getChart">) => Promise<Table>;
}

export interface View {
  sort: Sort[];
  filters: Filter[];
  /** Names of columns. */
  hidden: string[];
}

export const plainView: View = { sort: [], filters: [], hidden: [] };

export const pageSize = 200;

export const pageQuery = (source: RowSource, { sort, filters }: View, page: number) =>
  queryOptions({
    queryKey: [...source.key, "rows", sort, filters, page],
    queryFn: () => source.rows({ sort, filters, offset: page * pageSize, limit: pageSize }),
    gcTime: 60_000,
  });

/** Without what it says of columns that are gone. */
export function fitView({ sort, filters, hidden }: View, columns: { name: string }[]): View {
  const names = new Set(columns.map(({ name }) => name));
  const stillHidden = hidden.filter((name) => names.has(name));
  return {
    sort: sort.filter(({ column }) => names.has(column)),
    filters: filters.filter(({ column }) => names.has(column)),
    hidden: stillHidden.length < names.size ? stillHidden : [],
  };
}
