import assert from "node:assert/strict";
import { test } from "node:test";
import { addressAfter, control, downloaded, enter, press, setControl } from "./support/actions.js";
import { linkTo } from "./support/links.js";
import { chain } from "./support/scenarios.js";
import { opened, reportWith, visit } from "./support/site.js";

async function edit(t, scenario) {
  const page = await opened(t, scenario);
  await press(page, "Edit the job");
  return page;
}

test("rounds and changes are added, changed and removed in the tables", async (t) => {
  const page = await edit(t, chain);
  await enter(page.getByLabel("Pieces, round 2"), "12");
  await reportWith(page, { elapsed: 70 });
  // Sixteen pieces of 30 s are four waves.
  await press(page, "Add a round");
  await reportWith(page, { elapsed: 190 });
  await press(page, "Remove round 2");
  await reportWith(page, { elapsed: 160 });
  // Eight workers from the start take 10 s, 10 s and 60 s.
  await press(page, "Add a change");
  await enter(page.getByLabel("At, change 1"), "0");
  await enter(page.getByLabel("How many, change 1"), "4");
  await reportWith(page, { elapsed: 80 });
  await page.getByLabel("Kind, change 1").selectOption("reclaim");
  await reportWith(page, { outcome: "stalled" });
  await page.getByLabel("Policy, change 1").selectOption("never");
  await reportWith(page, { elapsed: 160 });
});

test("a renamed round is still read by the rounds that read it", async (t) => {
  const rounds = chain.job.rounds.with(2, { ...chain.job.rounds[2], reads: ["scan", "join"] });
  const page = await edit(t, { ...chain, job: { rounds } });
  await addressAfter(page, () => enter(page.getByLabel("Name, round 1"), "load"));
  const report = await reportWith(page, { elapsed: 60 });
  assert.equal(report.rounds[0].name, "load");
  assert.equal(await page.getByLabel("Reads, round 3").inputValue(), "load, join");
});

test("a refused cell is marked and keeps its text, beside the last good run", async (t) => {
  const page = await edit(t, chain);
  const cell = page.getByLabel("Time each, round 2");
  await enter(cell, "soon");
  await cell.and(page.locator("[aria-invalid=true]")).waitFor();
  assert.match(await page.locator("#table-problem").innerText(), /rounds\[1\]\.time.*soon/);
  assert.equal(await cell.inputValue(), "soon");
  await reportWith(page, { elapsed: 60 });
  await enter(cell, "0.5 min");
  await reportWith(page, { elapsed: 100 });
  assert.equal(await page.locator(".editor [aria-invalid=true]").count(), 0);
});

test("refused text is kept through other changes, with its fault at the field", async (t) => {
  const page = await edit(t, chain);
  await press(page, "Text");
  const area = page.getByRole("textbox", { name: "Scenario" });
  const text = (time) =>
    `{ "version": 1, // mine\n"cluster": { "workers": 2 },\n"job": { "rounds": [\n{ "name": "a", "pieces": 4, "time": ${time} }] } }`;
  await area.fill(text('"soon"'));
  await page.getByText("Line 4, job.rounds[0].time").waitFor();
  await press(page, "Go to it");
  const selected = await area.evaluate((it) => it.value.slice(it.selectionStart, it.selectionEnd));
  assert.equal(selected, '"soon"');
  await setControl(page, "cluster.workers", "8");
  await reportWith(page, { elapsed: 30 });
  assert.equal(await area.inputValue(), text('"soon"'));
  await area.fill(text("7s"));
  await page.getByText(/not valid JSON.*line 4/).waitFor();
  await area.fill(text('"7s"'));
  await reportWith(page, { elapsed: 14 });
  assert.equal(await area.inputValue(), text('"7s"'));
});

test("a run is compared with the baseline, which the address keeps", async (t) => {
  const page = await visit(t, linkTo(chain));
  await reportWith(page, { elapsed: 60 });
  await addressAfter(page, () => press(page, "Keep as baseline"));
  await addressAfter(page, () => setControl(page, "cluster.workers", "3"));
  await page.reload();
  const panel = page.getByRole("region", { name: "Comparison with the baseline" });
  await panel.getByText("cluster.workers: 4 → 3").waitFor();
  // 90 s against 60 s, and 270 worker-seconds against 240.
  const change = await panel.getByRole("row", { name: "Change" }).getByRole("cell").allInnerTexts();
  assert.deepEqual(change.slice(0, 2), ["+50%", "+13%"]);
  await press(page, "Back to the baseline");
  await reportWith(page, { elapsed: 60 });
  await press(page, "Drop the baseline");
  await panel.waitFor({ state: "hidden" });
});

test("an adopted piece count is the one in the table, and editing it keeps the work", async (t) => {
  const job = { rounds: [{ name: "scan", pieces: 2, time: "40s" }] };
  const page = await edit(t, { ...chain, job });
  await press(page, "Piece count");
  await page.locator("[data-view=pieces][aria-busy=false]").waitFor();
  const canvas = page.locator("[data-view=pieces] canvas");
  for (const key of ["Home", "ArrowRight", "ArrowRight", "Enter"]) await canvas.press(key);
  await reportWith(page, { elapsed: 20 });
  const count = page.getByLabel("Pieces, round 1");
  await page.getByLabel("Re-divided from, round 1").waitFor();
  assert.equal(await count.inputValue(), "4");
  await enter(count, "1");
  await reportWith(page, { elapsed: 80, useful: 80 });
});

test("a refusal does not move the button that is being clicked", async (t) => {
  const page = await edit(t, chain);
  await page.getByLabel("Time each, round 3").fill("soon");
  await page.getByRole("button", { name: "Add a round" }).click({ delay: 400 });
  await reportWith(page, { elapsed: 180 });
});

test("thousands may have commas, and so may the name of a round that is read", async (t) => {
  const page = await edit(t, chain);
  await enter(page.getByLabel("Pieces, round 1"), "1,000");
  await reportWith(page, { elapsed: 2540 });
  await enter(page.getByLabel("Name, round 1"), "scan, filter");
  await page.waitForFunction(() => window.reports.at(-1).rounds[0].name === "scan, filter");
  await enter(page.getByLabel("Reads, round 3"), "scan, filter, join");
  const { rounds } = JSON.parse(await downloaded(page, "Save")).job;
  assert.deepEqual(rounds[2].reads, ["scan, filter", "join"]);
});

test("a round renamed by way of another's name keeps its readers", async (t) => {
  const rounds = chain.job.rounds.with(2, { ...chain.job.rounds[2], reads: ["scan", "join"] });
  const page = await edit(t, { ...chain, job: { rounds } });
  const name = page.getByLabel("Name, round 1");
  await enter(name, "join");
  await name.and(page.locator("[aria-invalid=true]")).waitFor();
  await enter(name, "load");
  assert.deepEqual(JSON.parse(await downloaded(page, "Save")).job.rounds[2].reads, [
    "load",
    "join",
  ]);
});

const saved = async (page) => JSON.parse(await downloaded(page, "Save"));
const refused = (field) => field.and(field.page().locator("[aria-invalid=true]")).waitFor();
const names = ({ job }) => job.rounds.map((round) => round.name);

test("a refused removal is not made by a later edit", async (t) => {
  const rounds = chain.job.rounds.with(2, { ...chain.job.rounds[2], reads: ["scan", "join"] });
  const page = await edit(t, { ...chain, job: { rounds } });
  await press(page, "Remove round 1");
  await page.locator("#table-problem").getByText("scan").waitFor();
  await enter(page.getByLabel("Reads, round 3"), "join");
  await enter(page.getByLabel("Pieces, round 2"), "12");
  const scenario = await saved(page);
  assert.deepEqual(names(scenario), names(chain));
  assert.equal(scenario.job.rounds[1].pieces, 12);
  assert.equal(await page.locator("#table-problem").innerText(), "");
});

test("a refused cell keeps its mark and its text as rows before and after it go", async (t) => {
  const page = await edit(t, chain);
  await enter(page.getByLabel("Time each, round 2"), "soon");
  await refused(page.getByLabel("Time each, round 2"));
  await press(page, "Remove round 3");
  await reportWith(page, { elapsed: 40 });
  await refused(page.getByLabel("Time each, round 2"));
  await press(page, "Remove round 1");
  await page.getByLabel("Name, round 2").waitFor({ state: "detached" });
  const cell = page.getByLabel("Time each, round 1");
  await refused(cell);
  assert.equal(await cell.inputValue(), "soon");
  await enter(cell, "5s");
  assert.deepEqual((await saved(page)).job.rounds, [{ ...chain.job.rounds[1], time: "5s" }]);
});

test("an edit made while a removal is being run lands on the row that was on show", async (t) => {
  const changes = [10, 20, 30].map((at) => ({ at, add: 1 }));
  const page = await edit(t, { ...chain, changes });
  const remove = await page.getByRole("button", { name: "Remove change 1" }).elementHandle();
  const box = control(page, "changes[1].add").locator("input[type=text]").first();
  await box.evaluate((box, remove) => {
    remove.click();
    box.value = "7";
    for (const type of ["input", "change"]) box.dispatchEvent(new Event(type));
  }, remove);
  assert.deepEqual((await saved(page)).changes, [{ at: 20, add: 7 }, changes[2]]);
});

test("a removal leaves the keyboard's place in the table", async (t) => {
  const page = await edit(t, chain);
  await page.getByRole("button", { name: "Remove round 2" }).press("Enter");
  await page.getByLabel("Name, round 3").waitFor({ state: "detached" });
  assert.equal(await page.locator(".tables :focus").getAttribute("aria-label"), "Remove round 2");
});

test("no choice of engine loses a pooled job's work", async (t) => {
  const jobs = [{ name: "nightly", job: chain.job }];
  const page = await edit(t, { version: 1, cluster: chain.cluster, jobs });
  const menu = page.getByLabel("Engine, job 1");
  await menu.waitFor();
  for (const engine of await menu.locator("option").allTextContents()) {
    await menu.selectOption(engine);
    assert.deepEqual((await saved(page)).jobs[0].job, { ...chain.job, engine });
  }
  await press(page, "Add a continuous job");
  await page.getByLabel("Records a second, operator 1 of job 2").waitFor();
});

test("the notice of a saved file goes with the next edit", async (t) => {
  const page = await edit(t, chain);
  await saved(page);
  const notice = page.getByText("It holds the job as it is on screen");
  await notice.waitFor();
  await enter(page.getByLabel("Pieces, round 2"), "12");
  await notice.waitFor({ state: "detached" });
});
