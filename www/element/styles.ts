// A constructed sheet needs no `style-src`, and one serves every element.

import advice from "./styles/advice.css";
import controls from "./styles/controls.css";
import figure from "./styles/figure.css";
import frame from "./styles/frame.css";
import layout from "./styles/layout.css";
import picture from "./styles/picture.css";
import stages from "./styles/stages.css";
import status from "./styles/status.css";
import summary from "./styles/summary.css";
import table from "./styles/table.css";

let sheet: CSSStyleSheet | undefined;

export function sharedStyles(): CSSStyleSheet {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(
      frame + status + table + controls + summary + figure + layout + picture + advice + stages,
    );
  }
  return sheet;
}
