import { expect, inspect, type Member, type Team, test } from "./fixtures";

/** Two browsers on one page. The second is the one that saves late. */
async function both(team: Team, path: string) {
  const [first, late] = [await team.open("admin", path), await team.open("admin", path)];
  late.refusals.add(409);
  return [first, late] as const;
}

async function loadTheirs(app: Member) {
  await expect(app.page.getByRole("alert")).toContainText("Someone else has changed this");
  await app.button("Load their change").click();
  await expect(app.button("Load their change")).toHaveCount(0);
}

test("two people change one contract, one view and one file", async ({ team }) => {
  const id = await team.upload("Work", "pets", "name,age\nRex,3\nTom,5\n");
  const [first, late] = await both(team, `/datasources/${id}`);
  for (const [app, kind] of [
    [first, "Unique"],
    [late, "Not null"],
  ] as const) {
    await app.tab("Contract");
    await app.button("Add a rule").click();
    await app.menuItem(kind);
  }
  await first.button("Save").click();
  await expect(first.status("Save state")).toHaveText("1 rule in force");
  await late.button("Save").click();
  await expect(late.button("Load their change")).toBeVisible();
  await inspect(late.page, "contract-stale");
  await loadTheirs(late);
  await late.button("Save").click();
  await expect(late.status("Save state")).toHaveText("2 rules in force");
  await expect(late.page.locator(".rule-kind")).toHaveText(["Unique", "Not null"]);

  for (const app of [late, first]) {
    await app.tab("Rows");
    await app.button("Replace the file…").click();
  }
  await first.choose("name,age\nAda,1\nBo,2\n");
  await first.submit("Replace");
  await late.choose("name,age\nCy,8\nDee,9\n");
  await late.fill("Replace");
  await loadTheirs(late);
  await late.submit("Replace");
  await expect(late.row(1)).toHaveText(["Cy", "8"]);

  const view = await team.addView("Work", "Some pets", id);
  for (const app of [first, late]) {
    await app.goTo(`/views/${view}`);
    await app.page.getByRole("columnheader").getByText("name").waitFor();
  }
  await first.button("Columns").click();
  await first.menuItem("age");
  await first.page.keyboard.press("Escape");
  const updated = first.page.waitForResponse((r) => r.request().method() === "PUT");
  await first.button("Update view").click();
  await updated;
  for (const order of ["ascending", "descending"]) {
    await late.page.getByRole("columnheader").getByText("name").click();
    await expect(late.page.locator(`[aria-sort=${order}]`)).toBeVisible();
  }
  await late.button("Update view").click();
  await loadTheirs(late);
  await expect(late.row(1)).toHaveText(["Dee"]);
  const merged = late.page.waitForResponse((r) => r.request().method() === "PUT");
  await late.button("Update view").click();
  expect((await merged).ok()).toBe(true);
});

test("an older Admin page neither enables a user nor puts a member back", async ({ team }) => {
  for (const name of ["ada", "bo"]) await team.addUser(name, {});
  const [first, late] = await both(team, "/admin/users");
  for (const app of [late, first]) await app.button("Edit ada").click();
  await first.input("Disabled").check();
  await first.submit("Save");
  await late.fill("Save", { "Full name": "Ada L." });
  await loadTheirs(late);
  await expect(late.input("Disabled")).toBeChecked();
  await late.submit("Save");
  await expect(late.page.getByRole("row", { name: "Ada L." })).toContainText("Disabled");

  await first.tab("Groups");
  await first.button("New group").click();
  await first.input("ada").check();
  await first.submit("Create", { Name: "Finance" });
  await late.tab("Groups");
  for (const app of [late, first]) {
    await app.button("Actions for Finance").click();
    await app.menuItem("Edit…");
  }
  await first.input("ada").uncheck();
  await first.submit("Save");
  await late.input("bo").check();
  await late.fill("Save");
  await loadTheirs(late);
  await late.submit("Save");
  await expect(late.page.getByRole("row", { name: "Finance" })).toHaveText("Financebo");

  await first.button("Actions for Finance").click();
  await first.menuItem("Delete…");
  first.refusals.add(409);
  await first.fill("Delete");
  await loadTheirs(first);
  await first.submit("Delete");
});

test("two people change one connection, one extract's connections and one script", async ({
  team,
}) => {
  const connection = await team.addConnection("Work", "shop");
  const [first, late] = await both(team, `/connections/${connection}`);
  const moved = `${team.project.folder}/../shop/shop.sqlite`;
  await late.input("Path").fill(moved);
  await first.input("Flows may write to it").check();
  await first.button("Save").click();
  await expect(first.page.getByText("Saved.")).toBeVisible();
  await late.button("Save").click();
  await loadTheirs(late);
  await late.button("Save").click();
  await expect(late.page.getByText("Saved.")).toBeVisible();
  await expect(late.input("Flows may write to it")).toBeChecked();
  await expect(late.input("Path")).toHaveValue(moved);

  await team.addConnection("Work", "spare", { type: "sqlite", path: moved });
  const extract = await team.addExtract("Work", "Nightly", connection);
  for (const app of [first, late]) await app.goTo(`/extracts/${extract}`);
  await late.input("Connection to grant").selectOption("spare (Work)");
  await first.button("Remove shop").click();
  await expect(first.input("Granted connections")).toHaveText("None is granted.");
  await late.button("Grant").click();
  await expect(late.side.getByRole("alert")).toContainText("changed it meanwhile");
  await expect(late.input("Granted connections")).toHaveText("None is granted.");
  await late.button("Grant").click();
  await expect(late.input("Granted connections")).toHaveText("spare");

  const script = await team.addScript("Work", "Notes", "SELECT 1");
  await team.saveScript(script, 1, "SELECT 2");
  await late.goTo(`/scripts/${script}`);
  await late.tab("Versions");
  await late.button("View version 1").click();
  // The other's save comes while the request is on its way, so no refetch can tell of it first.
  await late.page.route("**/script/restore*", async (route) => {
    await team.saveScript(script, 2, "SELECT 3");
    await route.continue();
  });
  await late.button("Restore").click();
  await expect(late.page.getByText("admin saved version 3 meanwhile")).toBeVisible();
  await late.button("Back to the script").click();
  await expect(late.code).toHaveText("SELECT 3");
});
