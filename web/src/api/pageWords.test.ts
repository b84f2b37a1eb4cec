import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "vitest";

import { inPageWords, reword } from "./pageWords";

const source = join(import.meta.dirname, "../../../src");
const namesCommandLine = /(^|[ '(])--[a-z]|'weir [a-z]|\b(in|params|cache|keep):( |$)/;

/** What only the command line, or the start of a server, can say. */
const neverOnPage = [
  /^--param|for --param/,
  /^--exclude|^--against/,
  /'weir init'/,
  /filename = 'weir file'/,
  /^run a flow with 'weir run'/,
  /--trust-users|--engine bigquery|^--openlineage-url|^--reset-admin|^--allow-urls/,
];

/** The texts in a file of C++, with adjacent ones joined and each `{}` filled in. */
function textsIn(path: string) {
  const code = readFileSync(join(source, path), "utf8")
    .replace(/^\s*\/\/.*$/gm, "")
    .replace(/R"\((.*?)\)"/g, (_, raw: string) => `"${raw.replaceAll('"', "”")}"`)
    .replace(/'\\?"'/g, "")
    .replace(/"\n\s*"/g, "");
  return [...code.matchAll(/"((?:[^"\\\n]|\\.)*)"/g)].map(([, text = ""]) =>
    text.replace(/\{\{|\}\}|\{\d?\}/g, (mark) => ({ "{{": "{", "}}": "}" })[mark] ?? "x"),
  );
}

test("no message that can reach a page names a flag or a command", () => {
  const texts = readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter(
      (path) => path.endsWith(".cc") && !/^(cli|lsp|http|programs|team\/records)\//.test(path),
    )
    .flatMap(textsIn)
    .filter((text) => text.includes(" ") && namesCommandLine.test(text))
    .filter((text) => !neverOnPage.some((pattern) => pattern.test(text)));
  expect(texts).toContain("compute it with 'weir run'");
  expect(texts.map(reword).filter((text) => namesCommandLine.test(text))).toEqual([]);
});

test("the user's own values are left as they are", () => {
  const hint = "compute it with 'weir run'";
  const answer = { problems: [{ hint }], sample: [{ hint }], rows: [[hint]], text: hint };
  expect(inPageWords(structuredClone(answer))).toEqual({
    ...answer,
    problems: [{ hint: "run the node to compute it" }],
  });
});
