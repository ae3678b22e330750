// Files from a drop or a picker.

import type { LogFile } from "../worker/protocol.ts";
import { button, make } from "./dom.ts";
import type { Session } from "./session.ts";

/** An input, not yet in the page, which opens what is chosen in it. */
export function fileInput(session: Session, kind: "multiple" | "webkitdirectory"): HTMLElement {
  const input = make("input", { type: "file", hidden: "", [kind]: "" });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length === 0) return;
    void session.reading.open(
      files.map((file) => ({ path: file.webkitRelativePath || file.name, content: file })),
    );
  });
  return input;
}

export function createPickers(session: Session): HTMLElement {
  const picker = (label: string, input: HTMLElement): HTMLElement[] => [
    button(label, () => input.click()),
    input,
  ];
  return make(
    "div",
    { class: "pickers" },
    make(
      "p",
      {},
      make("strong", {}, "Try it on your own job"),
      make("span", { class: "for-mouse" }, "Drop a Spark, Hadoop or Flink log here. "),
      make("span", { class: "for-touch" }, "Open a Spark, Hadoop or Flink log. "),
      "It never leaves your browser.",
    ),
    ...picker("Open files", fileInput(session, "multiple")),
    ...picker("Open a folder", fileInput(session, "webkitdirectory")),
  );
}

/** Opens what is dropped on the target, once `prepare` is done. The target has the class `dropping` while files are over it. */
export function acceptDrops(
  target: HTMLElement,
  session: Session,
  signal: AbortSignal,
  prepare?: () => Promise<void>,
): void {
  const carriesFiles = (event: DragEvent): boolean =>
    !event.defaultPrevented && Boolean(event.dataTransfer?.types.includes("Files"));
  const onDragOver = (event: DragEvent): void => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    target.classList.add("dropping");
  };
  const onDrop = (event: DragEvent): void => {
    target.classList.remove("dropping");
    if (!event.dataTransfer || !carriesFiles(event)) return;
    event.preventDefault();
    Promise.all([filesOf(event.dataTransfer), prepare?.()]).then(
      ([files]) => session.reading.open(files),
      (error) => session.fail(error),
    );
  };
  target.addEventListener("dragover", onDragOver, { signal });
  target.addEventListener("dragleave", () => target.classList.remove("dropping"), { signal });
  target.addEventListener("drop", onDrop, { signal });
}

async function filesOf(transfer: DataTransfer): Promise<LogFile[]> {
  // The items must be taken before the first await, after which the browser empties the list.
  const found = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return filesUnder(entry);
    const file = item.getAsFile();
    return file ? [{ path: file.name, content: file }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function filesUnder(entry: FileSystemEntry): Promise<LogFile[]> {
  if (entry.isFile) {
    const content = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), content }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: LogFile[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return files;
    for (const child of batch) files.push(...(await filesUnder(child)));
  }
}
