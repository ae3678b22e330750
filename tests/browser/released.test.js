// The links and snippets of each release, in tests/fixtures/released.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { control } from "./support/actions.js";
import { embed, reportWith, serve, visit } from "./support/site.js";

const released = async (name) => (await readFile(`tests/fixtures/released/${name}`, "utf8")).trim();

test("the first release's scenario still opens", async (t) => {
  serve("/released.json", await released("v1/scenario.json"));
  const element = '<piecework-explorer src="/released.json" view="timeline"></piecework-explorer>';
  await reportWith(await embed(t, element), { elapsed: 120 });
});

test("the first release's link still opens, with its change, its plot and its baseline", async (t) => {
  const page = await visit(t, `/${await released("v1/link.txt")}`);
  await reportWith(page, { elapsed: 60 });
  await page.getByText("changes[0].policy: immediate → never").waitFor();
  await page.locator("figure[data-view=pieces]").waitFor();
});

test("the first release's snippets still open", async (t) => {
  const page = await embed(t, await released("v1/embed.html"));
  await reportWith(page, { elapsed: 120 });
  await page.locator("figure[data-view=timeline]").waitFor();
  await control(page, "changes[0].policy").waitFor();
  await page.goto(new URL(`/${await released("v1/frame.txt")}`, page.url()).href);
  await reportWith(page, { elapsed: 60 });
  await page.locator("figure[data-view=timeline]").waitFor();
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");
});

test("the second release's link still opens, with its pool, its group and its baseline", async (t) => {
  const page = await visit(t, `/${await released("v2/link.txt")}`);
  await reportWith(page, { elapsed: 270 });
  await page.getByText("share.policy: warn → immediate").waitFor();
  assert.equal(await page.locator("[data-view=share] select").inputValue(), "batch");
  await page.locator("figure[data-view=patience]").waitFor();
});

test("the second release's snippet still opens, with its plots' settings", async (t) => {
  const page = await embed(t, await released("v2/embed.html"));
  await reportWith(page, { elapsed: 60 });
  await page.getByText("It takes 3 workers to meet a deadline of 1 min 40 s").waitFor();
  await page.getByText("At its fullest, worker 2 holds").waitFor();
  assert.equal(await page.getByLabel("Count in").first().inputValue(), "join");
});

// Two workers finish their pieces at 10 s, and then take three waves over the other six.
test("the third release's link still opens, at its moment", async (t) => {
  const page = await visit(t, `/${await released("v3/link.txt")}`);
  await reportWith(page, { elapsed: 40 });
  await page.locator("figure[data-view=time]").waitFor();
  await page.locator("[data-view=cluster] .transport").getByText("6 s", { exact: true }).waitFor();
});

test("the third release's snippets still open, in their words", async (t) => {
  const page = await embed(t, await released("v3/embed.html"));
  await page.locator("piecework-explorer").first().getByText("2 executors").first().waitFor();
  await page.locator("piecework-lesson").getByText("TaskManagers").first().waitFor();
});
