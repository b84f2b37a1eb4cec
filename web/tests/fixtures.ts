import { test as base, expect, type Page, type Request } from "@playwright/test";

import { breachOfContract, isBlindWrite } from "./contract";
import { Project } from "./project";

export { expect };

/** The editor as a user sees it. Every test fails on anything in `complaints`. */
export class App {
  readonly complaints: string[] = [];
  /** Statuses that this test provokes; Chromium logs each of them. */
  readonly refusals = new Set<number>();
  /** The servers that this test started. */
  readonly origins = new Set<string>();
  readonly #checks: Promise<void>[] = [];

  constructor(
    readonly page: Page,
    readonly project: Project,
  ) {
    page.on("pageerror", (error) => this.complaints.push(`uncaught: ${error.stack}`));
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "beforeunload") this.complaints.push(`dialog: ${dialog.message()}`);
      void dialog.accept();
    });
    page.on("console", (message) => {
      const status = Number(/responded with a status of (\d+)/.exec(message.text())?.[1]);
      if (this.refusals.has(status) || message.text().startsWith("[DOM] Password forms")) return;
      // A question about a node may be on its way when the node is removed.
      if (status === 404 && message.location().url.includes("/api/node")) return;
      this.complaints.push(`console: ${message.text()} (${message.location().url})`);
    });
    page.context().on("request", (request) => {
      const { origin, protocol } = new URL(request.url());
      if (!this.origins.has(origin) && protocol !== "data:") {
        this.complaints.push(`left the origin: ${request.url()}`);
      }
    });
    page.on("request", (request) => {
      if (isBlindWrite(request.method().toLowerCase(), new URL(request.url()))) {
        this.complaints.push(`no version was sent: ${request.method()} ${request.url()}`);
      }
    });
    page.on("requestfinished", (request) => this.#checks.push(this.#check(request)));
  }

  async #check(request: Request) {
    const path = new URL(request.url()).pathname;
    const response = path.startsWith("/api/") ? await request.response().catch(() => null) : null;
    if (!response) return;
    const isJson = response.headers()["content-type"]?.includes("json");
    // Chromium forgets the bodies of a page that has been left.
    const json = isJson ? await response.text().catch(() => null) : undefined;
    if (json === null) return;
    const breach = breachOfContract(request.method().toLowerCase(), path, response.status(), json);
    if (breach) this.complaints.push(`${request.method()} ${path} ${response.status()}: ${breach}`);
  }

  async serve(env: Record<string, string> = {}) {
    const link = await this.project.serve(undefined, env);
    this.origins.add(new URL(link).origin);
    return link;
  }

  async open(env: Record<string, string> = {}) {
    await this.page.goto(await this.serve(env));
    await expect(this.palette.getByRole("button", { name: "Load CSV" })).toBeEnabled();
  }

  /** Opens the project in tests/shop. */
  async openExample({ run = false, files = {} } = {}) {
    this.project.writeShop();
    this.project.write(files);
    if (run) this.project.weir("run", "--keep", "all");
    await this.open();
  }

  async finish() {
    await Promise.all(this.#checks);
    await this.page.close();
  }

  get palette() {
    return this.page.getByRole("complementary", { name: "Palette" });
  }
  get inspector() {
    return this.page.getByRole("complementary", { name: "Inspector" });
  }
  get results() {
    return this.page.getByRole("region", { name: "Results", exact: true });
  }
  get editor() {
    return this.page.getByRole("region", { name: "Code editor" });
  }
  get code() {
    return this.editor.locator(".view-lines").first();
  }
  get suggestions() {
    return this.page.locator(".suggest-widget.visible");
  }
  get dialog() {
    return this.page.getByRole("dialog");
  }
  get toasts() {
    return this.page.getByRole("status", { name: "Notifications" });
  }
  get nodes() {
    return this.page.locator(".react-flow__node");
  }
  get wires() {
    return this.page.locator(".react-flow__edge");
  }

  node = (id: string) => this.page.locator(`.react-flow__node[data-id="${id}"]`);
  button = (name: string) => this.page.getByRole("button", { name, exact: true });
  field = (label: string) => this.inspector.getByLabel(label, { exact: true });
  tab = (name: string) => this.page.getByRole("tab", { name, exact: true }).click();
  menuItem = (name: string) => this.page.getByRole("menu").getByText(name).click();

  /** The cells of a row of the grid, counted from 1. */
  row(number: number) {
    return this.results.locator(`[aria-rowindex="${number + 1}"]`).getByRole("gridcell");
  }

  async select(id: string) {
    const title = this.node(id).locator(".card-title");
    // Playwright would scroll the canvas to it, which React Flow undoes a moment later.
    const isInView = await title.evaluate((element) => {
      const frame = element.closest(".canvas-frame")?.getBoundingClientRect();
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return (
        !!frame &&
        left >= frame.left &&
        right <= frame.right &&
        top >= frame.top &&
        bottom <= frame.bottom
      );
    });
    if (!isInView) await this.button("Fit to view").click();
    await title.click();
    await expect(this.node(id)).toHaveClass(/selected/);
  }

  /** Returns the id of the new node. */
  async add(label: string) {
    const entry = this.palette.getByRole("button", { name: label, exact: true });
    await expect(entry).toBeEnabled();
    await expect(this.page.locator(".react-flow")).toBeVisible();
    const before = await this.nodes.count();
    await entry.click();
    await expect(this.nodes).toHaveCount(before + 1);
    await expect(this.nodes.last()).toHaveClass(/selected/);
    return (await this.nodes.last().getAttribute("data-id")) ?? "";
  }

  /** Types a value and saves it with Enter. */
  async set(label: string, text: string) {
    await this.field(label).fill(text);
    const saved = this.page.waitForResponse("**/api/flow/edits*");
    await this.field(label).press("Enter");
    await saved;
  }

  async editCode(id?: string) {
    if (id) await this.select(id);
    await this.button("Edit code").click();
    await expect(this.editor.locator(".monaco-editor.focused")).toBeVisible();
  }

  /** Replaces the code as pasting does, with no help from the editor. */
  async replaceCode(text: string) {
    await this.code.click();
    await this.page.keyboard.press("Control+a");
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.page.keyboard.press("Control+v");
    await expect(this.code).toContainText(text.trim().split("\n").at(-1) ?? "");
  }

  async runAll(outcome = "Succeeded") {
    const started = this.page.waitForResponse((r) => r.url().includes("/api/run"));
    await this.button("Run all").click();
    await started;
    await expect(this.page.getByRole("status", { name: "Run" })).toContainText(outcome);
  }
}

export const test = base.extend<{ project: Project; app: App }>({
  permissions: ["clipboard-read", "clipboard-write"],
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from here
  async project({}, use) {
    const project = new Project();
    await use(project);
    await project.remove();
  },
  async app({ page, project }, use) {
    const app = new App(page, project);
    await use(app);
    await app.finish();
    expect(app.complaints).toEqual([]);
  },
});
