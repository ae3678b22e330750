// The entry point of dist/site.js.

import "../piecework.ts";
import { loadSimulator } from "../element/module.ts";
import { learnPage } from "../learn/pages.ts";
import { ExplorePage } from "./explore.ts";
import { Router } from "./router.ts";

// The element would wait to be seen. It reports a failure, if there is one.
loadSimulator().catch(() => {});
new Router(new ExplorePage(), learnPage).start();

// The one-file edition offers no download, and has no service worker beside it.
if (document.getElementById("offline-offer") && location.protocol !== "file:") {
  // Where the browser refuses, as in some private windows, the site still works online.
  addEventListener("load", () =>
    navigator.serviceWorker?.register("service-worker.js").catch(() => {}),
  );
}
