import assert from "node:assert/strict";
import { copyFile, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  addressAfter,
  clipping,
  downloaded,
  openFile,
  press,
  setControl,
} from "./support/actions.js";
import { host, hostPage } from "./support/host.js";
import { linkTo } from "./support/links.js";
import { chain, logOf } from "./support/scenarios.js";
import { reportWith, visit } from "./support/site.js";

const LOG = resolve(logOf("chain-w4"));
const CHAIN = linkTo(chain).slice(1);
const FIRST_EXERCISE = '#page a[href^="#/learn/"]';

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

test("the one file works from disk with the network off", async (t) => {
  const page = await visit(t, (await loneFile(t)) + CHAIN, { offline: true });
  await reportWith(page, { elapsed: 60 });
  await addressAfter(page, () => setControl(page, "cluster.workers", "8"));
  await page.reload();
  await reportWith(page, { elapsed: 30 });
  await readsLogsAndLessons(page);
});

test("the one file hands out the script that its snippet needs", async (t) => {
  const docs = await host(t);
  const page = await visit(t, (await loneFile(t)) + CHAIN, { origins: [docs.origin] });
  await press(page, "Embed this");
  docs.files["/index.html"] = hostPage(await clipping(page, "For a web page"));
  docs.files["/piecework.js"] = await downloaded(page, "Save piecework.js");
  assert.ok(await page.getByLabel("Where scripts").isHidden());
  await page.goto(docs.origin);
  await reportWith(page, { elapsed: 60 });
});

test("the hosted site opens from its cache on a connection that hangs", async (t) => {
  const site = await host(t, { folder: "dist" });
  const page = await visit(t, site.address + CHAIN, { origins: [site.origin] });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.hang();
  await page.reload();
  await reportWith(page, { elapsed: 60 });
  await readsLogsAndLessons(page);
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
    const text = (await readFile(`dist/${name}`, "utf8")).replace(from, to);
    site.files[`/piecework/${name}`] = text.replaceAll(cache.split(" ").at(-1), "second");
  };
  await release("index.html", "Nothing is uploaded.", "Second edition.");
  await release("service-worker.js", "", "");
  await page.addInitScript(() =>
    navigator.serviceWorker.addEventListener("controllerchange", () => {
      window.replaced = true;
    }),
  );
  await page.reload();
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
