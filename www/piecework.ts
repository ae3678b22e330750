// The entry point of dist/piecework.js.

import { Explorer } from "./element/explorer.ts";
import { provideLessons } from "./element/opening.ts";
import { embeddingOf } from "./learn/catalog.ts";

provideLessons(embeddingOf);

// A site that swaps pages without reloading may run this script again.
if (!customElements.get("piecework-explorer"))
  customElements.define("piecework-explorer", Explorer);
