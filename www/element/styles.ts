// A constructed sheet needs no `style-src`, and one serves every element.

import controls from "./styles/controls.css";
import figure from "./styles/figure.css";
import frame from "./styles/frame.css";
import summary from "./styles/summary.css";

let sheet: CSSStyleSheet | undefined;

export function sharedStyles(): CSSStyleSheet {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(frame + controls + summary + figure);
  }
  return sheet;
}
