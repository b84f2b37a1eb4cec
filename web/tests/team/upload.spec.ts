import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { expect, inspect, test } from "./fixtures";

test("the form has each option that an error names, and a replacement keeps them", async ({
  team,
}) => {
  const app = await team.open("admin");
  app.refusals.add(422);
  await app.create("Datasource");
  await app.choose(
    'item,qty,zip\n"5 inch,9,501\n nut ,later,502\nbolt,10,503\nscrew,7\n',
    "stock.csv",
  );
  const preview = app.region("Preview");
  await expect(preview).toContainText("set “Quote” to ''");
  await app.input("Quote").fill("''");
  await expect(preview).toContainText("set “Null padding” to Yes");
  await app.input("Null padding").selectOption("Yes");
  await app.input("Trim").selectOption("Yes");
  await app.input("Null values").fill("later");
  await app.button("Set a column’s type").click();
  await app.input("Column 1: name").fill("zip");
  await app.input("Column 1: type").fill("VARCHAR");
  await expect(preview.getByRole("columnheader")).toContainText(["qtyBIGINT", "zipVARCHAR"]);
  await expect(app.row(2)).toHaveText(["nut", "NULL", "502"]);
  await inspect(app.page, "upload-preview", ".dialog");
  await app.submit("Create");
  await expect(app.title).toHaveText("stock");

  await app.button("Replace the file…").click();
  await app.choose("item,qty,zip\nnail,later,601\nwasher,3,602\n");
  await expect(app.input("Null values")).toHaveValue("later");
  await expect(app.input("Quote")).toHaveValue("''");
  await expect(app.input("Column 1: name")).toHaveValue("zip");
  await app.submit("Replace");
  await expect(app.row(1)).toHaveText(["nail", "NULL", "601"]);
  await expect(app.side).toContainText("qtyBIGINT");
});

test("Cancel stops an upload that is being sent, and one that is being read", async ({ team }) => {
  const id = await team.upload("Work", "counts", "n\n7\n");
  const app = await team.open("admin", `/datasources/${id}`);
  const temporary = join(team.project.root, "data/tmp");
  const received = () =>
    readdirSync(temporary).filter((name) => existsSync(join(temporary, name, "upload.csv.gz")))
      .length;
  // Too large to be previewed unasked, and with a billion rows, which take minutes to read.
  const rows = "1\n".repeat(10_000_000);
  const parts = [gzipSync(`n\n${rows}`, { level: 0 }), ...Array<Buffer>(100).fill(gzipSync(rows))];

  async function cancelOnce(isUnderWay: () => unknown) {
    await app.button("Replace the file…").click();
    await app.choose(Buffer.concat(parts), "counts.csv.gz");
    await expect(app.button("Preview the rows")).toBeVisible();
    await app.fill("Replace");
    await expect.poll(isUnderWay, { intervals: [50], timeout: 60_000 }).toBe(1);
    await app.submit("Cancel");
    await expect.poll(received).toBe(0);
  }

  const network = await app.page.context().newCDPSession(app.page);
  const limit = (uploadThroughput: number) =>
    network.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await limit(100_000);
  await cancelOnce(received);
  await limit(-1);
  await cancelOnce(() => team.running());
  await app.page.reload();
  await expect(app.row(1)).toHaveText(["7"]);
  await expect(app.status("Last write")).toContainText("1 row");
});
