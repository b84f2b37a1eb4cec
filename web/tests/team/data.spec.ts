import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

import { expect, inspect, test } from "./fixtures";

const markup = "<script>alert(1)</script>";

test("an upload is settled, viewed, kept as a view, exported and replaced", async ({ team }) => {
  const app = await team.open("admin");
  await app.explore("Sample", "Shared tables");
  await app.create("Datasource");
  const rows = `01/02/2024;${markup};1\n03/04/2024;Bo;2\n05/06/2024;Cy;3\n`;
  app.refusals.add(400).add(422);
  await app.choose(`day;who;n\n${rows}Total;;7\n`, "visits.csv");
  await expect(app.region("Preview")).toContainText("“Totals” to drop");
  await app.input("Totals").selectOption("drop");
  await expect(app.region("Preview")).toContainText("“Date format”");
  await app.fill("Create");
  await expect(app.dialog.locator(".dialog-footer")).toContainText("“Date format”");
  await inspect(app.page, "upload", ".dialog");
  await app.submit("Create", { "Date format": "%d/%m/%Y" });
  await expect(app.title).toHaveText("visits");
  await expect(app.row(1)).toHaveText(["2024-02-01", markup, "1"]);

  await app.button("Filter").click();
  await app.input("Column").selectOption("n");
  await app.input("Operator").selectOption(">");
  await app.input("Value").fill("1");
  await app.button("Apply").click();
  await app.button("Columns").click();
  await app.menuItem("day");
  await app.page.keyboard.press("Escape");
  await expect(app.row(1)).toHaveText(["Bo", "2"]);
  await app.button("Save as a view…").click();
  await app.submit("Save", { Name: "Later visits" });
  await expect(app.title).toHaveText("Later visits");
  await expect(app.button("Update view")).toBeDisabled();
  const who = app.page.getByRole("columnheader").filter({ hasText: "who" });
  await who.getByText("who").click();
  await who.getByText("who").click();
  const updated = app.page.waitForResponse((r) => r.request().method() === "PUT");
  await app.button("Update view").click();
  expect((await updated).ok()).toBe(true);
  await expect(app.button("Update view")).toBeDisabled();
  await app.page.reload();
  await expect(app.row(1)).toHaveText(["Cy", "3"]);
  await inspect(app.page, "view");
  expect((await app.download("CSV")).text.trim().split(/\r?\n/)).toEqual(["who,n", "Cy,3", "Bo,2"]);
  expect((await app.download("Excel")).text).toMatch(/^PK/);

  await app.side.getByRole("link", { name: "visits" }).click();
  await app.button("Replace the file…").click();
  await app.choose("who,n\nDee,4\nDee,5\n");
  await app.submit("Replace");
  await expect(app.row(2)).toHaveText(["Dee", "5"]);
  await app.tab("Profile");
  await expect(app.page.getByRole("list", { name: "Most common values" }).first()).toHaveText(
    "Dee2",
  );
  await app.tab("Chart");
  await expect(app.page.getByRole("img", { name: "Sum of n for each who" })).toContainText("Dee");
});

test("a connection serves datasources and scripts, only to those with Connect", async ({
  team,
}) => {
  await team.addUser("vic", {});
  const app = await team.open("admin");
  await app.explore("Sample", "Shared tables");
  await app.create("Connection");
  await app.input("Name").fill("shop");
  await app.input("Type").selectOption("sqlite");
  await app.input("Path").fill(team.database());
  await app.button("Create").click();
  await app.button("Test").click();
  await expect(app.page.getByText("Connected.")).toBeVisible();
  await app.button("Columns of Shop items").click();
  await expect(app.side).toContainText("Unit price");
  await inspect(app.page, "connection");
  await app.button("Keep Shop items as a datasource").click();
  await app.submit("Create");
  await expect(app.row(3)).toHaveText(["3", /^9/]);
  const refreshed = app.page.waitForResponse("**/api/workspace/run*");
  await app.button("Refresh now").click();
  expect((await refreshed).ok()).toBe(true);
  await expect(app.status("Last write")).toContainText("3 rows · by admin");

  await app.explore("Sample", "Shared tables");
  await app.create("Datasource");
  await app.input("From").selectOption("A database query");
  await app.input("Connection").selectOption("shop (Sample / Shared tables)");
  await app.submit("Create", { Query: 'SELECT max(id) AS top FROM "Shop items"', Name: "top" });
  await expect(app.row(1)).toHaveText(["3"]);
  await inspect(app.page, "datasource");

  await app.explore("Sample", "Shared tables");
  await app.create("SQL script");
  await app.input("Where the SQL runs").selectOption("shop (sqlite, Sample / Shared tables)");
  await expect(app.input("Engine")).toHaveCount(0);
  await app.replaceCode("SELECT id FROM ");
  await app.button("Shop items").click();
  await expect(app.code).toContainText('"Shop items"');
  await app.button("Run").click();
  await expect(app.status("Outcome")).toHaveText(/^3 rows in [\d,]+ ms · shop$/);
  await app.button("Create").click();
  await app.submit("Create", { Name: "Items" });

  const vic = await team.open("vic");
  await vic.explore("Sample", "Shared tables", "Items");
  await expect(vic.code).toContainText("SELECT id FROM");
  await expect(vic.page.getByText("running it needs Connect")).toBeVisible();
  await expect(vic.button("Run")).toBeDisabled();
  await expect(vic.button("CSV")).toBeDisabled();
  await vic.explore("Sample", "Shared tables", "shop");
  await expect(vic.page.getByText("You cannot use this connection")).toBeVisible();
});

/** A database that hangs up on everyone. */
async function startRudeDatabase() {
  const database = createServer((socket) => socket.destroy())
    .listen(0, "127.0.0.1")
    .unref();
  await once(database, "listening");
  return { database, port: (database.address() as AddressInfo).port };
}

test("a connection's password never comes back", async ({ team }) => {
  const { database, port } = await startRudeDatabase();
  const app = await team.open("admin");
  app.refusals.add(400).add(422);
  await app.create("Connection");
  await app.input("Name").fill("warehouse");
  await app.input("URL").fill(`postgres://reader@127.0.0.1:${port}/shop`);
  await app.input("Password").fill("hunter2-secret");
  await app.button("Create").click();
  await expect(app.title).toHaveText("warehouse");
  await expect(app.input("Password")).toHaveValue("••••");
  await app.input("Flows may write to it").check();
  await app.button("Save").click();
  await expect(app.page.getByText("Saved.")).toBeVisible();
  await expect(app.input("Password")).toHaveValue("••••");
  await app.button("Test").click();
  await expect(app.input("Connection").locator("[data-tone=error]")).toBeVisible();
  await expect(app.page.locator("body")).not.toContainText("hunter2");
  await inspect(app.page, "connection-secret");
  database.close();
});

test("a connection that does not verify its server is marked", async ({ team }) => {
  const { database, port } = await startRudeDatabase();
  // Weir takes this spelling of the loopback address for another machine.
  const url = `postgres://reader@127.1:${port}/shop`;
  const app = await team.open("admin");
  app.refusals.add(422);
  await app.create("Connection");
  await app.input("Name").fill("warehouse");
  await app.input("URL").fill(`${url}?tls=prefer`);
  await app.button("Create").click();
  await expect(app.page.getByText("Unverified")).toBeVisible();
  await app.input("URL").fill(url);
  await app.button("Save").click();
  await expect(app.page.getByText("Saved.")).toBeVisible();
  await expect(app.page.getByText("Unverified")).toBeHidden();
  database.close();
});

test("a flow reads a datasource and writes one, and a viewer cannot touch it", async ({ team }) => {
  await team.addUser("vic", {});
  await team.addConnection("Shared tables", "shop");
  await team.upload("Shared tables", "pets", "name\nRex\nTom\n");
  const app = await team.open("admin");
  await app.explore("Sample", "Shared tables");
  await app.create("Flow");
  await app.submit("Create", { Name: "Copy pets" });
  const node = await app.add("Load datasource");
  await app.field("Datasource").selectOption("pets (Sample / Shared tables)");
  await expect(app.node(node)).toContainText("Not run");
  await app.runAll();
  await expect(app.row(2)).toHaveText(["Tom"]);
  await expect(app.page.getByRole("button", { name: /^Branch/ })).toHaveCount(0);
  await inspect(app.page, "flow");

  await app.button("Flow settings").click();
  await app.tab("Connections");
  await app.input("Connection to grant").selectOption("shop (Sample / Shared tables)");
  await app.button("Grant").click();
  await expect(app.input("Granted connections")).toHaveText("shop");
  await inspect(app.page, "flow-connections", ".dialog");
  await app.submit("Close");
  await app.button("Node actions").click();
  await app.menuItem("Keep as a datasource…");
  await app.submit("Create", { Name: "pet_copy" });
  await expect(app.title).toHaveText("pet_copy");
  await expect(app.row(1)).toHaveText(["Rex"]);
  await expect(app.side.getByRole("link", { name: "Copy pets" })).toBeVisible();

  const vic = await team.open("vic");
  await vic.explore("Sample", "Shared tables", "Copy pets");
  await vic.select(node);
  await vic.page.keyboard.press("Delete");
  await expect(vic.row(1)).toHaveText(["Rex"]);
  await expect(vic.palette).toHaveCount(0);
  for (const name of ["Run all", "Run", "Preview"]) await expect(vic.button(name)).toBeDisabled();
  await expect(vic.field("Datasource")).toBeDisabled();
  await inspect(vic.page, "flow-read-only");
});

test("an extract is written, refreshed, downloaded and kept as a datasource", async ({ team }) => {
  await team.addConnection("Shared tables", "shop");
  const app = await team.open("admin");
  await app.explore("Sample", "Shared tables");
  await app.create("Extract");
  await app.submit("Create", { Name: "Nightly" });
  await app.input("Connection to grant").selectOption("shop (Sample / Shared tables)");
  await app.button("Grant").click();
  await app.replaceCode(`[[queries]]
source = "shop"
file = "items.sql"
table = "items"

[[checks]]
name = "ids are positive"
file = "positive.sql"`);
  const reports = app.page.getByRole("region", { name: "Reports" });
  await expect(reports).toContainText("items.sql");
  await inspect(app.page, "extract-problems");

  const files = {
    items: 'SELECT id FROM "Shop items"',
    spare: "SELECT 1",
    positive: "SELECT * FROM items WHERE id < 1",
  };
  for (const [name, sql] of Object.entries(files)) {
    await app.button("Add a SQL file").click();
    await app.submit("Add", { Name: name });
    await expect(app.editor.getByRole("heading")).toHaveText(`${name}.sql`);
    await app.replaceCode(sql);
  }
  await app.button("spare.sql").click();
  await expect(app.code).toHaveText("SELECT 1");
  await app.button("Remove this file").click();
  await app.submit("Remove");
  await expect(app.button("spare.sql")).toHaveCount(0);

  await app.button("Refresh").click();
  await expect(app.status("Run")).toContainText("Succeeded");
  await reports.locator("summary").filter({ hasText: "items" }).first().click();
  await expect(reports).toContainText("3 rows");
  await expect(reports).toContainText("ids are positive");
  await inspect(app.page, "extract");

  await app.button("Other ways to refresh").click();
  await app.page.getByRole("menuitem", { name: "Refresh in full…" }).click();
  await app.input("Table").selectOption("items");
  await inspect(app.page, "extract-in-full", ".dialog");
  const request = app.page.waitForRequest((it) => it.method() === "POST");
  await app.submit("Refresh in full");
  expect((await request).postDataJSON()).toEqual({ full_tables: ["items"] });
  await expect(reports.getByRole("button", { name: "Run 2" })).toContainText("Succeeded");
  expect((await app.download("Download DuckDB file")).text).toContain("DUCK");

  await app.explore("Sample", "Shared tables");
  await app.create("Datasource");
  await app.input("From").selectOption("An extract’s table");
  await app.input("Extract").selectOption("Nightly (Sample / Shared tables)");
  await app.input("Table").selectOption("items");
  await app.submit("Create");
  await expect(app.row(3)).toHaveText(["3"]);
});
