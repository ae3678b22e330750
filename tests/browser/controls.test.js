import assert from "node:assert/strict";
import { test } from "node:test";
import { control, setControl, unfold } from "./support/actions.js";
import { chain, reclaimed } from "./support/scenarios.js";
import { embed, explorer, ONLY_CHROMIUM, reportWith, settled, visit } from "./support/site.js";

async function choose(page, path, label) {
  const select = (await unfold(page, path)).getByRole("combobox");
  const labels = await select.locator("option").allTextContents();
  await select.selectOption({ index: labels.findIndex((text) => label.test(text)) });
}

test("the site opens on a worked example with its plots", async (t) => {
  const page = await visit(t, "/");
  await reportWith(page, { outcome: "finished" });
  await settled(page);
  for (const view of ["timeline", "workers", "remaining", "policy"]) {
    const colours = await page.locator(`figure[data-view=${view}] canvas`).evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Set(new Uint32Array(data.buffer)).size;
    });
    assert.ok(colours > 10, `${view} is blank`);
  }
});

test("the cluster's and the job's controls give the hand-worked times", async (t) => {
  const page = await embed(t, explorer(chain));
  await reportWith(page, { elapsed: 60, worker_seconds: 240 });
  await control(page, "cluster.workers").getByRole("slider").press("ArrowLeft");
  await reportWith(page, { elapsed: 90, worker_seconds: 270 });
  await setControl(page, "cluster.workers", "8");
  await reportWith(page, { elapsed: 30, worker_seconds: 240 });
  await setControl(page, "job.rounds[0].pieces", "9");
  await reportWith(page, { elapsed: 40 });
  await setControl(page, "cluster.threads", "2");
  await reportWith(page, { elapsed: 30 });
  await setControl(page, "job.rounds[1].time", "1.5 min");
  await reportWith(page, { elapsed: 110 });
  assert.match(await page.locator(".answer").textContent(), /1 min 50 s|110 s/);
  await page.getByRole("button", { name: "Reset" }).first().click();
  await reportWith(page, { elapsed: 60 });
});

test("a reclaim's controls give the hand-worked times", async (t) => {
  const page = await embed(t, explorer(reclaimed));
  await reportWith(page, { elapsed: 120, worker_seconds: 290 });
  await choose(page, "job.output", /server/i);
  await reportWith(page, { elapsed: 100, worker_seconds: 250 });
  await choose(page, "changes[0].policy", /boundary/i);
  await reportWith(page, { elapsed: 80, owed_wait: 15 });
  await choose(page, "changes[0].policy", /warn/i);
  await reportWith(page, { elapsed: 90, owed_wait: 5 });
  await setControl(page, "changes[0].grace", "3s");
  await reportWith(page, { elapsed: 100, worker_seconds: 256 });
  await setControl(page, "changes[0].reclaim", "4");
  await reportWith(page, { outcome: "stalled" });
  await page.getByRole("button", { name: "Remove" }).click();
  await reportWith(page, { elapsed: 60 });
});

test("an added grant can be set to one that pays and one that does not", async (t) => {
  const page = await embed(t, explorer(chain));
  await page.getByRole("button", { name: "Add a grant" }).click();
  await setControl(page, "changes[0].add", "4");
  await setControl(page, "changes[0].at", "5");
  await reportWith(page, { elapsed: 35, worker_seconds: 260 });
  await setControl(page, "cluster.startup", "20s");
  await reportWith(page, { elapsed: 45, worker_seconds: 340 });
  await setControl(page, "changes[0].at", "45s");
  await reportWith(page, { elapsed: 60, worker_seconds: 300 });
});

test("a bad value keeps the last good result and the typed text", async (t) => {
  const page = await embed(t, explorer(chain));
  await settled(page);
  const answer = await page.locator(".answer").textContent();
  await setControl(page, "cluster.workers", "lots");
  await page.getByRole("alert").getByText("cluster.workers").waitFor();
  const box = control(page, "cluster.workers").getByRole("textbox");
  assert.equal(await box.inputValue(), "lots");
  assert.equal(await page.locator(".answer").textContent(), answer);
  await page.getByRole("button", { name: "Undo" }).click();
  await page.getByRole("alert").getByText("cluster.workers").waitFor({ state: "detached" });
  // The message goes at once, and the value comes back with the next result.
  await page.waitForFunction((input) => input.value === "4", await box.elementHandle());
});

test("a new seed gives another run", async (t) => {
  const rounds = [{ name: "scan", pieces: 50, time: 10, spread: 0.5 }];
  const page = await embed(t, explorer({ ...chain, job: { rounds } }));
  const first = await reportWith(page);
  await page.getByRole("button", { name: "New seed" }).click();
  await page.waitForFunction((elapsed) => window.reports.at(-1).elapsed !== elapsed, first.elapsed);
});

test(
  "a killed worker is restarted with a message, and the changes are kept",
  ONLY_CHROMIUM,
  async (t) => {
    const page = await embed(t, explorer(chain));
    await setControl(page, "cluster.workers", "8");
    await reportWith(page, { elapsed: 30 });
    await settled(page);
    for (const worker of page.workers()) await worker.evaluate(() => self.close()).catch(() => {});
    await page.getByText("restarted").waitFor();
    await setControl(page, "job.rounds[0].pieces", "9");
    await reportWith(page, { elapsed: 40, worker_seconds: 320 });
    await settled(page);
  },
);
