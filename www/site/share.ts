// Handing the job out as a link or as a file.

import { button, make } from "../element/dom.ts";
import type { Result } from "../element/result.ts";
import type { Session } from "../element/session.ts";
import { Clipping, checkbox, showDialog } from "./dialog.ts";
import { contents, Handout, type Ready } from "./handout.ts";
import { saveScenario, writtenText } from "./job-text.ts";
import { SCENARIO } from "./link.ts";
import type { JobState } from "./place.ts";

export async function save(
  session: Session,
  { state, overview }: Result,
  baseline?: JobState,
): Promise<void> {
  const name = saveScenario(await writtenText(state), overview.name);
  const hasMore = baseline || Object.values(state.options).some((it) => it != null);
  const more = hasMore ? " To keep the plots' settings and the baseline too, use Share." : "";
  session.tell(`Saved ${name}. ${contents(session, {})}${more}`);
}

export function showSharing(session: Session, result: Result, baseline?: JobState): void {
  const handout = new Handout(result, session);
  const link = new Clipping("Link", "Copy the link", 4);
  const note = make("p", { role: "status" });
  let text = "";
  const asFile = button("Save as a file", () =>
    saveScenario(text, handout.nameless ? undefined : result.overview.name),
  );
  const refresh = (): void =>
    void handout.prepare((ready) => {
      // From disk, the address would give away a folder's name and open nowhere else.
      const page = location.protocol === "file:" ? "" : location.origin + location.pathname;
      link.show(ready?.packed && page + SCENARIO + ready.packed);
      text = ready?.snapshot.text ?? "";
      asFile.disabled = !ready;
      if (ready) note.textContent = description(session, ready);
    });
  const choices = [handout.choice(refresh)];
  if (baseline) {
    // A baseline from another job or log goes out only when that is asked for.
    const isRelated = baseline.source === result.state.source;
    handout.baseline = isRelated ? baseline : undefined;
    const toggle = (on: boolean): void => {
      handout.baseline = on ? baseline : undefined;
      refresh();
    };
    const label = `Include the baseline${isRelated ? "" : ", which was kept from another job"}`;
    choices.unshift(make("div", {}, checkbox(label, toggle, isRelated)));
  }
  showDialog("Share", note, link.element, ...choices, asFile);
  refresh();
}

function description(session: Session, { snapshot, packed }: Ready): string {
  if (!packed)
    return `This job is too large for a link. Send it as a file. ${contents(session, {})}`;
  const where =
    location.protocol === "file:"
      ? "Put this after the address of any copy of Piecework."
      : "Everything is in the link itself, and nothing on a server.";
  const more = [
    ...(snapshot.views.length > 0 ? ["the plots that you added"] : []),
    ...(snapshot.baseline ? ["the baseline"] : []),
  ];
  return `${where} ${contents(session, snapshot.options, ...more)}`;
}
