import { expect, inspect, test } from "./fixtures";

const revenue = `-- What each channel earned in each month, without cancelled orders
SELECT o.channel,
       year(o.ordered_on) * 100 + month(o.ordered_on) AS year_month,
       round(sum(r.quantity * r.unit_price * (1 - r.discount_pct / 100)), 2) AS net_revenue
FROM order_rows r
JOIN orders o ON r.order_id = o.id
WHERE o.status <> 'cancelled'
GROUP BY o.channel, year_month
ORDER BY year_month, net_revenue DESC`;

const summary = /^185 rows in [\d,]+ ms · DuckDB · read: order_rows, orders$/;

test("an editor keeps the revenue as a datasource, and a viewer only reads", async ({ team }) => {
  await team.addUser("erin", { "Private tables": "edit" });
  await team.addUser("vic", { "Private tables": "view" });
  await team.upload("Payroll", "salaries", "name,pay\nAda,1\n");

  const erin = await team.open("erin");
  await erin.explore("Sample", "Private tables");
  await erin.create("SQL script");
  await expect(erin.input("Where the SQL runs").locator(":checked")).toHaveText("Datasources");
  await erin.input("Engine").selectOption({ label: "DuckDB" });
  await erin.replaceCode("SELECT * FROM ");
  await erin.button("order_rows").click();
  await expect(erin.code).toHaveText("SELECT * FROM order_rows");
  await erin.page.keyboard.insertText(" ORDER BY ");
  await erin.button("Columns of order_rows").click();
  await erin.button("quantity").click();
  await expect(erin.code).toContainText("ORDER BY quantity");
  // The answer about the space comes only once the word after it is typed.
  let typed = Promise.resolve();
  await erin.page.route("**/sql/completion", (route) => typed.then(() => route.continue()));
  await (typed = erin.page.keyboard.type(", disc"));
  await expect(erin.suggestions).toContainText("discount_pct");
  await erin.page.keyboard.press("Escape");
  await erin.button("Columns of order_rows").click();

  await erin.replaceCode(revenue);
  await erin.page.keyboard.press("Control+Enter");
  await expect(erin.status("Outcome")).toHaveText(summary);
  await erin.button("Create").click();
  await erin.submit("Create", { Name: "Revenue by channel" });
  await expect(erin.title).toHaveText("Revenue by channel");
  await expect(erin.row(1)).toHaveCount(3);
  await erin.input("Name").fill("revenue_by_channel");
  await expect(erin.input("Folder").locator(":checked")).toHaveText("Sample / Private tables");
  await expect(erin.button("Refresh now")).toBeDisabled();
  await erin.page.keyboard.press("Control+s");
  await erin.button("Refresh now").click();
  await expect(erin.status("Last write")).toHaveText(/^Written .*: 185 rows · by erin$/);
  await expect(erin.button("revenue_by_channel")).toBeVisible();
  await inspect(erin.page, "script");

  await erin.link("Open the datasource").click();
  await erin.button("Actions for revenue_by_channel").click();
  await erin.menuItem("Rename or describe…");
  erin.refusals.add(409);
  await erin.fill("Save", { Name: "revenue" });
  await expect(erin.dialog.getByRole("alert")).toContainText("script");
  await erin.submit("Save", { Name: "revenue_by_channel", Description: "Net, by month" });
  await expect(erin.side).toContainText("Net, by month");

  const vic = await team.open("vic");
  await vic.explore("Sample", "Private tables");
  await expect(vic.items).toContainText("revenue_by_channel");
  await expect(vic.button("New")).toHaveCount(0);
  await vic.items.getByRole("link", { name: "Revenue by channel" }).click();
  await vic.code.click();
  await vic.page.keyboard.type("zzz");
  await vic.page.keyboard.press("Control+Enter");
  await expect(vic.status("Outcome")).toHaveText(summary);
  await expect(vic.code).not.toContainText("zzz");
  await expect(vic.button("Save")).toHaveCount(0);
  await expect(vic.button("Refresh now")).toBeDisabled();
  const { name, text } = await vic.download("CSV");
  expect(name).toBe("Revenue by channel.csv");
  expect(text.trim().split("\n")).toHaveLength(186);

  const id = await team.addScript(
    "Shared tables",
    "Pay",
    "SELECT * FROM salaries\nSELECT * FROM salaryes",
  );
  await vic.goTo(`/scripts/${id}`);
  await expect(vic.side).toContainText("order_rows");
  await expect(vic.button("orders")).toHaveCount(0);
  await expect(vic.side).not.toContainText("salaries");
  [400, 404, 422].forEach((status) => vic.refusals.add(status));
  const errors = [];
  for (const [index, table] of ["salaries", "salaryes"].entries()) {
    await vic.selectLine(index + 1);
    await vic.button("Run selection").click();
    await expect(vic.results.getByRole("alert")).toContainText(table);
    errors.push((await vic.results.getByRole("alert").innerText()).replaceAll(table, "…"));
  }
  expect(errors[0]).toBe(errors[1]);
});

test("a run underlines its error, replaces the last, and can be stopped", async ({ team }) => {
  const markup = "<script>alert(1)</script>";
  const lines = [
    "SELECT sum(hash(a.range + b.range)) FROM range(999999) a, range(999999) b",
    `SELECT range AS n, '${markup}' AS text FROM range(300)`,
    `SELECT 1, "${markup}" FROM products`,
  ];
  const id = await team.addScript("Shared tables", "Trials", lines.join("\n"));
  const app = await team.open("admin", `/scripts/${id}`);
  [400, 409, 422].forEach((status) => app.refusals.add(status));
  async function runLine(number: number) {
    await app.selectLine(number);
    await app.page.keyboard.press("Control+Enter");
  }

  await runLine(1);
  await expect(app.button("Stop")).toBeVisible();
  await runLine(2);
  await expect(app.status("Outcome")).toHaveText(/^First 200 rows .* there are more/);
  await expect(app.row(1)).toHaveText(["0", markup]);
  // An export is of the result that is shown, whatever is selected by then.
  await app.selectLine(3);
  await app.input("Other formats").click();
  expect((await app.download("CSV with exact text")).text).toMatch(/^n,text\r?\n0,/);

  await runLine(3);
  await expect(app.results.getByRole("alert")).toContainText(markup);
  await expect(app.editor.locator(".squiggly-error")).toHaveCount(1);
  await inspect(app.page, "script-error");
  await app.button("Go to line 3").click();
  await app.page.keyboard.type("2");
  await expect(app.code).toContainText('SELECT 1, 2"<script>');
  await expect(app.editor.locator(".squiggly-error")).toHaveCount(0);

  await runLine(1);
  await app.button("CSV").click();
  const discarded = app.page.waitForResponse((r) => r.request().method() === "DELETE");
  await app.button("Cancel export").click();
  expect((await discarded).status()).toBe(204);
  await app.button("Stop").click();
  await expect(app.results).toContainText("The run was stopped");
});

test("an export over the cap says so, and one within it is saved", async ({ stopped: team }) => {
  await team.start(["--export-rows", "10"]);
  const id = await team.addScript(
    "Shared tables",
    "Sums",
    "SELECT * FROM range(11)\nSELECT '=1+1' AS f",
  );
  const app = await team.open("admin", `/scripts/${id}`);
  await app.selectLine(1);
  await app.button("Excel").click();
  await expect(app.toasts).toContainText(/Sums\.xlsx was not exported\..*\b10\b/);
  await app.selectLine(2);
  expect((await app.download("CSV")).text).toContain("'=1+1");
  await expect(app.toasts).toContainText("Exported Sums.csv: 1 row.");
});

test("no text is lost to a conflict, a move or an expired sign-in", async ({ team }) => {
  const id = await team.addScript("Shared tables", "Notes", "SELECT 1 AS first");
  const app = await team.open("admin", `/scripts/${id}`);
  await app.replaceCode("SELECT 2 AS mine");
  await app.page.getByRole("link", { name: "Explore" }).click();
  await expect(app.dialog).toContainText("not saved");
  await app.submit("Cancel");

  app.refusals.add(401).add(409);
  await app.page.context().clearCookies();
  await app.button("Save").click();
  await expect(app.page.getByText("You were signed out")).toBeVisible();
  await app.signIn("admin");
  await expect(app.code).toHaveText("SELECT 2 AS mine");

  await team.saveScript(id, 1, "SELECT 3 AS theirs");
  await app.page.keyboard.press("Control+s");
  await app.button("View theirs").click();
  await expect(app.code).toHaveText("SELECT 3 AS theirs");
  await app.button("Back to the script").click();
  await expect(app.code).toHaveText("SELECT 2 AS mine");
  await app.tab("Versions");
  await inspect(app.page, "script-conflict");
  await app.button("Save mine as the newest").click();
  await expect(app.status("Save state")).toHaveText("Saved as version 3");

  await app.button("View version 1").click();
  await expect(app.code).toHaveText("SELECT 1 AS first");
  await app.button("Restore").click();
  await expect(app.status("Save state")).toHaveText("Saved as version 4");
  await expect(app.code).toHaveText("SELECT 1 AS first");

  await app.replaceCode("SELECT error('no luck') AS never");
  await app.tab("Data");
  await app.input("Name").fill("broken");
  await app.button("Save").click();
  await app.button("Refresh now").click();
  await expect(app.status("Last write")).toHaveText(/^Failed .* by admin.*no luck/s);

  await app.replaceCode("SELECT 5");
  await app.page.getByRole("link", { name: "Explore" }).click();
  await app.submit("Discard and leave");
  await expect(app.title).toHaveText("Workspace");
  await app.explore("Sample", "Shared tables");
});

test("on BigQuery, the list and the suggestions write names in backticks", async ({ stopped }) => {
  // Nothing is run, so nothing connects.
  const engine = { type: "bigquery", url: "bigquery://a/b", endpoint: "http://127.0.0.1:1" };
  stopped.project.write({ "engine.yaml": JSON.stringify({ ...engine, credentials: "{}" }) });
  await stopped.start([`--engine=bigquery=${stopped.project.folder}/engine.yaml`]);
  await stopped.upload("Shared tables", "Old orders", "Net total,hash\n1,a\n");
  const app = await stopped.open("admin");
  await app.explore("Sample", "Shared tables");
  await app.create("Connection");
  app.refusals.add(422); // Its page asks for the tables, and the key is no key.
  await app.input("Name").fill("warehouse");
  await app.input("Type").selectOption("bigquery");
  await app.input("URL").fill(engine.url);
  await app.input("Endpoint").fill(engine.endpoint);
  await expect(app.input("Credentials")).toHaveAttribute("type", "password");
  await app.input("Credentials").fill('{"private_key": "hunter2"}');
  await app.button("Create").click();
  await expect(app.title).toHaveText("warehouse");
  await expect(app.input("URL")).toHaveValue(engine.url);
  await expect(app.input("Credentials")).toHaveValue("••••");

  await app.explore("Sample", "Shared tables");
  await app.create("SQL script");
  await expect(app.button("Old orders")).toHaveAttribute("title", 'Write "Old orders"');
  await app.input("Engine").selectOption({ label: "BigQuery" });
  await expect(app.button("Old orders")).toHaveAttribute("title", "Write `Old orders`");
  await app.replaceCode("SELECT * FROM ");
  await app.button("Old orders").click();
  await app.page.keyboard.insertText(" ORDER BY ");
  await app.button("Columns of Old orders").click();
  await app.button("hash").click();
  await app.page.keyboard.insertText(", Net");
  await app.page.keyboard.press("Control+Space");
  await expect(app.suggestions).toContainText("Net total");
  await app.suggestions.getByText("Net total").first().click();
  await expect(app.code).toHaveText("SELECT * FROM `Old orders` ORDER BY `hash`, `Net total`");
});
