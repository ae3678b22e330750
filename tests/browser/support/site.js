// Serves the built site to a real browser, and watches every page for errors and outside requests.

import assert from "node:assert/strict";
import { after, before } from "node:test";
import { chromium, firefox } from "playwright-core";
import { chromiumPath } from "./chromium.js";
import { firefoxPath, isFirefox } from "./firefox.js";
import { host } from "./host.js";
import { linkTo } from "./links.js";

export const COMMAND = process.env.PIECEWORK ?? "target/debug/piecework";

/** For tests that need what the driver cannot do in Firefox, such as play a phone or count clicks. */
export const ONLY_CHROMIUM = { skip: isFirefox && "the driver can do this only in Chromium" };

/** The strictest policy under which the element is meant to work. */
const STRICT_POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self'; img-src 'self' data:";

/** Pages and files that tests add beside those of dist/, by path. */
const extras = {};
let browser;
let origin;
let stop;

before(async () => {
  const site = { folder: "dist", files: extras, policy: STRICT_POLICY };
  ({ origin, stop } = await host({ after() {} }, site));
  browser = await (isFirefox
    ? firefox.launch({ channel: "moz-firefox", executablePath: firefoxPath })
    : chromium.launch({ executablePath: chromiumPath }));
});

after(async () => {
  await browser?.close();
  stop?.();
});

export function serve(path, body) {
  extras[path] = body;
}

/**
 * Opens a path of the site, or a file: address. When the test ends, it fails if the page logged an
 * error that `expectedError` does not match, or asked for anything from beyond the site and
 * `origins`.
 */
export async function visit(test, path, { expectedError, origins = [], ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => {
    const address = request.url();
    const allowed = [origin, ...origins, "blob:", "data:", "file:"];
    if (!allowed.some((start) => address.startsWith(start))) faults.push(address);
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(
      faults.filter((fault) => !expectedError?.test(fault)),
      [],
    );
  });
  await page.addInitScript(() => {
    window.reports = [];
    document.addEventListener("piecework-result", (event) => window.reports.push(event.detail));
  });
  await page.goto(new URL(path, origin).href);
  return page;
}

/** Opens the site on a link to this scenario, and waits for its report. */
export async function opened(test, scenario, rest) {
  const page = await visit(test, linkTo(scenario, rest));
  await reportWith(page);
  return page;
}

/** Opens a host page with this body, under the strict policy. */
export function embed(test, body, options) {
  const path = `/docs/${Object.keys(extras).length}/page.html`;
  const head = `<title>Host</title><link rel="icon" href="data:,"><script src="/piecework.js"></script>`;
  serve(path, `<!doctype html><html lang="en">${head}<body>${body}</body></html>`);
  return visit(test, path, options);
}

/** The markup of an element that holds this scenario. */
export function explorer(scenario, attributes = "") {
  const text = JSON.stringify(scenario).replaceAll("<", "\\u003c");
  return `<piecework-explorer ${attributes}><script type="application/json">${text}</script></piecework-explorer>`;
}

/** Waits until the latest report has these values, and returns it. */
export async function reportWith(page, expected = {}) {
  const matches = (expected) =>
    window.reports.length > 0 &&
    Object.entries(expected).every(([name, value]) => window.reports.at(-1)[name] === value);
  const deadline = Date.now() + 20_000;
  while (!(await page.evaluate(matches, expected)) && Date.now() < deadline) {
    await page.waitForTimeout(20);
  }
  const report = await page.evaluate(() => window.reports.at(-1));
  assert.ok(report, "no report came");
  for (const [name, value] of Object.entries(expected)) assert.equal(report[name], value, name);
  return report;
}

/** Waits until there are plots and all are complete. */
export async function settled(page) {
  await page.locator("figure").first().waitFor();
  await page.locator("figure[aria-busy=true]").first().waitFor({ state: "detached" });
}
