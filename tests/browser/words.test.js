import assert from "node:assert/strict";
import { test } from "node:test";
import { control, downloaded, press } from "./support/actions.js";
import { reclaimed } from "./support/scenarios.js";
import { embed, explorer, opened, reportWith, settled } from "./support/site.js";

test("the switch words the explorer and its editor, is remembered, and stays out of a file", async (t) => {
  const page = await opened(t, reclaimed);
  await press(page, "Edit the job");
  await page.getByLabel("Whose words").selectOption("flink");
  await page.getByLabel("Subtasks, stage 2").waitFor();
  await page.getByRole("button", { name: "Add a stage" }).waitFor();
  await page.waitForFunction(() => window.reports.at(-1).answer.includes("TaskManager"));
  await settled(page);
  assert.doesNotMatch((await page.locator("figcaption").allInnerTexts()).join(), /worker/i);
  assert.deepEqual(JSON.parse(await downloaded(page, "Save")), reclaimed);
  await page.reload();
  assert.match((await reportWith(page, { elapsed: 120 })).answer, /TaskManager/);
});

test("an element takes its words from an attribute, and refuses others", async (t) => {
  const attributes = 'view="timeline" controls="cluster.workers" words="spark"';
  const page = await embed(t, explorer(reclaimed, attributes));
  await control(page, "cluster.workers").getByText("Executors").waitFor();
  const speak = (words) =>
    page.locator("piecework-explorer").evaluate((it, to) => it.setAttribute("words", to), words);
  await speak("hadoop");
  await page.getByText("The run, slot by slot").waitFor();
  await control(page, "cluster.workers").getByText("Containers").waitFor();
  await speak("storm");
  await page
    .getByRole("alert")
    .getByText(/words: .*flink/)
    .waitFor();
});
