import assert from "node:assert/strict";
import { test } from "node:test";
import { clipping, downloaded, enter, openFile, press, setControl } from "./support/actions.js";
import { ONLY_CHROMIUM, reportWith, visit } from "./support/site.js";

/** A query whose shuffle has two partitions, on eight cores. */
const NARROW = "tests/fixtures/advised/narrow.jsonl.zst";
const JOIN = "tests/fixtures/ailments/join-order.jsonl.zst";

async function advised(t, log, options) {
  const page = await visit(t, "/", options);
  await reportWith(page);
  await openFile(page, log);
  await page.locator(".option").first().waitFor();
  return page;
}

const asItIs = (page) => page.locator(".suggestions > .small").textContent();

test("the first screen names the cause and its cure, and a stage opens to its plan", async (t) => {
  const page = await advised(t, JOIN);
  assert.match(await page.locator(".headline").textContent(), /'orders' with 'reviews'/);
  for (const part of [".headlined .snippet", ".stages details"]) {
    await page.locator(part).first().waitFor();
    const { y, height } = await page.locator(part).first().boundingBox();
    assert.ok(y + height < 900, `${part} lies below the first screen`);
  }
  await page.locator(".stages summary").first().click();
  assert.match(await page.locator(".plan .blamed").textContent(), /reviews.*640 million rows/);
  assert.match(await downloaded(page, "Stages as CSV"), /^name,call_site,stage,job,query,/);

  await press(page, "Simulate this");
  await page.waitForFunction(() => window.reports.at(-1).elapsed < 15);
});

test("Apply gives what the option promised, and keeps a price that was typed", async (t) => {
  const page = await advised(t, NARROW);
  await setControl(page, "cluster.price", "36");
  await page.waitForFunction(() => window.reports.at(-1).bill.total);
  await page.locator(".option").first().waitFor();
  const { elapsed } = await reportWith(page);
  const promised = await page.locator(".option .promise").first().textContent();
  assert.doesNotMatch(promised, /executor-minutes/);

  await page
    .getByRole("button", { name: /^Apply: / })
    .first()
    .click();
  await page.waitForFunction(() => window.reports.at(-1).recorded.what_if);
  const after = await reportWith(page);
  assert.ok(Math.abs(Number.parseFloat(promised) - after.elapsed) <= 0.05, promised);
  assert.ok(after.bill.total > 0);
  await page.getByRole("button", { name: /^Take back/ }).click();
  await reportWith(page, { elapsed });
});

test("a link from a changed log gives the sender's advice, without the log reader", async (t) => {
  const sender = await advised(t, NARROW);
  await setControl(sender, "cluster.workers", "1");
  await sender.getByText("those of the what-if").waitFor();
  await press(sender, "Share");
  const receiver = await visit(t, "/#/glossary", { serviceWorkers: "block" });
  await receiver.route(/piecework-logs/, (request) => request.abort());
  await receiver.goto(await clipping(sender, "Link"));
  assert.equal(await asItIs(receiver), await asItIs(sender));
  const options = (page) => page.locator(".option").allTextContents();
  assert.deepEqual(await options(receiver), await options(sender));
  await receiver.locator(".stages details").first().waitFor();
});

test("Copy gives the arguments for spark-submit", ONLY_CHROMIUM, async (t) => {
  const page = await advised(t, NARROW, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.locator(".option summary").first().click();
  await page.getByRole("button", { name: /^Copy the settings/ }).click();
  await page.getByText("Copied").waitFor();
  const text = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(text, /^(--conf spark\.[\w.]+=\w+ ?)+$/);
});

test("one deadline serves the options and the plot, and a search can be cancelled", async (t) => {
  const page = await advised(t, NARROW);
  const deadline = page.getByLabel("Deadline");
  await enter(deadline, "40s");
  await page.locator(".option").getByText("Cheapest within 40 s").waitFor();
  await page.locator("figure[data-view=workers]").getByText("a deadline of 40 s").first().waitFor();
  await enter(deadline, "soon");
  await page.locator(".advice [aria-invalid=true]").waitFor();

  // As soon as it begins, so that it cannot end first.
  await page.locator(".suggestions").evaluate((list) => {
    const watcher = new MutationObserver(() => {
      watcher.disconnect();
      list.querySelector("progress + button").click();
    });
    watcher.observe(list, { childList: true });
  });
  await setControl(page, "cluster.workers", "2");
  await press(page, "Search again");
  await page.locator(".option").first().waitFor();
});

test("settings can be tried in Spark's own spelling, and a misspelt one is named", async (t) => {
  const page = await advised(t, NARROW);
  const { elapsed } = await reportWith(page);
  const box = page.getByLabel("Try settings");
  await box.fill("spark.sql.shuffle.partition=8");
  await box.press("Enter");
  await page.getByText("did you mean spark.sql.shuffle.partitions?").waitFor();

  await box.fill("--conf spark.sql.shuffle.partitions=8");
  await box.press("Enter");
  await page.waitForFunction((before) => window.reports.at(-1).elapsed < 0.7 * before, elapsed);
});
