import { rmSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "./fixtures";

const flow = `nodes:
  - {id: numbers, params: {floor: 5}}
  - {id: checked, in: {source: numbers}}
  - {id: out, template: export_csv, in: {source: checked}, params: {destination: out.csv}}
`;
const files = {
  "flow.yaml": flow,
  "nodes/numbers.sql": `-- @param floor: number
-- @output rows
SELECT range AS n, TIMESTAMP '2025-03-01 08:00' + INTERVAL (n) HOUR AS seen FROM range({{ floor }}, 30);`,
  "nodes/checked.sql": `-- @input source
-- @output rows
FROM {{ source }};
-- @test large: warning
FROM {{ rows }} WHERE n < 10;
-- @test natural
FROM {{ rows }} WHERE n < 0;`,
};

test("tests, logs and badges describe the result that is shown", async ({ app, project }) => {
  project.write(files);
  await app.open();
  async function runWith(floor: string, outcome?: string) {
    await app.select("numbers");
    await app.set("Floor", floor);
    await app.runAll(outcome);
    await expect(app.node("numbers")).toContainText(`${30 - Number(floor)} rows`);
    await app.select("checked");
  }

  await app.tab("Tests");
  await runWith("20");
  await expect(app.results).toContainText("2 of 2 passed");
  await runWith("5");
  await expect(app.results).toContainText("5 failing rows");
  await runWith("20");
  await expect(app.results).toContainText("2 of 2 passed · An earlier result, reused");

  await runWith("-1", "Failed");
  await expect(app.results).toContainText("0 of 2 passed");
  await expect(app.node("out")).toContainText("Blockedby checked");
  await app.select("out");
  await app.tab("Log");
  await expect(app.results.getByRole("link", { name: "Download the stale export" })).toBeVisible();
  await expect(app.results).toContainText("the exported file are from an earlier run");
  await app.inspector.getByRole("button", { name: "Go to checked" }).click();
  await expect(app.node("checked")).toHaveClass(/selected/);

  await runWith("20");
  await expect(app.node("checked")).toContainText("Valid");
  await expect(app.results).toContainText("Cached");
  await expect(app.results).not.toContainText("Failed");

  await app.select("out");
  const download = app.results.getByRole("link", { name: "Download exported data" });
  await expect(download).toBeVisible();
  rmSync(join(project.folder, "exports/dev/out.csv"));
  await download.click();
  await expect(app.toasts).toContainText("The exported file is gone");
});

test("Diff offers the other environments, and names no command", async ({ app, page, project }) => {
  project.write(files);
  const link = await project.serve([project.folder, "--env", "prod"]);
  app.origins.add(new URL(link).origin);
  await page.goto(link);
  await app.select("numbers");
  await app.tab("Diff");
  const choices = app.results.getByLabel("Compare with").getByRole("option");
  await expect(choices).toHaveText(["Against the previous result", "Against dev"]);
  await expect(app.results).toContainText("Run the node to compute it.");
});

test("a date in a filter finds all of that day's timestamps", async ({ app, page, project }) => {
  project.write(files);
  project.weir("run", "--keep", "all");
  await app.open();
  await app.select("numbers");
  await app.results.getByRole("button", { name: "Filter", exact: true }).click();
  await app.results.getByLabel("Column", { exact: true }).selectOption("seen");
  await app.results.getByLabel("Operator").selectOption("=");
  await app.results.getByLabel("Value").fill("2025-03-01");
  await page.keyboard.press("Enter");
  await expect(app.results).toContainText("11 of 25 rows");
});

test("results follow a rename, and do not pass to a new node", async ({ app, page, project }) => {
  project.write({ "flow.yaml": "nodes:\n  - id: first\n", "nodes/first.sql": "SELECT 7 AS n" });
  project.weir("run", "--keep", "all");
  await app.open();
  await app.select("first");
  await app.button("Node actions").click();
  await app.menuItem("Rename…");
  await app.dialog.getByLabel("Name").fill("filter");
  await app.button("Rename").click();
  await expect(app.node("filter")).toContainText("Valid");
  await expect(app.row(1).last()).toHaveText("7");

  await app.select("filter");
  await page.keyboard.press("Delete");
  await expect(app.nodes).toHaveCount(0);
  await app.add("Filter");
  await expect(app.results).toContainText("No result yet");
  for (const id of ["filter_2", "", "filter"]) {
    await expect(id ? app.node(id) : app.nodes).toHaveCount(id ? 1 : 0);
    await app.button("Undo").click();
  }
  await expect(app.node("first")).toContainText("Valid");
});

test("a new environment that the flow does not allow is refused", async ({ app, project }) => {
  project.write({ "flow.yaml": "environments: [dev]\nnodes: []\n" });
  await app.open();
  await app.button("Environment: dev").click();
  await app.menuItem("New environment…");
  await app.dialog.getByLabel("Name").fill("staging");
  await app.button("Create").click();
  await expect(app.dialog).toContainText("allows only the environments that flow.yaml lists");
});
