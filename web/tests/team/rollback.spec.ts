import { expect, inspect, test } from "./fixtures";

test("an extract accepts drift and rolls back, and its datasource follows", async ({ team }) => {
  const id = await team.addExtract("Work", "Nightly", await team.addConnection("Work", "shop"));
  await team.run(id);
  const items = await team.addDatasource("Work", "items", {
    kind: "extract",
    item: id,
    table: "items",
  });
  team.database(`ALTER TABLE "Shop items" ADD COLUMN note TEXT DEFAULT 'new'`);
  const app = await team.open("admin", `/extracts/${id}`);
  async function choose(way: string) {
    await app.button("Other ways to refresh").click();
    await app.menuItem(way);
  }
  await app.button("Refresh").click();
  await expect(app.region("Reports")).toContainText("Refresh and accept drift");
  await expect(app.region("Reports")).not.toContainText("--");
  await choose("Refresh and accept drift");
  await expect(app.status("Run")).toContainText("Succeeded");
  const reader = await team.open("admin", `/datasources/${items}`);
  await expect(reader.row(1)).toHaveText(["1", "2.5", "new"]);

  await choose("Roll back…");
  await expect(app.input("Generation to publish")).toContainText("3 rows");
  await inspect(app.page, "extract-rollback", ".dialog");
  await app.submit("Roll back");
  await expect(app.region("Reports")).toContainText("rolled back to generation");
  await expect(app.status("Run")).toHaveText("Succeeded");
  await reader.page.reload();
  await expect(reader.row(1)).toHaveText(["1", "2.5"]);
});

test("Refresh now on an extract's datasource reads the database", async ({ team }) => {
  const item = await team.addExtract("Work", "Nightly", await team.addConnection("Work", "shop"));
  await team.run(item);
  const id = await team.addDatasource("Work", "items", { kind: "extract", item, table: "items" });
  team.database(`INSERT INTO "Shop items" VALUES (4, 7.5)`);
  const app = await team.open("admin", `/datasources/${id}`);
  await app.button("Refresh now").click();
  await expect(app.row(4)).toHaveText(["4", "7.5"]);
});
