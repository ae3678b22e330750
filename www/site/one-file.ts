// The entry point of the script in dist/piecework-offline.html.

import "../piecework.ts";
import * as pages from "../learn/pages.ts";
import { startSite } from "./start.ts";
import * as tools from "./tools.ts";

// "Embed this" hands this script out for other pages, where it only defines the element.
if (document.querySelector("piecework-explorer[data-site]")) {
  startSite({ loadPages: async () => pages, loadTools: async () => tools });
}
