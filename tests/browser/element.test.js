import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { chain } from "./support/scenarios.js";
import { COMMAND, embed, explorer, reportWith, serve, settled } from "./support/site.js";

test("an embed is one figure with only the controls named", async (t) => {
  serve("/jobs/chain.json", JSON.stringify(chain));
  const page = await embed(
    t,
    `<piecework-explorer src="/jobs/chain.json" view="workers" controls="cluster.workers, cluster.threads"
      set="cluster.workers=2, job.rounds[0].time=1 min"></piecework-explorer>`,
  );
  await reportWith(page, { elapsed: 4 * 60 + 40 + 40 });
  await settled(page);
  assert.equal(await page.locator("figure").count(), 1);
  const paths = await page.locator(".control").evaluateAll((all) => all.map((c) => c.dataset.path));
  assert.deepEqual(paths, ["cluster.workers", "cluster.threads"]);

  const element = page.locator("piecework-explorer");
  await element.evaluate((host) => host.setAttribute("set", "cluster.workers=8"));
  await reportWith(page, { elapsed: 30 });
  await element.evaluate((host) => host.setAttribute("view", "policy"));
  await page.locator("figure[data-view=policy]").waitFor();
});

test("each mistake in an embed is named", async (t) => {
  const mistakes = [
    [explorer(chain, "view=wrokers"), /did you mean 'workers'/],
    [explorer(chain, "controls=cluster.wrokers"), /cluster\.wrokers/],
    [explorer(chain, "set=cluster.workers"), /needs a value/],
    [explorer({ ...chain, cluster: { wrokers: 2 } }), /wrokers/],
    ["<piecework-explorer lesson=none></piecework-explorer>", /no lesson named 'none'/],
    ["<piecework-explorer src=/none.json></piecework-explorer>", /none\.json \(status 404\)/],
  ];
  const page = await embed(t, mistakes.map(([markup]) => markup).join(""), {
    expectedError: /404/,
  });
  for (const [index, [, message]] of mistakes.entries()) {
    const element = page.locator("piecework-explorer").nth(index);
    await element.scrollIntoViewIfNeeded();
    await element.getByRole("alert").getByText(message).waitFor();
  }
});

test("ten embeds start when seen, share their workers and end them when removed", async (t) => {
  const page = await embed(t, explorer(chain, "view=workers").repeat(10));
  await settled(page);
  assert.ok((await page.locator("figure").count()) < 5);
  for (const element of await page.locator("piecework-explorer").all()) {
    await element.scrollIntoViewIfNeeded();
    await element.locator("figure[aria-busy=false]").waitFor();
  }
  const workers = page.workers();
  assert.ok(workers.length <= 5, `${workers.length} workers`);
  const ended = Promise.all(workers.map((worker) => worker.waitForEvent("close")));
  await page.evaluate(() => document.body.replaceChildren());
  await ended;
});

test("an element that is moved keeps its state", async (t) => {
  const page = await embed(t, explorer(chain, "view=timeline controls=cluster.workers"));
  await page.getByRole("textbox").fill("8");
  await page.keyboard.press("Enter");
  await reportWith(page, { elapsed: 30 });
  await page.locator("piecework-explorer").evaluate((host) => {
    window.reports = [];
    document.body.append(host);
  });
  await reportWith(page, { elapsed: 30 });
  await settled(page);
});

test("an attribute set just before a move is not lost", async (t) => {
  const page = await embed(t, explorer(chain, "view=timeline"));
  await reportWith(page, { elapsed: 60 });
  await page.locator("piecework-explorer").evaluate((host) => {
    host.setAttribute("set", "cluster.workers=8");
    document.body.append(host);
  });
  await reportWith(page, { elapsed: 30 });
});

test("a view of another engine says which there are", async (t) => {
  const page = await embed(t, explorer(chain, "view=backlog"));
  await page.getByText("this job has no plot of backlog; choose from workers").waitFor();
});

test("the element follows the host's theme unless told otherwise", async (t) => {
  const page = await embed(t, explorer(chain, "view=workers"));
  await settled(page);
  const picture = () => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
  const light = await picture();
  await page.evaluate(() => document.body.style.setProperty("color", "oklch(0.9 0 0)"));
  await page.locator(".frame.dark").waitFor();
  assert.notEqual(await picture(), light);
  await page.locator("piecework-explorer").evaluate((host) => host.setAttribute("theme", "light"));
  await page.locator(".frame:not(.dark)").waitFor();
});

test("the host hears none of the keys that the element handles", async (t) => {
  const page = await embed(t, explorer(chain, "view=workers controls=cluster.workers"));
  await settled(page);
  await page.evaluate(() => {
    window.keys = [];
    document.addEventListener("keydown", (event) => window.keys.push(event.key));
  });
  await page.getByRole("slider").press("ArrowRight");
  await page.locator("canvas").press("ArrowRight");
  await page.locator("canvas").press("x");
  assert.deepEqual(await page.evaluate(() => window.keys), ["x"]);
});

test("a child image stands in for the element in print alone", async (t) => {
  serve("/plot.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>');
  const image = '<img src="/plot.svg" alt="A plot">';
  const page = await embed(t, `<piecework-explorer view=workers>${image}</piecework-explorer>`);
  await settled(page);
  const shown = () => Promise.all(["img", "canvas"].map((tag) => page.locator(tag).isVisible()));
  assert.deepEqual(await shown(), [false, true]);
  await page.emulateMedia({ media: "print" });
  assert.deepEqual(await shown(), [true, false]);
});

test("nothing overflows a phone's screen", async (t) => {
  const page = await embed(t, "<piecework-explorer></piecework-explorer>", {
    viewport: { width: 360, height: 740 },
  });
  await settled(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("a scenario with chance in it gives the same report natively and in the page", async (t) => {
  const scenario = {
    version: 1,
    seed: 7,
    cluster: { workers: 12, threads: 3, startup: "7s", provider: { rate: 4, replace: true } },
    job: {
      rounds: [
        { name: "scan", pieces: 900, time: "11s", spread: 0.7 },
        { name: "join", pieces: 400, time: "23s", spread: 1.1 },
      ],
    },
    changes: [{ at: 301.5, reclaim: 3, policy: "warn" }],
  };
  const folder = mkdtempSync(join(tmpdir(), "piecework-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "scenario.json");
  writeFileSync(file, JSON.stringify(scenario));
  const native = JSON.parse(execFileSync(COMMAND, ["run", file, "--json"]));
  assert.ok(native.risk.elapsed.p10 < native.risk.elapsed.p90);
  const page = await embed(t, explorer(scenario, "view=timeline"));
  assert.deepEqual(await reportWith(page), native);
});
