import { expect, test } from "vitest";

import { readRule, writeRule } from "./rules";

test.each([
  ["not_null", []],
  ["unique: warning", []],
  ["unique_with(day|'Shop name')", ["day", "Shop name"]],
  ["accepted(paid|'it''s'|'a|b'|''|'x)')", ["paid", "it's", "a|b", "", "x)"]],
  ["range(-1.5..)", ["-1.5", ""]],
  ["range('..2025-03-01 12:00'): warning", ["", "2025-03-01 12:00"]],
  ["pattern('(a|b)\\d+')", ["(a|b)\\d+"]],
  ["references(split.kept.id)", ["split.kept", "id"]],
  ["fresh(12h)", ["12", "h"]],
])("%s is read, and written as it was", (text, parts) => {
  const rule = readRule(text);
  expect(rule?.parts).toEqual(parts);
  expect(rule && writeRule(rule)).toBe(text);
});

test("the other ways to write a rule are read too", () => {
  expect(readRule('accepted( in stock | "sold" ) : error')).toEqual({
    kind: "accepted",
    parts: ["in stock", "sold"],
    warns: false,
  });
  expect(readRule("pattern((a | b)|c)")?.parts).toEqual(["(a | b)|c"]);
});

test("a rule that lacks a part is not written", () => {
  expect(writeRule({ kind: "range", parts: [" ", ""], warns: false })).toBeUndefined();
  expect(writeRule({ kind: "references", parts: ["orders"], warns: false })).toBeUndefined();
});
