import { expect, test } from "./fixtures";
import { needR } from "./interpreters";

test("a JavaScript node is added, connected, edited, previewed and run", async ({
  app,
  page,
  project,
}) => {
  const sqlHelp: string[] = [];
  page.on("request", (request) => {
    if (/editor\/(completion|hover|signature)/.test(request.url())) sqlHelp.push(request.url());
  });
  project.write({
    "flow.yaml": "nodes:\n  - id: numbers\n",
    "nodes/numbers.sql": "SELECT 21 AS n",
  });
  project.weir("run", "--keep", "all");
  await app.open();
  const id = await app.add("JavaScript");
  await expect(app.node(id)).toContainText("JavaScript");
  await app.field("Add input").selectOption("numbers.default");
  await expect(app.field("source")).toHaveValue("numbers.default");

  await app.field("Partition by").pressSequentially("so");
  await page.getByRole("option", { name: "source.n" }).click();
  await expect.poll(() => project.read("flow.yaml")).toContain("partition_by: source.n");
  await app.set("Timeout", "60");
  await app.set("Outputs", "doubled");
  await expect(app.node(id)).toContainText("doubled");
  await expect(app.field("Run every time")).toBeChecked();
  await app.field("Run every time").click();
  await expect(app.field("Run every time")).not.toBeChecked();
  await expect.poll(() => project.read("flow.yaml")).toContain("cache: true");
  expect(project.read("flow.yaml")).toContain("timeout: 60");

  await app.editCode();
  await app.replaceCode(`export default ({ source }) => {
  console.log("<b>one</b>\\n  two");
  return { doubled: source.map(({ n }) => ({ twice: n * 2 })) };
};`);
  await page.keyboard.press("Control+Enter");
  await expect(app.row(1)).toContainText(["42"]);
  const printed = app.results.locator("pre");
  await expect(printed).toHaveText(/<b>one<\/b>\n {2}two/);

  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Home");
  await page.keyboard.type("source.missing(); ");
  await expect.poll(() => project.read(`nodes/${id}.js`)).toContain("source.missing(); return");
  await app.runAll("Failed");
  await app.tab("Log");
  await expect(printed).toHaveText(/<b>one<\/b>\n {2}two/);
  await expect(app.results).toContainText("source.missing is not a function");
  await expect(app.results.getByRole("button", { name: "Go to line 3" })).toBeVisible();
  expect(sqlHelp).toEqual([]);
});

test("an R node is added, connected and run", async ({ app, project }) => {
  const rscript = needR();
  project.write({
    "flow.yaml": `interpreters: { r: "${rscript}" }\nnodes:\n  - id: numbers\n`,
    "nodes/numbers.sql": "SELECT 21 AS n",
  });
  await app.open();
  const id = await app.add("R");
  await app.field("Add input").selectOption("numbers.default");
  await expect(app.field("source")).toHaveValue("numbers.default");
  await app.editCode();
  await app.replaceCode("run <- function(source) data.frame(twice = source$n * 2L)");
  await expect.poll(() => project.read(`nodes/${id}.R`)).toContain("twice");
  await app.runAll();
  await expect(app.row(1)).toContainText(["42"]);
});
