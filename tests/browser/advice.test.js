import assert from "node:assert/strict";
import { test } from "node:test";
import { clipping, downloaded, enter, openFile, press } from "./support/actions.js";
import { ONLY_CHROMIUM, reportWith, visit } from "./support/site.js";

/** A query whose shuffle has two partitions, on eight cores. */
const NARROW = "tests/fixtures/advised/narrow.jsonl.zst";

async function advised(t, options) {
  const page = await visit(t, "/", options);
  await reportWith(page);
  await openFile(page, NARROW);
  await page.locator(".advice .verdict").waitFor();
  return page;
}

test("one screen says where a log's time went and what to change, and Apply does it", async (t) => {
  const page = await advised(t);
  const settings = page.locator(".suggestions > .option code");
  assert.match(await settings.textContent(), /--conf spark\.sql\.shuffle\.partitions=\d+/);
  assert.equal(await page.locator(".time > .table td").first().textContent(), "stage 5");
  for (const part of [settings, page.locator(".time > .table")]) {
    const { y, height } = await part.boundingBox();
    assert.ok(y + height < 900, "it lies below the first screen");
  }
  const { elapsed } = await reportWith(page);
  const promised = await page.locator(".suggestions > .option > p").first().textContent();
  await page.getByRole("button", { name: /^Apply: Fastest/ }).click();
  await page.locator(".eyebrow").getByText("What-if").waitFor();
  const after = await reportWith(page);
  assert.ok(after.elapsed < elapsed / 2);
  assert.ok(Math.abs(Number.parseFloat(promised) - after.elapsed) <= 0.05, promised);
  await page.getByRole("button", { name: /^Take back/ }).click();
  await reportWith(page, { elapsed });

  await page.locator(".time summary").click();
  assert.match(await downloaded(page, "Stages as CSV"), /^name,call_site,stage,job,query,/);
});

test("a link from a log gives the same advice, without the log reader", async (t) => {
  const sender = await advised(t);
  const settings = (page) => page.locator(".suggestions > .option code").textContent();
  await press(sender, "Share");
  const receiver = await visit(t, "/#/glossary", { serviceWorkers: "block" });
  await receiver.route(/piecework-logs/, (request) => request.abort());
  await receiver.goto(await clipping(sender, "Link"));
  assert.equal(await settings(receiver), await settings(sender));
  await receiver.locator(".time > .table").waitFor();
});

test("Copy gives the arguments for spark-submit", ONLY_CHROMIUM, async (t) => {
  const page = await advised(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("button", { name: /^Copy the settings: Fastest/ }).click();
  await page.getByText("Copied").waitFor();
  const text = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(text, /^(--conf spark\.[\w.]+=\w+ ?)+$/);
});

test("a search for a deadline can be cancelled and begun again", async (t) => {
  const page = await advised(t);
  const deadline = page.locator(".advice").getByLabel("Deadline");
  // In one turn of the page, so that the search cannot end first.
  await deadline.evaluate((box) => {
    box.value = "40s";
    box.dispatchEvent(new Event("change"));
    box.getRootNode().querySelector(".advice .busy > progress + button").click();
  });
  await press(page, "Search again");
  await page.locator(".verdict").getByText("Cheapest within").waitFor();
  await enter(deadline, "soon");
  await page.locator(".advice [aria-invalid=true]").waitFor();
});
