import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

import { Project } from "../project";
import { expect, inspect, type Member, Team, test } from "./fixtures";

async function choose(app: Member, item: string, action: string) {
  await app.button(`Actions for ${item}`).click();
  await app.page.getByRole("menuitem", { name: action }).click();
}

test("a folder's move warns of schedules, and their owner is then told everywhere", async ({
  team,
}) => {
  await team.addUser("erin", { Work: "manage", Archive: "edit" });
  const script = await team.addScript("Work", "Totals", "SELECT 1 AS n", "totals");
  await team.schedule(script, "0 0 29 2 *");
  await team.schedule(await team.addGroup("Board", "Bonuses", [[script]]), "0 0 29 2 *");

  const erin = await team.open("erin");
  await choose(erin, "Work", "Move…");
  await expect(erin.dialog).toContainText(
    "Moving it will switch off admin’s schedule of Totals and 1 schedule that you cannot see",
  );
  await erin.input("Folder").selectOption(await team.folder("Archive"));
  await erin.submit("Move");
  await expect(erin.status("Notices")).toBeEmpty();

  const admin = await team.open("admin", "/runs");
  const notices = admin.status("Notices");
  const reason = "Totals is switched off, because erin moved a folder that holds the script (Work)";
  await expect(notices).toContainText(reason);
  await admin.link("Lineage").click();
  await expect(notices).toContainText("Your schedule of Bonuses");
  await inspect(admin.page, "notices", "[aria-label=Notices]");
  await notices.getByRole("link", { name: "Totals" }).click();
  await admin.button("Schedule Switched off").click();
  await admin.input("Switched on").check();
  await admin.submit("Save");
  await expect(notices).not.toContainText("Totals");
  await admin.button("Dismiss").click();
  await expect(notices).toBeEmpty();
});

test("a schedule's form tests its webhook, minds the environment and loses no edit", async ({
  team,
}) => {
  const statuses = [404, 200];
  const receiver = createServer((_, response) => response.writeHead(statuses.shift() ?? 500).end());
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  const origin = await team.addFlow("Work", "Copy", await team.upload("Work", "pets", "n\n1\n"));
  await team.run(origin.item);
  await team.addDatasource("Work", "copied", origin);
  const app = await team.open("admin", `/flows/${origin.item}`);
  app.refusals.add(409);

  await app.button("Schedule").click();
  await expect(app.input("Environment")).toBeVisible();
  await expect(app.dialog).not.toContainText("will not write");
  await app.input("Webhook").fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`);
  await app.button("Set the webhook").click();
  await expect(app.status("Last delivery")).toHaveText("Nothing has been sent to it yet.");
  await app.button("Send a test").click();
  await expect(app.status("Last delivery")).toContainText(
    "not delivered: the receiver answered 404",
  );
  await app.button("Send a test").click();
  await expect(app.status("Last delivery")).toContainText("A test was delivered");
  receiver.close();

  await app.input("Environment").fill("prod");
  await expect(app.dialog).toContainText("A run in prod will not write its 1 datasource from dev");
  await team.schedule(origin.item, "0 0 29 2 *");
  await app.fill("Save");
  await app.button("Load their change").click();
  await expect(app.input("Cron")).toHaveValue("0 0 29 2 *");
  await expect(app.input("Environment")).toHaveValue("prod");
  await app.submit("Save");
  await app.link("Schedules").click();
  await expect(app.page.getByRole("row", { name: "Copy" })).toContainText(
    "In prod, it leaves 1 datasource unwritten",
  );
});

test("renaming, deleting and sharing do not undo what another has done meanwhile", async ({
  team,
}) => {
  await team.addUser("erin", {});
  await team.folder("Work");
  const [first, second] = [await team.open("admin"), await team.open("admin")];
  first.refusals.add(409);

  await choose(first, "Work", "Rename or describe…");
  await choose(second, "Work", "Rename or describe…");
  await second.submit("Save", { Description: "Theirs" });
  await first.fill("Save", { Name: "Play" });
  await first.button("Load their change").click();
  await expect(first.input("Name")).toHaveValue("Play");
  await expect(first.input("Description")).toHaveValue("Theirs");
  await first.submit("Save");

  await choose(first, "Play", "Share…");
  await expect(first.dialog).toContainText("Only administrators, so far");
  await team.addUser("vic", { Play: "view" });
  await first.input("User or group").selectOption({ label: "erin" });
  await first.button("Add").click();
  await expect(first.dialog).toContainText("The list now has their change");
  await first.button("Add").click();
  const grants = first.page.getByRole("list", { name: "Who has access" }).getByRole("listitem");
  await expect(grants).toHaveCount(2);
  await first.page.keyboard.press("Escape");

  await choose(first, "Play", "Delete…");
  await second.goTo("/");
  await choose(second, "Play", "Rename or describe…");
  await second.submit("Save", { Name: "Keep" });
  await first.fill("Delete");
  await first.button("Load their change").click();
  await expect(first.dialog).toContainText("Delete Keep?");
});

test("a restored copy says that its schedules are paused, and resumes them", async ({
  stopped: team,
}) => {
  const original = new Team(new Project(), team.newContext);
  const backup = join(team.project.root, "backup.zip");
  try {
    await original.start();
    await original.addUser("vic", { Work: "view" });
    await original.schedule(
      await original.addScript("Work", "Totals", "SELECT 1", "t"),
      "0 0 29 2 *",
    );
    original.project.weir("backup", backup, "--data", join(original.project.root, "data"));
  } finally {
    await original.project.remove();
  }
  team.project.weir("restore", backup, "--data", join(team.project.root, "data"));
  await team.start();

  const vic = await team.open("vic");
  await expect(vic.status("Notices")).toContainText("An administrator can resume them");
  const admin = await team.open("admin", "/schedules");
  const row = admin.page.getByRole("row", { name: "Totals" });
  await expect(row).toContainText("Paused");
  await admin.button("Resume the schedules").click();
  await expect(admin.status("Notices")).toBeEmpty();
  await expect(row).toContainText("On");
});

test("lineage leads from what is downstream of a failure to the failed run", async ({ team }) => {
  const source = await team.upload("Work", "pets", "n\n1\n");
  const first = await team.addScript("Work", "First", "SELECT n FROM pets", "middle");
  const second = await team.addScript("Work", "Second", "FROM middle", "last");
  await team.run(first);
  await team.run(second);
  const broken = await team.addScript(
    "Work",
    "Broken",
    "SELECT error('no luck') FROM pets",
    "middle",
  );
  const { id } = await team.run(broken);

  const app = await team.open("admin", `/lineage?id=${source}`);
  const card = (name: string) => app.nodes.filter({ has: app.link(`Focus on ${name}`) });
  await expect(card("last")).toContainText("Behind");
  await expect(card("Broken")).toContainText(/Failed(just now|\d+ min ago)/);
  await expect(app.link("The failed run of middle")).toHaveAttribute("href", `/runs/${id}`);
  // Both scripts name it, and its rows are still the first one's.
  await expect(app.input("First feeds middle")).toBeAttached();
  await expect(app.input("Broken feeds middle")).toHaveCount(0);
  await inspect(app.page, "lineage-failure");
  await app.link("The failed run upstream of last").click();
  await expect(app.page.getByRole("main")).toContainText("No luck");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 700 } });

  /** What reaches past the screen's edge, or has to be scrolled sideways. */
  const tooWide = (app: Member) =>
    app.page.locator("html, body *").evaluateAll((elements) =>
      elements
        .filter((each) => {
          const scrolls = /auto|scroll/.test(getComputedStyle(each).overflowX);
          const isControl = each.matches("button, input, select, main, [role=dialog]");
          if (isControl && each.getBoundingClientRect().right > innerWidth + 1) return true;
          return (scrolls || each.matches("html")) && each.scrollWidth > each.clientWidth + 1;
        })
        .map((each) => each.outerHTML.slice(0, 100)),
    );

  test("schedules, groups and runs fit the screen", async ({ team }) => {
    const name = "Revenue of each channel, region and quarter";
    const script = await team.addScript("Work", name, "SELECT error('no luck') AS n", "totals");
    const group = await team.addGroup("Work", "Every night of the week", [[script]]);
    await team.schedule(group, "0 0 29 2 *");
    const run = await team.run(group);
    const app = await team.open("admin", "/schedules");
    async function check(picture: string, text: string) {
      await expect(app.page.getByText(text).first()).toBeVisible();
      await expect.poll(() => tooWide(app), picture).toEqual([]);
      const folder = process.env.WEIR_SCREENSHOTS;
      if (folder) await app.page.screenshot({ path: `${folder}/phone-${picture}.png` });
    }

    await check("schedules", "Every night of the week");
    await app.button("Schedule of Every night of the week").click();
    await check("schedule", "The next firings");
    await app.goTo(`/flow-groups/${group}`);
    await check("group-runs", "no luck");
    await app.page.getByRole("tab", { name: "Steps" }).click();
    await check("group-steps", "Step 1");
    await app.goTo("/runs");
    await check("runs", "no luck");
    await app.goTo(`/runs/${run.id}`);
    await check("run", "no luck");
  });
});
