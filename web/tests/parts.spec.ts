import { expect, test } from "./fixtures";
import { inspect } from "./inspect";

const csv = (first: number) => `n\n${[0, 1, 2, 3, 4].map((n) => first + n).join("\n")}\n`;
const files = {
  "flow.yaml": `nodes:
  - {id: load, template: load_csv, params: {path: "in/*.csv"}}
  - {id: large, template: filter, in: {source: load}, params: {condition: n > 10}}
  - {id: few, in: {source: load}}
`,
  "nodes/few.sql": "FROM source LIMIT 2",
  "in/a.csv": csv(10),
  "in/b.csv": csv(20),
  "in/c.csv": csv(30),
};

test("a node says how much its last run computed", async ({ app, page, project }) => {
  project.write(files);
  await app.open({ WEIR_PART_ROWS: "1" });
  await app.runAll();
  await expect(app.node("large")).toContainText("3 of 3 parts");

  project.write({ "in/b.csv": csv(40) });
  await expect(app.node("load")).toContainText("Stale");
  await app.runAll();
  await expect(app.node("load")).toContainText("1 of 3 parts");
  await expect(app.node("large")).toContainText("1 of 3 parts");
  await expect(app.node("large")).toContainText("14 rows");

  const whole = "Its last run computed all rows, because of LIMIT";
  await expect(app.node("few").getByTitle(whole)).toHaveText("all rows");
  await expect(app.node("few")).toHaveAccessibleName(/all rows, because of LIMIT$/);
  await app.select("few");
  await expect(app.inspector).toContainText(whole);

  await app.tab("History");
  const reports = app.results.locator("summary");
  await expect(reports.filter({ hasText: "large" })).toContainText("1 of 3 parts");
  await expect(reports.filter({ hasText: "few" })).toContainText("all rows, because of LIMIT");
  await inspect(page, "parts");

  await app.select("large");
  await app.set("Condition", "error('no luck')");
  await app.runAll("Failed");
  await expect(app.node("large")).toContainText("Failed");
  await expect(app.node("large")).not.toContainText("parts");
  await expect(app.inspector).not.toContainText("Its last run computed");
});

test("a node whose input is too small for parts says nothing of them", async ({ app, project }) => {
  project.write(files);
  await app.open();
  await app.runAll();
  await expect(app.node("few")).toContainText("2 rows");
  await expect(app.nodes.getByTitle("Its last run computed")).toHaveCount(0);
});
