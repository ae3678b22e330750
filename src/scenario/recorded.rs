//! The real run that a scenario was made from. It travels wherever the scenario does, and so holds
//! no message, host, path or SQL. The simulator never reads it.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    FailureCause, FixedBy, Language, Name, PieceCount, Round, Scenario, limits,
    reader::Reader,
    validate::{between, each},
};
use crate::{
    error::Error,
    units::{Bytes, Time},
};

section! {
    pub(crate) struct Recorded {
        /// `cluster.workers` as imported.
        pub workers: u32,
        /// From the first job's submission to the end of the last job or commit, or to where the log stops.
        pub elapsed: Time,
        pub log: Provenance,
    }

    pub(crate) struct RecordedFailure {
        pub cause: FailureCause,
        /// Spark's numbers for the stage and the task's partition. Absent if the driver failed.
        pub stage: Option<u32>,
        pub task: Option<u32>,
    }

    #[derive(Copy)]
    pub(crate) struct Totals {
        /// Seconds from the first job's submission to the last job's end, if a job ended.
        pub elapsed: Option<f64>,
        /// Attempts that ended.
        pub task_attempts: usize,
        /// Launch to finish, summed over the attempts that ended.
        pub task_seconds: f64,
        /// Jobs whose submission is in the log.
        pub jobs: usize,
        pub stage_attempts: usize,
        pub successful_tasks: usize,
        /// The most announced executors alive at once.
        pub executors_peak: usize,
    }

    /// Something that the log cannot prove and the prediction rests on.
    pub(crate) struct Assumption {
        pub text: String,
        pub switch: Option<Switch>,
    }

    /// A true-or-false field of the scenario that turns an assumption on and off.
    pub(crate) struct Switch {
        pub label: String,
        pub path: String,
    }
}

/// What the log says, lacks and cannot prove. Any field that the schema does not list is the
/// import's own, and may come and go between releases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Provenance {
    pub outcome: LogOutcome,
    pub failure: Option<RecordedFailure>,
    pub totals: Totals,
    /// The most executors that it had at once, announced or not.
    pub most_executors: u32,
    /// What else befell the run, each in a sentence.
    #[serde(default)]
    pub events: Vec<String>,
    #[serde(default)]
    pub gaps: Vec<String>,
    #[serde(default)]
    pub assumptions: Vec<Assumption>,
    /// An executor's heap, and the most of it that any was seen to use.
    pub heap: Option<Bytes>,
    pub peak_heap: Option<Bytes>,
    /// Tells the scenario as it was imported from any what-if.
    pub fingerprint: Option<String>,

    #[serde(default, deserialize_with = "if_readable")]
    pub evidence: Evidence,
    /// Only for a log of Spark.
    #[serde(default, deserialize_with = "if_readable")]
    pub setup: Option<Setup>,
    /// Only for a MapReduce job's history.
    #[serde(default, deserialize_with = "if_readable")]
    pub mapreduce: Option<MapReduce>,
    #[serde(default, deserialize_with = "if_readable")]
    pub check: Option<SelfCheck>,
}

imports_own! {
    /// How Spark was set up, as far as that decides which settings it would heed.
    pub(crate) struct Setup {
        pub manager: Manager,
        /// Its version is older than 3.0.
        pub is_old: bool,
        /// An executor's cores, which are more than its threads where a task takes several.
        pub cores: u32,
        pub language: Option<Language>,
        pub speculates: bool,
        /// Its version is older than 4.0.
        pub speculates_early: bool,
        /// `spark.default.parallelism`, if it was set.
        pub parallelism: Option<u32>,
        /// Adaptive execution merges small partitions, and has its own count to start from.
        pub coalesces: bool,
        pub has_initial_count: bool,
        /// Some of its files are read through Hadoop's formats, which heed no setting of Spark SQL.
        pub reads_blocks: bool,
        /// `job.piece_count` as imported.
        pub piece_count: Option<PieceCount>,
        /// Only where one query or job stands for a larger application.
        pub part: Option<Part>,
        /// Its log stops between jobs, with no sign that the application ended.
        pub is_open: bool,
        /// It wanted more executors than it was ever given.
        pub was_denied: bool,
        /// The overhead's share of the heap, unless its size was given, and Python's memory beside it.
        pub overhead_factor: Option<f64>,
        pub python: Bytes,
        pub submission: Submission,
    }

    /// How it was submitted. Settings are named without their `spark.`, and are never printed.
    pub(crate) struct Submission {
        /// Those given by one of [`SUBMIT_FLAGS`], which beats `--conf`.
        pub by_flag: Vec<String>,
        /// Those that the job's code sets, which beats both.
        pub in_code: Vec<String>,
        /// Those that it started with and that the command did not give: the code did, or a file.
        pub unexplained: Vec<String>,
        /// The most executors that any setting asks for at the start. Spark refuses a lower cap.
        pub at_first: u32,
        pub most_cores: Option<u32>,
        /// A pod's cores have settings of their own, which do not follow the executor's.
        pub has_pod_cores: bool,
        /// Its tasks ask for GPUs, of which more executors would need more.
        pub has_gpus: bool,
        pub largest_container: Option<Bytes>,
        /// Before Spark 2.3, the overhead was a setting of YARN's.
        pub has_yarn_overhead: bool,
    }

    /// How a MapReduce job ran, as far as that decides how much to doubt a what-if.
    pub(crate) struct MapReduce {
        /// Its reducers and `job.slow_start` as imported.
        pub reducers: u32,
        pub slow_start: f64,
        /// From the first map's start to the last one's end.
        pub map_time: Time,
        /// The longest that fetching can have taken a reducer, where the history does not show it.
        pub unseen_fetching: Time,
        /// Its tasks ran one by one inside its application master.
        pub is_uber: bool,
    }

    /// How much rests on each mechanism that the logs could not pin down. It gives the likely range.
    pub(crate) struct Evidence {
        /// `cluster.threads` as imported.
        pub threads: u32,
        /// The share of task time by which like tasks differ, as they would if they queued.
        pub uneven: f64,
        /// The share of the time in stages whose warm-up could not be measured.
        pub one_wave: f64,
        /// The share of the time in stages whose task count is only assumed to follow the cluster.
        pub assumed_counts: f64,
        /// The share of the time in which stages waited for a task that was slow for no reason seen.
        pub stragglers: f64,
        /// The share of task time that went to misses of the cache.
        pub missed: f64,
        /// The most that the job wanted cached at once.
        pub cached: Bytes,
        /// What missing the cache at every read would cost, as a multiple of the job's own work.
        pub miss_cost: f64,
        /// The sum of the rounds' `delay` as imported.
        pub delays: Time,
        /// The further runs that it learned from.
        pub runs: Vec<OtherRun>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct OtherRun {
    pub workers: u32,
    /// Its data, as a multiple of this scenario's.
    pub scale: f64,
    pub elapsed: Time,
}

/// How the scenario ran when it was imported, before anything was changed. It is the
/// import's own too, but says nothing unless it is whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SelfCheck {
    /// Whether it ended as the real run did, and when.
    pub ends_alike: bool,
    pub end: Time,
    pub worker_seconds: f64,
    pub spill: Bytes,
    pub rebuilt_parts: u64,
    /// The rounds in which it departs most from the real run.
    #[serde(default)]
    pub parted: Vec<Name>,
}

choice! {
    /// What gives an application its executors.
    #[derive(Default)]
    pub(crate) enum Manager {
        Local,
        Standalone,
        Yarn,
        Kubernetes,
        Databricks,
        #[default]
        #[serde(other)]
        Other,
    }

    pub(crate) enum LogOutcome {
        Finished,
        Failed,
        /// The log stops while work was still going on.
        CutOff,
    }
}

impl Manager {
    /// Whether its executors are killed when they outgrow their heap and overhead.
    pub fn has_containers(self) -> bool {
        matches!(self, Self::Yarn | Self::Kubernetes | Self::Other)
    }
}

/// The settings for which `spark-submit` has flags.
pub(crate) const SUBMIT_FLAGS: [(&str, &str); 5] = [
    ("executor.instances", "--num-executors"),
    ("executor.cores", "--executor-cores"),
    ("executor.memory", "--executor-memory"),
    ("cores.max", "--total-executor-cores"),
    ("driver.memory", "--driver-memory"),
];

/// By the engine's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Part {
    Query(u64),
    Job(u32),
}

/// The engine that wrote a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LogEngine {
    #[default]
    Spark,
    Hadoop,
}

/// Another release may have written it otherwise, which must not keep the scenario from opening.
fn if_readable<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    part: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(Reader(&Value::deserialize(part)?)).unwrap_or_default())
}

impl Scenario {
    pub fn provenance(&self) -> Option<&Provenance> {
        Some(&self.recorded.as_ref()?.log)
    }

    pub fn setup(&self) -> Option<&Setup> {
        self.provenance()?.setup.as_ref()
    }

    pub fn manager(&self) -> Manager {
        self.setup().map(|setup| setup.manager).unwrap_or_default()
    }

    pub fn history(&self) -> Option<&MapReduce> {
        self.provenance()?.mapreduce.as_ref()
    }

    /// None for a scenario that was written by hand.
    pub fn log_engine(&self) -> Option<LogEngine> {
        self.recorded.as_ref()?;
        Some(if self.history().is_some() { LogEngine::Hadoop } else { LogEngine::Spark })
    }

    /// Of a MapReduce job. None if it has only maps.
    pub fn reduce_round(&self) -> Option<&Round> {
        self.job.rounds.iter().find(|round| round.fixed_by == Some(FixedBy::Default))
    }

    pub fn reducers(&self) -> Option<u32> {
        self.reduce_round()?.recut.or(Some(self.job.piece_count.as_ref()?.default))
    }

    /// How long the real run took.
    pub fn recorded_time(&self) -> Time {
        self.recorded.as_ref().map_or(Time::ZERO, |recorded| recorded.elapsed)
    }

    pub fn part(&self) -> Option<Part> {
        self.setup()?.part
    }

    /// Whether its work is only what a log held before it stopped.
    pub fn is_cut_off(&self) -> bool {
        self.provenance().is_some_and(|log| log.outcome == LogOutcome::CutOff)
    }
}

impl Provenance {
    pub(super) fn validate(&self) -> Result<(), Error> {
        let sentence = |text: &str| limits::NAME.check(text.len() as u64, "");
        for (texts, field) in [(&self.events, "events"), (&self.gaps, "gaps")] {
            limits::NOTES.check(texts.len() as u64, field)?;
            each(texts, field, |text| sentence(text))?;
        }
        let parted = self.check.as_ref().map_or(&[][..], |check| &check.parted);
        limits::NOTES.check(parted.len() as u64, "check.parted")?;
        each(parted, "check.parted", |name| sentence(name))?;
        limits::NOTES.check(self.assumptions.len() as u64, "assumptions")?;
        each(&self.assumptions, "assumptions", |assumption| sentence(&assumption.text))?;
        let Evidence { uneven, one_wave, assumed_counts, miss_cost, ref runs, .. } = self.evidence;
        between(Some(uneven), 0.0, 1.0, "evidence.uneven")?;
        between(Some(self.evidence.stragglers), 0.0, 1.0, "evidence.stragglers")?;
        between(Some(self.evidence.missed), 0.0, 1.0, "evidence.missed")?;
        between(Some(one_wave), 0.0, 1.0, "evidence.one_wave")?;
        between(Some(assumed_counts), 0.0, 1.0, "evidence.assumed_counts")?;
        between(Some(miss_cost), 0.0, 1e6, "evidence.miss_cost")?;
        let slow_start = self.mapreduce.as_ref().map(|it| it.slow_start);
        between(slow_start, 0.0, 1.0, "mapreduce.slow_start")?;
        limits::NOTES.check(runs.len() as u64, "evidence.runs")?;
        each(runs, "evidence.runs", |run| between(Some(run.scale), 0.001, 1e6, "scale"))
    }
}
