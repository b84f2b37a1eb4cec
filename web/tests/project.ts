import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

const program = resolve(
  import.meta.dirname,
  "..",
  process.env.WEIR_BUILD ?? "../build",
  "bin/weir",
);

/** A temporary project, and the server for it. */
export class Project {
  readonly root = mkdtempSync(join(tmpdir(), "weir-web-"));
  readonly folder = join(this.root, "shop");
  #server?: ChildProcess;

  constructor() {
    mkdirSync(this.folder);
  }

  /** Each file appears whole, as it does when an editor saves it. */
  write(files: Record<string, string>) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      writeFileSync(join(this.root, "next"), text);
      renameSync(join(this.root, "next"), join(this.folder, path));
    }
  }

  /** A small flow with a flow file, written wires, a variable and a unit test. */
  writeShop() {
    cpSync(join(import.meta.dirname, "shop"), this.folder, { recursive: true });
  }

  read = (path: string) => readFileSync(join(this.folder, path), "utf8");
  has = (path: string) => existsSync(join(this.folder, path));

  /** Runs SQL on the project's SQLite file, which it makes if need be. Returns the file's path. */
  database(sql: string) {
    const path = join(this.folder, "shop.sqlite");
    const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    this.#run("python3", ["-c", script, path, sql]);
    return path;
  }

  weir = (...args: string[]) => this.#run(program, args);

  git(...args: string[]) {
    return this.#run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
  }

  #run(command: string, args: string[]) {
    return execFileSync(command, args, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** Returns the link that the server prints. */
  async serve(args = [this.folder], env: Record<string, string> = {}) {
    const server = spawn(program, ["serve", ...args, "--port", "0"], {
      stdio: ["ignore", "pipe", "pipe"],
      env: { ...process.env, ...env },
    });
    this.#server = server;
    let errors = "";
    server.stderr.on("data", (chunk) => (errors += chunk));
    for await (const line of createInterface(server.stdout)) {
      const link = /http:\/\/\S+/.exec(line)?.[0];
      if (link) return link;
    }
    throw new Error(`The server printed no link.\n${errors}`);
  }

  async remove() {
    const server = this.#server;
    if (server?.exitCode === null && server.signalCode === null) {
      const force = setTimeout(() => server.kill("SIGKILL"), 5000);
      server.kill();
      await once(server, "exit");
      clearTimeout(force);
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}
