// The entry point of dist/piecework.js.

import { defineExplorer } from "./element/define.ts";
import { provideLessons } from "./element/opening.ts";
import { embeddingOf } from "./learn/catalog.ts";
import { LessonElement } from "./learn/element.ts";

provideLessons(embeddingOf);
defineExplorer();
if (!customElements.get("piecework-lesson"))
  customElements.define("piecework-lesson", LessonElement);
