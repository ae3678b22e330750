import type { Report } from "../worker/protocol.ts";
import { Explorer } from "./explorer.ts";

// tools/types.js puts this block in the package's types.
declare global {
  interface HTMLElementTagNameMap {
    "piecework-explorer": HTMLElement;
    "piecework-lesson": HTMLElement;
  }

  interface GlobalEventHandlersEventMap {
    "piecework-result": CustomEvent<Report>;
  }
}

export function defineExplorer(): void {
  // A site that swaps pages without reloading may run the script again.
  if (!customElements.get("piecework-explorer")) {
    customElements.define("piecework-explorer", Explorer);
  }
}
