import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { addressAfter, press, setControl } from "./support/actions.js";
import { linkTo } from "./support/links.js";
import { chain, reclaimed } from "./support/scenarios.js";
import { reportWith, settled, visit } from "./support/site.js";

const opening = JSON.parse(await readFile("www/element/example.json", "utf8"));

test("the address follows each change, and reload, back and forward follow the address", async (t) => {
  const page = await visit(t, linkTo(chain));
  await reportWith(page, { elapsed: 60 });
  await addressAfter(page, () => setControl(page, "cluster.workers", "2"));
  await reportWith(page, { elapsed: 120 });
  await addressAfter(page, () => setControl(page, "cluster.threads", "4"));
  await reportWith(page, { elapsed: 30 });
  await page.goBack();
  await reportWith(page, { elapsed: 120 });
  await page.reload();
  await reportWith(page, { elapsed: 120 });
  assert.equal(await page.evaluate(() => window.reports.length), 1);
  await page.goBack();
  await reportWith(page, { elapsed: 60 });
  await page.goForward();
  await page.goForward();
  await reportWith(page, { elapsed: 30 });
  await press(page, "Reset");
  await reportWith(page, { elapsed: 60 });
});

test("a link with a deadline and an added plot opens whole, on first visits that crowd each other", async (t) => {
  const link = linkTo(chain, { options: { deadline: 100 }, views: ["pieces"] });
  const firstVisit = async () => {
    const page = await visit(t, link);
    await page.getByText("It takes 3 workers to meet a deadline of 1 min 40 s").waitFor();
    await page.locator("[data-view=pieces] .drawn").waitFor();
    await settled(page);
  };
  await Promise.all([1, 2, 3].map(firstVisit));
});

test("a visit to another page of the site keeps the explorer's state", async (t) => {
  const page = await visit(t, linkTo(chain));
  await reportWith(page, { elapsed: 60 });
  const address = await addressAfter(page, () => setControl(page, "cluster.workers", "8"));
  await page.getByRole("link", { name: "Glossary" }).click();
  await page.locator("#page h1:focus").waitFor();
  await page.getByRole("link", { name: "Explore", exact: true }).click();
  await page.locator("#explore h1:focus").waitFor();
  assert.equal(page.url(), address);
  await page.getByText("30 s", { exact: true }).first().waitFor();
});

test("a file dropped on another page of the site opens in the explorer", async (t) => {
  const page = await visit(t, "/#/glossary");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "job.json"));
    return transfer;
  }, JSON.stringify(reclaimed));
  await page.locator("#page h1").dispatchEvent("drop", { dataTransfer });
  await reportWith(page, { elapsed: 120 });
  await page.waitForURL(/#\/scenario\/1\./);
});

test("a link that cannot be opened says why, and gives the opening example", async (t) => {
  // Firefox also writes its own complaint about the cut stream to the console.
  const page = await visit(t, linkTo(chain).slice(0, -9), { expectedError: /stream end/ });
  const notice = page.locator("#notice");
  await notice.getByText("This link is damaged").waitFor();
  await page.getByText(opening.name).waitFor();
  const open = (link) => page.goto(new URL(link, page.url()).href);
  await open("/#/scenario/2.abc");
  await notice.getByText(/version 2.*newer Piecework/).waitFor();
  await open(linkTo({ ...chain, cluster: { wrokers: 4 } }));
  await notice.getByText(/cannot be opened.*wrokers/).waitFor();
  await open("/#/scenario/local");
  await notice.getByText("opened from its file").waitFor();
  await open("/#/nowhere");
  await page.getByRole("heading", { name: "There is no such page" }).waitFor();
});
