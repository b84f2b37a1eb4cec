import { expect, test } from "./fixtures";

const flow = `variables:
  least: 3
nodes:
  - id: numbers
  - id: chosen
    template: filter
    in:
      source: numbers # all of them
    params: {condition: n > 0}
  - {id: out, template: export_csv, in: {source: chosen}, params: {destination: out.csv}}
`;
const files = { "flow.yaml": flow, "nodes/numbers.sql": "SELECT range AS n FROM range(5)" };

test("a run and a reload first save what is typed", async ({ app, page, project }) => {
  project.write(files);
  await app.open();
  await app.select("chosen");
  await app.field("Condition").fill("n > 3");
  await page.keyboard.press("Control+Shift+Enter");
  await expect(page.getByRole("status", { name: "Run" })).toContainText("Succeeded");
  expect(project.read("exports/dev/out.csv")).toBe("n\n4\n");

  await app.field("Condition").click();
  await app.field("Condition").fill("n > 2");
  await page.reload();
  await app.select("chosen");
  await expect(app.field("Condition")).toHaveValue("n > 2");

  await app.field("Condition").fill("n > 1");
  project.write({ "flow.yaml": flow.replace("n > 0}", "n > 0}\n    label: Theirs") });
  await expect(app.field("Label")).toHaveValue("Theirs");
  await page.keyboard.press("Control+Shift+Enter");
  await expect(app.toasts).toContainText("A setting is not saved, so nothing ran.");
});

test("the second click of a double click does not cancel the run", async ({
  app,
  page,
  project,
}) => {
  const endless = "SELECT sum(hash(range)) AS n FROM range(100000000000000)";
  project.write({ ...files, "nodes/numbers.sql": endless });
  await app.open();
  const cancels: string[] = [];
  page.on("request", (request) => request.method() === "DELETE" && cancels.push(request.url()));
  await app.button("Run all").click();
  await app.button("Cancel run").dispatchEvent("click", { detail: 2 });
  await app.button("Cancel run").click();
  await expect(page.getByRole("status", { name: "Run" })).toContainText("Cancelled");
  expect(cancels).toHaveLength(1);
});

test("a node that is chosen while a rename loads stays selected", async ({
  app,
  page,
  project,
}) => {
  project.write(files);
  await app.open();
  await app.select("chosen");
  await app.button("Node actions").click();
  await app.menuItem("Rename…");
  await app.dialog.getByLabel("Name").fill("few");
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route(/\/api\/flow(\?|$)/, (route) => held.then(() => route.continue()));
  await page.keyboard.press("Enter");
  await app.select("numbers");
  release();
  await expect(app.node("few")).toBeVisible();
  await expect(app.button("Undo")).toBeEnabled();
  await app.editCode();
  await expect(app.code).toContainText("range(5)");
  await expect(app.node("numbers")).toHaveClass(/selected/);
});

test("comments, SQL and variables are not lost to an edit", async ({ app, page, project }) => {
  project.write(files);
  await app.open();
  await app.select("chosen");
  await app.field("source").selectOption({ index: 0 });
  await expect(app.wires).toHaveCount(1);
  expect(project.read("flow.yaml")).toContain("# all of them");

  await app.select("numbers");
  await app.button("Node actions").click();
  await app.menuItem("Link to a template…");
  await app.dialog.getByLabel("Name").fill("filter");
  await app.button("Link").click();
  await expect(app.dialog).toContainText("There is already a template named filter");
  expect(project.has("nodes/numbers.sql")).toBe(true);
  await app.button("Replace its SQL").click();
  await expect(app.dialog).toBeHidden();
  expect(project.has("nodes/numbers.sql")).toBe(false);

  app.refusals.add(400);
  await app.button("Project settings").click();
  await page.getByLabel("Default").fill("12,5");
  await app.button("Save").click();
  await expect(app.dialog).toContainText("variable 'least' takes a number");
  expect(project.read("flow.yaml")).toContain("least: 3");

  await page.getByLabel("Default").fill("12.5");
  await app.button("New variable").click();
  await expect(app.dialog).toContainText("What you typed here is not saved yet");
  const described = "least: {default: 3, description: The smallest}";
  project.write({ "flow.yaml": project.read("flow.yaml").replace("least: 3", described) });
  await expect(app.dialog.getByLabel("Description")).toHaveValue("The smallest");
  await app.button("Save").click();
  await expect.poll(() => project.read("flow.yaml")).toMatch(/default: 12.5.*The smallest/s);
});

test("nodes are copied, pasted and duplicated, each in one step", async ({
  app,
  page,
  project,
}) => {
  project.write(files);
  await app.open();
  await app.select("numbers");
  await app
    .node("chosen")
    .locator(".card-title")
    .click({ modifiers: ["Control"] });
  await expect(app.inspector).toContainText("2 nodes selected");
  await page.keyboard.press("Control+c");
  await page.keyboard.press("Control+v");
  await expect(app.node("chosen_2")).toHaveClass(/selected/);
  await expect(page.getByLabel(/^From numbers_2\.\w+ to chosen_2\.source$/)).toBeAttached();
  expect(project.read("nodes/numbers_2.sql")).toBe(files["nodes/numbers.sql"]);
  await page.keyboard.press("Control+d");
  await expect(app.node("chosen_3")).toHaveClass(/selected/);
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await expect(app.nodes).toHaveCount(3);
  expect(project.read("flow.yaml")).toBe(flow);

  await app.button("Fit to view").click();
  await app.node("chosen").click({ button: "right" });
  await app.menuItem("Duplicate");
  await expect(page.getByLabel(/^From numbers\.\w+ to chosen_2\.source$/)).toBeAttached();
  await page.locator(".react-flow__pane").click({ button: "right", position: { x: 60, y: 20 } });
  await expect(page.getByRole("menuitem", { name: "Duplicate" })).toBeDisabled();
  await app.menuItem("Paste");
  await expect(app.nodes).toHaveCount(6);
});

test("a misspelt column has a quick fix", async ({ app, page, project }) => {
  project.write({
    "flow.yaml": "nodes: [{id: a}, {id: b, in: {t: a}}]\n",
    "nodes/a.sql": "SELECT 1 AS amount",
    "nodes/b.sql": "SELECT amuont FROM t",
  });
  await app.open();
  await app.editCode("b");
  await expect(app.editor.locator(".squiggly-error")).toBeVisible();
  await page.keyboard.press("F8");
  await page.keyboard.press("Control+.");
  await expect(page.getByText("Change to amount")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect.poll(() => project.read("nodes/b.sql")).toBe("SELECT amount FROM t");
});
