import { expect, inspect, test } from "./fixtures";
import { client, IdentityProvider } from "./provider";

const provider = new IdentityProvider();
test.beforeAll(() => provider.listen());
test.afterAll(() => provider.close());
const flags = () => ["--oidc-issuer", provider.issuer, "--oidc-client-id", client.id];

test("OpenID Connect signs in, but not after a refusal or with a wrong state", async ({
  stopped: team,
}) => {
  provider.claims = { sub: "1", name: "Olga Ek", preferred_username: "olga", groups: ["staff"] };
  await team.start([...flags(), "--oidc-group", "staff"], {
    WEIR_OIDC_CLIENT_SECRET: client.secret,
  });
  await provider.admit(team.origin);
  const app = await team.visitor();
  app.origins.add(provider.issuer);
  app.refusals.add(401);
  const follow = (name: string) => app.page.getByRole("link", { name }).click();
  async function expectRefusal() {
    await expect(app.page.getByRole("alert")).toBeVisible();
    await expect(app.page).toHaveURL(/sign_in_error=/);
    expect((await app.page.request.get(`${team.origin}/api/me`)).status()).toBe(401);
  }

  await app.goTo("/");
  await follow("Sign in with OpenID Connect");
  await follow("Refuse");
  await expectRefusal();
  await inspect(app.page, "sign-in");

  // The provider's code is good, and only the state is not the one that this browser was given.
  await follow("Sign in with OpenID Connect");
  await expect(app.page).toHaveURL(/interaction/);
  let next = `${app.page.url()}?answer=yes`;
  while (next.startsWith(provider.issuer)) {
    next = (await app.page.request.get(next, { maxRedirects: 0 })).headers().location ?? "";
  }
  const callback = new URL(next);
  expect(callback.searchParams.get("code")).toBeTruthy();
  callback.searchParams.set("state", "wrong");
  await app.page.goto(callback.href);
  await expectRefusal();

  await app.page.context().clearCookies();
  await app.goTo("/account");
  await follow("Sign in with OpenID Connect");
  await follow("Continue as Olga");
  await expect(app.input("Profile")).toContainText("Olga Ek");
  await expect(app.input("Profile")).toContainText("OpenID Connect");
  await expect(app.input("Current password")).toHaveCount(0);
});

test("a new account needs a verified address in an allowed domain, or an approval", async ({
  stopped: team,
}) => {
  await team.start([...flags(), "--oidc-domain", "example.com"], {
    WEIR_OIDC_CLIENT_SECRET: client.secret,
  });
  await provider.admit(team.origin);
  const app = await team.visitor();
  app.origins.add(provider.issuer);
  app.refusals.add(401);
  async function signIn(sub: string, email: string, email_verified: boolean) {
    provider.claims = { sub, email, email_verified, preferred_username: email };
    await app.page.context().clearCookies();
    await app.goTo("/account");
    await app.link("Sign in with OpenID Connect").click();
    await app.link("Continue as Olga").click();
  }
  const waits = (name: string) =>
    expect(app.page.getByRole("alert")).toContainText(`has to approve the new user '${name}'`);

  await signIn("1", "olga@Example.com", true);
  await expect(app.input("Profile")).toContainText("olga@Example.com");
  await signIn("unverified", "chief@example.com", false);
  await waits("unverified");
  await signIn("3", "olga@notexample.com", true);
  await waits("olga@notexample.com");

  const admin = await team.open("admin", "/admin/users");
  const row = admin.page.getByRole("row", { name: /notexample/ });
  await row.getByRole("button", { name: "Approve" }).click();
  await expect(row).not.toContainText("Awaits approval");
  await signIn("3", "olga@notexample.com", true);
  await expect(app.input("Profile")).toContainText("olga@notexample.com");
});
