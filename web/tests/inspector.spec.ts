import { parse } from "yaml";

import { expect, test } from "./fixtures";
import type { Project } from "./project";

interface Flow {
  variables?: Record<string, unknown>;
  extensions?: string[];
  nodes: { params?: Record<string, unknown> }[];
}

const flowOf = (project: Project) =>
  parse(project.read("flow.yaml"), { schema: "failsafe" }) as Flow;

const files = {
  "flow.yaml": `variables:
  floor: {type: number, default: 7}
nodes:
  - id: cities
  - {id: chosen, in: {source: cities}, params: {least: 3}}
`,
  "nodes/cities.sql": "SELECT 'Paris' AS city, 2 AS people",
  "nodes/chosen.sql": `-- @input source
-- @param least: number = 1
-- @param cities: list<text> = []
-- @param key: column(source) = city
-- @param condition: expression(source) = "true"
-- @output result
SELECT {{ key }} FROM {{ source }}
WHERE people >= {{ least }} AND city IN ({{ cities }}) AND {{ condition }};`,
};

test("number and list fields keep what is typed until they are left", async ({
  app,
  page,
  project,
}) => {
  project.write(files);
  await app.open();
  await app.select("chosen");
  const params = () => flowOf(project).nodes[1]?.params ?? {};

  await app.field("Least").clear();
  await page.keyboard.type("-0.");
  project.write({
    "nodes/cities.sql": `-- @label Towns\n-- @output towns\n${files["nodes/cities.sql"]};`,
  });
  await expect(app.node("cities")).toContainText("Towns");
  await expect(app.field("Least")).toHaveValue("-0.");
  expect(params().least).toBe("3");
  await app.set("Least", "9007199254740993");
  expect(params().least).toBe("9007199254740993");

  await app.field("Least").clear();
  await app.field("Cities").click();
  await expect.poll(params).not.toHaveProperty("least");
  await expect(app.field("Least")).toHaveAttribute("placeholder", "1");

  await page.keyboard.type(" New York ,  Paris");
  await expect(app.field("Cities")).toHaveValue(" New York ,  Paris");
  await app.field("Cities").blur();
  await expect(app.field("Cities")).toHaveValue("New York, Paris");
  expect(params().cities).toEqual(["New York", "Paris"]);

  await app.field("Least").fill("12");
  await app.tab("SQL");
  await expect(app.inspector).toContainText("people >= 12 AND city IN ('New York', 'Paris')");

  await app.tab("Settings");
  await app.field("Least").fill("13");
  await app.select("cities");
  await expect.poll(params).toHaveProperty("least", "13");
});

test("a value that changes elsewhere during typing is not overwritten by leaving", async ({
  app,
  project,
}) => {
  project.write(files);
  await app.open();
  await app.select("chosen");
  await app.field("Least").fill("4");
  const theirs = files["flow.yaml"].replace("least: 3", "least: 5, key: people");
  project.write({ "flow.yaml": theirs });
  await expect(app.field("Key")).toHaveValue("people");
  await app.field("Least").blur();
  await expect(app.toasts).toContainText("became “5”");
  await app.tab("SQL");
  await expect(app.inspector).toContainText("people >= 5");
  expect(project.read("flow.yaml")).toBe(theirs);
});

test("columns are suggested, and the variable button binds", async ({ app, page, project }) => {
  project.write(files);
  project.weir("run", "--keep", "all");
  await app.open();
  await app.select("chosen");
  const params = () => flowOf(project).nodes[1]?.params ?? {};

  await app.field("Key").click();
  await page.getByRole("option", { name: "people" }).click();
  await expect.poll(params).toHaveProperty("key", "people");

  await app.button("Use a variable for Least").click();
  await app.menuItem("floor");
  await expect.poll(params).toHaveProperty("least", "{{ var.floor }}");
  await app.button("Unbind Least").click();
  await expect.poll(params).not.toHaveProperty("least");

  await app.field("Condition").pressSequentially("peo");
  await expect(page.getByRole("option", { name: "people" })).toBeVisible();
  await page.keyboard.press("Tab");
  await page.keyboard.type(" >");
  await app.button("Use a variable for Condition").click();
  await app.menuItem("floor");
  await expect(app.field("Condition")).toHaveValue("people > {{ var.floor }}");
  expect(params().condition).toBe("people > {{ var.floor }}");
});

test("the settings hold variables, connections and extensions", async ({ app, page, project }) => {
  await app.openExample();
  project.write({
    "store/flow.yaml": "nodes: [{id: a}]\npublish: {path: shop.duckdb, tables: {sales: a}}\n",
    "store/nodes/a.sql": "SELECT 5 AS units",
  });
  project.weir("run", "store");
  const field = (label: string) => app.dialog.getByLabel(label, { exact: true });
  await app.button("Project settings").click();
  await app.button("New variable").click();
  await field("Name").fill("regions");
  await field("Type").selectOption("list<text>");
  await field("Default").fill("North, South");
  await field("Value in prod").fill("West");
  await app.button("Save").click();
  await expect
    .poll(() => flowOf(project).variables?.regions)
    .toEqual({ type: "list<text>", default: ["North", "South"], environments: { prod: ["West"] } });
  await app.button("Remove").click();
  await expect.poll(() => Object.keys(flowOf(project).variables ?? {})).toEqual(["minimum"]);

  await app.tab("Extensions");
  await field("Extension").fill("icu");
  await app.button("Add").click();
  await expect.poll(() => flowOf(project).extensions).toEqual(["icu"]);
  await app.button("Remove icu").click();
  await expect(app.dialog).toContainText("No extensions");

  await app.tab("Connections");
  await field("Name").fill("store");
  await field("Type").selectOption("duckdb");
  await field("Path").fill("store/shop.duckdb");
  await app.button("Save").click();
  await app.button("Test").click();
  await expect(app.dialog).toContainText("Connected.");
  await page.keyboard.press("Escape");

  await app.add("Load table");
  await app.field("Location").selectOption("store");
  await expect(app.field("Location")).toHaveValue("store");
  await app.field("Table").click();
  await page.getByRole("option", { name: "sales" }).click();
  await app.button("Run").click();
  await expect(app.row(1)).toHaveText(["5"]);
});

test("a file that is refused shows its hint, and opens the option that settles it", async ({
  app,
  project,
}) => {
  project.write({
    "flow.yaml": "nodes:\n  - {id: sales, template: load_csv, params: {path: sales.csv}}\n",
    "sales.csv": "region,amount\nEast,10\nWest,20\nTotal,31\n",
  });
  await app.open();
  await app.runAll("Failed");
  await app.select("sales");
  await expect(app.inspector).toContainText(/sales\.csv:4: .*set totals to drop/);

  await app.field("Totals").selectOption("drop");
  await expect.poll(() => flowOf(project).nodes[0]?.params?.totals).toBe("drop");
  await app.runAll();
  await expect(app.node("sales")).toContainText("2 rows");
});
