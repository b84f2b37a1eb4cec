import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import lsp from "vscode-languageserver-protocol/node.js";
import { edit, makeFolder, weir } from "./client.js";

const limit = { timeout: 120_000 };
const head = "-- @input source\n-- @param minimum: number = 1\n-- @output result\n";
const flow = `variables:
  floor: {type: number, default: 10}
nodes:
  - {id: orders, kind: source, path: orders.csv}
  - {id: paid, in: {source: orders}, params: {minimum: "{{ var.floor }}"}}
  - {id: plain, in: {left: paid}}
`;
const shop = {
  "flow.yaml": flow,
  "connections.yaml": "drop: {type: folder, path: incoming}\n",
  "orders.csv": "id,amount,Order Date\n1,20.50,2024-01-31\n",
  "nodes/paid.sql": `${head}FROM {{ source }} WHERE amount > {{ minimum }};\n`,
  "nodes/plain.sql": "FROM left\n",
};

const labels = (items) => items.map((item) => item.label);
const codes = (editor) => editor.diagnostics.map((problem) => problem.code);

async function editShop(t, name) {
  const folder = makeFolder(t, shop);
  return { folder, editor: await edit(t, join(folder, name), shop[name]) };
}

test("input columns come from the upstream code, then from its result", limit, async (t) => {
  const { folder, editor } = await editShop(t, "nodes/paid.sql");
  assert.deepEqual(editor.diagnostics, []);
  const hover = async () =>
    (await editor.ask(lsp.HoverRequest, `${head}FROM {{ sou‸rce }};`)).contents.value;
  assert.match(await hover(), /orders\.default.*amount +DECIMAL.*Described/s);
  execFileSync(weir, ["run"], { cwd: folder, stdio: "ignore" });
  assert.doesNotMatch(await hover(), /Described/);

  const items = await editor.complete(`${head}SELECT '😀', sum(o.‸ FROM {{ source }} o`);
  assert.deepEqual(
    items.map((item) => `${item.textEdit.newText} ${item.detail}`),
    ["id BIGINT", "amount DECIMAL(18,2)", '"Order Date" DATE'],
  );
});

test("the flow gives values, variables and connections", limit, async (t) => {
  const { editor } = await editShop(t, "nodes/paid.sql");
  const { contents } = await editor.ask(lsp.HoverRequest, `${head}SELECT {{ ‸minimum }};`);
  assert.match(contents.value, /`number`.*Default: `1`.*Value: `.*10.*`var\.floor`/s);
  assert.deepEqual(labels(await editor.complete("-- @param c: connection = ‸")), ["drop", '""']);
});

test("plain SQL knows its slots", limit, async (t) => {
  const { editor } = await editShop(t, "nodes/plain.sql");
  const items = await editor.complete("SELECT left.‸ FROM left");
  assert.deepEqual(labels(items), ["id", "amount", "Order Date"]);
});

test("a file outside any flow has DuckDB's functions, keywords and types", limit, async (t) => {
  const editor = await edit(t, join(makeFolder(t, {}), "loose.sql"), "-- @ouput a\nSELECT 1;");
  assert.deepEqual(codes(editor), ["unknown-directive"]);
  assert.equal((await editor.complete("SELECT date_tru‸"))[0].label, "date_trunc");
  assert.equal((await editor.complete("SELECT 1 tablesam‸"))[0].label, "TABLESAMPLE");
  assert.equal((await editor.complete("SELECT 1::hugei‸"))[0].label, "HUGEINT");
  assert.equal((await editor.ask(lsp.CompletionRequest, "SELECT ‸")).isIncomplete, true);

  const options = labels(await editor.complete("FROM read_csv('a', ‸)"));
  assert.ok(options.includes("header") && options.includes("delim") && !options.includes("path"));
  const { contents } = await editor.ask(lsp.HoverRequest, "SELECT up‸per('a')");
  assert.match(contents.value, /upper\(.*upper case.*Example: `upper\(/s);
  const help = await editor.ask(lsp.SignatureHelpRequest, "SELECT round(1.5, ‸");
  const { label, parameters } = help.signatures[help.activeSignature];
  assert.equal(label.slice(...parameters[help.activeParameter].label), "precision INTEGER");
});

test("the options offered for Weir's readers are those that they take", limit, async (t) => {
  const folder = makeFolder(t, { "flow.yaml": "nodes: [{id: a}]", "nodes/a.sql": "", data: "" });
  const path = join(folder, "nodes/a.sql");
  const editor = await edit(t, path, "");
  for (const reader of ["load_csv", "load_json", "read_xlsx"]) {
    writeFileSync(path, `FROM ${reader}('data', zzzzzz = 1)`);
    const { stdout, stderr } = spawnSync(weir, ["run"], { cwd: folder, encoding: "utf8" });
    const taken = /the choices are: (.*)/.exec(stdout + stderr)[1].split(", ");
    const offered = labels(await editor.complete(`FROM ${reader}('data', ‸)`));
    assert.deepEqual(offered.sort(), taken.sort());
  }
});

test("a problem after an emoji is underlined, and its fix mends it", limit, async (t) => {
  const { editor } = await editShop(t, "nodes/paid.sql");
  const windows = head.replaceAll("\n", "\r\n");
  for (const [wrong, code] of [
    ["{{ sorce }}", "undeclared-reference"],
    ["source", "undeclared-table"],
  ]) {
    await editor.type(`${windows}SELECT '😀😀' FROM ${wrong};`);
    assert.deepEqual(codes(editor), [code]);
    const { range } = editor.diagnostics[0];
    const end = { line: 3, character: 19 + wrong.length };
    assert.deepEqual(range, { start: { line: 3, character: 19 }, end });
    const [action] = await editor.actions({ start: range.start, end: range.start });
    await editor.apply(action);
    assert.equal(editor.text, `${windows}SELECT '😀😀' FROM {{ source }};`);
    assert.deepEqual(editor.diagnostics, []);
  }
  await editor.type(`${head}SELECT '😀' FROM WHERE;`);
  assert.deepEqual(codes(editor), ["syntax"]);
  await editor.close();
  assert.deepEqual(editor.diagnostics, []);
});

test("a problem in the flow is on the first line until it is mended", limit, async (t) => {
  const { folder, editor } = await editShop(t, "nodes/paid.sql");
  await editor.type(`${head}FROM {{ source }}, {{ rates }};`);
  const [action] = await editor.actions(editor.diagnostics[0].range);
  assert.equal(action.title, "Declare input 'rates'");
  await editor.apply(action);
  assert.equal(editor.diagnostics[0].range.start.line, 0);
  assert.match(editor.diagnostics[0].message, /^flow\.yaml:5: .*rates/);

  const path = join(folder, "flow.yaml");
  const connected = readFileSync(path, "utf8").replace("{source:", "{rates: orders, source:");
  writeFileSync(path, connected);
  await editor.save();
  assert.deepEqual(editor.diagnostics, []);
});

test("a flow file has diagnostics only", limit, async (t) => {
  const { editor } = await editShop(t, "flow.yaml");
  assert.deepEqual(editor.diagnostics, []);
  const typo = flow.replace("source: orders", "source: ord‸rs");
  assert.equal(await editor.ask(lsp.CompletionRequest, typo), null);
  assert.equal(editor.diagnostics[0].range.start.line, 4);
  assert.match(editor.diagnostics[0].message, /did you mean 'orders'/);
});

test("a broken flow leaves its SQL the rest", limit, async (t) => {
  const folder = makeFolder(t, { ...shop, "flow.yaml": "nodes: [" });
  const editor = await edit(t, join(folder, "nodes/paid.sql"), shop["nodes/paid.sql"]);
  assert.deepEqual(labels(await editor.complete(`${head}FROM {{ ‸`)), ["source", "minimum"]);
});

test("a damaged store is reported, and leaves the text's own help", limit, async (t) => {
  const folder = makeFolder(t, { ...shop, ".weir/state.db": "not a database".repeat(100) });
  const editor = await edit(t, join(folder, "nodes/paid.sql"), shop["nodes/paid.sql"]);
  assert.match(editor.diagnostics[0].message, /state\.db/);
  assert.deepEqual(labels(await editor.complete(`${head}FROM {{ ‸`)), ["source", "minimum"]);
});

test("a misspelt column is changed to the input's nearest one", limit, async (t) => {
  const { editor } = await editShop(t, "nodes/paid.sql");
  await editor.type(`${head}SELECT order_date FROM {{ source }};\n`);
  const [action] = await editor.actions(editor.diagnostics[0].range);
  await editor.apply(action);
  assert.equal(editor.text, `${head}SELECT "Order Date" FROM {{ source }};\n`);
  assert.deepEqual(editor.diagnostics, []);
});
