// Writes dist/ from www/ and the modules that build.sh left in target/web.

import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import lzma from "lzma-native";
import { bindingsIn, modulePart, part, script, sharedWithTheSite } from "./scripts.js";
import { digest, oneFile, pageFiles, versioned } from "./site.js";
import { declarations } from "./types.js";

/**
 * Base64 hides repetition from a server's gzip, so a module is compressed first. With xz it is a
 * quarter smaller than with gzip, which repays the decoder many times.
 * @param {string} folder
 * @returns {Promise<string>}
 */
async function packedModule(folder) {
  const module = await readFile(`${folder}/piecework_bg.wasm`);
  return new Promise((resolve) => lzma.compress(module, 6, (xz) => resolve(xz.toString("base64"))));
}

/**
 * What the element's script needs to know of the module that it carries.
 * @param {string} folder
 * @param {"opening" | "simulator"} name
 * @returns {Promise<Record<string, string>>}
 */
async function carrying(folder, name) {
  return {
    PACKED_MODULE: await packedModule(folder),
    WORKER_SOURCE: await script("www/worker/simulator.ts", {}, [bindingsIn(folder)]),
    FIRST_MODULE: name,
    LOG_KIT: "",
  };
}

const [WHOLE, OPENING] = ["target/web/logs", "target/web/opening"];
const [constants, opening, wholeModule] = await Promise.all([
  carrying("target/web", "simulator"),
  carrying(OPENING, "opening"),
  packedModule(WHOLE),
]);
const logKit = JSON.stringify({
  module: wholeModule,
  reader: await script("www/worker/reader.ts"),
  simulator: await script("www/worker/simulator.ts", {}, [bindingsIn(WHOLE)]),
});

/** What a first visit loads. */
const site = {
  ...(await pageFiles()),
  "theme.js": await script("www/site/theme.ts"),
  "site.js": await script("www/site/main.ts", opening, [bindingsIn(OPENING)]),
};
/** What the service worker keeps. */
const kept = {
  ...site,
  "piecework-logs.js": part(logKit),
  "advice.js": await modulePart("www/element/advice.ts"),
  "lessons.js": await modulePart("www/learn/pages.ts", [sharedWithTheSite]),
  "tools.js": await modulePart("www/site/tools.ts", [sharedWithTheSite]),
};
const version = Buffer.from(digest(JSON.stringify(kept)), "base64").toString("hex", 0, 8);
const schema = await readFile("docs/scenario.schema.json", "utf8");
const files = {
  ...kept,
  "index.html": versioned(site, version),
  "service-worker.js": await script("www/site/service-worker.ts", {
    SITE_VERSION: version,
    SITE_FILES: Object.keys(kept).join(" "),
  }),
  "piecework-offline.html": oneFile({
    ...site,
    "site.js": await script("www/site/one-file.ts", { ...constants, LOG_KIT: logKit }),
  }),
  "piecework.js": await script("www/piecework.ts", constants),
  "piecework.d.ts": await declarations(schema),
  "scenario.schema.json": schema,
  "embed.html": await readFile("www/embed.html", "utf8"),
  "embed.js": await script("www/site/embed.ts"),
};

await rm("dist", { recursive: true, force: true });
await mkdir("dist");
for (const [name, text] of Object.entries(files)) await writeFile(`dist/${name}`, text);

/** @type {(texts: string[]) => number} */
const kilobytes = (texts) =>
  Math.round(texts.reduce((sum, text) => sum + gzipSync(text).length, 0) / 1000);
console.log(`dist/piecework.js: ${kilobytes([files["piecework.js"]])} kB gzipped`);
console.log(`The site's first view: ${kilobytes(Object.values(site))} kB gzipped`);
