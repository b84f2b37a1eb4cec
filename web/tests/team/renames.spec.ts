import { expect, test } from "./fixtures";

test("a datasource follows its node's rename, whose rows a viewer still cannot see", async ({
  team,
}) => {
  const pay = await team.upload("Private", "pay", "n\n41\n");
  const item = await team.addFiles("flow", "Reports", "Load", {
    "flow.yaml": `nodes:
  - {id: load, template: load_datasource, params: {datasource: ${pay}}}
  - {id: all, in: {t: load}}`,
    "nodes/all.sql": "FROM t",
  });
  const origin = { kind: "flow" as const, item, output: "all" };
  await team.run(item);
  const kept = await team.addDatasource("Reports", "kept", origin);
  await team.addUser("vic", { Reports: "view" });

  const app = await team.open("admin", `/flows/${item}`);
  await app.select("all");
  await app.button("Node actions").click();
  await app.menuItem("Rename…");
  await app.submit("Rename", { Name: "pay" });
  await expect(app.node("pay")).toContainText("Valid");
  await expect(app.row(1)).toHaveText(["41"]);
  expect((await team.run(kept)).error).toBeUndefined();
  await app.button("Undo").click();
  await expect(app.node("all")).toContainText("Valid");
  expect((await team.run(kept)).error).toBeUndefined();

  const vic = await team.open("vic", `/flows/${item}`);
  await vic.select("all");
  for (const id of ["load", "all"]) await expect(vic.node(id)).toContainText("Withheld");
  await expect(vic.results).toContainText("You cannot see these rows");
});

test("an extract follows its connection's rename, and its errors name controls", async ({
  team,
}) => {
  const connection = await team.addConnection("Shop", "shop");
  const extract = await team.addExtract("Shop", "Nightly", connection);
  await team.run(extract);
  const app = await team.open("admin", `/connections/${connection}`);
  await app.button("Actions for shop").click();
  await app.menuItem("Rename or describe…");
  await app.submit("Save", { Name: "store" });

  await app.goTo(`/extracts/${extract}`);
  await expect(app.code).toContainText('source = "store"');
  team.database('ALTER TABLE "Shop items" ADD COLUMN colour TEXT');
  await app.button("Refresh").click();
  await expect(app.status("Run")).toContainText("Failed");
  await expect(app.page.getByRole("main")).toContainText("choose “Refresh and accept drift” once");
});
