import assert from "node:assert/strict";
import { test } from "node:test";
import {
  addressAfter,
  downloaded,
  enter,
  openFile,
  press,
  savedBy,
  setControl,
  setDeadline,
} from "./support/actions.js";
import { asFile, chain, logOf, reclaimed } from "./support/scenarios.js";
import { ONLY_CHROMIUM, opened, reportWith, settled } from "./support/site.js";

test("Undo takes back a file, an example, a new job, Reset and an edit, in turn", async (t) => {
  const page = await opened(t, chain);
  await setControl(page, "cluster.workers", "3");
  await reportWith(page, { elapsed: 90 });
  await press(page, "Reset");
  await reportWith(page, { elapsed: 60 });
  // 32 pieces of 30 s on eight threads.
  await press(page, "New job");
  await reportWith(page, { elapsed: 120, threads: 2 });
  await press(page, "Spark: a hot key");
  await reportWith(page, { threads: 4 });
  await openFile(page, asFile(reclaimed));
  await reportWith(page, { elapsed: 120, threads: 1 });
  for (const earlier of [
    { threads: 4 },
    { threads: 2 },
    { elapsed: 60 },
    { elapsed: 90 },
    { elapsed: 60 },
  ]) {
    await press(page, "Undo");
    await reportWith(page, earlier);
  }
  assert.ok(await page.getByRole("button", { name: "Undo" }).isDisabled());
});

test("a refused cell loses no later edit, in the run, a saved file, Undo or a reload", async (t) => {
  const page = await opened(t, chain);
  await press(page, "Edit the job");
  const cell = page.getByLabel("Time each, round 2");
  await enter(cell, "soon");
  await cell.and(page.locator("[aria-invalid=true]")).waitFor();
  await addressAfter(page, () => enter(page.getByLabel("Pieces, round 1"), "12"));
  await reportWith(page, { elapsed: 70 });
  assert.equal(await cell.inputValue(), "soon");
  const { rounds } = JSON.parse(await downloaded(page, "Save")).job;
  assert.deepEqual([rounds[0].pieces, rounds[1].time], [12, "10s"]);
  await page.getByText("The refused value of job.rounds[1].time is left out").waitFor();
  await press(page, "Undo");
  await cell.and(page.locator("[aria-invalid=false]")).waitFor();
  await page.waitForFunction((box) => box.value === "10s", await cell.elementHandle());
  await reportWith(page, { elapsed: 70 });
  await page.reload();
  await reportWith(page, { elapsed: 70 });
});

test("a new job is named, and saved under its name", async (t) => {
  const page = await opened(t, chain);
  await press(page, "New job");
  await reportWith(page, { elapsed: 120 });
  await page.locator("input:focus").fill("Monthly bills");
  assert.equal((await savedBy(page, () => press(page, "Save"))).name, "monthly-bills.json");
  await page.locator(".eyebrow").getByText("Monthly bills").waitFor();
});

test("a double click removes one thing", ONLY_CHROMIUM, async (t) => {
  const changes = [0, 0].map((at) => ({ at, add: 2 }));
  const page = await opened(t, { ...chain, changes });
  await settled(page);
  const plot = page.locator("[data-view=remaining]");
  await plot.locator("canvas").press("Home");
  assert.match(await plot.locator(".tooltip").innerText(), /^No grant/);
  const { x, y } = await plot
    .locator(".marker")
    .evaluate((it) => it.getBoundingClientRect().toJSON());
  await page.mouse.dblclick(x + 1, y, { delay: 120 });
  await press(page, "Edit the job");
  await page.getByRole("button", { name: "Remove round 1" }).dblclick({ delay: 120 });
  const saved = JSON.parse(await downloaded(page, "Save"));
  assert.deepEqual([saved.changes.length, saved.job.rounds.length], [1, 2]);
});

test("a deadline of 0 is refused in its box, and Reset clears one that a link brought", async (t) => {
  const page = await opened(t, chain, { options: { deadline: 0 } });
  const plot = page.locator("[data-view=workers]");
  await plot.getByText("must be more than 0").waitFor();
  assert.equal(await plot.getByLabel("Deadline").inputValue(), "0 s");
  await press(page, "Reset");
  await plot.getByText("Doubling to 8 workers").waitFor();
  await setDeadline(page, "0");
  await plot.locator("[aria-invalid=true]").waitFor();
  assert.ok(await plot.locator("canvas").isVisible());
});

test("a value moved and moved back is no what-if", async (t) => {
  const page = await opened(t, chain);
  await openFile(page, logOf("chain-w4"));
  await page.locator(".eyebrow").getByText("Recorded").waitFor();
  await setControl(page, "cluster.workers", "5");
  await page.locator(".eyebrow").getByText("What-if").waitFor();
  await setControl(page, "cluster.workers", "4");
  await page.locator(".eyebrow").getByText("Recorded").waitFor();
});

test("an example that is clicked while a log is read ends the reading", async (t) => {
  const page = await opened(t, chain);
  const dataTransfer = await page.evaluateHandle(() => {
    const line = '{"Event":"SparkListenerLogStart","Spark Version":"3.5.0"}\n';
    const megabyte = new Blob([line.repeat(2 ** 20 / line.length)]);
    const transfer = new DataTransfer();
    transfer.items.add(new File(Array(4000).fill(megabyte), "long"));
    return transfer;
  });
  await page.locator(".answer").dispatchEvent("drop", { dataTransfer });
  await page.getByRole("progressbar").waitFor();
  await press(page, "Spark: a hot key");
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  await reportWith(page, { threads: 4 });
  assert.equal(await page.locator(".status [role=alert]").textContent(), "");
});
