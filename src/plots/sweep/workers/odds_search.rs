//! The fewest workers that meet a deadline nine times in ten.
//!
//! More workers are also more machines to lose, so the chance need not rise with the count, and
//! counts are tried from the lowest. Most are ruled out within a few runs.

use crate::trial::{Runner, WorkerCounts, odds};

/// Enough to know a chance near nine in ten to two thirds of a point.
pub(super) const MOST_SEEDS: u32 = 2000;
const FIRST_BATCH: u32 = 4;
/// A count is given up when its misses pass one in ten by this many standard errors.
const HOPELESS: f64 = 3.0;

/// One count's runs so far, and the sums over them.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub workers: u32,
    pub runs: u32,
    met: u32,
    pub worker_seconds: f64,
    pub price: f64,
}

impl Tally {
    pub fn mean(&self, sum: f64) -> f64 {
        sum / f64::from(self.runs)
    }

    pub fn chance(&self) -> f64 {
        self.mean(self.met.into())
    }

    fn is_hopeless(&self, seeds: u32) -> bool {
        let (misses, runs) = (self.runs - self.met, f64::from(self.runs));
        f64::from(misses) > 0.1 * runs + HOPELESS * (0.09 * runs).sqrt() + 1.0
            || misses * 10 > seeds
    }
}

#[derive(Default)]
pub(super) struct Search {
    pub deadline: f64,
    seeds: u32,
    pub most: u32,
    too_few: u32,
    enough: Option<Tally>,
    /// Of the others, the one that met the deadline most often before it was given up.
    pub nearest: Tally,
    /// None once the search is over.
    trying: Option<Tally>,
}

impl Search {
    pub fn new(deadline: f64, seeds: u32, most: u32) -> Self {
        let trying = Some(Tally { workers: 1, ..Tally::default() });
        Self { deadline, seeds, most, trying, ..Self::default() }
    }

    pub fn is_over(&self) -> bool {
        self.trying.is_none()
    }

    /// Where no count has a margin to spare, all of the seeds are enough to name the best without.
    pub fn answer(&self) -> Option<Tally> {
        let is_bare = self.nearest.runs == MOST_SEEDS && self.nearest.chance() >= 0.9;
        self.enough.or(is_bare.then_some(self.nearest)).filter(|_| self.is_over())
    }

    /// Makes a few more runs. False once there are no more to make.
    pub fn advance(&mut self, runner: &Runner) -> bool {
        let Some(mut tally) = self.trying else { return false };
        let batch = tally.runs.clamp(FIRST_BATCH, (self.seeds / 32).max(FIRST_BATCH));
        let turns = tally.runs..self.seeds.min(tally.runs + batch);
        for run in runner.run_over_seeds(&[WorkerCounts::patch(tally.workers)], turns) {
            tally.runs += 1;
            tally.met += u32::from(run.meets(self.deadline));
            tally.worker_seconds += run.worker_seconds;
            tally.price += run.price.unwrap_or(0.0);
        }
        let is_complete = tally.runs == self.seeds;
        if is_complete && odds::shows_nine_in_ten(tally.met, tally.runs) {
            self.enough = Some(tally);
        } else if is_complete || tally.is_hopeless(self.seeds) {
            self.too_few = tally.workers;
            self.nearest = if tally.met > self.nearest.met { tally } else { self.nearest };
        } else {
            self.trying = Some(tally);
            return true;
        }
        self.trying = self.next_count().map(|workers| Tally { workers, ..Tally::default() });
        !self.is_over()
    }

    /// Upwards in growing steps, and then by halving the last of them. A job that can afford all of
    /// the seeds tries every count for longer.
    fn next_count(&self) -> Option<u32> {
        let step = (self.too_few / if self.seeds == MOST_SEEDS { 32 } else { 5 }).max(1);
        let next = match self.enough {
            Some(enough) => self.too_few.midpoint(enough.workers),
            None => self.most.min(self.too_few + step),
        };
        (next > self.too_few).then_some(next)
    }
}
