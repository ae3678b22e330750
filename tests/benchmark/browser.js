// Prints the browser figures in docs/performance.md. The native benchmark must have run first.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { chromiumPath } from "../browser/support/chromium.js";
import { host, hostPage } from "../browser/support/host.js";
import { firstPlot, millionPieces, moveControl, play, zoomAndPan } from "./probes.js";
import { writeLog } from "./synthetic-log.js";

const SCRATCH = "target/tmp";
const endings = [];
const owner = { after: (ending) => endings.push(ending) };
const browser = await chromium.launch({ executablePath: chromiumPath });
const million = { "/million.json": readFileSync(`${SCRATCH}/million.json`) };
const site = await host(owner, { folder: "dist", files: { ...million } });

const ms = (time) => `${Math.round(time)} ms`;
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const row = (work, figure) => console.log(`| ${work} | ${figure} |`);

async function open(address) {
  const viewport = { width: 1400, height: 900 };
  const page = await browser.newPage({ viewport, serviceWorkers: "block" });
  page.setDefaultTimeout(300_000);
  await page.goto(address);
  return page;
}

async function settled(page) {
  await page.locator("figure").first().waitFor();
  await page.locator("figure[aria-busy=true]").first().waitFor({ state: "detached" });
  return page;
}

async function embedded(attributes) {
  const element = `<piecework-explorer ${attributes}></piecework-explorer>`;
  site.files["/host.html"] = hostPage(`<script src="piecework.js"></script>${element}`);
  return settled(await open(`${site.origin}/host.html`));
}

/** The median of five moves, for each of the probe's times. */
async function moves(page) {
  const all = [];
  for (let turn = 0; turn < 5; turn += 1) all.push(await page.evaluate(moveControl));
  const names = Object.keys(all[0]);
  return Object.fromEntries(names.map((name) => [name, median(all.map((times) => times[name]))]));
}

async function firstView() {
  const times = [];
  let page;
  for (let turn = 0; turn < 5; turn += 1) {
    await page?.close();
    // A browser that has only just started, or closed a tab, is still busy with that.
    await setTimeout(2000);
    page = await open(site.address);
    times.push(await page.evaluate(firstPlot));
  }
  const time = median(times);
  const sizes = [...new Set(site.requests)].map(
    (path) => gzipSync(readFileSync(`dist${path}`)).length,
  );
  row(
    "First view",
    `${Math.round(sizes.reduce((a, b) => a + b) / 1000)} kB gzipped; a plot after ${ms(time)}`,
  );
  const { timeline, drawn, complete } = await moves(await settled(page));
  row(
    "A control on the opening example",
    `run ${ms(timeline)}; all plots ${ms(drawn)}; all seeds ${ms(complete)}`,
  );
  await page.close();
}

async function againstNative() {
  const module = await host(owner, {
    folder: "target/web/simulator",
    files: { ...million, "/index.html": hostPage("") },
  });
  const page = await open(module.address);
  const time = await page.evaluate(millionPieces);
  const native = Number(readFileSync(`${SCRATCH}/million.ms`));
  row("1 million pieces", `${ms(time)}: ${(time / native).toFixed(1)}× native`);
  await page.close();
}

async function lessons() {
  const chapters = readdirSync("www/lessons").filter((name) => /^\d/.test(name));
  const ids = chapters.flatMap((name) =>
    JSON.parse(readFileSync(`www/lessons/${name}`)).lessons.map((it) => it.id),
  );
  const [alone, amongAll] = [[], []];
  for (const id of ids) {
    for (const [times, view] of [
      [alone, ""],
      [amongAll, 'view="all"'],
    ]) {
      const page = await embedded(`lesson="${id}" ${view}`);
      times.push({ id, ...(await moves(page)) });
      await page.close();
    }
  }
  const report = (work, times, of) => {
    const [worst] = times.toSorted((a, b) => of(b) - of(a));
    row(work, `median ${ms(median(times.map(of)))}, worst ${ms(of(worst))} (${worst.id})`);
  };
  report("A control on a lesson: its figure", alone, (it) => it.drawn);
  report("The same with every plot open: the run", amongAll, (it) => it.timeline ?? it.backlog);
  report("The same: all plots", amongAll, (it) => it.drawn);
}

/** With a cost for each piece, no two stretches of one colour meet, and none can be merged. */
async function timeline() {
  for (const [work, set] of [
    ["Zoom and pan over 1 million pieces", ""],
    ["The same with overhead in every piece", "job.piece_cost=0.02"],
  ]) {
    const page = await embedded(`src="million.json" view="timeline" set="${set}"`);
    const { drawn, frames } = await page.evaluate(zoomAndPan, 6);
    row(work, `${Math.round(frames)} frames a second, ${Math.round(drawn)} with a new figure`);
    await page.close();
  }
}

async function picture() {
  const rounds = ["scan", "join"].map((name) => ({ name, pieces: 500_000, time: 10, spread: 0.3 }));
  const large = {
    version: 1,
    cluster: { workers: 1000, threads: 4 },
    job: { rounds },
    changes: [{ at: 600, reclaim: 100 }],
  };
  site.files["/large.json"] = JSON.stringify(large);
  for (const [work, attributes] of [
    ["Playing the opening example", ""],
    ["Playing 1,000 workers and 1 million pieces", 'src="large.json"'],
  ]) {
    const page = await embedded(`view="cluster" ${attributes}`);
    const { drawn, frames } = await page.evaluate(play, 6);
    row(work, `${Math.round(frames)} frames a second, ${Math.round(drawn)} with a new figure`);
    await page.close();
  }
}

async function largeLog() {
  const path = `${SCRATCH}/synthetic.jsonl`;
  writeLog(path, 100_000, 2e9);
  const page = await embedded("");
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const renderers = processInfo.filter((it) => it.type === "renderer").map((it) => it.id);
  const resident = () => execFileSync("ps", ["-o", "rss=", "-p", renderers.join(",")]).toString();
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, ...resident().trim().split(/\s+/).map(Number));
  }, 250);
  const began = performance.now();
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Open files", exact: true }).click();
  await (await chooser).setFiles(path);
  await page.locator(".tag", { hasText: "Recorded" }).first().waitFor();
  const seconds = (performance.now() - began) / 1000;
  await settled(page);
  clearInterval(watch);
  row(
    "A 2 GB log of 100,000 tasks",
    `${seconds.toFixed(0)} s; the tab's process peaks at ${Math.round(peak / 1000)} MB`,
  );
  rmSync(path);
  const { workers, complete, longestTask } = await moves(page);
  const longest = longestTask > 0 ? ms(longestTask) : "under 50 ms";
  row(
    "A control on that job",
    `first curve ${ms(workers)}; all plots refined ${ms(complete)}; longest main-thread task ${longest}`,
  );
  await page.close();
}

const parts = { firstView, againstNative, lessons, timeline, picture, largeLog };
const chosen = process.argv.slice(2);
console.log("\n| In Chromium | Figure |\n|---|---|");
try {
  for (const name of chosen.length > 0 ? chosen : Object.keys(parts)) await parts[name]();
} finally {
  await browser.close();
  for (const ending of endings) ending();
}
