import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { copyFile, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { addressAfter, openFile, setControl } from "./support/actions.js";
import { host } from "./support/host.js";
import { linkTo } from "./support/links.js";
import { chain } from "./support/scenarios.js";
import { reportWith, visit } from "./support/site.js";

const LOG = resolve("tests/fixtures/recorded/chain-w4.jsonl.zst");
const CHAIN = linkTo(chain).slice(1);
const FIRST_EXERCISE = '#page a[href^="#/learn/"]';

const firefoxPath = [
  process.env.FIREFOX ?? "",
  ...["firefox", "firefox-esr"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  ),
  "/Applications/Firefox.app/Contents/MacOS/firefox",
].find((path) => existsSync(path));

/** The address of a copy with no other file beside it. */
async function loneFile(t) {
  const folder = await mkdtemp(join(tmpdir(), "piecework-"));
  t.after(() => rm(folder, { recursive: true }));
  await copyFile("dist/piecework-offline.html", join(folder, "my copy.html"));
  return pathToFileURL(join(folder, "my copy.html")).href;
}

async function readsLogsAndLessons(page) {
  await openFile(page, LOG);
  await page.locator(".summary").getByText("Recorded", { exact: true }).waitFor();
  await page.evaluate(() => location.assign("#/exercises"));
  await page.locator(FIRST_EXERCISE).first().click();
  await page.locator("#page figure[aria-busy=false]").waitFor();
}

test("the one file works from disk in Chromium with the network off", async (t) => {
  const page = await visit(t, (await loneFile(t)) + CHAIN, { offline: true });
  await reportWith(page, { elapsed: 60 });
  await addressAfter(page, () => setControl(page, "cluster.workers", "8"));
  await page.reload();
  await reportWith(page, { elapsed: 30 });
  await readsLogsAndLessons(page);
});

/** Polls, since Puppeteer's own waiting does not see changes inside a shadow root. */
function shows(page, region, selector, words = "") {
  const isShown = (region, selector, words) =>
    document
      .querySelector(`${region} piecework-explorer`)
      ?.shadowRoot?.querySelector(selector)
      ?.textContent.includes(words);
  return page.waitForFunction(isShown, { polling: 50 }, region, selector, words);
}

const skip = !firefoxPath && "Firefox is not installed; set FIREFOX to its path";
test("the one file works from disk in Firefox with the network off", { skip }, async (t) => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: firefoxPath,
    timeout: 120_000,
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => /^http/.test(request.url()) && faults.push(request.url()));
  page.setDefaultTimeout(60_000);
  await page.setOfflineMode(true);
  await page.goto((await loneFile(t)) + CHAIN);
  await shows(page, "#explore", ".summary", "4 worker-minutes");
  await shows(page, "#explore", "figure[data-view=workers][aria-busy=false]");
  await (await page.$("piecework-explorer >>> input[type=file]")).uploadFile(LOG);
  await shows(page, "#explore", ".summary", "Recorded");
  await page.evaluate(() => location.assign("#/exercises"));
  await page.locator(FIRST_EXERCISE).click();
  await shows(page, "#page", "figure[aria-busy=false]");
  assert.deepEqual(faults, []);
});

test("the hosted site picks up a new version, and keeps it for when the server is gone", async (t) => {
  const site = await host(t, { folder: "dist", prefix: "/piecework/" });
  const page = await visit(t, site.address + CHAIN, {
    origins: [site.origin],
    expectedError: /fetching the script|ERR_CONNECTION/,
  });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const offer = await page.getByRole("link", { name: "one file" }).evaluate((link) => link.href);
  assert.equal(offer, `${site.address}piecework-offline.html`);

  // A release changes the files, and with them the version written into the service worker.
  const [cache] = await page.evaluate(() => caches.keys());
  const release = async (name, from, to) => {
    site.files[`/piecework/${name}`] = (await readFile(`dist/${name}`, "utf8")).replace(from, to);
  };
  await release("index.html", "Nothing is uploaded.", "Second edition.");
  await release("service-worker.js", cache.split(" ").at(-1), "second");
  await page.addInitScript(() =>
    navigator.serviceWorker.addEventListener("controllerchange", () => {
      window.replaced = true;
    }),
  );
  await page.reload();
  await page.getByText("Second edition.").waitFor();
  await page.waitForFunction(
    () => window.replaced && navigator.serviceWorker.controller.state === "activated",
  );
  assert.deepEqual(await page.evaluate(() => caches.keys()), [`piecework ${site.address} second`]);

  site.stop();
  await page.reload();
  await page.getByText("Second edition.").waitFor();
  await reportWith(page, { elapsed: 60 });
  await readsLogsAndLessons(page);
});
