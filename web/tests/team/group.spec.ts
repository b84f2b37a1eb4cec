import { expect, inspect, type Member, test as base } from "./fixtures";
import { type Postgres, startPostgres } from "./postgres";

const test = base.extend<{ postgres: Postgres }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from here
  async postgres({}, use) {
    const postgres = await startPostgres();
    await use(postgres);
    await postgres.stop();
  },
});

const markup = "<img src=x onerror=alert(1)>";
const endless = "SELECT sum(hash(a.range + b.range)) AS n FROM range(999999) a, range(999999) b";
const aRun = { timeout: 60_000 };

const step = (app: Member, number: number) => app.region(`Step ${number}`);
const cell = (app: Member, name: string) =>
  app.page
    .getByRole("main")
    .locator(".cell")
    .filter({ has: app.link(name) });

async function expectSteps(app: Member, ...steps: string[][]) {
  await expect(app.page.getByRole("region", { name: /^Step \d/ })).toHaveCount(steps.length);
  for (const [index, names] of steps.entries()) {
    await expect(step(app, index + 1).getByRole("link")).toHaveText(names);
  }
}

test("a group runs from PostgreSQL until a contract is broken", async ({ team, postgres }) => {
  await postgres.sql(`CREATE TABLE sales (id int, shop text, amount int);
    INSERT INTO sales VALUES (1, 'Turin', 120), (2, 'Milan', 80)`);
  const item = await team.addConnection("Sales", "warehouse", postgres.settings);
  const table = { kind: "table", item, schema: "public", table: "sales" } as const;
  const sales = await team.addDatasource("Sales", "sales", table);
  const flow = await team.addFlow("Sales", "Clean sales", sales);
  await team.run(flow.item);
  await team.addDatasource("Sales", "clean_sales", flow);
  const sql = "SELECT shop, sum(amount) AS revenue FROM clean_sales GROUP BY shop ORDER BY shop";
  await team.addScript("Sales", "Revenue by shop", sql, "revenue");

  const app = await team.open("admin", `/datasources/${sales}`);
  await app.tab("Contract");
  await app.button("Propose from the current data").click();
  const range = app.page.getByRole("group", { name: /Range$/ }).last();
  await expect(range.getByLabel("Column")).toHaveValue("amount");
  await range.getByLabel("Severity").selectOption("Error");
  await app.button("Save").click();
  await expect(app.status("Save state")).toContainText("rules in force");

  await app.explore("Sales");
  await app.create("Flow group");
  await app.submit("Create", { Name: "Every morning" });
  for (const name of ["sales", "Clean sales", "Revenue by shop"]) {
    await app.button(`Add ${name}`).click();
  }
  await expectSteps(app, ["sales"], ["Clean sales"], ["Revenue by shop"]);
  await expect(app.button("Run")).toBeDisabled();
  await app.button("Save").click();
  const group = new URL(app.page.url()).pathname;

  await postgres.sql("INSERT INTO sales VALUES (3, 'Turin', 30)");
  await app.button("Run").click();
  await expect(app.status("Run")).toHaveText("Succeeded3 of 3 done", aRun);
  await expect(step(app, 1)).toContainText("3 rows");
  await expect(step(app, 3)).toContainText("2 rows");

  await postgres.sql(`INSERT INTO sales VALUES (4, 'Milan', -45), (5, '${markup}', -10)`);
  await app.button("Run").click();
  await expect(app.status("Run")).toHaveText("Failed0 of 3 done", aRun);
  const sample = app.page.getByRole("table", { name: "Rows that break: amount is at least 0" });
  await expect(sample.getByRole("cell")).toHaveText(["4", "Milan", "-45", "5", markup, "-10"]);
  await expect(step(app, 1)).toContainText("Failed");
  await expect(step(app, 2)).toContainText("Skipped");
  await expect(step(app, 3)).toContainText("Skipped");
  await inspect(app.page, "group-run");

  await step(app, 1).getByRole("link", { name: "sales" }).click();
  await expect(app.region("Contract").getByRole("cell", { name: "-45" })).toBeVisible();
  await app.link("The run of its group").click();
  await expect(app.title).toHaveText("Every morning");
  await expect(step(app, 2)).toContainText("Skipped");

  await app.explore("Sales", "sales");
  await expect(app.region("Contract findings")).toContainText("The old data was kept.");
  await expect(sample).toContainText("-45");
  await expect(app.page.getByText("3 rows · 3 columns")).toBeVisible();
  await inspect(app.page, "breach");
  await app.explore("Sales", "revenue");
  await expect(app.row(1)).toHaveText(["Milan", "80"]);
  await expect(app.row(2)).toHaveText(["Turin", "150"]);

  await app.goTo(group);
  await app.link("Show its lineage").click();
  await expect(app.nodes).toHaveCount(7);
  await expect(app.page.locator(".react-flow__edge.data")).toHaveCount(5);
  await expect(app.page.locator(".react-flow__edge.runs")).toHaveCount(3);
  await expect(app.node(sales)).toContainText("Failed");
  await expect(app.node(sales).getByLabel("Has a contract")).toBeVisible();
  let edge = 0;
  for (const name of [
    "warehouse",
    "sales",
    "Clean sales",
    "clean_sales",
    "Revenue by shop",
    "revenue",
  ]) {
    const left = (await app.link(`Focus on ${name}`).boundingBox())?.x ?? 0;
    expect(left, name).toBeGreaterThan(edge);
    edge = left;
  }
  await inspect(app.page, "lineage");
});

test("cells and steps are moved by pointer and by keyboard", async ({ team }) => {
  const [a = "", b = ""] = [
    await team.addScript("Work", "A", "SELECT 1", "a"),
    await team.addScript("Work", "B", "SELECT 2", "b"),
    await team.addScript("Work", "C", "SELECT 3", "c"),
  ];
  await team.addFlow("Work", "F", await team.upload("Work", "pets", "name\nRex\n"));
  const id = await team.addGroup("Work", "Nightly", [[a], [b]]);
  const app = await team.open("admin", `/flow-groups/${id}`);

  await app.button("Add C").dragTo(step(app, 1));
  await app.input("Add to").selectOption("Step 2");
  await app.button("Add F").click();
  await expect(app.region("Datasource refreshes")).toContainText("None that you may run.");
  await expectSteps(app, ["A", "C"], ["B", "F"]);
  await cell(app, "A").locator(".cell-head").dragTo(app.page.locator(".step-end"));
  await expectSteps(app, ["C"], ["B", "F"], ["A"]);
  await step(app, 3).getByRole("heading").dragTo(app.page.locator(".step-gap").first());
  await expectSteps(app, ["A"], ["C"], ["B", "F"]);

  await app.button("Move or remove A").focus();
  await app.page.keyboard.press("Alt+ArrowDown");
  await expectSteps(app, ["C", "A"], ["B", "F"]);
  await app.page.keyboard.press("Alt+ArrowDown");
  await expectSteps(app, ["C"], ["A"], ["B", "F"]);
  await app.button("Move step 3 up").press("Enter");
  await app.page.keyboard.press("Enter");
  await expectSteps(app, ["B", "F"], ["C"], ["A"]);
  await app.button("Move or remove C").click();
  await app.menuItem("Remove from the group");
  await expectSteps(app, ["B", "F"], ["A"]);
  await cell(app, "B").getByLabel("Retries").selectOption("2 retries");
  await cell(app, "F").getByLabel("Environment").fill("prod");
  await app.input("Seconds before the first retry").fill("5");
  await inspect(app.page, "group-editor");

  app.refusals.add(409);
  await team.saveGroup(id, 1, { steps: [[{ item: b }]] });
  await app.page.keyboard.press("Control+s");
  await expect(app.page.getByRole("alert")).toContainText("admin saved version 2 meanwhile");
  await app.button("Save mine as the newest").click();
  await expect(app.status("Save state")).toHaveText("Saved as version 3");
  await app.page.reload();
  await expectSteps(app, ["B", "F"], ["A"]);
  await expect(cell(app, "B").getByLabel("Retries")).toHaveValue("2");
  await expect(cell(app, "F").getByLabel("Environment")).toHaveValue("prod");
  await expect(app.input("Seconds before the first retry")).toHaveValue("5");
});

test("a run is watched and stopped, and a viewer learns no hidden name", async ({ team }) => {
  await team.addUser("vic", { Work: "view" });
  await team.upload("Payroll", "secret_pay", "pay\n1\n");
  const hidden = await team.addScript("Payroll", "Secret sums", "FROM secret_pay", "secret_sums");
  const slow = await team.addScript("Work", "Slow", `${endless}, secret_sums`, "slow");
  const id = await team.addGroup("Work", "Nightly", [[hidden], [slow]]);
  const app = await team.open("admin", `/flow-groups/${id}`);
  await app.button("Run").click();
  await expect(step(app, 2)).toContainText("Running", aRun);

  app.refusals.add(409);
  await app.button("Actions for Nightly").click();
  await app.menuItem("Delete…");
  await app.fill("Delete");
  await expect(app.dialog.getByRole("alert")).toContainText("run");
  await app.submit("Cancel");
  await app.button("Stop").click();
  await expect(app.status("Run")).toHaveText("Interrupted1 of 2 done");
  await expect(step(app, 2)).toContainText("Interrupted");

  const vic = await team.open("vic", `/flow-groups/${id}`);
  await expect(step(vic, 1)).toHaveText(/^Step 1\s*Not shared with you\s*Succeeded$/);
  await vic.tab("Steps");
  await expect(step(vic, 1)).toContainText("Not shared with you");
  await expect(vic.button("Run")).toBeDisabled();
  await expect(vic.input("Retries")).toBeDisabled();
  await expect(vic.page.getByRole("button", { name: /^(Save|Add|Move)/ })).toHaveCount(0);

  await vic.link("Lineage").click();
  await expect(vic.nodes.getByRole("link", { name: /^Focus on/ })).toHaveText([
    "Nightly",
    "Slow",
    "customers",
    "products",
  ]);
  expect(await vic.page.content()).not.toMatch(/secret|payroll|order_rows/i);
  await vic.input("Find an item").fill("secret");
  await expect(vic.page.getByText("Nothing matches.")).toBeVisible();
  vic.refusals.add(404);
  await vic.goTo(`/lineage?id=${hidden}`);
  await expect(vic.page.getByText("Nothing is here")).toBeVisible();
});
