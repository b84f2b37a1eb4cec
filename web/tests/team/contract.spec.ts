import { expect, inspect, test } from "./fixtures";

test("every kind of rule is written, checked, and held against an upload", async ({ team }) => {
  const csv = "id,n,kind,seen,owner_id\n1,5,cat,2020-01-01,7\n2,6,dog,2020-01-02,8\n";
  const app = await team.open("admin", `/datasources/${await team.upload("Work", "pets", csv)}`);
  await app.tab("Chart");
  await expect(app.page.getByRole("img", { name: "Sum of n for each kind" })).toBeVisible();

  async function add(kind: string, fields: Record<string, string> = {}) {
    await app.button("Add a rule").click();
    await app.menuItem(kind);
    const rule = app.page.getByRole("group", { name: kind });
    await expect(rule.locator(":focus")).toHaveCount(1);
    for (const [label, text] of Object.entries(fields)) await rule.getByLabel(label).fill(text);
    return rule;
  }
  await app.tab("Contract");
  await (await add("Columns and types")).getByText("5 columns").click();
  await app.input("Allow other columns").uncheck();
  await app.page.getByText("5 columns, and no others").click();
  await add("Not null");
  await (await add("Unique")).getByLabel("Add a column").selectOption("kind");
  await add("Accepted values", { "Add a value": "cat" });
  await app.page.keyboard.press("Enter");
  await app.page.keyboard.type("dog");
  await (await add("Range", { Minimum: "1", Maximum: "5" })).getByLabel("Column").selectOption("n");
  await add("Pattern", { Pattern: "[a-z]+" });
  await add("Row count", { Maximum: "10" });
  await (await add("Freshness", { Hours: "2" })).getByLabel("Severity").selectOption("Warning");
  await add("SQL expression");
  app.refusals.add(400).add(422);
  await app.button("Save").click();
  await expect(app.page.getByRole("alert")).toContainText("rule 9");
  await app.input("Expression").fill("owner_id >");
  await app.button("Save").click();
  await expect(app.page.getByRole("alert")).toContainText("rule 9, 'owner_id >', can never hold");
  await app.input("Expression").fill("owner_id > id");

  await app.button("Check now").click();
  await expect(app.status("Check")).toContainText("1 error and 1 warning");
  await expect(app.input("Holds")).toHaveCount(7);
  await expect(app.page.getByRole("table", { name: "n is from 1 to 5" })).toContainText("dog");
  await inspect(app.page, "contract");
  await app.tab("Rows");
  await app.tab("Contract");
  await app.page.getByRole("group", { name: "Range" }).getByLabel("Maximum").fill("");
  await expect(app.status("Check")).toBeEmpty();
  await app.page.keyboard.press("Control+s");
  await expect(app.status("Save state")).toHaveText("9 rules in force");
  await app.tab("Rows");

  async function choose(text: string) {
    await app.button("Replace the file…").click();
    await app.choose(text);
    await expect(app.region("Preview")).toContainText("2 rows");
  }
  const findings = app.region("Contract findings");
  await choose(csv.replace("cat", "emu"));
  await app.fill("Replace");
  await expect(app.dialog.getByRole("alert")).toContainText("contract");
  await app.submit("Cancel");
  await expect(findings).toContainText("broke 1 rule of the contract. The old data was kept.");
  await expect(findings.getByRole("table", { name: "one of cat, dog" })).toContainText("emu");
  await expect(app.row(1).nth(2)).toHaveText("cat");

  await choose(csv.replace("cat", "dog"));
  await app.submit("Replace");
  await expect(app.row(1).nth(2)).toHaveText("dog");
  await expect(findings).toContainText("1 warning");
  await app.button("Show the rules").click();
  await expect(findings).toContainText("the newest seen is at most 2 hours old");
});
