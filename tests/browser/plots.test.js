import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { downloaded, setControl } from "./support/actions.js";
import { chain, reclaimed } from "./support/scenarios.js";
import { COMMAND, embed, explorer, reportWith, settled } from "./support/site.js";

test("the keyboard reads a point's figures and adopts it", async (t) => {
  const page = await embed(t, explorer(chain, "view=workers"));
  await settled(page);
  await page.locator("canvas").press("Home");
  assert.match(await page.locator(".tooltip").textContent(), /1 worker.*4 min/s);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await reportWith(page, { elapsed: 120, worker_seconds: 240 });
});

test("a click adopts the point under the pointer", async (t) => {
  const page = await embed(t, explorer(chain, "view=workers"), { deviceScaleFactor: 2 });
  await settled(page);
  await page.locator("canvas").press("Home");
  const { x, y, width, height } = await page.locator(".marker").evaluate((marker) => {
    return marker.getBoundingClientRect().toJSON();
  });
  await page.keyboard.press("Escape");
  await page.mouse.click(x + width / 2, y + height / 2);
  await reportWith(page, { elapsed: 240 });
  const density = await page.locator("canvas").evaluate((c) => c.width / c.clientWidth);
  assert.equal(density, 2);
});

test("a plot is also a table, a CSV file and an SVG file", async (t) => {
  const page = await embed(t, explorer(chain, "view=workers"));
  await settled(page);
  await page.getByRole("button", { name: "Table" }).click();
  const cells = await page.locator("tbody tr").nth(1).locator("td").allTextContents();
  assert.deepEqual(cells.slice(0, 1), ["2"]);
  assert.ok(cells.includes("2 min"), String(cells));
  assert.match(await downloaded(page, "Save as CSV"), /^3,(.*,)?90,/m);
  assert.match(await downloaded(page, "Save as SVG"), /^<svg[\s\S]*<\/svg>\s*$/);
});

test("a reclaim moves along the timeline by pointer and by keyboard", async (t) => {
  const never = { ...chain, changes: [{ at: 25, reclaim: 2, policy: "never" }] };
  const page = await embed(t, explorer(never, "view=timeline"));
  await reportWith(page, { owed_wait: 35 });
  await settled(page);
  const grip = page.locator(".grip");
  await grip.press("PageUp");
  await reportWith(page, { owed_wait: 34 });
  await settled(page);
  const { x, y } = await grip.boundingBox();
  await grip.hover();
  await page.mouse.down();
  await page.mouse.move(x + 300, y, { steps: 3 });
  await page.mouse.up();
  await page.waitForFunction(() => window.reports.at(-1).owed_wait < 25);
});

test("the timeline zooms, pans, scrubs and plays", async (t) => {
  const page = await embed(t, explorer(reclaimed, "view=timeline"));
  await settled(page);
  const canvas = page.locator("canvas");
  const picture = () => canvas.evaluate((element) => element.toDataURL());
  const whole = await picture();
  async function changes(action) {
    const before = await picture();
    await action();
    for (let turn = 0; turn < 200 && (await picture()) === before; turn++) {
      await page.waitForTimeout(20);
    }
    assert.notEqual(await picture(), before);
  }
  await changes(() => page.getByRole("button", { name: "Zoom in" }).click());
  await changes(() => canvas.press("a"));
  await changes(() => canvas.press("0"));
  assert.equal(await picture(), whole);
  await changes(() => page.getByLabel("Moment shown").fill("100"));
  await changes(() => page.getByRole("button", { name: "Play" }).click());
  await page.getByRole("button", { name: "Pause" }).click();
});

test("a name is only ever text", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const scenario = { ...chain, name, job: { rounds: [{ name, pieces: 8, time: 10 }] } };
  const page = await embed(t, explorer(scenario));
  await settled(page);
  assert.equal(await page.locator(".eyebrow").textContent(), name);
  const timeline = page.locator("figure[data-view=timeline]");
  await timeline.getByRole("button", { name: "Table" }).click();
  await timeline.locator("canvas").press("Home");
  assert.equal(await page.locator("img").count(), 0);
});

test("a long table is cut short on the page, and whole in its CSV", async (t) => {
  const rounds = [{ name: "step", pieces: 1, time: 1, repeat: 600 }];
  const page = await embed(t, explorer({ ...chain, job: { rounds } }, "view=timeline"));
  await settled(page);
  await page.getByRole("button", { name: "Table" }).click();
  assert.equal(await page.locator("tbody tr").count(), 500);
  await page.getByText("The first 500 rows.").waitFor();
  assert.match(await downloaded(page, "Save as CSV"), /^step 600,1,599,600,1,1,1\n$/m);
});

test("a sweep that is shared among workers comes out as on the command line", async (t) => {
  const rounds = [{ name: "scan", pieces: 12_000, time: 1, spread: 0.5 }];
  const heavy = { ...chain, seed: 3, job: { rounds } };
  const page = await embed(t, explorer(heavy, "view=policy"));
  await settled(page);
  const flags = ["sweep", "-", "--over", "policy", "--csv"];
  const options = { input: JSON.stringify(heavy), encoding: "utf8", stdio: "pipe" };
  assert.equal(await downloaded(page, "Save as CSV"), execFileSync(COMMAND, flags, options));
});

test("a long sweep is marked as a draft, which cannot be saved", async (t) => {
  const rounds = [{ name: "scan", pieces: 200_000, time: 1, spread: 0.5 }];
  const page = await embed(t, explorer({ ...chain, job: { rounds } }, "view=moment"));
  await page.getByText(/^Draft, \d+% run$/).waitFor();
  assert.ok(await page.getByRole("button", { name: "Save as CSV" }).isDisabled());
});

test("a zoom ends with its run, and a playhead past its end shows it all", async (t) => {
  const page = await embed(t, explorer(chain, "view=timeline controls=cluster.workers"));
  await settled(page);
  await page.getByRole("button", { name: "Zoom in" }).click();
  await page.getByText("zoomed in").waitFor();
  for (const key of "ddd") await page.locator("canvas").press(key);
  await page.getByLabel("Moment shown").fill("400");
  await setControl(page, "cluster.workers", "8");
  await page.getByText("The job finishes in 30 s").waitFor();
  await page.getByText("whole run").waitFor();
  const attempts = await downloaded(page, "Save the attempts in view as a CSV file");
  assert.equal(attempts.trim().split("\n").length, 1 + 24);
  assert.match(attempts, /^round,piece,worker,thread,started,ended,fate\nscan,0,0,0,0,10,done$/m);
});
