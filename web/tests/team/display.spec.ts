import { expect, inspect, test } from "./fixtures";

test("a line break shows, and a chart keeps its labels and its choices", async ({ team }) => {
  const rows = Array.from({ length: 40 }, (_, n) => `"one\ntwo",Department ${n + 10},${n}\n`);
  const id = await team.upload("Work", "staff", `note,department,size\n${rows.join("")}`);
  const app = await team.open("admin", `/datasources/${id}`);
  await expect(app.row(1).first()).toHaveText("one↵two");
  await app.tab("Chart");
  await app.input("Group by").selectOption("department");
  await app.input("Aggregate").selectOption("Maximum");
  const chart = app.page.getByRole("img", { name: "Maximum of size for each department" });
  await expect(chart).toContainText("Department 49");
  await inspect(app.page, "chart-labels");
  await app.tab("Contract");
  await app.tab("Chart");
  await expect(chart).toBeVisible();
});

test("a flow shows the datasource that it names, and saves a workbook with its extension", async ({
  team,
}) => {
  await team.upload("Work", "counts", "n\n1\n");
  const flow = await team.addFiles("flow", "Work", "Report", {
    "flow.yaml": `nodes:
  - {id: one, template: load_datasource, params: {datasource: Work/counts}}
  - {id: out, template: export_xlsx, in: {source: one}, params: {destination: Q1.2024}}`,
  });
  await team.run(flow);
  const app = await team.open("admin", `/flows/${flow}`);
  await app.select("one");
  await expect(app.field("Datasource").locator(":checked")).toHaveText("Work/counts");
  await app.select("out");
  await app.tab("Log");
  expect((await app.download("Download exported data")).name).toBe("Q1.2024.xlsx");
});

test("the audit log is filtered by any part of a name, in any case", async ({ team }) => {
  await team.upload("Work", "Übersicht", "n\n1\n");
  const app = await team.open("admin", "/admin/audit");
  await app.input("Event").fill("Upload");
  await app.input("User").fill("dmi");
  await app.input("Text").fill("übersicht");
  await expect(app.page.getByRole("table", { name: "Events" }).locator("tbody tr")).toHaveText([
    /datasource\.upload.*Übersicht/,
  ]);
});

test("no page scrolls sideways on a phone", async ({ team }) => {
  const script = await team.addScript(
    "Private tables",
    "Revenue by channel and month",
    "FROM orders",
    "copy",
  );
  const app = await team.open("admin", "/admin/groups");
  await app.page.setViewportSize({ width: 375, height: 700 });

  /** A grid and the code editor scroll within themselves. Nothing else may reach past the edge. */
  async function expectToFit(name: string) {
    const overhanging = () =>
      [...document.querySelectorAll("body *:not(.grid *, .monaco-editor *, thead *, .truncate *)")]
        .filter((each) => each.checkVisibility() && each.getBoundingClientRect().right > 376)
        .map((each) => each.cloneNode() as Element)
        .map(({ outerHTML }) => outerHTML);
    await expect.poll(() => app.page.evaluate(overhanging), { message: name }).toEqual([]);
    await inspect(app.page, `phone-${name}`);
  }

  await app.button("New group").click();
  await app.input("admin").check();
  await app.submit("Create", { Name: "Finance" });
  await expect(app.button("Actions for Finance")).toBeVisible();
  await expectToFit("groups");
  await app.tab("Audit log");
  await expect(app.button("group.create")).toBeVisible();
  await expectToFit("audit");
  await app.goTo(`/scripts/${script}`);
  await app.button("Run").click();
  await expect(app.status("Outcome")).toContainText("200 rows");
  await expectToFit("script");
});
