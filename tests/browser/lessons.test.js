import assert from "node:assert/strict";
import { test } from "node:test";
import { embed, reportWith, settled, visit } from "./support/site.js";

const press = (page, name) => page.getByRole("button", { name, exact: true }).press("Enter");
const filled = (page) => page.locator(".quoted[aria-busy]").first().waitFor({ state: "detached" });

test("a lesson takes a guess, shows the run, and leads into the explorer", async (t) => {
  const page = await visit(t, "/#/learn/new-workers");
  await filled(page);
  assert.match(await page.locator(".setup").textContent(), /That needs 3\smin\./);
  assert.equal(await page.locator(".learn piecework-explorer").count(), 0);

  await press(page, "No sooner than before");
  assert.match(await page.locator(".verdict:focus").textContent(), /^Not this time.*A full minute/);
  await reportWith(page, { elapsed: 140, peak_workers: 44 });

  await press(page, "Add only three");
  await reportWith(page, { elapsed: 140, peak_workers: 7 });
  assert.equal(await page.locator(".step [aria-pressed=true]").textContent(), "Add only three");

  await page.locator(".learn").getByRole("slider", { name: "Workers granted" }).press("ArrowLeft");
  await reportWith(page, { elapsed: 180, peak_workers: 6 });
  assert.equal(await page.locator(".step [aria-pressed=true]").count(), 0);

  await page.evaluate(() => window.reports.splice(0));
  await press(page, "Open this run in the explorer");
  await reportWith(page, { elapsed: 180, peak_workers: 6 });
  assert.equal(await page.locator(".learn").count(), 0);
});

test("an exercise shows its run first, and its finding only after a choice", async (t) => {
  const page = await visit(t, "/#/learn/the-straggler");
  await settled(page);
  assert.equal(await page.locator(".step").count(), 0);
  await press(page, "They ran on a slow machine");
  await filled(page);
  const [finding] = (await reportWith(page, { elapsed: 225 })).findings;
  assert.ok((await page.locator(".step").first().textContent()).includes(finding.title));
});

test("an element shows a lesson's figure and controls by its id", async (t) => {
  const page = await embed(t, `<piecework-explorer lesson="rollback"></piecework-explorer>`);
  await reportWith(page, { elapsed: 240 });
  assert.equal(await page.locator("figure").getAttribute("data-view"), "backlog");
  await page.getByLabel("Policy").selectOption("Warn, then take");
  await reportWith(page, { elapsed: 160 });
});

test("every step of every lesson has its figures and its controls", async (t) => {
  const page = await visit(t, "/#/learn", { reducedMotion: "reduce" });
  const addresses = await page
    .locator(".contents li a")
    .evaluateAll((all) => all.map((a) => a.hash));
  assert.ok(addresses.length > 30);
  for (const address of addresses) {
    const faults = await page.evaluate(takeEveryStep, address);
    assert.deepEqual(faults, [], address);
  }
});

/** Runs in the page. A control that does not exist is refused, and then no result comes. */
async function takeEveryStep(address) {
  const next = (target, type) =>
    new Promise((resolve) => {
      target.addEventListener(type, () => resolve(true), { once: true });
      setTimeout(resolve, 20_000, false);
    });
  location.hash = address;
  await next(window, "hashchange");
  document.querySelector(".skip").click();
  const explorer = document.querySelector(".learn piecework-explorer");
  const faults = [];
  for (const step of document.querySelectorAll(".step button")) {
    step.click();
    explorer.scrollIntoView();
    if (!(await next(explorer, "piecework-result"))) faults.push(step.textContent);
  }
  const figures = [...document.querySelectorAll(".quoted")].map((figure) => figure.textContent);
  return [...faults, ...figures.filter((words) => /^…|no figure|NaN/.test(words))];
}

test("a term leads to the glossary, the lesson waits meanwhile, and it can be tried again", async (t) => {
  const page = await visit(t, "/#/learn/new-workers");
  await press(page, "No sooner than before");
  await press(page, "Add only three");
  await reportWith(page, { peak_workers: 7 });
  await page.locator("a.term", { hasText: /^pieces?$/ }).click();
  assert.equal(await page.locator(".glossary section:focus h2").textContent(), "Piece");
  await page.goBack();
  await page.getByText("Not this time.").waitFor();
  assert.equal(await page.locator(".step [aria-pressed=true]").textContent(), "Add only three");
  await press(page, "Try again");
  assert.equal(await page.locator(".step").count(), 0);
  assert.ok(await page.getByRole("button", { name: "No sooner than before" }).isEnabled());
});
