// Starting the site, whether it is hosted or in one file.

import { loadSimulator } from "../element/module.ts";
import { ExplorePage, type Tools } from "./explore.ts";
import { type FindPage, Router } from "./router.ts";
import { followWords } from "./words.ts";

/** What the first screen does not need. */
interface Parts {
  loadPages(): Promise<typeof import("../learn/pages.ts")>;
  loadTools(): Promise<Tools>;
}

export function startSite({ loadPages, loadTools }: Parts): void {
  // The element would wait to be seen. It reports a failure, if there is one.
  loadSimulator().catch(() => {});
  const findPages = async (): Promise<FindPage> =>
    (await Promise.all([loadPages(), loadSimulator()]))[0].learnPage;
  const router = new Router(new ExplorePage(loadTools), findPages);
  followWords((words) => router.speak(words));
  router.start();
}
