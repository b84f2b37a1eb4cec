import { expect, test } from "./fixtures";

test("a runner may backfill a table, and only an editor may roll it back", async ({ team }) => {
  const id = await team.addFiles("flow", "Work", "Daily", {
    "flow.yaml": "nodes: [{id: days, periods: {every: month, from: 2023-11-01, to: 2024-02-01}}]",
    "nodes/days.sql": "SELECT $period_start AS start, random() AS n",
  });
  await team.run(id);
  await team.addUser("ada", { Work: "run" });
  const ada = await team.open("ada", `/flows/${id}`);
  await ada.select("days");
  await ada.tab("Periods");
  await ada.results.getByLabel("From", { exact: true }).fill("2023-12-15");
  await ada.button("Backfill 1 period").click();
  await ada.tab("States");
  await expect(ada.results.getByRole("row", { name: "Current" })).toContainText("Backfill");
  await expect(ada.status("Run")).toContainText("Succeeded");
  for (const name of ["Rebuild…", "Start from a copy…", "Roll back to state 1"]) {
    await expect(ada.button(name)).toBeDisabled();
  }

  const admin = await team.open("admin", `/flows/${id}`);
  await admin.select("days");
  await admin.tab("States");
  await admin.button("Roll back to state 1").click();
  await admin.submit("Roll back");
  await expect(ada.results.getByRole("row", { name: "Current" })).toContainText("Run");
});
