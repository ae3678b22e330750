// Writes dist/ from www/ and the modules that build.sh left in target/web. It also writes
// the types that the page is checked against.

import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import lzma from "lzma-native";
import { modulePart, part, script } from "./scripts.js";
import { digest, oneFile, pageFiles, versioned } from "./site.js";
import { packageTypes, wireTypes } from "./types.js";

/**
 * Base64 hides repetition from a server's gzip, so a module is compressed first. With xz it is a
 * quarter smaller than with gzip, which repays the decoder many times.
 * @param {"simulator" | "reader"} name
 * @returns {Promise<{ module: string, worker: string }>}
 */
async function packed(name) {
  const bytes = await readFile(`target/web/${name}/piecework_bg.wasm`);
  /** @type {Buffer} */
  const xz = await new Promise((resolve) => lzma.compress(bytes, 6, resolve));
  return { module: xz.toString("base64"), worker: await script(`www/worker/${name}.ts`) };
}

const [simulator, reader] = await Promise.all([packed("simulator"), packed("reader")]);
const constants = { PACKED_SIMULATOR: simulator, PACKED_READER: null };

/** What a first visit loads. */
const site = {
  ...(await pageFiles()),
  "theme.js": await script("www/site/theme.ts"),
  "site.js": await script("www/site/main.ts", constants),
};
/** What the service worker keeps. */
const kept = {
  ...site,
  "piecework-logs.js": part(JSON.stringify(reader)),
  "lessons.js": await modulePart("www/learn/pages.ts"),
  "tools.js": await modulePart("www/site/tools.ts"),
};
const version = Buffer.from(digest(JSON.stringify(kept)), "base64").toString("hex", 0, 8);
const files = {
  ...kept,
  "index.html": versioned(site, version),
  "service-worker.js": await script("www/site/service-worker.ts", {
    SITE_VERSION: version,
    SITE_FILES: Object.keys(kept).join(" "),
  }),
  "piecework-offline.html": oneFile({
    ...site,
    "site.js": await script("www/site/one-file.ts", { ...constants, PACKED_READER: reader }),
  }),
  "piecework.js": await script("www/piecework.ts", constants),
  "piecework.d.ts": await packageTypes(),
  "scenario.schema.json": await readFile("docs/scenario.schema.json", "utf8"),
  "embed.html": await readFile("www/embed.html", "utf8"),
  "embed.js": await script("www/site/embed.ts"),
};

await writeFile("target/wire.d.ts", await wireTypes());
await rm("dist", { recursive: true, force: true });
await mkdir("dist");
for (const [name, text] of Object.entries(files)) await writeFile(`dist/${name}`, text);

/** @type {(texts: string[]) => number} */
const kilobytes = (texts) =>
  Math.round(texts.reduce((sum, text) => sum + gzipSync(text).length, 0) / 1000);
console.log(`dist/piecework.js: ${kilobytes([files["piecework.js"]])} kB gzipped`);
console.log(`The site's first view: ${kilobytes(Object.values(site))} kB gzipped`);
