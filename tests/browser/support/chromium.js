// Finds the browser for the tests. Run as a script, it prints the path or exits with 1.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const folders = process.env.PATH.split(delimiter);

export const chromiumPath = [
  process.env.CHROMIUM ?? "",
  ...names.flatMap((name) => folders.map((folder) => join(folder, name))),
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
].find((path) => existsSync(path));

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (chromiumPath) console.log(chromiumPath);
  else process.exitCode = 1;
}
