import createClient, { createQuerySerializer } from "openapi-fetch";
import { create } from "zustand";

import { inPageWords } from "./pageWords";
import type { paths } from "./schema";
import type { Problem } from "./types";

/** Which files and results a request is about. What is absent is the server's default. */
export interface Scope {
  /** On a team server, the id of a flow or extract. */
  flow?: string;
  branch?: string;
  env?: string;
}

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when the server did not answer. */
    readonly status: number,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

export const isConflict = (error: unknown) => error instanceof ApiError && error.status === 409;

export const useSignedOut = create(() => false);

/** A client that adds the scope to each request. Nothing else puts the scope into a request. */
export function createApi(scope: Scope) {
  const serialize = createQuerySerializer();
  const querySerializer = (query: object) => serialize({ ...scope, ...query });
  return {
    ...createClient<paths>({ querySerializer }),
    scope,
    /** For what the browser fetches by itself: downloads and event streams. */
    url: (path: keyof paths, query: object = {}) => `${path}?${querySerializer(query)}`,
  };
}

export type Api = ReturnType<typeof createApi>;

/** For requests that are about no flow. */
export const server = createApi({});

/** Makes a file the body of a request. */
export const fileBody = (file: File) => ({
  headers: { "Content-Type": "application/octet-stream" },
  body: file.name,
  bodySerializer: () => file,
});

interface Answer<T> {
  data?: T;
  error?: { message?: string; problems?: Problem[] };
  response: Response;
}

/** The body of a successful answer. Any failure but an abort is thrown as an ApiError. */
export async function body<T>(request: Promise<Answer<T>>): Promise<T> {
  const { data, error, response } = await request.catch((cause: unknown) => {
    throw cause instanceof TypeError ? new ApiError("The server does not answer.", 0) : cause;
  });
  inPageWords(data ?? error);
  if (response.ok) return data as T;
  if (response.status === 401) useSignedOut.setState(true);
  const message = error?.message ?? `The server answered with status ${response.status}.`;
  throw new ApiError(message, response.status, error?.problems);
}
