import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { savedBy } from "./support/actions.js";
import { embed, reportWith, visit } from "./support/site.js";

const press = (page, name) => page.getByRole("button", { name, exact: true }).press("Enter");
const filled = (page) => page.locator(".quoted[aria-busy]").first().waitFor({ state: "detached" });

const picture = (page) => page.locator(".bench figure[data-view=cluster][aria-busy=false]");

test("a lesson waits on its picture for a guess, plays, and leads into the explorer", async (t) => {
  const page = await visit(t, "/#/learn/new-workers");
  await filled(page);
  assert.match(await page.locator(".setup").textContent(), /needs 3\smin\./);
  await picture(page).waitFor();
  assert.equal(await page.getByRole("button", { name: /^(Play|Pause|The run)/ }).count(), 0);

  await press(page, "No sooner than before");
  assert.match(await page.locator(".verdict:focus").textContent(), /^Not this time.*A full minute/);
  await reportWith(page, { elapsed: 140, peak_workers: 44 });
  await picture(page).getByRole("button", { name: "Pause" }).waitFor();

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

test("an exercise can be watched first, and is explained only after a choice", async (t) => {
  const page = await visit(t, "/#/learn/the-straggler");
  await picture(page).getByRole("button", { name: "Play" }).waitFor();
  await press(page, "The run");
  await page.locator("figure[data-view=timeline][aria-busy=false]").waitFor();
  assert.ok(await page.locator(".bench figure .finding").isHidden());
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

test("every step of every lesson and card has its figures and its controls", async (t) => {
  const page = await visit(t, "/#/learn", { reducedMotion: "reduce" });
  await page.locator(".contents").waitFor();
  const addresses = await page
    .locator(".contents li a")
    .evaluateAll((all) => all.map((a) => a.hash));
  assert.ok(addresses.length > 30);
  const { questions, claims } = JSON.parse(await readFile("www/lessons/practice.json", "utf8"));
  const cards = [...questions.flatMap((question) => question.follow_ups), ...claims];
  for (const address of [...addresses, ...cards.map(({ id }) => `#/practice/${id}`)]) {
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
  faults.push(...(document.querySelector(".learn").textContent.match(/[[\]{}|]/g) ?? []));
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

test("a lesson follows the reader's words, with each article and colour, and keeps their place", async (t) => {
  const page = await visit(t, "/#/learn/three-losses");
  await press(page, "Everything: it fails");
  await page.getByLabel("Whose words").selectOption("spark");
  await page.getByRole("heading", { name: "What leaves with an executor" }).waitFor();
  await page.getByText("Not this time.").waitFor();
  await filled(page);
  assert.match(await page.locator(".answer").textContent(), /^An executor takes.*The driver has/);
  assert.match(await page.locator(".step").first().textContent(), /15 executor-seconds/);
  assert.equal(await page.locator(".setup [data-colour=pin]").textContent(), "cache");
});

test("a merged lesson's address leads to the other, and its embedded figure is as it was", async (t) => {
  const page = await visit(t, "/#/learn/moving-the-cache");
  await page.getByRole("heading", { name: "Thirty seconds’ notice" }).waitFor();
  const element = `<piecework-explorer lesson="pins-and-neighbours"></piecework-explorer>`;
  await reportWith(await embed(t, element), { elapsed: 300, owed_wait: 240 });
});

test("a lesson is embedded with its text, and stores nothing in its host", async (t) => {
  const page = await embed(
    t,
    `<piecework-lesson lesson="staircase" words="hadoop"></piecework-lesson>`,
  );
  await page.getByText("Eight containers get through 24 tasks").waitFor();
  await press(page, "Not at all");
  await reportWith(page, { elapsed: 90, peak_workers: 11 });
  assert.equal(await page.getByRole("link").count(), 0);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
  await page.locator("piecework-lesson").evaluate((it) => it.setAttribute("lesson", "none"));
  await page.getByText("There is no lesson named 'none'.").waitFor();
  await page.goto(new URL("/embed.html#lesson=staircase&view=lesson", page.url()).href);
  await page.getByText("Eight workers get through 24 pieces").waitFor();
});

test("the steps of a lesson draw a plot on the same axes", async (t) => {
  const page = await visit(t, "/#/learn/leaky-loop");
  await press(page, "Just show me");
  const axesAfter = async (step) => {
    await press(page, step);
    await page.locator("figure[data-view=spill][aria-busy=false]").waitFor();
    const svg = await savedBy(page, () =>
      page.locator("button", { hasText: "SVG" }).dispatchEvent("click"),
    );
    return svg.text.match(/>\s*[\d.]+ GiB\s*</g);
  };
  const leaking = await axesAfter("Turn by turn");
  assert.ok(leaking.length > 2);
  assert.deepEqual(await axesAfter("Release each after its reader"), leaking);
});
