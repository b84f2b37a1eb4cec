import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { expect, test } from "./fixtures";
import { needR } from "./interpreters";
import type { Project } from "./project";

const markup = `</pre></title><script>alert(1)</script><img src="http://127.0.0.1:1/x">`;

/** Opens the report from disk. Returns a list that gets each other request, and each complaint. */
async function openReport(page: Page, project: Project) {
  project.weir("report");
  const url = pathToFileURL(join(project.folder, "report.html")).href;
  const strays: string[] = [];
  page.context().on("request", (request) => {
    if (request.url() !== url && !request.url().startsWith("data:")) strays.push(request.url());
  });
  // What the page's policy blocks is logged.
  page.on("console", (message) => strays.push(message.text()));
  await page.goto(url);
  return strays;
}

test("a report opens from disk, asks for nothing and shows markup as text", async ({
  page,
  project,
}) => {
  project.writeShop();
  const text = JSON.stringify(markup);
  project.write({
    "flow.yaml": `label: ${text}\n${project.read("flow.yaml")}
  - {id: odd, label: ${text}, description: ${text}}
  - {id: broken, in: {odd: odd}}
`,
    "nodes/odd.sql": `-- @output rows
SELECT '${markup}' AS "<img src=x>";
-- @test is_empty: warning
FROM {{ rows }};
-- @message
SELECT 'warning' AS level, '${markup}' AS message;`,
    "nodes/broken.sql": `SELECT error('${markup}') FROM odd`,
  });
  expect(() => project.weir("run")).toThrow();
  const strays = await openReport(page, project);

  const section = (name: string) => page.getByRole("region", { name, exact: true });
  await expect(page).toHaveTitle(`${markup} in dev`);
  await expect(section("odd").getByText(markup, { exact: true })).toHaveCount(5);
  await expect(section("odd").getByRole("columnheader").first()).toHaveText("<img src=x>VARCHAR");
  await expect(section("broken")).toContainText(markup);
  await expect(page.locator("script, img")).toHaveCount(0);

  const graph = page.getByRole("navigation", { name: "Graph" });
  await expect(graph.getByRole("link")).toHaveCount(7);
  await expect(graph.locator("path")).toHaveCount(5);
  await graph.getByRole("link", { name: "revenue" }).click();
  await expect(section("revenue")).toBeInViewport();
  await expect(section("revenue").getByRole("cell").first()).toHaveText("North");

  const backgrounds = new Set<string>();
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
  }
  expect(backgrounds.size).toBe(2);
  expect(strays).toEqual([]);
});

test("a report holds what a node printed and drew", async ({ page, project }) => {
  const rscript = needR();
  project.write({
    "flow.yaml": `interpreters: { r: "${rscript}" }\nnodes: [{ id: chart, kind: r }]`,
    "nodes/chart.R": `run <- function() { cat("drawing"); plot(1:3); data.frame(n = 1) }`,
  });
  project.weir("run");
  const strays = await openReport(page, project);
  await expect(page.locator("pre")).toHaveText("drawing");
  await expect(page.getByAltText("A figure that chart drew")).toHaveJSProperty("naturalWidth", 640);
  expect(strays).toEqual([]);
});
