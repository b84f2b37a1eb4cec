import { type App, expect, test } from "./fixtures";
import { inspect } from "./inspect";

const paid = `-- @column id: unique "The number on the invoice"
-- @column customer_id: references(customers.id)
SELECT id, customer_id, amount FROM orders WHERE status = 'paid'
`;
const folder = {
  "data/orders.csv": "id,customer_id,status,amount\n1,1,paid,1250\n2,2,open,40\n3,2,paid,300\n",
  "data/customers.csv": "id,region\n1,North\n2,South\n",
  "seeds/rates.csv": "rate\n2\n",
  "models/paid.sql": paid,
  "models/large.sql": "SELECT id, amount FROM paid WHERE amount > 1000\n",
};

async function openFolder(app: App, files: Record<string, string> = {}) {
  app.project.write({ ...folder, ...files });
  await app.open();
}

const wire = (app: App, from: string, to: string) =>
  app.page.locator(`.react-flow__edge[aria-label^="From ${from}.default to ${to}."]`);

test("the canvas follows a folder's SQL, and its edits can be undone", async ({ app, project }) => {
  await openFolder(app);
  await expect(app.nodes).toHaveCount(4);
  await expect(wire(app, "paid", "large").locator("title")).toContainText("its code names it");
  await expect(app.wires.locator("title").getByText("A rule of paid")).toContainText("customers");

  await app.editCode("large");
  await app.replaceCode("SELECT id, amount * rate AS amount FROM paid, rates");
  await expect(wire(app, "rates", "large")).toHaveClass(/inferred/);
  await app.replaceCode("SELECT id FROM paid");
  await expect(app.node("rates")).toHaveCount(0);
  await app.button("Close editor").click();

  await expect(app.field("paid").getByRole("option", { name: "Not connected" })).toHaveCount(0);
  await app.field("paid").selectOption("orders.default");
  await expect(wire(app, "orders", "large")).not.toHaveClass(/inferred/);
  expect(project.read("flow.yaml")).toContain("paid: orders");
  await app.button("Undo").click();
  await expect(wire(app, "paid", "large")).toHaveClass(/inferred/);
  expect(project.has("flow.yaml")).toBe(false);

  await app.select("paid");
  await app.button("Node actions").click();
  await app.menuItem("Rename…");
  await app.dialog.getByLabel("Name").fill("settled");
  await app.page.keyboard.press("Enter");
  await app.editCode("large");
  await expect(app.code).toContainText("FROM settled");
  await app.button("Undo").click();
  await expect(app.code).not.toContainText("settled");
  await app.button("Redo").click();
  await app.select("settled");
  await expect(app.editor).toContainText("models/settled.sql");
  await app.button("Undo").click();
  await expect(app.editor).toContainText("models/paid.sql");
  await app.button("Close editor").click();

  await app.select("large");
  await app.page.keyboard.press("Control+d");
  await expect(app.page.locator('[aria-label^="From paid.default"]')).toHaveCount(2);
  await expect(app.node("large")).not.toHaveClass(/selected/);
  await app.select("large");
  await app.page.keyboard.press("Control+a");
  await app.page.keyboard.press("Delete");
  await expect(app.nodes).toHaveCount(0);
  expect(project.has("models/large.sql")).toBe(false);
  await app.button("Undo").click();
  await expect(wire(app, "paid", "large")).toHaveCount(1);
  await app.add("SQL");
  await app.button("Project settings").click();
  await app.tab("Discovery");
  await app.dialog.getByRole("checkbox", { checked: true }).click();
  await expect(app.dialog.getByRole("checkbox")).not.toBeChecked();
  expect(project.read("flow.yaml")).toContain("id: large");
});

test("descriptions and rules are written into the node's SQL", async ({ app, page, project }) => {
  const large = `-- @column gone: "Left over"\n${folder["models/large.sql"]}`;
  await openFolder(app, { "models/large.sql": large });
  await app.select("large");
  await app.set("Tags", "old");
  await app.set("Tags", "");
  await expect(app.field("Tags")).toHaveValue("");
  expect(project.read("models/large.sql")).toBe(large);
  await app.set("Tags", "finance, daily");
  await app.tab("Columns and rules");
  const id = app.inspector.getByRole("listitem", { name: "id", exact: true });
  await expect(id).toContainText("The number on the invoice · inherited from paid.id");
  await app.button("Add a rule to id").click();
  await app.dialog.getByLabel("The column").selectOption("references");
  await app.dialog.getByLabel("Node").selectOption("orders");
  await app.dialog.getByLabel("Column", { exact: true }).fill("id");
  await app.button("Add").click();
  await app.button("Add a rule to amount").click();
  await app.dialog.getByLabel("The column").selectOption("range");
  await app.dialog.getByLabel("At least").fill("9");
  await app.dialog.getByLabel("At most").fill("5");
  app.refusals.add(400);
  await app.button("Add").click();
  await expect(app.dialog).toContainText("can never hold");
  await app.dialog.getByLabel("At most").fill("500");
  await app.dialog.getByLabel("Only warn").check();
  await inspect(page, "rule", ".dialog");
  await app.button("Add").click();
  await expect(app.button("range(9..500): warning")).toBeVisible();
  await inspect(page, "column-rules");
  await app.button("Remove the notes on gone").click();

  // One click both leaves the field and removes a rule.
  await app.field("Description of amount").fill("In euros");
  await app.button("Remove range(9..500): warning").click();
  await expect(app.button("range(9..500): warning")).toHaveCount(0);

  // The editor is opened while the description is still on its way into the file.
  await app.tab("Settings");
  await page.route("**/api/flow/edits*", (route) => setTimeout(() => route.continue(), 700));
  await app.field("Description").fill("Large orders");
  await app.editCode();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("ORDER BY id");
  await expect
    .poll(() => project.read("models/large.sql").split("\n").sort())
    .toEqual([
      '-- @column amount: "In euros"',
      "-- @column id: references(orders.id)",
      "-- @description Large orders",
      "-- @tags finance, daily",
      "ORDER BY id",
      "SELECT id, amount FROM paid WHERE amount > 1000",
    ]);
  await app.runAll();
  await expect(app.results.getByTitle("In euros")).toContainText("amount");
  await expect(app.results.getByTitle("The number on the invoice")).toContainText("id");
  await inspect(page, "folder");
});

test("a node is repeated for a list, and each member has its results", async ({ app, project }) => {
  await openFolder(app, {
    "models/local.sql": `-- @input customers
-- @param region: text
-- @output result
SELECT region, id FROM {{ customers }} WHERE region = {{ region }};`,
    "components/one.yaml":
      "nodes: [{id: inner, template: sample, in: {source: large}}]\ninputs: [large]\noutputs: {result: inner}",
    "flow.yaml": `discover: true
nodes:
  - {id: book, template: export_xlsx, in: {source: large}, params: {destination: large.xlsx}}
  - {id: use, component: one, for_each: {n: [a, b]}}
`,
  });
  await app.select("local");
  await app.button("Repeat for a list…").click();
  await app.dialog.getByLabel("Name").fill("firm");
  await app.dialog.getByLabel("Values").fill("North");
  await app.button("Add").click();
  await app.set("Region", "{{ each.firm }}");
  await app.set("Values of firm", "North, South");
  await expect(app.node("local")).toContainText("×2");

  await app.select("book");
  await app.field("Formats").click();
  await app.inspector.getByRole("option", { name: "amount" }).click();
  await app.field("Format of amount").click();
  await app.inspector.getByRole("option", { name: "#,##0.00 1,234.50", exact: true }).click();
  await expect.poll(() => project.read("flow.yaml")).toMatch(/amount: ["']#,##0\.00["']/);
  await inspect(app.page, "formats", ".side-panel");
  await app.runAll();

  await app.select("use");
  await app.field("Member").selectOption("b");
  await app.button("Open component").click();
  await expect(app.node("use/b/inner")).toContainText("Valid");
  const breadcrumb = app.page.getByRole("navigation", { name: "Breadcrumb" });
  await expect(breadcrumb.getByRole("button")).toHaveText(["Flow"]);
  await app.button("Flow").click();

  await app.select("local");
  await expect(app.row(1)).toHaveText(["North", "1"]);
  await app.results.getByLabel("Member").selectOption("South");
  await expect(app.row(1)).toHaveText(["South", "2"]);
  await inspect(app.page, "members");
  await app.editCode();
  await app.page.keyboard.press("Control+Enter");
  await expect(app.results).toContainText("Nothing is kept");
  await expect(app.row(1)).toHaveText(["South", "2"]);
  await app.tab("Log");
  await expect(app.results).toContainText("'South'");
});

test("a macro is made in the settings, and names lead to their definitions", async ({
  app,
  page,
  project,
}) => {
  await openFolder(app, { "models/large.sql": "SELECT euros(amount) AS total FROM paid" });
  await app.button("Project settings").click();
  await app.tab("Macros");
  await app.dialog.getByLabel("File name").fill("money");
  await app.button("Create").click();
  await app.replaceCode("SELECT 1;");
  await expect(app.dialog.getByRole("button", { name: "money.sql" })).toContainText("1 problem");
  await inspect(page, "macros", ".dialog");
  await app.replaceCode("CREATE MACRO euros(cents) AS cents / 100;");
  await expect(app.dialog.getByRole("button", { name: "money.sql" })).toHaveText("money.sql");
  await page.keyboard.press("Escape");
  await expect(app.dialog.locator(".file-bar")).toBeFocused();
  await page.keyboard.press("Escape");

  await app.editCode("large");
  for (let step = 0; step < 9; step++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("F12");
  await expect(app.dialog).toContainText("CREATE MACRO euros");
  await app.button("Remove this file").click();
  await app.button("Remove").click();
  await expect(app.dialog.getByLabel("File name")).toBeVisible();
  expect(project.has("macros/money.sql")).toBe(false);
  await app.button("Close").click();
  await app.button("Undo").click();
  await expect(app.editor).toContainText("No problems");
  await expect.poll(() => project.has("macros/money.sql")).toBe(true);

  await app.code.getByText("paid").click({ modifiers: ["Control"] });
  await expect(app.node("paid")).toHaveClass(/selected/);
  await expect(app.editor).toContainText("models/paid.sql");
});

test("a result is compared with the last commit of a branch", async ({ app, project }) => {
  project.write({ ...folder, ".gitignore": ".weir\n" });
  project.git("init", "-b", "main");
  project.git("add", ".");
  project.git("commit", "-m", "Start");
  await openFolder(app, { "models/large.sql": "SELECT id, amount FROM paid" });
  await app.runAll();
  await app.select("large");
  await app.tab("Diff");
  await app.results.getByLabel("Compare with").selectOption("git:main");
  await expect(app.results.getByRole("group", { name: "Counts" })).toContainText("1 added");
});
