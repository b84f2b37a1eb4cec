import { expect, inspect, test } from "./fixtures";

test("a script asks before it takes a datasource over, or gives one up", async ({ team }) => {
  const old = await team.addScript("Work", "Old", "SELECT 1 AS n", "totals");
  const { datasource } = await team.run(old);
  const app = await team.open(
    "admin",
    `/scripts/${await team.addScript("Work", "New", "SELECT 2 AS n")}`,
  );
  await app.input("Name").fill("Totals");
  await expect(app.status("Writer")).toContainText("come from the script Old");
  await app.button("Save").click();
  await expect(app.dialog).toContainText("Take over totals?");
  await inspect(app.page, "script-takeover", ".dialog");
  await app.submit("Cancel");
  await expect(app.status("Save state")).toHaveText("Unsaved changes");
  await app.button("Save").click();
  await app.submit("Take it over");
  await app.button("Refresh now").click();
  await expect(app.status("Last write")).toContainText("Written");
  await expect(app.status("Writer")).toHaveCount(0);

  await app.tab("Versions");
  await app.button("View version 1").click();
  await app.button("Restore").click();
  await expect(app.input("Datasource to write").locator("option")).toHaveText([
    "Totals, as now",
    "None, as in version 1",
  ]);
  await app.submit("Restore");
  await expect(app.button("Back to the script")).toHaveCount(0);
  await app.tab("Data");
  await expect(app.input("Name")).toHaveValue("Totals");

  await app.goTo(`/datasources/${datasource}`);
  await expect(app.side.getByRole("link", { name: "New" })).toBeVisible();
  await expect(app.side).not.toContainText("Old");

  await app.goTo(`/scripts/${old}`);
  await expect(app.status("Writer")).toContainText("come from the script New");
  await app.button("Refresh now").click();
  await app.submit("Take it over");
  await expect(app.status("Writer")).toHaveCount(0);
});
