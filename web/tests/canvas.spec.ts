import { expect, test } from "./fixtures";

test("edits keep a hand-written flow's comments, and undo brings back its bytes", async ({
  app,
  page,
  project,
}) => {
  await app.openExample();
  const original = project.read("flow.yaml");
  const code = project.read("nodes/revenue.sql");

  await app.select("paid");
  await app.set("Label", "Settled");
  await expect(app.node("paid")).toContainText("Settled");
  await app.select("revenue");
  await page.keyboard.press("Delete");
  await expect(app.nodes).toHaveCount(4);
  const edited = project.read("flow.yaml");
  expect(edited.match(/#.*/g)).toEqual(original.match(/#.*/g));
  expect(project.has("nodes/revenue.sql")).toBe(false);

  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await expect(app.node("paid")).toContainText("Paid orders");
  expect(project.read("flow.yaml")).toBe(original);
  expect(project.read("nodes/revenue.sql")).toBe(code);
  await expect(app.button("Undo")).toBeDisabled();

  await app.button("Redo").click();
  await page.keyboard.press("Control+Shift+z");
  await expect(app.nodes).toHaveCount(4);
  expect(project.read("flow.yaml")).toBe(edited);
});

test("a moved node stays, the others do not jump, and wires can be cut", async ({ app, page }) => {
  await app.openExample();
  const place = (id: string) => app.node(id).evaluate((node) => node.style.transform);
  const [paid, revenue] = [await place("paid"), await place("revenue")];
  await app.node("paid").focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Shift+ArrowUp");
  await expect(app.button("Undo")).toBeEnabled();
  const moved = await place("paid");
  expect(moved).not.toBe(paid);
  await page.reload();
  expect([await place("paid"), await place("revenue")]).toEqual([moved, revenue]);

  await app
    .node("revenue")
    .dragTo(page.locator(".canvas-frame"), { targetPosition: { x: 500, y: 380 }, steps: 4 });
  await expect(app.button("Undo")).toBeEnabled();
  expect(await place("revenue")).not.toBe(revenue);

  await app.button("Arrange automatically").click();
  await expect.poll(() => place("paid")).toBe(paid);

  await page.getByLabel("From revenue.default to report.source").dispatchEvent("click");
  await page.locator(".canvas-frame").press("Delete");
  await expect(app.wires).toHaveCount(3);
  await expect(app.node("report")).toContainText("Invalid");

  await app.palette.getByLabel("Search nodes").fill("sort");
  await app.palette
    .getByRole("button", { name: "Sort" })
    .dragTo(page.locator(".canvas-frame"), { targetPosition: { x: 400, y: 60 } });
  await expect(app.nodes).toHaveCount(6);
  await expect(app.inspector.getByRole("heading", { name: "Sort" })).toBeVisible();

  await app.button("Undo").click();
  await expect(app.nodes).toHaveCount(5);
  await app.editCode("paid");
});

test("outside edits appear live, and a conflicting edit is refused", async ({
  app,
  page,
  project,
}) => {
  await app.openExample({ run: true });
  await app.select("report");
  const original = project.read("flow.yaml");
  project.write({ "nodes/revenue.sql": "SELECT 1 AS revenue FROM orders, customers" });
  await expect(app.node("revenue")).toContainText("Stale");
  project.write({
    "flow.yaml": original.replace("id: report", "id: summary\n    source: nodes/report.sql"),
  });
  await expect(app.node("summary")).toBeVisible();

  // The file changes after the edit has left the page and before the server has it.
  app.refusals.add(409);
  const theirs = `${original}\n  - {id: theirs, template: sample, in: {source: paid}}\n`;
  await page.route("**/api/flow/edits*", (route) => {
    project.write({ "flow.yaml": theirs });
    return route.continue();
  });
  await app.select("paid");
  await app.set("Label", "Mine");
  await expect(app.toasts).toContainText("changed elsewhere");
  await expect(app.node("theirs")).toBeAttached();
  expect(project.read("flow.yaml")).toBe(theirs);

  app.refusals.add(400); // The inspector may still ask about the selected node.
  project.write({ "flow.yaml": "nodes: [" });
  await expect(page.getByRole("region", { name: "Canvas" }).getByRole("alert")).toContainText(
    "flow.yaml",
  );
});

test("a selection becomes a component, which opens and can be edited", async ({
  app,
  page,
  project,
}) => {
  await app.openExample();
  await app.select("paid");
  await app.node("revenue").click({ modifiers: ["Control"] });
  await app.button("Make component").click();
  await app.dialog.getByLabel("Name").fill("sales");
  await page.keyboard.press("Enter");
  await expect(app.nodes).toHaveCount(4);
  await app.runAll();
  await expect(app.row(1).first()).not.toBeEmpty();

  await app.node("sales").dblclick();
  await expect(page.getByRole("navigation", { name: "Breadcrumb" })).toContainText("sales");
  await expect(app.wires).toHaveCount(4);
  await app.field("Add output").selectOption("paid.orders");
  await expect(app.wires).toHaveCount(5);
  await app.select("sales/paid");
  await app.set("Label", "Inside");
  expect(project.read("components/sales.yaml")).toContain("Inside");

  await app.button("Flow").click();
  await expect(app.node("sales").locator(".source .card-port")).toHaveCount(2);
  await expect(app.palette.getByRole("button", { name: "sales" })).toBeAttached();
});

test("a run can be cancelled, and a preview waits for it", async ({ app, page, project }) => {
  project.write({
    "flow.yaml": "nodes:\n  - id: quick\n  - id: slow\n",
    "nodes/quick.sql": "SELECT 42 AS answer",
    "nodes/slow.sql": "SELECT sum(hash(range)) AS total FROM range(1000000000000)",
  });
  await app.open();
  await app.select("quick");
  await page.keyboard.press("Control+Shift+Enter");
  await expect(app.node("slow")).toContainText("Running");
  await page.keyboard.press("Control+Enter");
  await expect(app.results).toContainText("Waiting for the run");
  await app.button("Cancel run").click();
  await expect(page.getByRole("status", { name: "Run" })).toContainText("Cancelled");
  await expect(app.node("slow")).toContainText("Not run");
  await expect(app.row(1)).toHaveText(["42"]);
});

test("each environment and branch has its own state", async ({ app, page, project }) => {
  project.writeShop();
  project.git("init", "-b", "main");
  project.git("add", ".");
  project.git("commit", "-m", "Start");
  project.weir("run", "--keep", "all");
  await app.open();
  await expect(app.node("paid")).toContainText("Valid");

  await app.button("Environment: dev").click();
  await app.menuItem("prod");
  await expect(app.inspector.getByRole("region", { name: "Variables" })).toContainText("50");
  await expect(app.node("paid")).not.toContainText("Valid");
  await app.runAll();
  await expect(app.node("paid")).toContainText("Valid");

  await app.button("Branch: main").click();
  await app.menuItem("New branch…");
  await app.dialog.getByLabel("Name").fill("trial");
  await page.keyboard.press("Enter");
  await expect(app.button("Branch: trial")).toBeVisible();
  await app.select("paid");
  await app.set("Label", "On trial");
  await page.reload();
  await expect(app.node("paid")).toContainText("On trial");
  await expect(app.button("Environment: prod")).toBeVisible();
  expect(project.read("flow.yaml")).not.toContain("On trial");

  await app.button("Branch: trial").click();
  await app.menuItem("main");
  await expect(app.node("paid")).toContainText("Paid orders");
});

test("a dropped file becomes a node, and replacing a file needs consent", async ({
  app,
  page,
  project,
}) => {
  await app.open();
  async function drop(text: string) {
    const dataTransfer = await page.evaluateHandle((content) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], "sales 2024.csv"));
      return transfer;
    }, text);
    await page
      .locator(".canvas-frame")
      .dispatchEvent("drop", { dataTransfer, clientX: 500, clientY: 150 });
  }
  await drop("n\n1\n");
  await expect(app.field("Path")).toHaveValue("data/sales 2024.csv");
  await drop("n\n2\n");
  await app.button("Cancel").click();
  expect(project.read("data/sales 2024.csv")).toBe("n\n1\n");
  await drop("n\n3\n");
  await app.button("Replace").click();
  await expect(app.nodes).toHaveCount(2);
  expect(project.read("data/sales 2024.csv")).toBe("n\n3\n");
});

test("a node is added, connected and run by keyboard alone", async ({ app, page }) => {
  const { keyboard } = page;
  await app.openExample();
  await keyboard.press("/");
  await keyboard.type("sample");
  await keyboard.press("Enter");
  await expect(app.field("source")).toBeVisible();
  await keyboard.press("i");
  await expect(app.field("source")).toBeFocused();
  await keyboard.press("ArrowDown");
  await expect(app.wires).toHaveCount(5);
  await keyboard.press("Control+Shift+Enter");
  await expect(app.results).toContainText("8 rows");
  await keyboard.press("Shift+Tab");
  await keyboard.press("r");
  await keyboard.press("Enter");
  await expect(app.dialog).toContainText("id, row 1");
});

test("a node of a large flow is found by its name", async ({ app, page, project }) => {
  const chain = Array.from(
    { length: 99 },
    (_, n) => `  - {id: n${n + 1}, template: sample, in: {source: n${n}}}`,
  );
  project.write({
    "flow.yaml": ["nodes:", "  - id: n0", ...chain].join("\n"),
    "nodes/n0.sql": "SELECT 1",
  });
  await app.open();
  await expect(app.node("n0")).toBeInViewport();
  await expect(page.locator(".react-flow__minimap-node")).toHaveCount(100);
  await app.palette.getByLabel("Search nodes").fill("n77");
  await page.keyboard.press("Enter");
  await expect(app.node("n77")).toBeInViewport();
  await expect(app.field("source")).toHaveValue("n76.result");
});
