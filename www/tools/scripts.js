// Turns the TypeScript in www/ into scripts.

import { readFile } from "node:fs/promises";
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
 * @param {Record<string, unknown>} constants global names to replace by these values
 * @param {import("esbuild").Plugin[]} plugins
 * @param {import("esbuild").BuildOptions} options
 * @returns {Promise<string>}
 */
export async function script(entry, constants = {}, plugins = [], options = {}) {
  const { outputFiles } = await build({
    ...options,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    write: false,
    plugins: [stylesAsText, ...plugins],
    define: Object.fromEntries(
      Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]),
    ),
  });
  return outputFiles.map((file) => file.text).join("");
}

/**
 * Points a part's imports of the element and the module at what site/shared.ts hands over.
 * @type {import("esbuild").Plugin}
 */
const sharedWithTheSite = {
  name: "shared",
  async setup(bundler) {
    const { metafile } = await build({
      entryPoints: ["www/site/shared.ts"],
      format: "esm",
      metafile: true,
      write: false,
    });
    const names = Object.values(metafile.outputs).flatMap((output) => output.exports);
    const contents = `export const { ${names} } = document.currentScript.shared;`;
    const path = "www/site/shared.ts";
    bundler.onResolve({ filter: /^#wasm$|\/element\/.*\.ts$/ }, () => ({
      path,
      namespace: "site",
    }));
    bundler.onLoad({ filter: /./, namespace: "site" }, () => ({ contents }));
  },
};

/**
 * A script for element/script.ts to fetch.
 * @param {string} expression what it gives
 * @returns {string}
 */
export function part(expression) {
  return `document.currentScript.packed = ${expression};\n`;
}

/**
 * A part of the site, which gives what this module exports.
 * @param {string} entry
 * @returns {Promise<string>}
 */
export async function modulePart(entry) {
  return part(
    `(() => { ${await script(entry, {}, [sharedWithTheSite], { globalName: "part" })} return part; })()`,
  );
}
