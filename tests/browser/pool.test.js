import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { clipping, enter, openFile, press } from "./support/actions.js";
import { linkTo } from "./support/links.js";
import { logOf } from "./support/scenarios.js";
import { reportWith, settled, visit } from "./support/site.js";

const scan = (pieces, time) => ({ rounds: [{ name: "scan", pieces, time }] });
/** A nightly job has borrowed the whole pool when a query comes for its half. */
const POOL = {
  version: 1,
  cluster: { workers: 8 },
  share: {
    groups: [
      { name: "batch", workers: 4 },
      { name: "ad hoc", workers: 4 },
    ],
  },
  jobs: [
    { name: "nightly", group: "batch", workers: 8, job: scan(16, 100) },
    { name: "<b>query</b>", group: "ad hoc", at: 150, workers: 4, job: scan(4, 20) },
  ],
};

async function openedPool(t) {
  const page = await visit(t, linkTo(POOL));
  await reportWith(page, { elapsed: 270 });
  return page;
}

/** Waits until the latest report's jobs have these values of a field. */
function jobsWith(page, field, values) {
  const matches = ([field, values]) =>
    JSON.stringify(window.reports.at(-1).jobs?.map((job) => job[field])) === JSON.stringify(values);
  return page.waitForFunction(matches, [field, values]);
}

test("the example pool opens on its policy, its grace and a share", async (t) => {
  const page = await visit(t, "/");
  await reportWith(page);
  await press(page, "Three jobs share a pool");
  await jobsWith(page, "name", ["clicks", "nightly", "query"]);
  await page.locator("figure[data-view=grace]").waitFor();
  await settled(page);
  const views = await page.locator("figure").evaluateAll((all) => all.map((it) => it.dataset.view));
  assert.deepEqual(views, ["cluster", "policy", "grace", "share", "timeline"]);
  await page.getByText("Job 'nightly': Taking").waitFor();
});

test("a job's arrival is dragged", async (t) => {
  const page = await openedPool(t);
  await settled(page);
  const grip = page.getByRole("slider", { name: "<b>query</b>", exact: true });
  await grip.hover();
  const { x, y } = await grip.boundingBox();
  await page.mouse.down();
  await page.mouse.move(x - 80, y, { steps: 4 });
  await page.mouse.up();
  await page.waitForFunction(() => window.reports.at(-1).jobs[1].arrived < 135);
  // The four pieces that it cuts short began at 100 s.
  const { jobs, lost } = await reportWith(page);
  assert.ok(Math.abs(lost.in_flight - 4 * (jobs[1].arrived - 100)) < 1e-6);
});

test("jobs and groups are added, edited and removed in the tables", async (t) => {
  const page = await openedPool(t);
  await press(page, "Edit the job");
  await page.getByLabel("Lends it, group 2").selectOption("no");
  await reportWith(page, { elapsed: 400 });
  await enter(page.getByLabel("Name, group 2"), "analysts");
  await jobsWith(page, "group", ["batch", "analysts"]);
  await enter(page.getByLabel("Pieces, round 1 of job 1"), "8");
  await reportWith(page, { elapsed: 200 });
  // Sixteen pieces of 30 s on the four workers that may be lent, once the nightly job is done.
  await press(page, "Add a job");
  await reportWith(page, { elapsed: 320 });
  await press(page, "Remove group 2");
  await jobsWith(page, "group", ["batch", null, null]);
  await press(page, "Remove job 1");
  await jobsWith(page, "elapsed", [20, 60]);
});

test("one job becomes a pool from the editor", async (t) => {
  const page = await visit(t, linkTo({ version: 1, cluster: { workers: 4 }, job: scan(4, 10) }));
  await reportWith(page, { elapsed: 10 });
  await press(page, "Edit the job");
  await press(page, "Share its workers with another job");
  await jobsWith(page, "name", ["job 1", "query"]);
  await page.getByLabel("Share, group 2").waitFor();
});

test("a log that is opened over a pool, or over another log, may join it", async (t) => {
  const page = await openedPool(t);
  await openFile(page, logOf("chain-w4"));
  await press(page, "Add it to the pool");
  await jobsWith(page, "name", ["nightly", "<b>query</b>", "chain-w4"]);
  assert.match((await reportWith(page)).answer, /'chain-w4' is a what-if from the log/);

  await openFile(page, logOf("chain-w4"));
  await press(page, "No, thanks");
  await openFile(page, logOf("skew-w4"));
  await press(page, "Put both on one pool");
  await jobsWith(page, "name", ["chain-w4", "skew-w4"]);
});

test("a link without names is the same pool", async (t) => {
  const page = await openedPool(t);
  await press(page, "Share");
  await page.getByLabel("Leave out names").check();
  const other = await visit(t, await clipping(page, "Link"));
  const { jobs } = await reportWith(other, { elapsed: 270 });
  assert.deepEqual(
    jobs.map(({ name, group }) => `${name} ${group}`),
    ["job-1 group-1", "job-2 group-2"],
  );
});

const QUEUES = {
  name: "queues.yaml",
  mimeType: "text/plain",
  buffer: Buffer.from(
    "partitions: [{queues: [{name: default, resources: {guaranteed: {vcore: 2}}}, {name: other}]}]",
  ),
};

test("logs are replayed on one pool, which then takes a scheduler's queues and is advised", async (t) => {
  const page = await visit(t, "/");
  await reportWith(page);
  const log = (name) => ({ name, mimeType: "text/plain", buffer: readFileSync(logOf(name)) });
  const broken = { name: "broken", mimeType: "text/plain", buffer: Buffer.from("no events") };
  await openFile(page, [log("chain-w4"), log("skew-w4"), broken]);
  await press(page, "Replay all 2 on one pool");
  await jobsWith(page, "group", ["default", "default"]);
  assert.match((await reportWith(page)).caveats[0], /^Left out broken/);

  await openFile(page, [QUEUES]);
  await page.waitForFunction(() => window.reports.at(-1).verdict);
  await page.getByText("As it is: 4 workers").waitFor();
  await page.getByText("Left out, missing or not simulated (1)").waitFor();
});

test("a Flink job's replies open as a stream, with its advice", async (t) => {
  const page = await visit(t, "/");
  await reportWith(page);
  const metrics = { "write-records": 1e6, "accumulated-busy-time": 1.6e6 };
  const vertices = [{ id: "aa", name: "enrich", parallelism: 2, duration: 1e6, metrics }];
  const buffer = Buffer.from(JSON.stringify({ jid: "1", name: "clicks", vertices }));
  await openFile(page, [{ name: "job.json", mimeType: "text/plain", buffer }]);
  await page.waitForFunction(() => window.reports.at(-1).stream?.capacity === 1250);
  await page.getByText("A parallelism of 3 on 3 TaskManagers").waitFor();
});

test("each of several Flink jobs can be chosen", async (t) => {
  const page = await visit(t, "/");
  await reportWith(page);
  await openFile(
    page,
    ["filter", "join"].map((name) => `tests/fixtures/flink/archives/${name}.json`),
  );
  await page.waitForFunction(() => window.reports.at(-1).stream);
  await page.getByLabel("Application").selectOption({ index: 1 });
  await page.waitForFunction(() => window.reports.at(-1).answer.includes("limited by 'join'"));
  assert.match(await page.getByLabel("Application").inputValue(), /^join/);
});

test("a job opens to its own lanes", async (t) => {
  const page = await openedPool(t);
  await press(page, "One job's lanes");
  await page.locator("figure[data-view=lanes] select").selectOption("<b>query</b>");
  await page.getByText("Job '<b>query</b>', from its arrival at 2 min 30 s").first().waitFor();
});
