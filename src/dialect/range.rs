//! The likely range, and what it rests on.

use serde::Serialize;

use super::Dialect;
use crate::{
    trial::{
        Likely, Threat,
        likely::{Question, Reason},
    },
    wording::{bytes, duration, percent},
};

/// A likely range as it is published. Times are seconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Range {
    pub low: f64,
    /// Null if the job may not finish.
    pub high: Option<f64>,
    /// The weightiest first. The last may say which further run would narrow the range most.
    pub reasons: Vec<String>,
}

impl Likely {
    pub fn sentence(&self) -> Option<String> {
        let (low, high) = (duration(self.low), duration(self.high?));
        Some(format!("A real run would likely take {low} to {high}."))
    }
}

impl Dialect {
    pub fn range(self, likely: &Likely) -> Range {
        let reasons = likely.reasons.iter().map(|&reason| self.doubt(reason)).collect();
        Range { low: likely.low, high: likely.high, reasons }
    }

    pub fn threat(self, threat: Threat) -> String {
        let [heap, had] = [threat.heap, threat.recorded_heap].map(|it| bytes(it.0 as f64));
        let shown = match threat.recorded_peak {
            Some(peak) => format!("records a peak of {} of heap", bytes(peak.0 as f64)),
            None => format!("does not show how much of its {had} of heap it needed"),
        };
        format!(
            "It may run out of memory: the log {shown}, and here {} has {heap}.",
            self.worker.a()
        )
    }

    pub fn doubt(self, reason: Reason) -> String {
        let Self { worker, round, .. } = self;
        match reason {
            Reason::Threat(threat) => self.threat(threat),
            Reason::Failed => "It failed when it was recorded.".into(),
            Reason::CutOff => "The log stops before the job does.".into(),
            Reason::Repeats => "Repeats of one job differ by a few per cent.".into(),
            Reason::Miss(share) => {
                format!("As recorded, the simulation is {} off.", percent(share))
            }
            Reason::Distance => "The further from a recorded run, the more the small things that \
                are not modelled add up."
                .into(),
            Reason::Uneven(share) => format!(
                "Like tasks differ by {} of their time, as they would if they queued for \
                 something shared.",
                percent(share)
            ),
            Reason::UnmetLimit => {
                "A log cannot show a limit of storage, disks or the network that it never met."
                    .into()
            }
            Reason::OneWave => format!(
                "Much of the time is in {round}s of one wave, which hide how much of a task is a \
                 fixed cost."
            ),
            Reason::Stragglers(share) => format!(
                "{} of the recorded time was a wait for slow tasks, which is partly luck.",
                percent(share)
            ),
            Reason::CacheMisses(share) => format!(
                "Misses of the cache took {} of the task time, and no two cost the same.",
                percent(share)
            ),
            Reason::Rewritten => "What the new code saves is worked out from the old code's rows \
                and times, and only a run can settle it."
                .into(),
            Reason::StorageRate => {
                "The rate at which storage limits the tasks may differ from day to day.".into()
            }
            Reason::CacheEdge(share) => format!(
                "The cache would fill {} of its room. So near the edge, chance decides how many \
                 blocks are evicted, and each miss can evict more.",
                percent(share)
            ),
            Reason::OtherCounts => {
                "Other task counts divide the same work, which keys and files may not allow.".into()
            }
            Reason::MoreAtOnce => {
                "More tasks would run at once than the log shows, and they may slow each other."
                    .into()
            }
            Reason::OtherHeap => {
                "Another heap changes how garbage is collected, which is not simulated.".into()
            }
            Reason::Spill => {
                "Spill is charged as time on disk alone, so less of it may save more.".into()
            }
            Reason::FailedPiece => {
                "What the task that failed takes when it succeeds is a guess.".into()
            }
            Reason::MapCost => "A history shows only roughly how much of a map's time is a fixed \
                cost, which is what larger splits save."
                .into(),
            Reason::ReducerCost { is_alone: true } => "One history shows only roughly how much of \
                a reducer's time is a fixed cost. One with another number of reducers shows more."
                .into(),
            Reason::ReducerCost { is_alone: false } => {
                "Even several histories show only roughly how much of a reducer's time is fixed."
                    .into()
            }
            Reason::Merging => "A reducer whose input outgrows its memory merges it on disk, and \
                a history does not show at what size that begins."
                .into(),
            Reason::EarlyReducers => {
                "Maps may run faster while waiting reducers leave fewer of them on each machine."
                    .into()
            }
            Reason::UnseenFetching => {
                "The history does not show how long the reducers' fetching took beside the maps."
                    .into()
            }
            Reason::FurtherRun { workers, has_other_data, question } => {
                let data = if has_other_data { " with this much data" } else { "" };
                let question = match question {
                    Question::SharedLimit => "whether something shared is the limit",
                    Question::FixedCost => "how much of a task's time is fixed",
                    Question::Storage => "whether storage is the limit",
                    Question::Cache => "whether the cache fits",
                };
                format!("A run on {}{data} would show {question}.", worker.count(workers))
            }
        }
    }
}
