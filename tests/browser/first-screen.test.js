import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { details, openFile, press } from "./support/actions.js";
import { host } from "./support/host.js";
import { linkTo } from "./support/links.js";
import { chain, logOf, reclaimed } from "./support/scenarios.js";
import { ONLY_CHROMIUM, reportWith, settled, visit } from "./support/site.js";

const LAPTOP = { viewport: { width: 1440, height: 900 } };
const PHONE = { viewport: { width: 390, height: 740 }, hasTouch: true, isMobile: true };

const top = async (locator) => (await locator.boundingBox()).y;

async function assertInSight(page, locator) {
  const { y, height } = await locator.boundingBox();
  assert.ok(y >= 0 && y + height <= page.viewportSize().height, `${locator} ends at ${y + height}`);
}

const focusedView = (page) =>
  page.evaluate(() => {
    const focused = document.activeElement.shadowRoot?.activeElement;
    return focused?.matches("canvas") && focused.closest("figure").dataset.view;
  });

test("a laptop's first screen has one sentence, the picture, three plots and four controls", async (t) => {
  const page = await visit(t, "/", LAPTOP);
  await settled(page);
  for (const view of ["cluster", "workers", "remaining", "policy"]) {
    await assertInSight(page, page.locator(`figure[data-view=${view}] canvas`));
  }
  const topOf = (view) => top(page.locator(`figure[data-view=${view}]`));
  assert.ok((await topOf("cluster")) < (await topOf("workers")));
  await assertInSight(page, page.locator(".answer"));
  await assertInSight(page, page.getByText("Drop a Spark, Hadoop or Flink log"));
  const inSight = (all) => all.filter((it) => it.getBoundingClientRect().top < innerHeight).length;
  assert.equal(await page.locator(".control:visible").evaluateAll(inSight), 4);
  assert.equal(await page.locator("figure").evaluateAll(inSight), 4);
  await (await details(page, "policy")).getByText("Wait saved").waitFor();
});

test(
  "a phone's first screen has the picture, and a finger has its own hints",
  ONLY_CHROMIUM,
  async (t) => {
    const page = await visit(t, "/", PHONE);
    await settled(page);
    await assertInSight(page, page.getByRole("button", { name: "Play" }).first());
    assert.ok(await page.getByText("tap", { exact: true }).isVisible());
    assert.ok(!(await page.getByText("click", { exact: true }).isVisible()));
  },
);

test("a tap reads a point, and the button that it brings up tries it", ONLY_CHROMIUM, async (t) => {
  const page = await visit(t, linkTo(chain), PHONE);
  await settled(page);
  const canvas = page.locator("[data-view=workers] canvas");
  await canvas.tap({ position: { x: (await canvas.boundingBox()).width - 12, y: 140 } });
  assert.match(await page.locator("[data-view=workers] .tooltip").innerText(), /^16 workers/);
  await reportWith(page, { elapsed: 60 });
  await page.getByRole("button", { name: "Try this" }).tap();
  await reportWith(page, { elapsed: 30, peak_workers: 16 });
});

test("with a log, its menu and findings come before the plots, in Spark's words", async (t) => {
  const page = await visit(t, linkTo(chain), { viewport: PHONE.viewport });
  await openFile(
    page,
    ["oom", "2g"].map((it) => logOf(`hotkey-w2-${it}`)),
  );
  await page.getByText("Elapsed time against executor count").waitFor();
  const plot = await top(page.locator("[data-view=workers]"));
  for (const part of [".answer", ".choices", ".findings"]) {
    assert.ok((await top(page.locator(part))) < plot, part);
  }
  assert.ok(await page.getByRole("button", { name: "Try remedies" }).first().isVisible());
});

test("the picture is one Tab and Enter away, and few Tabs without that", async (t) => {
  const page = await visit(t, "/", LAPTOP);
  await settled(page);
  let presses = 0;
  for (; presses < 30 && !(await focusedView(page)); presses++) await page.keyboard.press("Tab");
  assert.ok(presses <= 14, `${presses} presses`);
  await page.getByRole("button", { name: "Skip to the plots" }).press("Enter");
  assert.equal(await focusedView(page), "cluster");
});

test("the keyboard keeps its place after Enter, Remove and Apply", async (t) => {
  const page = await visit(t, linkTo(reclaimed), LAPTOP);
  await settled(page);
  const plot = page.locator("[data-view=workers]");
  await plot.locator("canvas").press("End");
  await page.keyboard.press("Enter");
  await reportWith(page, { peak_workers: 16 });
  await settled(page);
  assert.equal(await focusedView(page), "workers");
  assert.match(await plot.locator(".tooltip").innerText(), /^16 workers/);

  await press(page, "Reset");
  await reportWith(page, { elapsed: 120 });
  await page.getByRole("button", { name: "Try remedies" }).first().press("Enter");
  await page.getByRole("button", { name: "Apply" }).first().press("Enter");
  await page.locator("button:focus", { hasText: "Take it back" }).press("Enter");
  await reportWith(page, { elapsed: 120 });
  assert.equal(await page.locator(".frame :focus").count(), 1);

  await page.getByRole("button", { name: "Remove", exact: true }).press("Enter");
  await reportWith(page, { elapsed: 60 });
  assert.equal(await page.locator(".frame .side :focus").count(), 1);
});

test("no box clips its value", async (t) => {
  const changes = [{ at: "59m59s", reclaim: 1 }];
  const page = await visit(t, linkTo({ ...chain, cluster: { workers: 4, startup: 150 }, changes }));
  await reportWith(page);
  const clipped = await page
    .locator(".control input[type=text]:visible")
    .evaluateAll((all) =>
      all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.value),
    );
  assert.deepEqual(clipped, []);
  await page.getByRole("textbox", { name: "Reclaim at" }).waitFor();
});

test(
  "any scenario needs only the site's own script, and the reader comes with a log",
  ONLY_CHROMIUM,
  async (t) => {
    const site = await host(t, { folder: "dist" });
    const page = await visit(t, site.address, { origins: [site.origin], serviceWorkers: "block" });
    await settled(page);
    await press(page, "Flink: a stream rescales");
    await page.locator("[data-view=backlog]").waitFor();
    await settled(page);
    assert.equal(await page.locator("figure.empty").count(), 0);
    const scripts = () =>
      site.requests.filter((path) => /^\/(?!service-).*\.js$/.test(path)).sort();
    assert.deepEqual(scripts(), ["/site.js", "/theme.js"]);
    await openFile(page, logOf("chain-w4"));
    await page.locator(".advice .suggestions > .small").waitFor();
    assert.deepEqual(scripts(), ["/piecework-logs.js", "/site.js", "/theme.js"]);
  },
);

test("the first view is small, gzipped", ONLY_CHROMIUM, async (t) => {
  const site = await host(t, { folder: "dist" });
  await settled(await visit(t, site.address, { origins: [site.origin], serviceWorkers: "block" }));
  const size = async (path) => gzipSync(await readFile(`dist${path}`)).length;
  const sizes = await Promise.all([...new Set(site.requests)].map(size));
  const total = sizes.reduce((sum, bytes) => sum + bytes);
  assert.ok(total <= 835_000, `it has grown further, to ${total} bytes`);
  await t.test("it is within the target of 700 kB", { todo: "missed" }, () =>
    assert.ok(total <= 700_000, `${total} bytes`),
  );
});
