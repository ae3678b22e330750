// Writes dist/ from www/ and the module that build.sh left in target/web.

import { copyFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { build, transform } from "esbuild";

/**
 * Imports `*.css` as minified text, for constructable stylesheets.
 * @type {import("esbuild").Plugin}
 */
const stylesAsText = {
  name: "styles-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const styles = await transform(await readFile(path), { loader: "css", minify: true });
      return { contents: styles.code, loader: "text" };
    });
  },
};

/**
 * Bundles one classic script, which unlike a module also loads from file:// and other origins.
 * @param {string} entry
 * @param {Record<string, string>} constants global names to replace by these strings
 * @returns {Promise<string>}
 */
async function script(entry, constants = {}) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    write: false,
    plugins: [stylesAsText],
    define: Object.fromEntries(
      Object.entries(constants).map(([name, text]) => [name, JSON.stringify(text)]),
    ),
  });
  return outputFiles.map((file) => file.text).join("");
}

// Base64 hides repetition from a server's gzip, so the module is compressed first.
const module = gzipSync(await readFile("target/web/piecework_bg.wasm"), { level: 9 });
const element = await script("www/piecework.ts", {
  PACKED_MODULE: module.toString("base64"),
  WORKER_SOURCE: await script("www/worker/main.ts"),
});

await rm("dist", { recursive: true, force: true });
await mkdir("dist");
await writeFile("dist/piecework.js", element);
await copyFile("www/index.html", "dist/index.html");
console.log(`dist/piecework.js: ${Math.round(gzipSync(element).length / 1000)} kB gzipped`);
