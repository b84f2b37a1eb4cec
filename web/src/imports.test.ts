import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { expect, test } from "vitest";

const withoutEnding = (path: string) => path.replace(/\.tsx?$/, "");

/** The modules that each one imports: for their values, for their types, or on demand. */
function readImports() {
  const paths = readdirSync(import.meta.dirname, { recursive: true, encoding: "utf8" });
  const imports = new Map<string, string[]>();
  for (const path of paths.filter((each) => /\.tsx?$/.test(each))) {
    const text = readFileSync(join(import.meta.dirname, path), "utf8");
    const names = text.match(/(?<=\b(from |import |import\()")\.[^"]*/g) ?? [];
    imports.set(
      withoutEnding(path),
      names.map((name) => withoutEnding(join(dirname(path), name))),
    );
  }
  return imports;
}

test("no module imports itself through others", () => {
  const imports = readImports();
  const seen = new Set<string>();
  const circles: string[] = [];
  function follow(module: string, way: string[]) {
    if (way.includes(module)) circles.push([...way.slice(way.indexOf(module)), module].join(" > "));
    if (seen.has(module)) return;
    seen.add(module);
    for (const next of imports.get(module) ?? []) follow(next, [...way, module]);
  }
  for (const module of imports.keys()) follow(module, []);
  expect(imports.size).toBeGreaterThan(100);
  expect(circles).toEqual([]);
});
