import { expect, test } from "./fixtures";

const head = "-- @input source\n-- @param minimum: number = 0\n-- @output orders\n";

test("Tab accepts a suggestion and Enter does not; the code saves as it is typed", async ({
  app,
  page,
  project,
}) => {
  const { keyboard } = page;
  await app.openExample({ run: true });
  await app.editCode("paid");
  await app.replaceCode(`${head}SELECT '🙂' FROM {{ source }} o WHERE`);
  await keyboard.type(" o.sta");
  await expect(app.suggestions).toContainText("status");
  await keyboard.press("Enter");
  await expect.poll(() => project.read("nodes/paid.sql")).toMatch(/o\.sta\n\s*$/);

  await keyboard.type("o.sta");
  await expect(app.suggestions).toContainText("status");
  await keyboard.press("Tab");
  await keyboard.type(" = round(");
  await expect(page.locator(".parameter-hints-widget")).toContainText("round(");
  await app.editor.getByRole("button", { name: "customer_id" }).click();
  await expect
    .poll(() => project.read("nodes/paid.sql"))
    .toMatch(/o\.status = round\(customer_id\)$/);

  await keyboard.press("F8");
  await expect(app.editor.locator(".marker-widget")).toBeVisible();
  await app.select("report");
  await expect(app.code).toContainText("COPY");
});

test("the editor follows the file, and a conflict is the user's to settle", async ({
  app,
  page,
  project,
}) => {
  await app.openExample();
  await app.editCode("revenue");
  const path = "nodes/revenue.sql";
  project.write({ [path]: "SELECT 1 AS outside" });
  await expect(app.code).toHaveText("SELECT 1 AS outside");

  app.refusals.add(409);
  async function typeDuringOutsideEdit(mine: string, theirs: string) {
    await page.route(
      "**/api/files*",
      (route) => {
        project.write({ [path]: theirs });
        return route.continue();
      },
      { times: 1 },
    );
    await app.replaceCode(mine);
    await expect(app.editor).toContainText("changed elsewhere");
    await expect(app.code).toHaveText(mine);
    expect(project.read(path)).toBe(theirs);
  }

  await typeDuringOutsideEdit("SELECT 2 AS mine", "SELECT 3 AS theirs");
  await app.button("Keep my text").click();
  await expect.poll(() => project.read(path)).toBe("SELECT 2 AS mine");

  await typeDuringOutsideEdit("SELECT 4 AS mine", "SELECT 5 AS theirs");
  await app.button("Use the file").click();
  await expect(app.code).toHaveText("SELECT 5 AS theirs");
  expect(project.read(path)).toBe("SELECT 5 AS theirs");
});

test("unsaved text holds a branch until it is discarded or its node is deleted", async ({
  app,
  page,
  project,
}) => {
  project.writeShop();
  project.git("init", "-b", "main");
  project.git("add", ".");
  project.git("commit", "-m", "Start");
  project.git("branch", "trial");
  await app.open();
  await app.editCode("revenue");
  app.refusals.add(409);
  await page.route("**/api/files*", (route) => {
    project.write({ "nodes/revenue.sql": "SELECT 1 AS theirs" });
    return route.continue();
  });
  await app.replaceCode("SELECT 2 AS mine");
  await expect(app.editor).toContainText("changed elsewhere");

  await app.button("Branch: main").click();
  await app.menuItem("trial");
  await expect(app.dialog).toContainText("nodes/revenue.sql is not saved");
  await app.button("Cancel").click();

  await app.button("Close editor").click();
  await app.button("Node actions").click();
  await app.menuItem("Delete");
  await expect(app.node("revenue")).toHaveCount(0);
  await app.button("Branch: main").click();
  await app.menuItem("trial");
  await expect(app.button("Branch: trial")).toBeVisible();
});

test("a preview follows its rules", async ({ app, page, project }) => {
  project.write({
    "flow.yaml": "nodes:\n  - id: numbers\n  - {id: counted, in: {source: numbers}}\n",
    "nodes/numbers.sql": "SELECT range AS n FROM range(20000)",
    "nodes/counted.sql": `${head}SELECT count(*) FROM {{ source }};\n-- @test never\nSELECT 1;`,
  });
  await app.open();
  await app.editCode("counted");
  await page.keyboard.press("Control+Enter");
  await expect(app.results).toContainText("These inputs have no result");
  await expect(app.results).toContainText("source, from numbers");
  await app.button("Run ancestors").click();
  await expect(app.row(1)).toHaveText(["1000"]);

  for (const [label, count] of [
    ["100 rows", "100"],
    ["10,000 rows", "10000"],
    ["All rows", "20000"],
  ] as const) {
    await app.editor.getByLabel("Rows of each input").selectOption({ label });
    await app.button("Preview").click();
    await expect(app.row(1)).toHaveText([count]);
  }

  project.write({ "nodes/numbers.sql": "SELECT 1 AS n" });
  await expect(app.node("numbers")).toContainText("Stale");
  // The save is held back, so the preview can only have the text from the editor.
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/files*", (route) => held.then(() => route.continue()));
  await app.replaceCode(`${head}SELECT max(n) FROM {{ source }};`);
  await page.keyboard.press("Control+Enter");
  await expect(app.row(1)).toHaveText(["19999"]);
  await expect(app.results).toContainText("reads a stale result of numbers");
  expect(project.read("nodes/counted.sql")).toContain("count(*)");
  release();
  await expect(app.node("counted")).toContainText("Not run");

  await app.replaceCode(`${head}SELECT\nnowhere FROM {{ source }};`);
  await page.keyboard.press("Control+Enter");
  await app.results.getByRole("button", { name: "Go to line 5" }).click();
  await expect(app.editor.locator(".active-line-number")).toHaveText("5");

  await expect(app.node("counted")).toContainText("Broken");
  await app.tab("History");
  await expect(app.results.getByRole("list", { name: "Runs" }).getByRole("button")).toHaveCount(1);
});

test("a node takes a copy of a template, and shares its code as a new one", async ({
  app,
  page,
  project,
}) => {
  await app.openExample();
  const id = await app.add("Filter");
  await app.editCode();
  await expect(app.editor).toContainText("Read-only");
  await app.button("Edit a copy").click();
  await expect(app.editor).toContainText(`nodes/${id}.sql`);
  await app.replaceCode(
    "-- @label Nothing\n-- @input source\n-- @output result\nFROM {{ source }} LIMIT 0;",
  );
  await app.button("Close editor").click();
  await app.button("Node actions").click();
  await app.menuItem("Link to a template…");
  await app.dialog.getByLabel("Name").fill("nothing");
  await page.keyboard.press("Enter");
  await expect(app.palette.getByRole("button", { name: "Nothing" })).toBeAttached();
  expect(project.read("templates/nothing.sql")).toContain("LIMIT 0");

  await app.button("Node actions").click();
  await app.menuItem("Rename…");
  await app.dialog.getByLabel("Name").fill("empty");
  await page.keyboard.press("Enter");
  await expect(app.node("empty")).toHaveClass(/selected/);
});

test("the usual editing commands, hovers and the page's keys work in the editor", async ({
  app,
  page,
  project,
}) => {
  const { keyboard } = page;
  await app.openExample({ run: true });
  await app.editCode("paid");
  // The text still moves while its font and the input columns load.
  await expect(async () => {
    await page.mouse.move(0, 0);
    await app.code.getByText("{{ minimum }}").hover();
    await expect(page.locator(".monaco-hover:visible")).toContainText("var.minimum", {
      timeout: 2000,
    });
  }).toPass({ timeout: 20_000 });

  await app.select("revenue");
  await expect(app.code).toContainText("GROUP BY");
  await app.replaceCode("SELECT 1 AS x\nx");
  for (const key of [
    "Control+d",
    "Control+d",
    "Z",
    "Escape",
    "Control+End",
    "Control+Slash",
    "Alt+ArrowUp",
  ]) {
    await keyboard.press(key);
  }
  await expect.poll(() => project.read("nodes/revenue.sql")).toBe("-- Z\nSELECT 1 AS Z");

  await keyboard.press("Control+h");
  await expect(app.editor.getByRole("textbox", { name: "Replace" })).toBeVisible();
  await keyboard.press("Escape");
  await keyboard.press("F1");
  await expect(app.editor.locator(".quick-input-list")).toContainText("Add Cursor");
  await keyboard.press("Escape");

  await keyboard.press("Control+Shift+Enter");
  await expect(app.node("revenue")).toContainText("1 row");
  await keyboard.press("Control+End");
  await keyboard.press("Escape");
  await expect(app.button("Close editor")).toBeFocused();
});
