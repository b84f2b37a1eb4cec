import type { Member } from "./fixtures";
import { expect, password, test } from "./fixtures";

const people = "who,salary\nAda,1234567\n";

/** A request of the member's, as a program would send it. */
async function send(member: Member, method: string, route: string, data?: unknown) {
  const { origin } = member.team;
  const answer = await member.page.request.fetch(`${origin}/api/${route}`, {
    method,
    data,
    headers: { Origin: origin },
  });
  expect(answer.ok(), await answer.text()).toBe(true);
  return answer.json();
}

async function grant(admin: Member, folder: string, name: string, level: string) {
  const { people: all } = await send(admin, "GET", "people");
  const subject = all.find((each: { name: string }) => each.name === name).id;
  const id = await admin.team.folder(folder);
  await send(admin, "PUT", `workspace/grants?id=${id}`, { subject, level, connect: false });
}

test("after a right is removed, Back shows no rows and an export does not download", async ({
  team,
}) => {
  const id = await team.upload("Pay", "salaries", people);
  await team.addUser("vic", { Pay: "view" });
  const vic = await team.open("vic", `/datasources/${id}`);
  await expect(vic.row(1)).toContainText(["Ada", "1234567"]);
  const saved = vic.page.waitForEvent("download");
  await vic.button("CSV").click();
  const link = (await saved).url();
  await vic.link("Runs").click();
  await expect(vic.title).toHaveText("Runs");

  await grant(await team.open("admin"), "Pay", "vic", "none");
  vic.refusals.add(404);
  await vic.page.evaluate(() =>
    new MutationObserver(() => {
      if (document.body.innerText.includes("1234567")) throw new Error("The rows were shown.");
    }).observe(document.body, { childList: true, subtree: true }),
  );
  await vic.page.goBack();
  await expect(vic.page.getByText("Nothing is here")).toBeVisible();
  expect((await vic.page.request.get(link)).status()).toBe(404);
});

test("a flow's viewer sees neither the rows nor the errors that come from a hidden datasource", async ({
  team,
}) => {
  const bonus = await team.upload("Pay", "bonus_2027", people);
  const working = await team.addFlow("Reports", "working", bonus);
  const failing = await team.addFlow("Reports", "failing", "bonus_2026");
  expect((await team.run(working.item)).status).toBe("ok");
  const failed = await team.run(failing.item);
  expect(failed.error).toContain("did you mean 'bonus_2027'?");
  await team.addUser("vic", { Reports: "view" });

  const vic = await team.open("vic", `/runs/${failed.id}`);
  vic.refusals.add(403).add(404);
  await expect(vic.page.getByText("shown only to those who may read")).toBeVisible();
  await expect(vic.page.locator("body")).not.toContainText("bonus_2027");
  await vic.goTo(`/flows/${working.item}`);
  await vic.select(working.output ?? "");
  await expect(vic.results).toContainText("withheld");

  await grant(await team.open("admin"), "Pay", "vic", "view");
  await vic.page.reload();
  await vic.select(working.output ?? "");
  await expect(vic.row(1)).toContainText(["Ada", "1234567"]);
});

test("a flow's History names the datasource and the rule that its run broke", async ({ team }) => {
  await team.upload("Pay", "salaries", people);
  const origin = await team.addFlow("Pay", "copy", "salaries");
  await team.run(origin.item);
  const id = await team.addDatasource("Pay", "copied", origin);
  const app = await team.open("admin", `/flows/${origin.item}`);
  await send(app, "PUT", `workspace/contract?id=${id}`, {
    rules: [{ kind: "row_count", min: "2" }],
  });

  await app.runAll("Failed");
  await app.tab("History");
  await expect(app.results.getByRole("button", { name: /^Run 2/ })).toContainText("Failed");
  await expect(app.results).toContainText(/the datasource 'copied'.*at least 2/);
});

test("a new password lifts the lock on signing in", async ({ team }) => {
  await team.addUser("ada", {});
  const ada = await team.visitor();
  ada.refusals.add(401).add(429);
  const wrong = {
    data: { name: "ada", password: "a wrong one" },
    headers: { Origin: team.origin },
  };
  for (let i = 0; i < 5; i++) await ada.page.request.post(`${team.origin}/api/auth/login`, wrong);
  await ada.goTo("/account");
  await ada.signIn("ada");
  await expect(ada.page.getByRole("alert")).toContainText("too many wrong passwords");

  const admin = await team.open("admin", "/admin/users");
  await admin.button("Edit ada").click();
  await admin.submit("Save", { "New password": `${password}!` });
  await ada.signIn("ada", `${password}!`);
  await expect(ada.input("Profile")).toContainText("ada");
});
