import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { FALSE_REASONS, TRUE_REASONS, UNKNOWN_REASON } from "../../src/api/reasons.ts";

const ROOT = join(import.meta.dirname, "../..");
const PAGES = ["README.md", "CONTRIBUTING.md", ...readdirSync(join(ROOT, "docs")).map((file) => `docs/${file}`)];
const read = (page: string) => readFileSync(join(ROOT, page), "utf8");
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, match = ""]) => match);
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

test("the troubleshooting page lists every condition reason, in order of precedence", () => {
  const page = read("docs/troubleshooting.md");
  expect(found(page, /^\| `(\w+)` +\|/gm)).toEqual(Object.keys(FALSE_REASONS));
  for (const reason of [...Object.values(TRUE_REASONS), UNKNOWN_REASON]) expect(page).toContain(`\`${reason}\``);
});

test("every link between pages leads to a file and a heading", () => {
  const broken = PAGES.flatMap((page) =>
    found(read(page), /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      if (!existsSync(join(ROOT, target))) return true;
      return (
        anchor !== undefined &&
        !found(read(target), /^#+ (.+)$/gm)
          .map(anchorOf)
          .includes(anchor)
      );
    }),
  );
  expect(broken).toEqual([]);
});

test("the architecture page names only files that exist", () => {
  const files = found(read("docs/architecture.md"), /`([\w/-]+\.ts)`/g);
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter((file) => !existsSync(join(ROOT, "src", file)))).toEqual([]);
});

test("the README lists every page", () => {
  for (const page of PAGES.slice(1)) expect(read("README.md")).toContain(`](${page})`);
});
