import { expect, test } from "./fixtures";
import { inspect } from "./inspect";

test("Resume reuses what the failed run read from a database", async ({ app, page, project }) => {
  project.database("CREATE TABLE items (name TEXT); INSERT INTO items VALUES ('old')");
  project.write({
    "connections.yaml": "shop: {type: sqlite, path: shop.sqlite}",
    "flow.yaml": `nodes:
  - {id: items, template: load_table, params: {connection: shop, table: items}}
  - {id: kept, template: filter, in: {source: items}, params: {condition: "error(name)"}}
`,
  });
  await app.open();
  await app.runAll("Failed");

  project.database("UPDATE items SET name = 'new'");
  await app.select("kept");
  await app.set("Condition", "name <> ''");
  await app.button("Node actions").click();
  await expect(page.getByRole("menuitem", { name: "Resume" })).toContainText("from databases");
  await inspect(page, "resume");
  await app.menuItem("Resume");
  await expect(app.row(1)).toHaveText(["old"]);

  await app.runAll();
  await expect(app.row(1)).toHaveText(["new"]);
});
