import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import lsp from "vscode-languageserver-protocol/node.js";
import { edit, makeFolder } from "./client.js";

const limit = { timeout: 120_000 };
const shop = {
  "data/orders.csv": "id,amount\n1,20.50\n",
  "macros/money.sql": "-- In cents.\nCREATE MACRO cents(x) AS x * 100;\n",
  "models/paid.sql": '-- @column id "The invoice"\nFROM orders\n',
  "models/total.sql": "SELECT paid.id FROM paid\n",
};

async function editTotal(t) {
  const folder = makeFolder(t, shop);
  const editor = await edit(t, join(folder, "models/total.sql"), shop["models/total.sql"]);
  return { editor, name: (uri) => relative(folder, fileURLToPath(uri)) };
}

test("a folder with no flow file has columns, descriptions and macros", limit, async (t) => {
  const { editor } = await editTotal(t);
  assert.deepEqual(editor.diagnostics, []);
  const hover = async (text) => (await editor.ask(lsp.HoverRequest, text)).contents.value;
  assert.match(await hover("SELECT i‸d FROM paid"), /The invoice/);
  assert.match(await hover("SELECT cen‸ts(amount) FROM paid"), /In cents/);
  assert.equal((await editor.complete("SELECT cent‸ FROM paid"))[0].label, "cents");
  await editor.type("SELECT 1\nFROM piad‸");
  assert.deepEqual(
    editor.diagnostics.map((problem) => problem.range.start.line),
    [1],
  );
  assert.match(editor.diagnostics[0].message, /paid/);
});

test("a table or a macro leads to its file, and a CTE does not", limit, async (t) => {
  const { editor, name } = await editTotal(t);
  const target = async (text) =>
    [(await editor.ask(lsp.DefinitionRequest, text)) ?? []].flat().map(({ uri }) => name(uri));
  assert.deepEqual(await target("FROM pa‸id"), ["models/paid.sql"]);
  assert.deepEqual(await target("FROM ord‸ers"), ["data/orders.csv"]);
  assert.deepEqual(await target("SELECT cen‸ts(1)"), ["macros/money.sql"]);
  assert.deepEqual(await target("WITH paid AS (SELECT 1) FROM pa‸id"), []);
});

test("a rename moves the file and rewrites the SQL that names it", limit, async (t) => {
  const { editor, name } = await editTotal(t);
  await editor.type("SELECT paid.id FROM pa‸id\n");
  const { documentChanges } = await editor.connection.sendRequest(lsp.RenameRequest.type, {
    textDocument: { uri: editor.uri },
    position: editor.position,
    newName: "sales",
  });
  const moved = documentChanges.find((change) => change.kind === "rename");
  assert.deepEqual([moved.oldUri, moved.newUri].map(name), ["models/paid.sql", "models/sales.sql"]);
  const { edits } = documentChanges.find((change) => change.textDocument?.uri === editor.uri);
  const document = lsp.TextDocument.create(editor.uri, "sql", 1, editor.text);
  assert.equal(lsp.TextDocument.applyEdits(document, edits), "SELECT sales.id FROM sales\n");
});
