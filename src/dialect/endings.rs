//! How a run ends.

use super::Dialect;
use crate::{
    error::quoted,
    run::{Failure, Lag, Reason},
    scenario::{Engine, FailureCause, Scenario},
    trial::{JobMeasure, Measure, Status},
    wording::{duration, number, plural},
};

impl Status {
    /// What the job does, to follow "the job".
    pub fn fate(self, scenario: &Scenario) -> &'static str {
        match (self, scenario.job.engine) {
            (Self::Finished, Engine::Continuous) => "catches up",
            (Self::Stalled, Engine::Continuous) => "never catches up",
            (Self::Late, _) => "is still behind at the end",
            (Self::Finished, _) if scenario.is_cut_off() => "gets as far as its log",
            (Self::Finished, _) => "finishes",
            (Self::CutOff, _) => "gets past its failure, with no known end",
            (Self::Stalled, _) => "stalls",
            (Self::Failed, _) => "fails",
            (Self::Refused, _) => "cannot be run",
        }
    }
}

impl Measure {
    /// What the job does and when, to follow "the job".
    pub fn ending(&self, scenario: &Scenario) -> String {
        match (self.elapsed, self.would_catch_up, scenario.job.engine) {
            (Some(0.0), _, Engine::Continuous) => "never falls behind".into(),
            (Some(time), _, Engine::Continuous) => format!("has caught up at {}", duration(time)),
            (Some(time), ..) => format!("{} in {}", self.status.fate(scenario), duration(time)),
            (None, Some(time), _) => {
                format!("would catch up at about {}, after the run ends", duration(time))
            }
            (None, None, _) => self.status.fate(scenario).into(),
        }
    }
}

impl JobMeasure {
    /// What the job does, to follow its name. A continuous job is judged by its time behind.
    pub fn ending(&self) -> String {
        match (self.own.time_spent(), self.own.behind.is_some(), self.own.status) {
            (Some(0.0), true, _) => "never falls behind".into(),
            (Some(time), true, _) => format!("is behind for {}", duration(time)),
            (Some(time), false, _) => format!("takes {}", duration(time)),
            (None, _, Status::Late) => "is still behind at its end".into(),
            (None, _, Status::CutOff) => "gets past its failure, with no known end".into(),
            (None, _, Status::Failed) => "fails".into(),
            (None, true, _) => "never catches up".into(),
            (None, false, _) => "stalls".into(),
        }
    }
}

impl Dialect {
    /// A clause that can follow "because".
    pub fn cause(self, cause: FailureCause) -> String {
        let Self { worker, piece, coordinator, .. } = self;
        match cause {
            FailureCause::Heap => format!("{} ran out of heap", worker.a()),
            FailureCause::ContainerMemory => {
                format!("{} outgrew its memory limit, outside the heap", worker.a())
            }
            FailureCause::GpuMemory => "a GPU ran out of memory".into(),
            FailureCause::DriverMemory => {
                format!("more was sent to the {coordinator} than it may hold")
            }
            FailureCause::LargeBlock => "a block was over 2 GiB".into(),
            FailureCause::Disk => "a disk was full".into(),
            FailureCause::Crash => "a process crashed".into(),
            FailureCause::Exception => "its code threw an exception".into(),
            FailureCause::Timeout => format!("{} reported no progress for too long", piece.a()),
            FailureCause::LostExecutors => format!("{worker}s kept being lost"),
            FailureCause::Cancelled => "it was cancelled".into(),
            FailureCause::Unknown => "of something that the log does not name".into(),
        }
    }

    /// What bears on it, in a sentence. Which setting does that is for the levers to say.
    pub fn bearing(self, cause: FailureCause) -> String {
        let Self { worker, piece, coordinator, .. } = self;
        match cause {
            FailureCause::Heap => format!(
                "A larger heap or smaller {piece}s bear on it; more {worker}s and more overhead do not."
            ),
            FailureCause::ContainerMemory => {
                format!("More room outside the heap bears on it; more {worker}s do not.")
            }
            FailureCause::GpuMemory => format!(
                "Smaller {piece}s, or fewer at once on each GPU, bear on it, though the log cannot \
                 show by how much; more heap does not."
            ),
            FailureCause::DriverMemory => format!(
                "Collecting or broadcasting less bears on it, as does the {coordinator}'s memory; \
                 the {worker}s do not."
            ),
            FailureCause::LargeBlock => {
                format!("More {piece}s bear on it, unless one key holds the block.")
            }
            FailureCause::Disk => "Larger local disks or less spill bear on it; the log cannot \
                show how much room would do."
                .into(),
            FailureCause::Crash => format!(
                "The {worker}'s own log may say why; no change to the cluster is known to cure it."
            ),
            FailureCause::Exception => {
                "It lies in the code or its input, and not in the cluster.".into()
            }
            FailureCause::Timeout => {
                "It hung, or spent too long on one record; its own log may say which.".into()
            }
            FailureCause::LostExecutors => "Steadier machines, or output kept off them, bear on \
                it; the log cannot show whether that would do."
                .into(),
            FailureCause::Cancelled => "Whatever stopped it lies outside the job.".into(),
            FailureCause::Unknown => format!("The {coordinator}'s own log may say why."),
        }
    }

    pub fn reason(self, reason: &Reason) -> String {
        let Self { worker, piece, round, pin, thread, .. } = self;
        match reason {
            Reason::Recorded(cause) => self.cause(*cause),
            Reason::RestUnknown => "the rest of the job is not known".into(),
            Reason::NoRoom { pin: name, worker: number } => {
                format!("{pin} {} found no room on {worker} {number}", quoted(name))
            }
            Reason::OutOfAttempts { round: name, piece: number, attempts, last } => {
                let how = match last {
                    Failure::Refused => "the engine refused it memory".into(),
                    Failure::Killed => {
                        format!("the platform killed its {worker} at the memory ceiling")
                    }
                    Failure::Fault | Failure::Fetch => "a fault struck it".into(),
                };
                let (name, attempts) = (quoted(name), plural((*attempts).into(), "attempt"));
                format!("{piece} {number} of {round} {name} used up its {attempts}: {how}")
            }
            Reason::TooNarrow { round: name, needed, threads } => {
                let (name, needed) = (quoted(name), thread.count(*needed));
                format!("{round} {name} needs {needed} at once, and there are {threads}")
            }
            Reason::LossesOutpace => format!("{worker}s are lost faster than {piece}s can finish"),
            Reason::NoWorker => format!("no {worker} is left that may take the {piece}s that wait"),
            Reason::ProviderOutpaces => {
                format!("the provider takes {worker}s faster than the job can recover")
            }
            Reason::NoRecoveryPoint => {
                format!(
                    "it lost {}, and has no {} to restart from",
                    worker.a(),
                    self.recovery_point
                )
            }
            Reason::Behind { records, after, lag } => {
                let (records, after) = (number(*records), duration(after.seconds()));
                format!("it is {records} records behind after {after}, {}", self.lag(*lag))
            }
            Reason::InJob(name, reason) => {
                format!("in job {}, {}", quoted(name), self.reason(reason))
            }
        }
    }

    fn lag(self, lag: Lag) -> String {
        match lag {
            Lag::NoWorker => format!("with no {} to run on", self.worker),
            Lag::TooNarrow { threads, width } => format!(
                "and cannot start: it has {} for a width of {width}, and does not narrow",
                self.thread.count(threads)
            ),
            Lag::Restarting => "and has yet to restart".into(),
            Lag::Gaining { seconds } => {
                format!("and needs about {} more to catch up", duration(seconds))
            }
            Lag::AboutToWiden => "and is waiting to rescale".into(),
            Lag::Losing { input, capacity } => format!(
                "and cannot catch up: {} arrive a second, and it can process {}",
                number(input),
                number(capacity)
            ),
        }
    }
}
