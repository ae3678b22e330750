import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { control, setControl } from "./support/actions.js";
import { chain, logOf, RECORDED } from "./support/scenarios.js";
import { embed, explorer, ONLY_CHROMIUM, reportWith, settled } from "./support/site.js";

const runs = JSON.parse(readFileSync(`${RECORDED}/runs.json`));
const measured = (name) => runs.find((run) => run.name === name).measured;
const log = (name) => [`${name}.zst`, readFileSync(logOf(name))];

async function embedded(t) {
  const page = await embed(t, explorer(chain));
  await reportWith(page, { elapsed: 60 });
  return page;
}

async function drop(page, ...files) {
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      for (const [name, base64] of files) {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        transfer.items.add(new File([bytes], name));
      }
      return transfer;
    },
    files.map(([name, content]) => [name, Buffer.from(content).toString("base64")]),
  );
  await page.locator(".answer").dispatchEvent("drop", { dataTransfer });
}

async function recordedReport(page, name) {
  const { elapsed_seconds, task_attempts } = measured(name);
  await page.waitForFunction(
    (elapsed) => Math.abs(window.reports.at(-1).recorded?.elapsed - elapsed) < 0.001,
    elapsed_seconds,
  );
  const report = await reportWith(page);
  assert.equal(report.recorded.task_attempts, task_attempts);
  return report;
}

test("a dropped log opens on its recorded run, and a change is called a what-if", async (t) => {
  const page = await embedded(t);
  await drop(page, log("chain-w4"));
  const { elapsed, recorded } = await recordedReport(page, "chain-w4");
  assert.ok(Math.abs(elapsed / recorded.elapsed - 1) < 0.02);
  await page.locator(".chooser").getByRole("button", { name: "The run" }).click();
  await page.locator("figure[data-view=timeline]:not(.empty)").nth(1).waitFor();
  await settled(page);
  const tags = (view) => page.locator(`figure[data-view=${view}]:not(.empty) .tag`);
  assert.deepEqual(await tags("timeline").allTextContents(), ["Recorded", "Simulated"]);
  assert.equal(await page.locator(".eyebrow .tag").textContent(), "Recorded");

  await control(page, "cluster.workers").getByRole("textbox").fill("2");
  await page.keyboard.press("Enter");
  await page.locator(".eyebrow").getByText("What-if").waitFor();
  await page.waitForFunction(() => window.reports.at(-1).recorded.what_if);
  assert.ok((await reportWith(page)).elapsed > 1.5 * recorded.elapsed);
  assert.deepEqual(await tags("timeline").allTextContents(), ["Recorded", "What-if"]);
});

test("a rolled log opens from its folder", ONLY_CHROMIUM, async (t) => {
  const page = await embedded(t);
  await page.locator("input[webkitdirectory]").setInputFiles(`${RECORDED}/native/sql-w4-aqe`);
  await recordedReport(page, "sql-w4-aqe");
});

test("a log that is cut short says so beside its result", async (t) => {
  const page = await embedded(t);
  const [name, whole] = log("iterative-w4");
  await drop(page, [name, whole.subarray(0, whole.length * 0.8)]);
  await page.locator(".summary").getByText("cut short").waitFor();
});

test("several applications are offered as a choice", async (t) => {
  const page = await embedded(t);
  await drop(page, log("chain-w4"), log("skew-w4"));
  const seen = [];
  for (const index of [1, 0]) {
    await page.getByRole("combobox", { name: /^Application/ }).waitFor();
    await page.evaluate(() => window.reports.splice(0));
    await page.getByRole("combobox", { name: /^Application/ }).selectOption({ index });
    seen.push((await reportWith(page)).recorded.task_attempts);
  }
  const expected = [measured("chain-w4").task_attempts, measured("skew-w4").task_attempts];
  assert.deepEqual(seen.sort(), expected.sort());
});

test("a further log is compared and learned from, but only if it is of the same job", async (t) => {
  const page = await embedded(t);
  const beside = page.getByRole("button", { name: /^Open beside/ });
  const learns = page.getByLabel("Learn from the others");
  await drop(page, log("chain-w2"));
  await recordedReport(page, "chain-w2");
  await drop(page, log("chain-w4"));
  await recordedReport(page, "chain-w4");
  await beside.click();
  await page.locator("figure[data-view=compare]").waitFor();
  await learns.check();
  await page.getByText("the other runs show").waitFor({ state: "attached" });

  await drop(page, log("skew-w4"));
  await recordedReport(page, "skew-w4");
  await drop(page, log("sql-w4-aqe"));
  await recordedReport(page, "sql-w4-aqe");
  await beside.click();
  await page.locator("figure[data-view=rank]").waitFor();
  assert.ok(await learns.isHidden());
});

test("a log narrows to one job", async (t) => {
  const page = await embedded(t);
  await drop(page, log("iterative-w4"));
  const whole = await recordedReport(page, "iterative-w4");
  await page.evaluate(() => window.reports.splice(0));
  await page.getByLabel("Part of the log").selectOption({ index: 2 });
  const part = await reportWith(page);
  assert.ok(part.recorded.task_attempts > 0);
  assert.ok(part.recorded.task_attempts < whole.recorded.task_attempts / 2);
});

test("a scenario opens as it was saved, here in UTF-16 with a comment", async (t) => {
  const page = await embedded(t);
  const text = `\ufeff// Doubled\r\n${JSON.stringify({ ...chain, cluster: { workers: 8 } })}`;
  await drop(page, ["job.json", Buffer.from(text, "utf16le")]);
  await reportWith(page, { elapsed: 30 });
});

test("a bad file gives its message and loses nothing", async (t) => {
  const page = await embedded(t);
  const rounds = [chain.job.rounds[0], { name: "join", reads: ["scna"], pieces: 1, time: 1 }];
  const files = [
    [JSON.stringify({ ...chain, job: { rounds } }), /job\.rounds\[1\]\.reads.*did you mean 'scan'/],
    [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff]), /neither a scenario nor a Spark event log/],
    ['{"Event":"SparkListenerLogStart","Spark Version":"3.5.0"}\n', /job/],
  ];
  for (const [content, message] of files) {
    await drop(page, ["file", content]);
    await page.getByRole("alert").getByText(message).waitFor();
  }
  await control(page, "cluster.workers").getByRole("slider").press("ArrowLeft");
  await reportWith(page, { elapsed: 90 });
});

test("a recorded failure is diagnosed, and a remedy shows before and after", async (t) => {
  const page = await embedded(t);
  await drop(page, log("hotkey-w2-oom"));
  const finding = page.locator('[data-finding="oversized-piece"]');
  await finding.getByText("The evidence").click();
  await finding.getByRole("button", { name: "Try remedies" }).click();
  await finding.getByRole("button", { name: "Apply" }).first().click();
  await reportWith(page, { outcome: "finished" });
  assert.match(await page.locator(".comparison").textContent(), /Applied: .*was /s);
  await page.getByRole("button", { name: "Take it back" }).click();
  await reportWith(page, { outcome: "failed" });
});

test("reading can be cancelled, which keeps what was open", async (t) => {
  const page = await embedded(t);
  const line = '{"Event":"SparkListenerLogStart","Spark Version":"3.5.0"}\n';
  const dataTransfer = await page.evaluateHandle((line) => {
    const megabyte = new Blob([line.repeat(2 ** 20 / line.length)]);
    const transfer = new DataTransfer();
    transfer.items.add(new File(Array(4000).fill(megabyte), "long"));
    return transfer;
  }, line);
  await page.locator(".answer").dispatchEvent("drop", { dataTransfer });
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  assert.equal(await page.getByRole("alert").textContent(), "");
  await control(page, "cluster.workers").getByRole("slider").press("ArrowLeft");
  await reportWith(page, { elapsed: 90 });
});

test("a MapReduce history opens in Hadoop's words, and takes another number of reducers", async (t) => {
  const page = await embedded(t);
  await drop(page, [
    "job.jhist",
    gunzipSync(readFileSync("tests/fixtures/mapreduce/binary.jhist.gz")),
  ]);
  await page.locator(".summary").getByText("3 min 1 s on up to 8 containers").waitFor();
  await settled(page);
  assert.doesNotMatch(await page.locator(".summary").innerText(), /executor|worker/);
  await setControl(page, "job.piece_count.default", "1");
  await page.locator(".eyebrow").getByText("What-if").waitFor();
  const { rounds, recorded } = await reportWith(page);
  assert.deepEqual([rounds[0].pieces, rounds[1].pieces, recorded.elapsed], [24, 1, 181]);
});
