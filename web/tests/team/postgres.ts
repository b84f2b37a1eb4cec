import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

// It runs each line of its input as SQL, and stops the server when the input ends.
const program = `
import json, sys
from tests.support.servers import PASSWORD
from tests.worker.drivers.postgres_server import PostgresServer

with PostgresServer() as server:
    print(json.dumps({"port": server.port, "password": PASSWORD}), flush=True)
    for line in sys.stdin:
        print(json.dumps(server.sql(json.loads(line))), flush=True)
`;

/** A real PostgreSQL on loopback, started as the database tests start theirs. */
export async function startPostgres() {
  const child = spawn("python3", ["-c", program], {
    cwd: resolve(import.meta.dirname, "../../.."),
    env: { ...process.env, PYTHONDONTWRITEBYTECODE: "1" },
  });
  const closed = once(child, "close");
  let errors = "";
  child.stderr.on("data", (chunk) => (errors += chunk));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function answer(): Promise<unknown> {
    const { value, done } = await lines.next();
    if (!done) return JSON.parse(value);
    await closed;
    throw new Error(`PostgreSQL failed.\n${errors}`);
  }

  const { port, password } = (await answer()) as { port: number; password: string };
  return {
    settings: { type: "postgres", url: `postgres://weir@127.0.0.1:${port}/shop`, password },
    sql(text: string) {
      child.stdin.write(`${JSON.stringify(text)}\n`);
      return answer();
    },
    stop() {
      child.stdin.end();
      return closed;
    },
  };
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
