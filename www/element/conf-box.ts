// A box for settings in the engine's own spelling.

import type { Patch } from "../worker/protocol.ts";
import { make, setText } from "./dom.ts";
import { problemOf } from "./failure.ts";
import type { Session } from "./session.ts";
import { foreground } from "./simulators.ts";

export function confBox(session: Session): HTMLElement {
  const input = make("input", {
    type: "text",
    placeholder: "key=value key=value",
    spellcheck: "false",
    autocapitalize: "off",
  });
  const said = make("p", { class: "small", role: "status" });
  const form = make(
    "form",
    { class: "conf" },
    make("label", {}, "Try settings", input),
    make("button", {}, "Try"),
    said,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const result = await session.settled();
    if (!result) return;
    try {
      const { patches, remarks } = await foreground.call("configure", [result.job, input.value]);
      if (patches.length > 0) session.patch(patches as Patch[]);
      input.ariaInvalid = null;
      setText(said, remarks.join(" "));
    } catch (error) {
      input.ariaInvalid = "true";
      setText(said, problemOf(error)?.message ?? "");
    }
  });
  return form;
}
