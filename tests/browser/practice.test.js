import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { press } from "./support/actions.js";
import { reportWith, visit } from "./support/site.js";

const KEY = "piecework-progress";
const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

const stored = (page, key = KEY) => page.evaluate((key) => localStorage.getItem(key), key);
const due = (page) => page.locator("section:has(h2:text-is('To try again')) li a");

async function go(page, address, heading) {
  await page.evaluate((address) => location.assign(address), address);
  await page.getByRole("heading", { level: 1, name: heading }).waitFor();
}

/** Opens a page as a later visit would, with this in the site's storage. */
async function returning(t, path, storage) {
  const page = await visit(t, path);
  await page.evaluate((storage) => Object.assign(localStorage, storage), storage);
  await page.reload();
  await page.locator(".learn h1").waitFor();
  return page;
}

test("a question is answered first, then marked by its reader, and leads to its follow-ups", async (t) => {
  const page = await visit(t, "/#/practice/more-workers");
  assert.ok(await page.getByRole("button", { name: "Check my answer" }).isDisabled());
  assert.equal(await page.getByRole("checkbox").count(), 0);
  await page.getByLabel("Your answer").fill("<b>Only unstarted pieces</b>");
  await page.reload();
  assert.equal(await page.getByLabel("Your answer").inputValue(), "<b>Only unstarted pieces</b>");
  await press(page, "Check my answer");
  await page.getByRole("checkbox").first().check();
  await press(page, "That is all I made");
  await page.getByText("You made 1 of 5 points. This one will come back.").waitFor();
  await page.getByRole("link", { name: "Take the follow-ups" }).click();
  await page.locator(".choices").getByRole("button", { name: "Twelve", exact: true }).click();
  await page.getByText("Right.").waitFor();
  await reportWith(page, { elapsed: 60, peak_workers: 12 });
});

test("a missed claim comes back after ten minutes, a day and a week, and then no more", async (t) => {
  const page = await visit(t, "/#/practice/twice-the-workers");
  let now = Date.now();
  const dueAfter = async (wait) => {
    now += wait;
    await page.clock.setFixedTime(now);
    await go(page, "#/learn", /Why jobs/);
    await go(page, "#/practice", "Practice");
    return due(page).allTextContents();
  };
  await page.clock.setFixedTime(now);
  await page.locator(".choices").waitFor();
  assert.ok(await page.locator(".figure").isHidden());
  await press(page, "True");
  await reportWith(page, { elapsed: 120, peak_workers: 16 });
  // The answer has just been seen, so giving it back proves nothing.
  await press(page, "Try again");
  await press(page, "False");
  for (const wait of [10 * MINUTE, DAY, 7 * DAY]) {
    assert.deepEqual(await dueAfter(wait - 1), []);
    assert.deepEqual(await dueAfter(1), ["“Twice the workers take half the time.”"]);
    await due(page).click();
    await press(page, "False");
  }
  assert.deepEqual(await dueAfter(365 * DAY), []);
});

test("released progress opens beside the stored theme, and what is unknown in it is kept", async (t) => {
  const progress = JSON.parse(await readFile("tests/fixtures/released/v3/progress.txt", "utf8"));
  progress.marks["#/learn/of-a-later-release"] = { outcome: "right", stars: 3 };
  const storage = { [KEY]: JSON.stringify(progress), "piecework-theme": "dark" };
  const page = await returning(t, "/#/learn", storage);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  assert.equal(await page.locator(".tally").first().textContent(), "3 of 9");
  await page.getByRole("link", { name: "Carry on" }).click();
  await press(page, "Just show me");
  const marks = { ...progress.marks, "#/learn/queue-for-storage": { outcome: "seen" } };
  assert.deepEqual(JSON.parse(await stored(page)), { version: 1, marks });
  await go(page, "#/practice", "Practice");
  assert.equal(await due(page).count(), 2);
  await go(page, "#/practice/piece-count", /Who fixes/);
  assert.equal(await page.getByLabel("Your answer").inputValue(), "The files, at first.");
});

test("progress of a later version is left alone, and damaged progress stops nothing", async (t) => {
  const later = JSON.stringify({ version: 2, marks: [1] });
  const page = await returning(t, "/#/practice/taking-over", { [KEY]: later });
  await press(page, "False");
  await page.getByText("Right.").waitFor();
  assert.equal(await stored(page), later);
  for (const damaged of ["{", "null", '{"marks":{"#/practice/taking-over":{"due":"soon"}}}']) {
    await page.evaluate(([key, text]) => localStorage.setItem(key, text), [KEY, damaged]);
    await go(page, "#/learn", /Why jobs/);
    await go(page, "#/practice", "Practice");
    assert.equal(await due(page).count(), 0);
  }
});
