// Small jobs whose figures can be worked out by hand.

const round = (name) => ({ name, pieces: 8, time: "10s" });

/** Three rounds of two waves each on four one-thread workers: 60 s. */
export const chain = {
  version: 1,
  cluster: { workers: 4 },
  job: { rounds: [round("scan"), round("join"), round("write")] },
};

/** Half the workers go, with half of the scan's output, in the join's first wave: 120 s. */
export const reclaimed = { ...chain, changes: [{ at: "25s", reclaim: 2, policy: "immediate" }] };

/** What a file chooser is given. */
export const asFile = (scenario) => ({
  name: "job.json",
  mimeType: "application/json",
  buffer: Buffer.from(JSON.stringify(scenario)),
});

export const RECORDED = "tests/fixtures/recorded";

/** The path of a real run's log. */
export const logOf = (name) => `${RECORDED}/${name}.jsonl.zst`;
