// The entry point of dist/site.js.

import { defineExplorer } from "../element/define.ts";
import { fetchPart } from "../element/script.ts";
import * as shared from "./shared.ts";
import { isHosted } from "./snippet.ts";
import { startSite } from "./start.ts";

defineExplorer();
startSite({
  loadPages: () => fetchPart("lessons.js", shared),
  loadTools: () => fetchPart("tools.js", shared),
});

if (isHosted()) {
  // Where the browser refuses, as in some private windows, the site still works online.
  addEventListener("load", () =>
    navigator.serviceWorker?.register("service-worker.js").catch(() => {}),
  );
}
