import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { clipping, press, setControl, setDeadline } from "./support/actions.js";
import { host, hostPage } from "./support/host.js";
import { linkTo } from "./support/links.js";
import { chain, reclaimed } from "./support/scenarios.js";
import { embed, explorer, reportWith, settled, visit } from "./support/site.js";

const documentedPolicy = (await readFile("docs/embedding.md", "utf8")).match(
  /^Content-Security-Policy: (.*)$/m,
)[1];

test("ten embeds from another origin's sub-path share one module, under the documented policy", async (t) => {
  const assets = await host(t, { folder: "dist", prefix: "/tools/piecework/" });
  const embeds = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((workers) =>
    explorer(chain, `view="timeline" set="cluster.workers=${workers}"`),
  );
  const script = `<script src="${assets.address}piecework.js" defer></script>`;
  const docs = await host(t, {
    policy: documentedPolicy.replace("script-src 'self'", `script-src 'self' ${assets.origin}`),
    files: {
      "/guide/index.html": hostPage(`<script src="count.js"></script>${script}${embeds.join("")}`),
      "/guide/count.js": `window.compiled = 0; const { compile } = WebAssembly;
        WebAssembly.compile = (bytes) => (window.compiled++, compile(bytes));`,
    },
  });
  const origins = [docs.origin, assets.origin];
  const page = await visit(t, `${docs.origin}/guide/`, {
    origins,
    viewport: { width: 500, height: 6000 },
  });
  await page.waitForFunction(() => window.reports.length === 10);
  await settled(page);
  const elapsed = await page.evaluate(() => window.reports.map((report) => report.elapsed));
  assert.deepEqual(
    elapsed.sort((a, b) => b - a),
    [240, 120, 90, 60, 60, 60, 60, 30, 30, 30],
  );
  assert.equal(await page.evaluate(() => window.compiled), 1);
  assert.equal(page.workers().length, 1);
  assert.deepEqual(assets.requests, ["/tools/piecework/piecework.js"]);
  assert.equal(page.url(), `${docs.origin}/guide/`);
});

test("both snippets of 'Embed this' show in another site what was on screen", async (t) => {
  const site = await host(t, { folder: "dist", prefix: "/piecework/" });
  const docs = await host(t);
  const scenario = { ...chain, name: "</script><!-- & more" };
  const origins = [site.origin, docs.origin];
  const page = await visit(t, site.address + linkTo(scenario).slice(1), { origins });
  await setControl(page, "cluster.threads", "2");
  await reportWith(page, { elapsed: 30 });
  await setDeadline(page, "45s");
  await press(page, "Embed this");
  docs.files["/element.html"] = hostPage(await clipping(page, "For a web page"));
  docs.files["/frame.html"] = hostPage(await clipping(page, "Where scripts"));

  for (const name of ["element", "frame"]) {
    await page.goto(`${docs.origin}/${name}.html`);
    const inside = name === "frame" ? page.frameLocator("iframe") : page;
    await inside.getByText("It takes 4 workers to meet a deadline of 45 s").waitFor();
    const frame = page.frames().at(-1);
    assert.equal(await frame.evaluate(() => window.reports.at(-1).elapsed), 30);
    const paths = await inside
      .locator("[data-path]")
      .evaluateAll((rows) => rows.map((row) => row.dataset.path));
    assert.deepEqual(paths, ["cluster.threads"]);
  }
});

test("the link, the snippet and the iframe hold the same settings, plots and moment", async (t) => {
  const site = await host(t, { folder: "dist" });
  const docs = await host(t);
  const origins = [site.origin, docs.origin];
  const state = { options: { deadline: 100, at: 30 }, views: ["time"] };
  const page = await visit(t, site.origin + linkTo(reclaimed, state), { origins });
  await press(page, "Share");
  const link = await clipping(page, "Link");
  await press(page, "Close");
  await press(page, "Embed this");
  await page.getByText("only this machine can reach").waitFor();
  await page.getByRole("dialog").getByLabel("Figure").selectOption("all");
  await page.getByRole("dialog").getByLabel("Theme").selectOption("dark");
  docs.files["/element.html"] = hostPage(await clipping(page, "For a web page"));
  docs.files["/frame.html"] = hostPage(await clipping(page, "Where scripts"));

  for (const address of [`${docs.origin}/element.html`, `${docs.origin}/frame.html`, link]) {
    await page.goto(address);
    const inside = address.endsWith("frame.html") ? page.frameLocator("iframe") : page;
    await inside.getByText("deadline of 1 min 40 s").waitFor();
    await inside.locator("figure[data-view=time]").waitFor();
    await inside.locator("[data-view=cluster] .clock", { hasText: "30 s" }).waitFor();
    assert.equal(await inside.locator(".frame.dark").count(), address === link ? 0 : 1);
  }
});

test("a snippet keeps the group whose share is plotted", async (t) => {
  const pool = JSON.parse(await readFile("www/site/examples/pool.json", "utf8"));
  const page = await visit(t, linkTo(pool, { options: { group: "batch" } }));
  await press(page, "Embed this");
  assert.match(await clipping(page, "For a web page"), /view="share"[^>]* group="batch"/);
});

test("the iframe is tall enough for each figure, on a phone too", async (t) => {
  const site = await host(t, { folder: "dist" });
  const docs = await host(t);
  const origins = [site.origin, docs.origin];
  const page = await visit(t, site.origin + linkTo(reclaimed), { origins });
  await press(page, "Embed this");
  const frames = [];
  for (const view of ["cluster", "policy", "moment", "pieces", "timeline"]) {
    await page.getByRole("dialog").getByLabel("Figure").selectOption(view);
    await page.locator(`.preview figure[data-view=${view}][aria-busy=false]`).waitFor();
    frames.push(await clipping(page, "Where scripts"));
  }
  for (const [index, frame] of frames.entries()) {
    docs.files[`/${index}.html`] = hostPage(frame);
    for (const width of [800, 375]) {
      await page.setViewportSize({ width, height: 900 });
      await page.goto(`${docs.origin}/${index}.html`);
      const inside = page.frameLocator("iframe");
      await inside.locator("figure[aria-busy=false]").waitFor();
      const hidden = await inside
        .locator("html")
        .evaluate((it) => it.scrollHeight - it.clientHeight);
      assert.equal(hidden, 0, `figure ${index} at ${width} px`);
    }
  }
});

test("a child scenario is found when the host has dropped its type", async (t) => {
  const markup = explorer(chain, 'view="timeline"').replace(' type="application/json"', "");
  const page = await embed(t, markup, { expectedError: /inline script/ });
  await reportWith(page, { elapsed: 60 });
});
