//! Whether the job is getting anywhere, and how it ended.

use crate::run::{Outcome, Reason};

/// With the fleet lost this many times over and no new piece finished, the job is going nowhere.
const HOPELESS_TURNOVER: u64 = 100;
/// A small fleet gets the chances of one this large.
const SMALLEST_FLEET: u32 = 10;

/// The first ending stands.
#[derive(Default)]
pub(super) struct Progress {
    ending: Option<(Outcome, Option<Reason>)>,
    /// To tell a job that is slow from one that losses outpace.
    losses_since_progress: u64,
    /// Attempts have ended, and the rest of the instant waits for the world.
    pub is_mid_instant: bool,
}

impl Progress {
    #[inline]
    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    pub fn finish(&mut self, is_incomplete: bool) {
        self.ending.get_or_insert(match is_incomplete {
            true => (Outcome::CutOff, Some(Reason::RestUnknown)),
            false => (Outcome::Finished, None),
        });
    }

    pub fn fail(&mut self, reason: Reason) {
        self.ending.get_or_insert((Outcome::Failed, Some(reason)));
    }

    fn stall(&mut self, reason: Reason) -> &mut (Outcome, Option<Reason>) {
        self.ending.get_or_insert((Outcome::Stalled, Some(reason)))
    }

    #[inline]
    pub fn new_piece_finished(&mut self) {
        self.losses_since_progress = 0;
    }

    /// A worker is lost while there is work for it.
    pub fn worker_lost(&mut self, peak_workers: u32) {
        self.losses_since_progress += 1;
        let fleet = peak_workers.max(SMALLEST_FLEET);
        if self.losses_since_progress > HOPELESS_TURNOVER * u64::from(fleet) {
            self.stall(Reason::LossesOutpace);
        }
    }

    /// The outcome and its reason, once nothing more can happen.
    pub fn close(mut self) -> (Outcome, Option<Reason>) {
        std::mem::take(self.stall(Reason::NoWorker))
    }
}
