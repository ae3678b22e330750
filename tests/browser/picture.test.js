import assert from "node:assert/strict";
import { test } from "node:test";
import { enter, press } from "./support/actions.js";
import { linkTo } from "./support/links.js";
import { chain, reclaimed } from "./support/scenarios.js";
import { embed, explorer, ONLY_CHROMIUM, reportWith, settled, visit } from "./support/site.js";

const picture = (page) => page.locator("figure[data-view=cluster]");
const moment = (page) => picture(page).locator(".clock").textContent();

/** The middle of the last worker's box. */
async function lastWorker(page) {
  await picture(page).locator("canvas").press("End");
  const { x, y, width, height } = await picture(page).locator(".marker").boundingBox();
  await page.keyboard.press("Escape");
  return [x + width / 2, y + height / 2];
}

test("a click takes a worker at that instant, and the run goes on from there", async (t) => {
  const page = await embed(t, explorer(chain, 'view="cluster" at="25s"'));
  await settled(page);
  await page.mouse.click(...(await lastWorker(page)));
  await press(page, "Take it now");
  assert.equal((await reportWith(page, { owed_wait: 0, elapsed: 90 })).lost.in_flight, 5);
  await page.getByText(/^At 25 s, worker 3 is taken\. Lost: 1 running piece/).waitFor();
  await page.getByRole("button", { name: "Pause" }).waitFor();
});

test("a finger kills a worker", ONLY_CHROMIUM, async (t) => {
  const phone = { viewport: { width: 390, height: 740 }, hasTouch: true };
  const page = await embed(t, explorer(chain, 'view="cluster" at="25s"'), phone);
  await settled(page);
  await page.touchscreen.tap(...(await lastWorker(page)));
  await page.getByRole("button", { name: "Make it crash" }).tap();
  await page.getByText(/^At 25 s, worker 3 is killed/).waitFor();
});

test(
  "the keyboard takes a worker and adds one, and with reduced motion nothing starts to play",
  ONLY_CHROMIUM,
  async (t) => {
    const page = await embed(t, explorer(chain, 'view="cluster" at="25s"'), {
      reducedMotion: "reduce",
    });
    await settled(page);
    await page.locator("canvas").press("Home");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await page.getByText("Workers: 3 busy and 1 gone.").waitFor();
    assert.equal(await page.locator("canvas:focus").count(), 1);
    await page.getByRole("button", { name: "Add 1 worker" }).press("Enter");
    await page.getByText("Workers: 4 busy and 1 gone.").waitFor();
    assert.equal(await moment(page), "25 s");
    assert.equal(await page.getByRole("button", { name: "Pause" }).count(), 0);
  },
);

test("the picture and the timeline share their moment, which outlasts a change", async (t) => {
  const page = await visit(t, linkTo(reclaimed));
  await settled(page);
  await page.locator("[data-view=timeline]").getByLabel("Moment shown").fill("125");
  await picture(page)
    .getByText(/^At 25 s, 2 workers are taken/)
    .waitFor();
  assert.equal(await moment(page), "30 s");
  await enter(page.getByRole("textbox", { name: "Reclaim at" }), "45s");
  await page.getByText("At 30 s: 4 threads working and 8 pieces waiting.").waitFor();
});

test("it stops playing once it is out of sight", async (t) => {
  const page = await embed(t, `${explorer(chain, 'view="cluster" at="0"')}${"<br>".repeat(200)}`);
  await settled(page);
  await press(page, "Play");
  await picture(page)
    .locator(".clock", { hasText: /^[1-9]/ })
    .waitFor();
  await page.evaluate(() => scrollTo(0, 2000));
  await page.getByRole("button", { name: "Play" }).waitFor();
  assert.notEqual(await moment(page), "1 min");
});
