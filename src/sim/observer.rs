//! Is told what happens, and keeps as much of it as was asked for.

use super::{Manner, ids::RoundId};
use crate::{
    run::{Attempt, Queued, Run},
    units::Time,
};

pub(super) struct Observer {
    pub manner: Manner,
    pub run: Run,
}

impl Observer {
    pub fn new(manner: Manner) -> Self {
        Self { manner, run: Run::default() }
    }

    /// Makes room at once, since growing by doubling would copy the record and hold it twice.
    pub fn expect_pieces(&mut self, pieces: u32) {
        if self.manner.keeps_all {
            let pieces = pieces as usize;
            self.run.attempts.reserve_exact(pieces + pieces / 8);
            self.run.remaining.reserve_exact(pieces + pieces / 8);
        }
    }

    /// The further threads of the attempt that is about to end.
    pub fn next_also_took(&mut self, threads: &[u32]) {
        if self.manner.keeps_all {
            let attempt = self.run.attempts.len() as u32;
            self.run.further_threads.extend(threads.iter().map(|&thread| (attempt, thread)));
        }
    }

    #[inline]
    pub fn attempt_ended(&mut self, attempt: &Attempt) {
        let summary = &mut self.run.summary;
        summary.ledger.enter(attempt);
        summary.attempts += 1;
        summary.spill += attempt.usage.spill;
        if self.manner.keeps_all {
            self.run.attempts.push(*attempt);
        }
    }

    #[cold]
    pub fn pieces_queued(&mut self, at: Time, changes: impl IntoIterator<Item = (RoundId, i32)>) {
        if self.manner.keeps_all {
            let changes = changes.into_iter().filter(|change| change.1 != 0);
            self.run.queued.extend(changes.map(|(it, pieces)| Queued { at, round: it.0, pieces }));
        }
    }

    #[inline]
    pub fn pieces_remain(&mut self, now: Time, pieces: u32) {
        if self.manner.keeps_all
            && self.run.remaining.last().is_none_or(|&(_, last)| last != pieces)
        {
            self.run.remaining.push((now, pieces));
        }
    }
}
