//! Is told what happens, and keeps as much of it as was asked for.

use crate::{
    run::{Attempt, Run},
    units::Time,
};

pub(super) struct Observer {
    pub keeps_all: bool,
    pub run: Run,
}

impl Observer {
    pub fn keeping_all() -> Self {
        Self { keeps_all: true, run: Run::default() }
    }

    pub fn keeping_nothing() -> Self {
        Self { keeps_all: false, run: Run::default() }
    }

    /// Makes room at once, since growing by doubling would copy the record and hold it twice.
    pub fn expect_pieces(&mut self, pieces: u32) {
        if self.keeps_all {
            let pieces = pieces as usize;
            self.run.attempts.reserve_exact(pieces + pieces / 8);
            self.run.remaining.reserve_exact(pieces + pieces / 8);
        }
    }

    #[inline]
    pub fn attempt_ended(&mut self, attempt: &Attempt) {
        let summary = &mut self.run.summary;
        summary.ledger.enter(attempt);
        summary.attempts += 1;
        summary.spill += attempt.usage.spill;
        if self.keeps_all {
            self.run.attempts.push(*attempt);
        }
    }

    #[inline]
    pub fn pieces_remain(&mut self, now: Time, pieces: u32) {
        if self.keeps_all && self.run.remaining.last().is_none_or(|&(_, last)| last != pieces) {
            self.run.remaining.push((now, pieces));
        }
    }
}
