// What the toolbar's buttons open. The hosted site fetches it when the first of them is pressed.

export { Editor } from "./editor.ts";
export { showEmbedding } from "./embedding.ts";
export { save, showSharing } from "./share.ts";
