import { expect, test } from "vitest";

import type { ReadOption } from "../../api/types";
import { fromTyped, inFormWords, toTyped } from "./readOptions";

const option = (name: string, type: ReadOption["type"] = "text") => ({
  name,
  type,
  choices: [],
  default: null,
});
const options = "quote header skip skip_footer null_padding schema sheet range"
  .split(" ")
  .map((name) => option(name));

test.each([
  ["set null_padding to true", "set “Null padding” to Yes"],
  ["double a quote; or set quote to ''", "double a quote; or set “Quote” to ''"],
  ["set header to true, or else to false", "set “Header” to Yes, or else to No"],
  ["if the header is further down, set skip", "if the header is further down, set “Skip”"],
  ["set its type in schema to VARCHAR", "set its type in “Schema” to VARCHAR"],
  ["quote takes one character", "“Quote” takes one character"],
  ["parameter 'skip' takes a number", "“Skip” takes a number"],
  ["set sheet or range", "set “Sheet” or “Range”"],
  ["skip_footer.csv has 'set skip to true'", "skip_footer.csv has 'set skip to true'"],
])("%s", (message, expected) => expect(inFormWords(message, options)).toBe(expected));

test.each([
  ["text", ""],
  ["text", "'"],
  ["text", "'a'"],
  ["boolean", false],
  ["list", ["-999", "a, b"]],
  ["schema", { zip: "VARCHAR" }],
] as const)("the field of a %s gives back %j", (type, value) => {
  const given = option("any", type);
  expect(fromTyped(given, toTyped(given, structuredClone(value) as never))).toEqual(value);
});
