// The link format, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { build } from "esbuild";
import { packed } from "./support/links.js";
import { reclaimed } from "./support/scenarios.js";

const bundled = await build({ entryPoints: ["www/site/link.ts"], format: "esm", write: false });
const { pack, unpack, LinkError } = await import(
  `data:text/javascript,${encodeURIComponent(bundled.outputFiles[0].text)}`
);

const snapshot = {
  text: `// Größe 🧩\n${JSON.stringify(reclaimed)}`,
  patches: [["cluster.workers", 8]],
  options: { deadline: 90, round: "join" },
  views: ["pieces"],
  baseline: { text: "{}", patches: [] },
};

/** Seeded whole numbers below a bound. */
function draws(seed) {
  let state = seed;
  return (bound) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
}

test("a link gives back what went in, even with a sentence's full stop after it", async () => {
  const link = await pack(snapshot);
  assert.match(link, /^1\.[\w-]+$/);
  assert.deepEqual(await unpack(link), snapshot);
  assert.deepEqual(await unpack(`${link}).`), snapshot);
});

test("a newer version is refused with advice", async () => {
  await assert.rejects(unpack("2.anything"), /version 2.*newer Piecework/);
});

test("a link unpacks to 2 MiB and no more", async () => {
  const ofSize = (bytes) => packed({ text: " ".repeat(bytes - '{"text":""}'.length) });
  assert.equal((await unpack(ofSize(2 << 20))).text.length, (2 << 20) - 11);
  await assert.rejects(unpack(ofSize((2 << 20) + 1)), /more than any link may/);
  await assert.rejects(unpack(ofSize(20 << 20)), /more than any link may/);
  await assert.rejects(unpack(`1.${"A".repeat(1e6)}`), /more than any link may/);
});

test("what would make too long a link makes none", async () => {
  const draw = draws(1);
  const text = Array.from({ length: 10_000 }, () => draw(1e6)).join();
  assert.equal(await pack({ ...snapshot, text }), undefined);
  assert.equal(await pack({ ...snapshot, text: " ".repeat(2 << 20) }), undefined);
});

test("a cut or garbled link is refused, and never read as something else", async () => {
  const link = await pack(snapshot);
  for (let length = 0; length < link.length; length += 3) {
    await assert.rejects(unpack(link.slice(0, length)), LinkError, `cut at ${length}`);
  }
  const draw = draws(2);
  for (let trial = 0; trial < 500; trial++) {
    const at = draw(link.length);
    const garbled =
      link.slice(0, at) + String.fromCharCode(32 + draw(200)) + link.slice(at + draw(3));
    const outcome = await unpack(garbled).catch((error) => error);
    if (!(outcome instanceof LinkError)) assert.deepEqual(outcome, snapshot, garbled);
  }
});

test("well-packed JSON of any shape is refused or has the shape of a snapshot", async () => {
  const draw = draws(3);
  const oddities = [
    null,
    0,
    -1e308,
    "",
    "x",
    true,
    [],
    [[]],
    [null],
    [[1, 2]],
    [["a"]],
    {},
    { text: 1 },
    { deadline: "x" },
    { round: 1 },
  ];
  const counts = { refused: 0, read: 0 };
  for (let trial = 0; trial < 400; trial++) {
    const [key, odd] = [Object.keys(snapshot)[draw(6)], oddities[draw(oddities.length)]];
    const read = await unpack(packed(key ? { ...snapshot, [key]: odd } : odd)).catch(
      (error) => error,
    );
    counts[read instanceof LinkError ? "refused" : "read"] += 1;
    if (read instanceof LinkError) continue;
    for (const job of [read, read.baseline]) {
      assert.equal(typeof job.text, "string");
      assert.ok(job.patches.every((patch) => typeof patch[0] === "string" && patch.length === 2));
    }
    assert.ok(read.views.every((view) => typeof view === "string"));
    assert.equal(typeof (read.options.deadline ?? 0), "number");
    assert.equal(typeof (read.options.round ?? ""), "string");
  }
  assert.ok(counts.refused > 0 && counts.read > 0);
});

test("a value nested too deeply to be sent to a worker is refused", async () => {
  const json = `{"text":"","patches":[["a",${"[".repeat(100_000)}${"]".repeat(100_000)}]]}`;
  await assert.rejects(unpack(`1.${deflateSync(json).toString("base64url")}`), LinkError);
});
