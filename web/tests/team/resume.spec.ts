import { expect, test } from "./fixtures";

test("Resume reuses what a team flow's failed run read from a database", async ({ team }) => {
  const connection = await team.addConnection("Work", "shop");
  const flow = await team.addFiles("flow", "Work", "Prices", {
    "flow.yaml": `nodes:
  - {id: items, template: load_table, params: {connection: shop, table: Shop items}}
  - {id: kept, template: filter, in: {source: items}, params: {condition: "error('no luck')"}}
`,
  });
  await team.grantConnection(flow, connection);
  const app = await team.open("admin", `/flows/${flow}`);
  await app.runAll("Failed");

  team.database('UPDATE "Shop items" SET "Unit price" = 7.5');
  await app.select("kept");
  await app.set("Condition", "id = 1");
  await app.button("Node actions").click();
  await app.menuItem("Resume");
  await expect(app.row(1)).toHaveText(["1", "2.5"]);

  await app.runAll();
  await expect(app.row(1)).toHaveText(["1", "7.5"]);
});
