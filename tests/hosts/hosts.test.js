// The released snippet in real documentation sites. run.sh installs them and runs this.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { test } from "node:test";
import { host } from "../browser/support/host.js";
import { reportWith, settled, visit } from "../browser/support/site.js";

const script = await readFile("dist/piecework.js");
const snippet = await readFile("tests/fixtures/released/v1/embed.html", "utf8");
const chapter = `# Losing workers

A worker that leaves takes its output with it.

${snippet.replace(/^<script src.*\n/, "")}
The text goes on below.
`;

async function write(folder, files) {
  await rm(folder, { recursive: true, force: true });
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(`${folder}/${path}`), { recursive: true });
    await writeFile(`${folder}/${path}`, content);
  }
}

/** Arrow keys move a slider and not the page, and the plot follows the host's theme switch. */
async function behavesAsAGuest(page, name, turnDark) {
  await reportWith(page, { elapsed: 120 });
  await settled(page);
  await page.screenshot({ path: `target/hosts/${name}-light.png` });
  const [address, canvas] = [page.url(), page.locator("figure canvas")];
  const picture = () => canvas.evaluate((it) => it.toDataURL());
  const light = await picture();
  await turnDark();
  await page.locator(".frame.dark").waitFor();
  assert.notEqual(await picture(), light);
  await page.screenshot({ path: `target/hosts/${name}-dark.png`, animations: "disabled" });
  const reports = await page.evaluate(() => window.reports.length);
  await page.locator('[data-path="cluster.workers"]').getByRole("slider").press("ArrowLeft");
  await page.waitForFunction((count) => window.reports.length > count, reports);
  assert.equal(page.url(), address);
}

test("MkDocs Material, with instant navigation", async (t) => {
  const folder = "target/hosts/mkdocs";
  const site = await host(t, { folder: `${folder}/site`, prefix: "/guide/" });
  await write(folder, {
    "docs/index.md": "# Start\n\n[Read on](losing.md)\n",
    "docs/losing.md": chapter,
    "docs/piecework.js": script,
    "mkdocs.yml": `site_name: A guide
site_url: ${site.address}
extra_javascript: [piecework.js]
theme:
  name: material
  font: false
  features: [navigation.instant]
  palette:
    - { scheme: default, toggle: { icon: material/brightness-7, name: Turn dark } }
    - { scheme: slate, toggle: { icon: material/brightness-4, name: Turn light } }
`,
  });
  execFileSync(process.env.MKDOCS, ["build"], { cwd: folder, stdio: "pipe" });
  // Instant navigation tries to run a page's inline scripts, the scenario among them.
  const expectedError = /Unexpected token ':'/;
  const page = await visit(t, site.address, { origins: [site.origin], expectedError });
  await page.waitForLoadState("networkidle");
  await page.getByRole("link", { name: "Read on" }).click();
  await behavesAsAGuest(page, "mkdocs", () => page.getByTitle("Turn dark").click());
  assert.equal(site.requests.filter((path) => path.endsWith("piecework.js")).length, 1);
});

test("mdBook", async (t) => {
  const folder = "target/hosts/mdbook";
  await write(folder, {
    "src/SUMMARY.md": "- [Start](start.md)\n- [Losing workers](losing.md)\n",
    "src/start.md": "# Start\n",
    "src/losing.md": chapter,
    "piecework.js": script,
    "book.toml": '[book]\ntitle = "A book"\n[output.html]\nadditional-js = ["piecework.js"]\n',
  });
  execFileSync(process.env.MDBOOK, ["build"], { cwd: folder, stdio: "pipe" });
  const site = await host(t, { folder: `${folder}/book`, prefix: "/book/" });
  const page = await visit(t, `${site.address}losing.html`, { origins: [site.origin] });
  await behavesAsAGuest(page, "mdbook", async () => {
    await page.getByTitle("Change theme").click();
    await page.getByRole("menuitem", { name: "Navy" }).click();
  });
});
