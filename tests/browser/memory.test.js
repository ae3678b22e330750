import assert from "node:assert/strict";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { setControl } from "./support/actions.js";
import { chromiumPath } from "./support/chromium.js";
import { host, hostPage } from "./support/host.js";
import { chain } from "./support/scenarios.js";
import { explorer, settled } from "./support/site.js";

const CONTROLS = 'controls="cluster.workers, job.rounds[0].pieces"';

test("a job too large for memory gets a message, and the work before it is kept", async (t) => {
  // 64 MiB for each module, where a million attempts take more.
  const args = ["--js-flags=--wasm-max-mem-pages=1024"];
  const browser = await chromium.launch({ executablePath: chromiumPath, args });
  t.after(() => browser.close());
  const body = `<script src="piecework.js"></script>${explorer(chain, CONTROLS)}`;
  const site = await host(t, { folder: "dist", files: { "/host.html": hostPage(body) } });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(`${site.origin}/host.html`);
  await setControl(page, "cluster.workers", "8");
  await page.getByText("On 8 workers the job finishes in 30 s").waitFor();

  await setControl(page, "job.rounds[0].pieces", "1000000");
  await page.getByText("It may be too large").waitFor();
  assert.match(await page.locator(".answer").textContent(), /^On 8 workers .* in 30 s/);

  await setControl(page, "job.rounds[0].pieces", "9");
  await page.getByText("On 8 workers the job finishes in 40 s").waitFor();
  await settled(page);
});
