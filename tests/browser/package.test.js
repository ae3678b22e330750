import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { host, hostPage } from "./support/host.js";
import { reportWith, visit } from "./support/site.js";

test("the package, installed elsewhere, gives a page the element and its types", async (t) => {
  const cwd = await mkdtemp(join(tmpdir(), "piecework-"));
  t.after(() => rm(cwd, { recursive: true }));
  const run = (command, ...words) =>
    execFileSync(command, words, { cwd, encoding: "utf8", stdio: "pipe" });
  await writeFile(join(cwd, "package.json"), '{ "type": "module" }');
  // Its script would build the site again, under the other tests.
  const archive = run("npm", "pack", "--ignore-scripts", resolve(".")).trim().split("\n").at(-1);
  run("npm", "install", "--offline", "--no-audit", "--no-fund", archive);
  assert.deepEqual((await readdir(join(cwd, "node_modules/piecework/dist"))).sort(), [
    "piecework-logs.js",
    "piecework.d.ts",
    "piecework.js",
    "scenario.schema.json",
  ]);

  const source = `import "piecework";
    import type { Report, Scenario } from "piecework";
    // @ts-expect-error
    import type { Cluster } from "piecework";
    const scenario: Scenario = ${await readFile("tests/fixtures/released/v1/scenario.json")};
    // @ts-expect-error
    const misspelt: Scenario = { ...scenario, changes: [{ at: 1, reclaim: 1, policy: "soon" }] };
    const explorer = document.createElement("piecework-explorer");
    const child = explorer.appendChild(document.createElement("script"));
    child.type = "application/json";
    child.text = JSON.stringify(scenario);
    explorer.addEventListener("piecework-result", ({ detail }) => {
      document.title = detail.worker_seconds.toFixed();
    });
    document.body.append(explorer);`;
  await writeFile(join(cwd, "main.ts"), source);
  await build({ entryPoints: [join(cwd, "main.ts")], bundle: true, outdir: cwd });
  const files = { "/index.html": hostPage('<script type="module" src="main.js"></script>') };
  const site = await host(t, { folder: cwd, files });
  const page = await visit(t, site.address, { origins: [site.origin] });
  const report = await reportWith(page, { elapsed: 120 });
  // Four workers for 25 s and two for the other 95.
  assert.equal(await page.title(), "290");

  await writeFile(
    join(cwd, "main.ts"),
    `${source}\nconst real: Report = ${JSON.stringify(report)};`,
  );
  run(resolve("node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "main.ts");
});
