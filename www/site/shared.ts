// What the parts that are fetched later may use of the element and of the module.
//
// A part is a script of its own, and a second copy of these would have its own workers and drafts.
// So the bundler points a part's imports of them here, and fails if one is missing.

export { sayBytes, sayDuration, sayWork } from "#wasm";
export { button, download, keep, make, onceButton, setChildren, setText } from "../element/dom.ts";
export { sessionOf } from "../element/explorer.ts";
export { problemOf, Refusal } from "../element/failure.ts";
export { keepingFocus } from "../element/focus.ts";
export { join } from "../element/joining.ts";
export { background, foreground, holdWorkers } from "../element/simulators.ts";
export { jobOf } from "../element/state.ts";
export { dropDraft, noteDraft, TypedBox } from "../element/typing.ts";
export { say, translate } from "../element/words.ts";
