// The plots of risk, of growth and of several logs.

import { test } from "node:test";
import { openFile, press } from "./support/actions.js";
import { linkTo } from "./support/links.js";
import { logOf } from "./support/scenarios.js";
import { visit } from "./support/site.js";

/** A machine outlasts a piece 94% of the time, so two do 89% of the time. */
const discounted = {
  version: 1,
  cluster: {
    workers: 4,
    provider: { rate: 0.6, notice: 0, replace: true },
    billing: { currency: "USD", core_hour: 10, discount: 0.5 },
    memory: { size: "8g" },
  },
  job: { rounds: [{ name: "scan", pieces: 4, time: "6m", memory: { working_set: "4g" } }] },
};

test("a deadline on discounted machines gets its odds, and the share to keep on demand", async (t) => {
  const page = await visit(t, linkTo(discounted, { options: { deadline: 360 } }));
  await page.getByText(/No count tried, up to \d+, is shown to meet a deadline of 6 min/).waitFor();
  await page.getByText("nine times in ten is 3 of 4 machines on demand").waitFor();
  await press(page, "More or less memory");
  await page.getByText("It first spills with 3.7 GiB, and not with 4 GiB.").waitFor();
});

test("logs that are opened together are compared and ranked", async (t) => {
  const page = await visit(t, "/");
  const logs = ["chain-w2", "chain-w8"].map(logOf);
  await openFile(page, logs);
  await page.getByText("28.4 s comes from the cluster").waitFor();
  await page.getByText(/2 runs cost .* core-hours and wasted/).waitFor();
});
