// Writes the README's moving picture, docs/images/cluster.svg. The site must have been built.

import { readFileSync, writeFileSync } from "node:fs";
import { initSync, Plot, Source } from "../../target/web/simulator/piecework.js";

const WIDTH = 960;
const PADDING = 16;
const FRAMES = 130;
const FRAMES_A_SECOND = 10;
/** The part of the run that is shown, and the loss in it, in seconds. */
const [FROM, LOSS, TO] = [110, 215, 370];
const THEME = JSON.stringify({ font: "Helvetica, Arial, sans-serif" });

/** The module reads its input as a browser's workers do. */
globalThis.FileReaderSync = class {
  readAsArrayBuffer = (bytes) => Uint8Array.from(bytes).buffer;
};
initSync({ module: readFileSync("target/web/simulator/piecework_bg.wasm") });
const scenario = readFileSync("www/element/example.json");
const source = new Source({
  size: scenario.length,
  slice: (...span) => scenario.subarray(...span),
});
const study = source.study(JSON.stringify([["changes", [{ at: LOSS, reclaim: 1, which: [5] }]]]));

function still(frame) {
  const step = (TO - FROM) / FRAMES;
  const viewport = { width: WIDTH - 2 * PADDING, playhead: FROM + frame * step, motion: 4 * step };
  const figure = { ...JSON.parse(study.view("cluster", JSON.stringify(viewport))), note: "" };
  figure.title = JSON.parse(scenario).name;
  return new Plot(JSON.stringify(figure), false).svg(THEME, WIDTH, "");
}

/** A rounded box comes as a polygon, which takes twice the bytes. */
function shortened(shape) {
  const [, paint, list] = /^<polygon (.*) points="(.*)"/.exec(shape) ?? [];
  if (!list) return shape.replace(' opacity="1"', "").replace(' stroke="none"', "");
  const points = list
    .trim()
    .split(" ")
    .map((point) => point.split(",").map(Number));
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  const size = `width="${Math.max(...xs) - x}" height="${Math.max(...ys) - y}"`;
  return shortened(`<rect x="${x}" y="${y}" ${size} rx="${ys[0] - y}" ${paint}/>`);
}

/** Each shape once, in drawing order, with the frames from and to which it is seen. */
function lives(stills) {
  const all = [];
  stills.forEach((svg, frame) => {
    let next = 0;
    for (const shape of svg.match(/<text[^>]*>[^<]*<\/text>|<\w+ [^>]*\/>/g).map(shortened)) {
      const kept = all.findIndex((it, at) => at >= next && it.to === frame && it.shape === shape);
      if (kept < 0) all.splice(next, 0, { shape, from: frame, to: frame });
      else next = kept;
      all[next++].to += 1;
    }
  });
  return all;
}

const stills = Array.from({ length: FRAMES }, (_, frame) => still(frame));
const openings = new Set(stills.map((svg) => svg.slice(0, svg.indexOf(">") + 1)));
if (openings.size > 1) throw new Error("A caption takes two lines, so the picture would jump.");

// With reduced motion, what is left is the frame a little after the loss.
const poster = Math.round(((LOSS - FROM) / (TO - FROM)) * FRAMES) + 14;
const percent = (frame) => `${((frame / FRAMES) * 100).toFixed(2)}%`;
const rules = new Map();
const shapes = lives(stills).map(({ shape, from, to }) => {
  if (to - from === FRAMES) return shape;
  // All that lasts equally long shares its keyframes, and is put off until its turn.
  const length = to - from;
  rules.set(
    `l${length}`,
    `.l${length}{--n:l${length}}@keyframes l${length}{0%{visibility:visible}${percent(length)},to{visibility:hidden}}`,
  );
  rules.set(`f${from}`, `.f${from}{--d:${(from - FRAMES) / FRAMES_A_SECOND}s}`);
  return shape.replace(
    " ",
    ` class="f${from} l${length}${from <= poster && poster < to ? " p" : ""}" `,
  );
});
const style = `[class]{visibility:hidden}.p{visibility:visible}
@media not (prefers-reduced-motion){[class]{animation:var(--n) ${FRAMES / FRAMES_A_SECOND}s step-end var(--d) infinite}}
${[...rules.values()].join("")}`;
writeFileSync(
  "docs/images/cluster.svg",
  `${[...openings]}<style>${style}</style>${shapes.join("")}</svg>\n`,
);
