// Starting the site, whether it is hosted or in one file.

import { loadSimulator } from "../element/module.ts";
import { ExplorePage, type Tools } from "./explore.ts";
import { Router } from "./router.ts";

/** What the first screen does not need. */
interface Parts {
  loadPages(): Promise<typeof import("../learn/pages.ts")>;
  loadTools(): Promise<Tools>;
}

export function startSite({ loadPages, loadTools }: Parts): void {
  // The element would wait to be seen. It reports a failure, if there is one.
  loadSimulator().catch(() => {});
  new Router(new ExplorePage(loadTools), async () => (await loadPages()).learnPage).start();
}
