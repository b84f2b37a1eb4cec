import { expect, test } from "./fixtures";
import { inspect } from "./inspect";

const people = (...rows: string[]) => ({ "people.csv": `id,city,since\n${rows.join("\n")}\n` });
const january = people("1,Oslo,2024-01-01 00:00:00", "2,Lima,2024-01-01 00:00:00");
const march = people("1,Rome,2024-03-01 12:00:00", "3,Bern,2024-03-02 08:00:00");
const flow = (id: string, settings = "") => ({
  "flow.yaml": `nodes:
  - {id: load, template: load_csv, params: {path: people.csv}}
  # Who lived where.
  - id: ${id}
    source: nodes/people.sql
    in: {source: load}
${settings}`,
  "nodes/people.sql": "FROM source",
});
const history = "    accumulate: {mode: history, key: [id], changed_at: since}\n";

test("a node gets a history, which is read as of a date, rebuilt and rolled back", async ({
  app,
  page,
  project,
}) => {
  project.write({ ...flow("people"), ...january });
  await app.open();
  await app.select("people");
  await expect(app.field("Accumulate")).not.toContainText("Incremental");
  await app.field("Accumulate").selectOption("history");
  await app.set("Key", "id");
  await app.field("Changed at").fill("si");
  await page.getByRole("option", { name: "since" }).click();
  await expect.poll(() => project.read("flow.yaml")).toBe(flow("people", history)["flow.yaml"]);
  await expect(app.node("people").getByTitle("Accumulates (history)")).toBeVisible();

  await app.runAll();
  project.write(march);
  await expect(app.node("people")).toContainText("Stale");
  await app.runAll();
  await expect(app.inspector).toContainText("1 added, 1 changed, 1 closed");
  const asOf = app.results.getByLabel("As of");
  await asOf.fill("2024-02-01");
  await asOf.press("Enter");
  await expect(app.results).toContainText("2 of 4 rows");
  await expect(app.results).toContainText("Oslo");
  await expect(app.results).not.toContainText("Rome");
  await inspect(page, "table-as-of");

  await app.button("Show its states").click();
  await app.button("Rebuild…").click();
  await expect(app.dialog).toContainText("stays among the earlier states");
  await app.button("Rebuild").click();
  await expect(app.results.getByRole("row", { name: "Current" })).toContainText("Rebuild");
  await expect(app.node("people")).toContainText("2 rows");
  await inspect(page, "table-states");
  await app.button("Roll back to state 2").click();
  await app.button("Roll back").click();
  await expect(app.node("people")).toContainText("4 rows");
});

test("a table is copied from prod, and given away or dropped once its node is gone", async ({
  app,
  page,
  project,
}) => {
  project.write({ ...flow("people", history), ...january });
  project.weir("run", "--env", "prod");
  await app.open();
  await app.select("people");
  await app.tab("States");
  await app.button("Start from a copy…").click();
  await app.button("Copy").click();
  await expect(app.results.getByRole("row", { name: "Current" })).toContainText("Copy of prod");

  project.write(flow("residents", history));
  const orphans = app.inspector.getByRole("region", { name: "Tables without a node" });
  await expect(orphans).toContainText("peopleHistory, 2 rows");
  await app.button("Give to a node…").click();
  await inspect(page, "table-orphan", ".dialog");
  await app.button("Give").click();
  await expect(orphans).toHaveCount(0);
  await app.select("residents");
  await expect(app.results.getByRole("row", { name: "Current" })).toContainText("Copy of prod");

  project.write(flow("residents"));
  await page.locator(".react-flow__pane").click({ position: { x: 20, y: 20 } });
  await app.button("Drop…").click();
  await expect(app.dialog).toContainText("cannot be undone");
  await app.button("Drop").click();
  await expect(app.dialog).toHaveCount(0);
  await expect(orphans).toHaveCount(0);
});

test("periods are picked in a calendar and backfilled", async ({ app, page, project }) => {
  project.write({
    "flow.yaml": "nodes: [{id: days, periods: {every: day, from: 2023-12-30, to: 2024-01-06}}]",
    "nodes/days.sql": "SELECT $period_start AS start, random() AS n FROM range(2)",
  });
  project.weir("run");
  await app.open();
  await app.select("days");
  await app.tab("Periods");
  await app.set("Last period", "2024-02-03");
  const period = (name: string) => app.results.getByRole("button", { name });
  await expect(period("2024-02-03: missing and due")).toBeVisible();
  await period("2024-01-03: loaded, 2 rows").click();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Shift+Enter");
  await expect(app.results.getByLabel("To", { exact: true })).toHaveValue("2024-01-05");
  await inspect(page, "table-periods");

  const sent = page.waitForRequest("**/api/run*");
  await app.button("Backfill 3 periods").click();
  expect((await sent).postDataJSON()).toEqual({ node: "days", backfill: "2024-01-03..2024-01-05" });
  await expect(app.inspector).toContainText("By a backfill");
  await app.results.getByLabel("Year").selectOption("2023");
  await expect(period("2023-12-31: loaded")).toBeVisible();

  project.write({ "nodes/days.sql": "SELECT max(hash(range)) AS n FROM range(1000000000000)" });
  await app.button("Run all").click();
  await expect(page.getByRole("status", { name: "Run" })).toContainText("0 of 36 periods");
  await app.button("Cancel run").click();
});
