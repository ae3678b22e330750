import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { addressAfter, clipping, enter, press } from "./support/actions.js";
import { linkTo } from "./support/links.js";
import { reclaimed } from "./support/scenarios.js";
import { reportWith, settled, visit } from "./support/site.js";

const PHONE = { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true };

async function assertAccessible(page, where) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ resultTypes: ["violations"], preload: false }),
  );
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  assert.deepEqual(serious, [], where);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.ok(width <= page.viewportSize().width, `${where} is ${width} px wide`);
}

for (const [name, options] of [
  ["a wide light screen", { colorScheme: "light" }],
  ["a dark phone", { colorScheme: "dark", ...PHONE }],
]) {
  test(`the explorer and its tools fit ${name}, with no serious axe violation`, async (t) => {
    const page = await visit(t, linkTo(reclaimed), options);
    await press(page, "Keep as baseline");
    await settled(page);
    await press(page, "Edit the job");
    await enter(page.getByLabel("Pieces, round 1"), "many");
    await page.locator("#table-problem:not(:empty)").waitFor();
    await assertAccessible(page, "the tables");
    await press(page, "Text");
    await page.getByRole("textbox", { name: "Scenario" }).fill("{");
    await page.locator("#text-problem:not(:empty)").waitFor();
    await assertAccessible(page, "the text");
    for (const [action, label] of [
      ["Share", "Link"],
      ["Embed this", "For a web page"],
    ]) {
      await press(page, action);
      await clipping(page, label);
      await assertAccessible(page, action);
      await press(page, "Close");
    }
  });
}

test("every page that the site links to fits a phone, with no serious axe violation", async (t) => {
  const page = await visit(t, "/#/nowhere", PHONE);
  const routes = new Set(["#/nowhere"]);
  for (const route of routes) {
    await page.evaluate((hash) => location.assign(hash), route);
    const missing = await page.getByText("There is no such page").count();
    assert.equal(missing, Number(route === "#/nowhere"), route);
    await assertAccessible(page, route);
    const links = await page
      .locator('a[href^="#/"]')
      .evaluateAll((all) => all.map((link) => link.hash));
    for (const link of links)
      if (link !== "#/" && !link.startsWith("#/glossary/")) routes.add(link);
  }
  assert.ok(routes.has("#/exercises") && routes.has("#/glossary"));
  await page.goto(new URL("/embed.html#view=timeline&controls=cluster.workers", page.url()).href);
  await settled(page);
  await assertAccessible(page, "the iframe's page");
});

test("each example runs to its end", async (t) => {
  const page = await visit(t, linkTo(reclaimed));
  await reportWith(page, { elapsed: 120 });
  const examples = await page.getByRole("group", { name: "Examples" }).getByRole("button").all();
  const answers = new Set();
  for (const example of examples) {
    await addressAfter(page, () => example.click());
    answers.add((await reportWith(page, { outcome: "finished" })).answer);
  }
  assert.ok(examples.length >= 4);
  assert.equal(answers.size, examples.length);
});

test("the switch overrides the system's theme, for the plots too, and is remembered", async (t) => {
  const page = await visit(t, linkTo(reclaimed), { colorScheme: "dark", reducedMotion: "reduce" });
  await page.locator(".frame.dark").waitFor();
  await page.getByRole("button", { name: "Dark theme", pressed: true }).click();
  await page.locator(".frame:not(.dark)").waitFor();
  await page.reload();
  await page.getByRole("button", { name: "Dark theme", pressed: false }).waitFor();
  const paper = await page.evaluate(
    () => getComputedStyle(document.documentElement).backgroundColor,
  );
  assert.equal(paper, "rgb(255, 255, 255)");
  assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
});

test("the keyboard alone reaches a link and copies it", async (t) => {
  const page = await visit(t, linkTo(reclaimed), {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await reportWith(page);
  const tabTo = async (text) => {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      if ((await page.evaluate(() => document.activeElement.textContent)) === text) return;
    }
    assert.fail(`Tab does not reach ${text}`);
  };
  await tabTo("Share");
  await page.keyboard.press("Enter");
  const link = await clipping(page, "Link");
  await tabTo("Copy the link");
  await page.keyboard.press("Space");
  await page.getByText("Copied.").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), link);
  await page.keyboard.press("Escape");
  await page.locator("button:focus", { hasText: "Share" }).waitFor();
});
