// `node pagefind.mjs BUNDLE` searches a Pagefind bundle for each line of standard input, with Pagefind's own script.
// It prints what a reader is shown, and the milliseconds that it took. Files come from the disk, so no network counts.

import { copyFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const PAGES = 10;
const SECTIONS_OF_A_PAGE = 3;

const bundle = resolve(process.argv[2]);
globalThis.fetch = async (address) => new Response(readFileSync(new URL(address, "file:///")));
copyFileSync(join(bundle, "pagefind.js"), join(bundle, "pagefind.mjs"));
const pagefind = await import(pathToFileURL(join(bundle, "pagefind.mjs")));
await pagefind.options({ basePath: `${bundle}/` });

/** A page's title and excerpt, and those of the sections that match most. */
function shown(page) {
  const sections = page.sub_results.toSorted((a, b) => b.locations.length - a.locations.length);
  const parts = sections.slice(0, SECTIONS_OF_A_PAGE).flatMap((section) => [section.title, section.excerpt]);
  return [...new Set([page.meta.title, page.excerpt, ...parts])];
}

for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const started = performance.now();
  const { results } = await pagefind.search(JSON.parse(line).question);
  const pages = await Promise.all(results.slice(0, PAGES).map((result) => result.data()));
  console.log(JSON.stringify({ html: pages.flatMap(shown).join("\n"), ms: performance.now() - started }));
}
