import { inspect } from "../inspect";
import { expect, test } from "./fixtures";

test("a flow's macros and descriptions reach its datasource", async ({ team }) => {
  const id = await team.addFiles("flow", "Work", "Prices", {
    "flow.yaml": "discover: true\nnodes: []\n",
    "models/prices.sql": "SELECT 1 AS id, euros(250) AS price",
  });
  const app = await team.open("admin", `/flows/${id}`);
  await app.button("Flow settings").click();
  await app.tab("Macros");
  await app.dialog.getByLabel("File name").fill("money");
  await app.button("Create").click();
  await app.replaceCode("CREATE MACRO euros(cents) AS cents / 100;");
  await app.button("Close").click();
  await app.select("prices");
  await app.tab("Columns and rules");
  await app.set("Description of price", "In euros, before tax");
  await team.run(id);

  const origin = { kind: "flow", item: id, output: "prices" } as const;
  const datasource = await team.addDatasource("Work", "prices", origin);
  await app.page.goto(`${team.origin}/datasources/${datasource}`);
  await expect(app.page.getByRole("gridcell").last()).toHaveText("2.5");
  await expect(app.page.getByRole("grid").getByTitle("before tax")).toContainText("price");
  await expect(app.page.getByRole("region", { name: "Columns" })).toContainText("before tax");
  await inspect(app.page, "described-datasource", ".right-panel");
});
