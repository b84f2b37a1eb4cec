import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { BrowserContext, Page } from "@playwright/test";
import createClient from "openapi-fetch";

import type { paths } from "../../src/api/schema";
import type { GroupPlan, Level, Origin, ScriptContent } from "../../src/api/types";
import { App, expect, test as base } from "../fixtures";
import type { Project } from "../project";

export { expect };
export { inspect } from "../inspect";

export const password = "a long enough password";

async function answer<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>) {
  const { data, error, response } = await request;
  if (!response.ok) throw new Error(`${response.url}: ${JSON.stringify(error)}`);
  return data as T;
}

/** A team server with the sample data. Its methods prepare a test, as the administrator. */
export class Team {
  origin = "";
  readonly members: Member[] = [];
  #api = createClient<paths>();

  constructor(
    readonly project: Project,
    readonly newContext: () => Promise<BrowserContext>,
  ) {}

  async start(flags: string[] = [], env: Record<string, string> = {}) {
    const args = ["--data", join(this.project.root, "data"), "--sample", ...flags];
    const link = await this.project.serve(args, { WEIR_ADMIN_PASSWORD: password, ...env });
    this.origin = new URL(link).origin;
    const options = { baseUrl: this.origin, headers: { Origin: this.origin } };
    const signIn = { body: { name: "admin", password } };
    const { response } = await createClient<paths>(options).POST("/api/auth/login", signIn);
    const Cookie = response.headers
      .getSetCookie()
      .map((each) => each.split(";")[0])
      .join("; ");
    this.#api = createClient<paths>({ ...options, headers: { ...options.headers, Cookie } });
  }

  async folder(name: string) {
    const { folders } = await answer(this.#api.GET("/api/workspace/folders"));
    const found = folders.find((each) => each.name === name);
    const body = { folder: "root", name };
    return (found ?? (await answer(this.#api.POST("/api/workspace/folders", { body })))).id;
  }

  /** `grants` has a level for the name of each folder. */
  async addUser(name: string, grants: Record<string, Level>, connect = false) {
    const user = await answer(this.#api.POST("/api/admin/users", { body: { name, password } }));
    for (const [folder, level] of Object.entries(grants)) {
      const params = { query: { id: await this.folder(folder) } };
      const body = { subject: user.id, level, connect };
      await answer(this.#api.PUT("/api/workspace/grants", { params, body }));
    }
  }

  /** `writes` names a datasource in the script's own folder. */
  async addScript(folder: string, name: string, sql: string, writes?: string) {
    const id = await this.folder(folder);
    const content: ScriptContent = { sql };
    if (writes) content.target = { name: writes, folder: id };
    const body = { folder: id, name, content };
    return (await answer(this.#api.POST("/api/workspace/scripts", { body }))).item.id;
  }

  saveScript(id: string, version: number, sql: string) {
    const request = { params: { query: { id } }, body: { version, content: { sql } } };
    return answer(this.#api.PUT("/api/workspace/script", request));
  }

  async upload(folder: string, name: string, csv: string) {
    const request = this.#api.PUT("/api/workspace/datasources", {
      params: { query: { folder: await this.folder(folder), name, file: "data.csv" } },
      headers: { "Content-Type": "application/octet-stream" },
      body: csv,
      bodySerializer: () => csv,
    });
    return (await answer(request)).item.id;
  }

  /** Makes a SQLite file with one table, or runs other SQL on that file. Returns its path. */
  database(
    sql = `CREATE TABLE "Shop items" (id INTEGER, "Unit price" REAL);
      INSERT INTO "Shop items" VALUES (1, 2.5), (2, 4), (3, 9)`,
  ) {
    return this.project.database(sql);
  }

  /** To a new SQLite file, unless there are `settings`. */
  async addConnection(folder: string, name: string, settings?: Record<string, string>) {
    const body = {
      folder: await this.folder(folder),
      name,
      settings: settings ?? { type: "sqlite", path: this.database() },
    };
    return (await answer(this.#api.POST("/api/workspace/connections", { body }))).item.id;
  }

  /** Returns once its first write has succeeded. */
  async addDatasource(folder: string, name: string, origin: Origin) {
    const body = { folder: await this.folder(folder), name, origin };
    const { item, last_run } = await answer(this.#api.POST("/api/workspace/datasources", { body }));
    expect((await this.#ended(last_run?.id ?? "")).error).toBeUndefined();
    return item.id;
  }

  /** A flow of one node, which loads the datasource. Returns the origin of its output. */
  async addFlow(folder: string, name: string, datasource: string) {
    const body = { kind: "flow" as const, folder: await this.folder(folder), name };
    const { id } = await answer(this.#api.POST("/api/workspace/flows", { body }));
    const params = { query: { flow: id } };
    const { version } = await answer(this.#api.GET("/api/flow", { params }));
    const edits = [
      { op: "add_node" as const, template: "load_datasource", params: { datasource } },
    ];
    await answer(this.#api.POST("/api/flow/edits", { params, body: { version, edits } }));
    const { nodes } = await answer(this.#api.GET("/api/flow", { params }));
    return { kind: "flow" as const, item: id, output: nodes[0]?.id };
  }

  /** A flow or an extract with these files. */
  async addFiles(
    kind: "flow" | "extract",
    folder: string,
    name: string,
    texts: Record<string, string>,
  ) {
    const body = { kind, folder: await this.folder(folder), name };
    const { id: flow } = await answer(this.#api.POST("/api/workspace/flows", { body }));
    for (const [path, text] of Object.entries(texts)) {
      const { data } = await this.#api.GET("/api/files", { params: { query: { flow, path } } });
      const files = [{ path, text, version: data?.version ?? "" }];
      await answer(this.#api.PUT("/api/files", { params: { query: { flow } }, body: { files } }));
    }
    return flow;
  }

  /** An extract of the table that `database` makes, as `items`. `connection` is named shop. */
  async addExtract(folder: string, name: string, connection: string) {
    const id = await this.addFiles("extract", folder, name, {
      "extract.toml": `[output]
on_drift = "fail"

[[queries]]
source = "shop"
file = "items.sql"
table = "items"`,
      "items.sql": 'SELECT * FROM "Shop items"',
    });
    await this.grantConnection(id, connection);
    return id;
  }

  /** Makes it the only connection that a flow or an extract may use. */
  grantConnection(id: string, connection: string) {
    const request = { params: { query: { id } }, body: { connections: [connection] } };
    return answer(this.#api.PUT("/api/workspace/flow/connections", request));
  }

  async addView(folder: string, name: string, datasource: string) {
    const body = { folder: await this.folder(folder), name, datasource, view: {} };
    return (await answer(this.#api.POST("/api/workspace/views", { body }))).item.id;
  }

  /** How many runs and uploads the server is working on. */
  async running() {
    const { queues } = await answer(this.#api.GET("/api/admin/status"));
    return queues.find(({ name }) => name === "runs")?.running;
  }

  /** `steps` has the ids of each step's items. */
  async addGroup(folder: string, name: string, steps: string[][]) {
    const plan = { steps: steps.map((items) => items.map((item) => ({ item }))) };
    const body = { folder: await this.folder(folder), name, plan };
    return (await answer(this.#api.POST("/api/workspace/flow-groups", { body }))).item.id;
  }

  saveGroup(id: string, version: number, plan: GroupPlan) {
    const request = { params: { query: { id } }, body: { version, plan } };
    return answer(this.#api.PUT("/api/workspace/flow-group", request));
  }

  schedule(id: string, cron: string) {
    const request = { params: { query: { id } }, body: { cron, timezone: "UTC" } };
    return answer(this.#api.PUT("/api/workspace/schedule", request));
  }

  /** Runs an item to its end. */
  async run(id: string) {
    const run = await answer(this.#api.POST("/api/workspace/run", { params: { query: { id } } }));
    return this.#ended(run.id);
  }

  async #ended(id: string) {
    const ask = () => answer(this.#api.GET("/api/workspace/run", { params: { query: { id } } }));
    await expect.poll(ask, { intervals: [50], timeout: 60_000 }).toHaveProperty("ended");
    return ask();
  }

  /** A browser of its own, which is not signed in. */
  async visitor() {
    const member = new Member(await (await this.newContext()).newPage(), this);
    this.members.push(member);
    return member;
  }

  async open(name: string, path = "/") {
    const member = await this.visitor();
    const response = await member.page.request.post(`${this.origin}/api/auth/login`, {
      data: { name, password },
      headers: { Origin: this.origin },
    });
    expect(response.ok()).toBe(true);
    await member.goTo(path);
    return member;
  }
}

/** One user's browser. */
export class Member extends App {
  constructor(
    page: Page,
    readonly team: Team,
  ) {
    super(page, team.project);
    this.origins.add(team.origin);
  }

  get title() {
    return this.page.getByRole("heading", { level: 1 });
  }
  get items() {
    return this.page.getByRole("table", { name: "Items" });
  }
  get side() {
    return this.page.getByRole("complementary");
  }

  link = (name: string) => this.page.getByRole("link", { name, exact: true });
  region = (name: string) => this.page.getByRole("region", { name, exact: true });
  goTo = (path: string) => this.page.goto(this.team.origin + path);
  status = (name: string) => this.page.getByRole("status", { name, exact: true });
  input = (label: string) => this.page.getByLabel(label, { exact: true });
  override row = (number: number) =>
    this.page.locator(`[aria-rowindex="${number + 1}"]`).getByRole("gridcell");

  async signIn(name: string, secret = password) {
    await this.input("User name").fill(name);
    await this.input("Password").fill(secret);
    await this.button("Sign in").click();
  }

  /** Follows items of the list in Explore, one inside the other. */
  async explore(...names: string[]) {
    await this.page.getByRole("link", { name: "Explore", exact: true }).click();
    for (const name of names) {
      await this.items.getByRole("link", { name, exact: true }).click();
      await expect(this.title).toHaveText(name);
    }
  }

  async create(kind: string) {
    await this.button("New").click();
    await this.page.getByRole("menuitem", { name: kind, exact: true }).click();
  }

  /** Fills in fields of the dialog, and presses one of its buttons. */
  async fill(action: string, fields: Record<string, string> = {}) {
    for (const [label, text] of Object.entries(fields)) {
      await this.dialog.getByLabel(label, { exact: true }).fill(text);
    }
    await this.dialog.getByRole("button", { name: action, exact: true }).click();
  }

  /** As `fill`, for what the server accepts. */
  async submit(action: string, fields: Record<string, string> = {}) {
    await this.fill(action, fields);
    await expect(this.dialog).toHaveCount(0);
  }

  /** Gives the upload form a file. */
  choose(content: string | Buffer, name = "data.csv") {
    const file = { name, mimeType: "text/csv", buffer: Buffer.from(content) };
    return this.input("File").setInputFiles(file);
  }

  async selectLine(number: number) {
    await this.code.click();
    const down = Array<string>(number - 1).fill("ArrowDown");
    for (const key of ["Control+Home", ...down, "Shift+End"]) await this.page.keyboard.press(key);
  }

  /** Presses a button or follows a link, and returns the file that the browser then saves. */
  async download(label: string) {
    const saved = this.page.waitForEvent("download");
    await this.page.getByText(label, { exact: true }).click();
    const file = await saved;
    return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
  }
}

export const test = base.extend<{ stopped: Team; team: Team }>({
  async stopped({ project, browser, permissions, viewport, timezoneId, locale }, use) {
    const options = { permissions, viewport, timezoneId, locale };
    const team = new Team(project, () => browser.newContext(options));
    await use(team);
    for (const member of team.members) {
      await member.finish();
      await member.page.context().close();
    }
    expect(team.members.flatMap(({ complaints }) => complaints)).toEqual([]);
  },
  async team({ stopped }, use) {
    await stopped.start();
    await use(stopped);
  },
});
