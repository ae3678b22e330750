//! The answer to the question that a scenario asks.
//!
//! It is about the change that made most difference, which is found by running the job without each.

mod cause;

pub(crate) use cause::Cause;

use crate::{
    parallel,
    run::{Departure, Fate, Origin, Run, WorkerLife},
    scenario::{Change, Patch, Policy, Release, Scenario, set, unset},
    trial::{Measure, Runner, Status},
    units::Time,
};

pub(crate) struct Answer {
    pub topic: Topic,
    pub now: Measure,
    /// The run that it is set beside, and what turns the scenario into that.
    pub other: Option<(Vec<Patch>, Measure)>,
}

/// For a change, the other run is the one without it.
#[derive(Debug, PartialEq)]
pub(crate) enum Topic {
    /// The job has finished when the first such change comes.
    TooLate(Cause, Time),
    Protected,
    Reclaim {
        taken: u64,
        when: When,
        fleet: u64,
        is_refused: bool,
    },
    Provider {
        lost: u64,
    },
    Loss {
        lost: u64,
    },
    /// `given` is None under autoscaling, where a grant only raises the cap.
    Grant {
        asked: u64,
        given: Option<u64>,
        when: When,
    },
    /// The other run has this many workers, here and for `Size`. `last` is a round and its piece.
    Failure {
        last: Option<(usize, u32)>,
        doubled: u32,
    },
    /// The other run releases them.
    Pins,
    Size {
        doubled: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    At(Time),
    Times(u64),
}

/// `run` is the scenario's own simulated run, and `never` the same with no reclaim honoured.
pub(crate) fn answer(runner: &Runner, run: &Run, never: Option<Measure>) -> Answer {
    let question = Question { scenario: runner.scenario(), runner, run, now: Measure::from(run) };
    let told = question.change(never).or_else(|| question.failure()).or_else(|| question.pins());
    told.unwrap_or_else(|| question.size())
}

struct Question<'a> {
    scenario: &'a Scenario,
    runner: &'a Runner,
    run: &'a Run,
    now: Measure,
}

impl Question<'_> {
    fn beside(&self, topic: Topic, patches: Vec<Patch>) -> Answer {
        let measure = self.runner.run(&patches).whole;
        Answer { topic, now: self.now, other: Some((patches, measure)) }
    }

    fn doubled(&self) -> u32 {
        self.scenario.cluster.workers.saturating_mul(2).max(1)
    }

    fn change(&self, never: Option<Measure>) -> Option<Answer> {
        let without = |&cause: &Cause| {
            let patches = cause.removal(self.scenario, self.run)?;
            let known = never.filter(|_| cause == Cause::Reclaim);
            let measure = known.unwrap_or_else(|| self.runner.run(&patches).whole);
            Some((cause, (patches, measure)))
        };
        let others: Vec<_> = parallel::map(&Cause::ALL, without).into_iter().flatten().collect();
        let chief = cause::chief(&self.now, others.iter().map(|(_, other)| &other.1))?;
        let (cause, other) = others.into_iter().nth(chief)?;
        Some(Answer { topic: self.topic(cause), now: self.now, other: Some(other) })
    }

    fn topic(&self, cause: Cause) -> Topic {
        let is_meant = |change: &&Change| match cause {
            Cause::Reclaim => change.is_share_reclaim(),
            Cause::Loss => change.is_loss(),
            Cause::Grant => change.add.is_some(),
            Cause::Provider => false,
        };
        let (cluster, changes) =
            (&self.scenario.cluster, Vec::from_iter(self.scenario.changes.iter().filter(is_meant)));
        let first = changes.iter().map(|change| change.at).min().unwrap_or_default();
        let when =
            if changes.len() == 1 { When::At(first) } else { When::Times(changes.len() as u64) };
        let workers = |test: &dyn Fn(&WorkerLife) -> bool| {
            self.run.workers.iter().filter(|it| test(it)).count() as u64
        };
        match cause {
            Cause::Provider => {
                Topic::Provider { lost: workers(&|it| it.departure == Departure::Provider) }
            }
            _ if first >= self.run.summary.end && self.now.status == Status::Finished => {
                Topic::TooLate(cause, first)
            }
            Cause::Loss => {
                Topic::Loss { lost: workers(&|it| matches!(it.departure, Departure::Lost(_))) }
            }
            Cause::Grant => Topic::Grant {
                asked: changes.iter().filter_map(|change| change.add).map(u64::from).sum(),
                given: cluster
                    .autoscale
                    .is_none()
                    .then(|| workers(&|it| it.origin == Origin::Grant)),
                when,
            },
            Cause::Reclaim if cluster.protected => Topic::Protected,
            Cause::Reclaim => Topic::Reclaim {
                taken: self.taken(&changes),
                when,
                fleet: workers(&|it| it.granted <= first && first <= it.left),
                is_refused: changes.iter().all(|change| change.policy() == Policy::Never),
            },
        }
    }

    /// The workers that these reclaims marked. Under autoscaling a mark can be lifted, and so the
    /// number asked for must do.
    fn taken(&self, reclaims: &[&Change]) -> u64 {
        let asked = reclaims.iter().filter_map(|change| change.reclaim).map(u64::from).sum();
        if self.scenario.cluster.autoscale.is_some() {
            return asked;
        }
        let mut moments: Vec<Time> = reclaims.iter().map(|change| change.at).collect();
        moments.sort_unstable();
        let marks = self.run.workers.iter().filter_map(|life| life.marked);
        asked.min(marks.filter(|at| moments.binary_search(at).is_ok()).count() as u64)
    }

    fn failure(&self) -> Option<Answer> {
        (self.now.status == Status::Failed).then_some(())?;
        let last = self.run.attempts.iter().rfind(|it| matches!(it.fate, Fate::Failed(_)));
        let last = last
            .filter(|it| it.end == self.run.summary.end)
            .map(|it| (it.round as usize, it.piece));
        let doubled = self.doubled();
        Some(self.beside(Topic::Failure { last, doubled }, vec![set("cluster.workers", doubled)]))
    }

    fn pins(&self) -> Option<Answer> {
        /// Releasing them is the answer only if it leaves less than this share of the time.
        const LEFT: f64 = 0.99;
        let pins = &self.scenario.job.pins;
        pins.iter().find(|pin| pin.release != Some(Release::LastReader))?;
        let release = |place: usize| {
            let path = |field| format!("job.pins[{place}].{field}");
            [set(path("release"), Release::LastReader), unset(path("release_after"))]
        };
        let before = self.now.elapsed?;
        let answer = self.beside(Topic::Pins, (0..pins.len()).flat_map(release).collect());
        (answer.other.as_ref()?.1.elapsed? < before * LEFT).then_some(answer)
    }

    fn size(&self) -> Answer {
        let doubled = self.doubled();
        match self.now.behind {
            Some(0.0) => Answer { topic: Topic::Size { doubled }, now: self.now, other: None },
            _ => self.beside(Topic::Size { doubled }, vec![set("cluster.workers", doubled)]),
        }
    }
}
