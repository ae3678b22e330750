import assert from "node:assert/strict";
import { test } from "node:test";
import {
  addressAfter,
  clipping,
  details,
  downloaded,
  enter,
  openFile,
  press,
  savedBy,
  setControl,
  setDeadline,
} from "./support/actions.js";
import { contentOf, linkTo } from "./support/links.js";
import { asFile, chain, logOf, reclaimed } from "./support/scenarios.js";
import { opened, reportWith, settled, visit } from "./support/site.js";

test("a job too large for a link is offered as a file, and outlives a reload", async (t) => {
  // 8,000 pieces that do not compress, side by side: the longest takes 2,000 s.
  const times = Array.from({ length: 8000 }, (_, index) => (index ** 3 % 999_983) / 1000 + 1);
  const large = {
    version: 1,
    cluster: { workers: 1, threads: 8000 },
    job: { rounds: [{ name: "all", times: times.with(0, 2000) }] },
  };
  const page = await visit(t, linkTo(chain));
  await reportWith(page, { elapsed: 60 });
  assert.match(
    await addressAfter(page, () => openFile(page, asFile(large))),
    /#\/scenario\/local$/,
  );
  await page.reload();
  await reportWith(page, { elapsed: 2000 });
  await settled(page);
  await press(page, "Share");
  await page.getByText("too large for a link").waitFor();
  assert.deepEqual(JSON.parse(await downloaded(page, "Save as a file")), large);
});

test("a saved scenario has the changes made, and opens again", async (t) => {
  const page = await visit(t, linkTo(chain, { patches: [["cluster.workers", 8]] }));
  await reportWith(page, { elapsed: 30 });
  const saved = JSON.parse(await downloaded(page, "Save"));
  assert.deepEqual(saved, { ...chain, cluster: { workers: 8 } });
  await openFile(page, asFile(reclaimed));
  await reportWith(page, { elapsed: 120 });
  await openFile(page, asFile(saved));
  await reportWith(page, { elapsed: 30 });
});

test("a link with names left out has none, and gives the same run", async (t) => {
  const work = { pieces: 8, time: "10s" };
  const scenario = {
    ...chain,
    name: "secret title",
    job: {
      rounds: [
        { name: "secret a", description: "secret words", ...work },
        {
          name: "secret loop",
          repeat: 2,
          rounds: [
            { name: "secret b", reads: [], after: ["secret a"], uses: ["secret pin"], ...work },
          ],
        },
        { name: "secret c", reads: ["secret b"], ...work },
      ],
      pins: [{ name: "secret pin", producer: "secret a", size: "1MiB", release_after: "secret c" }],
    },
  };
  const text = `// secret comment\n${JSON.stringify(scenario)}`;
  const rest = { text, options: { round: "secret c" }, baseline: { text } };
  const page = await visit(t, linkTo(scenario, rest));
  await reportWith(page, { elapsed: 80 });
  await press(page, "Share");
  assert.match(contentOf(await clipping(page, "Link")), /secret title/);
  await page.getByLabel("Leave out names").check();
  const link = await clipping(page, "Link");
  assert.doesNotMatch(contentOf(link), /secret/);
  assert.doesNotMatch(await downloaded(page, "Save as a file"), /secret/);
  await page.goto("about:blank");
  await page.goto(link);
  const report = await reportWith(page, { elapsed: 80 });
  assert.equal(report.rounds[0].name, "round-1");
});

test("a link made from a log holds the imported scenario and nothing else", async (t) => {
  const page = await visit(t, linkTo(chain));
  await reportWith(page, { elapsed: 60 });
  await addressAfter(page, () => openFile(page, logOf("chain-w4")));
  const { elapsed } = await reportWith(page);
  await press(page, "Share");
  const link = await clipping(page, "Link");
  const { text, ...rest } = JSON.parse(contentOf(link));
  assert.deepEqual(rest, { patches: [], options: {}, views: [] });
  assert.equal(JSON.parse(text).recorded.workers, 4);
  assert.doesNotMatch(text, /SparkListener|spark\.|\/|\d+\.\d+\.\d+\.\d+/);
  await page.goto("about:blank");
  await page.goto(link);
  const { recorded } = await reportWith(page, { elapsed });
  assert.equal(recorded.what_if, false);
  await page.locator(".eyebrow").getByText("Simulated").waitFor();
  await page.getByText(/^Assumed \(\d+\)$/).waitFor();

  await press(page, "Share");
  await page.getByLabel("Leave out names").check();
  const nameless = await clipping(page, "Link");
  await page.goto("about:blank");
  await page.goto(nameless);
  assert.equal((await reportWith(page, { elapsed })).recorded.what_if, false);
  await setControl(page, "cluster.workers", "8");
  await page.locator(".eyebrow").getByText("What-if").waitFor();
  await page.locator(".summary").getByText("The recorded run").waitFor();
  await page.getByText("Why the prediction has a range").waitFor();
});

test("a log whose caches have names is no what-if without them", async (t) => {
  const page = await opened(t, chain);
  await addressAfter(page, () => openFile(page, logOf("cache-leak-w2")));
  const { elapsed, pins } = await reportWith(page);
  assert.doesNotMatch(pins[0].name, /^rdd \d+$/);
  await press(page, "Share");
  await page.getByLabel("Leave out names").check();
  const link = await clipping(page, "Link");
  assert.ok(!contentOf(link).includes(pins[0].name));
  await page.goto("about:blank");
  await page.goto(link);
  assert.equal((await reportWith(page, { elapsed })).recorded.what_if, false);
});

test("a link's text is only ever text", async (t) => {
  const markup = `</textarea></script><img src="x" onerror="window.ran = true">`;
  const rounds = [{ name: markup, pieces: 4, time: 7 }];
  const scenario = { ...chain, name: markup, job: { rounds } };
  const page = await visit(
    t,
    linkTo(scenario, { views: [markup], baseline: { text: JSON.stringify(chain) } }),
  );
  await reportWith(page, { elapsed: 7 });
  await page.locator(".differences code", { hasText: markup }).first().waitFor();
  await press(page, "Edit the job");
  assert.equal(await page.getByLabel("Name, round 1").inputValue(), markup);
  await press(page, "Embed this");
  assert.doesNotMatch(await clipping(page, "For a web page"), /<img/);
  await page.goto(new URL(linkTo(chain, { patches: [[markup, 1]] }), page.url()).href);
  await page.locator("#notice", { hasText: "</textarea>" }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
});

test("Share, Embed, Save and CSV take in a value that is still being typed", async (t) => {
  const page = await visit(t, linkTo(chain));
  await reportWith(page, { elapsed: 60 });
  const box = page.getByRole("textbox", { name: "Workers", exact: true });
  // As on a phone, where a tap on a button leaves the focus in the box.
  const tap = (scope, name) =>
    scope.getByRole("button", { name, exact: true }).dispatchEvent("click");
  const saved = async (scope, name) => (await savedBy(page, () => tap(scope, name))).text;
  await box.fill("20");
  await tap(page, "Share");
  assert.equal(
    JSON.parse(JSON.parse(contentOf(await clipping(page, "Link"))).text).cluster.workers,
    20,
  );
  await press(page, "Close");
  await box.fill("21");
  await tap(page, "Embed this");
  assert.match(await clipping(page, "For a web page"), /"workers": 21/);
  await press(page, "Close");
  await box.fill("22");
  assert.equal(JSON.parse(await saved(page, "Save")).cluster.workers, 22);
  await details(page, "policy");
  await box.fill("1");
  assert.match(
    await saved(page.locator("[data-view=policy]"), "Save as CSV"),
    /^never,finished,240,/m,
  );
});

test("a link keeps the plots' own settings, and says so", async (t) => {
  const page = await visit(
    t,
    linkTo({ ...chain, cluster: { workers: 4, memory: { size: "8g" } } }),
  );
  await setDeadline(page, "100");
  await enter(page.locator("[data-view=memory]").getByLabel("Worker", { exact: true }), "2");
  await press(page, "Share");
  const link = await clipping(page, "Link");
  await page.getByText(/the deadline of 1 min 40 s and the choice of worker 2/).waitFor();
  await page.goto("about:blank");
  await page.goto(link);
  await page.getByText("It takes 3 workers to meet a deadline of 1 min 40 s").waitFor();
  await page.getByText("At its fullest, worker 2 holds").waitFor();
});

test("Share says so when the editor's text is broken", async (t) => {
  const page = await visit(t, linkTo(chain));
  await press(page, "Edit the job");
  await press(page, "Text");
  await page.getByRole("textbox", { name: "Scenario" }).fill("{ broken");
  await press(page, "Share");
  await page.getByText("this is the last job that could be run").waitFor();
});

test("a job that comes to share its workers says that its changes are left out", async (t) => {
  const cluster = { workers: 4, memory: { size: "8g" } };
  const page = await visit(t, linkTo({ ...chain, cluster, changes: [{ at: 25, reclaim: 2 }] }));
  await press(page, "Edit the job");
  await press(page, "Share its workers with another job");
  await page.getByText("One grant or reclaim was left out").waitFor();
  assert.match(await downloaded(page, "Save"), /"size": "8GiB"/);
});

test("a baseline from another job goes out only when that is asked for", async (t) => {
  const page = await visit(t, linkTo({ ...chain, name: "secret" }));
  await press(page, "Keep as baseline");
  await openFile(page, asFile(reclaimed));
  await reportWith(page, { elapsed: 120 });
  await press(page, "Share");
  assert.doesNotMatch(contentOf(await clipping(page, "Link")), /secret/);
  await page.getByLabel("Include the baseline, which was kept from another job").check();
  await page.getByText(/It holds .* and the baseline/).waitFor();
  assert.match(contentOf(await clipping(page, "Link")), /secret/);
});
