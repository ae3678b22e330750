//! The task that brought a job down, as a piece that does so again unless it gets what it lacked.

use super::Parts;
use crate::{
    logs::{
        measurements::{Measurements, Stage, time},
        notes::Assumed,
        statistics::mean,
    },
    scenario::{FailureCause as Cause, RoundFailure},
    trial::tuned::cure,
    units::Bytes,
};

pub(super) struct Fatal {
    pub stage: usize,
    pub place: usize,
    pub failure: RoundFailure,
    /// The milliseconds that it takes if it does not fail: at least what it ran for before it did.
    pub own: f64,
    pub bytes: Bytes,
}

pub(super) fn fit(parts: &Parts) -> Option<Fatal> {
    let run = parts.run;
    let (cause, (index, place)) = run.failure().and_then(|it| Some((it.cause, it.piece?)))?;
    let (stage, piece) = (&run.stages[index], &run.stages[index].pieces[place]);
    let attempts = stage.attempts_at(piece.partition);
    let first = attempts.clone().next()?;
    let failed = attempts.filter(|attempt| attempt.task.end.cause().is_some());
    let worked =
        failed.map(|it| it.length() - f64::from(it.task.metrics.garbage_collection_millis));
    let span = (run.end - first.task.launched) as f64 + f64::from(first.lag);

    // Where none got through, each piece is too large, and a smaller one may fit.
    let every_piece = stage.pieces.len() > 1 && !stage.pieces.iter().any(|it| stage.succeeded(it));
    let sharers = if every_piece { parts.fleet.threads } else { 1 };
    let memory = parts.memory.of_executors.as_ref();
    let had = memory.and_then(|memory| memory.room_against(cause)).filter(|_| cure::is_on());
    let unread = unread_bytes(run, stage);
    let needs = had.map(|had| Bytes(had.0 / u64::from(sharers)).scaled(cure::SHORTFALL));
    let needs = needs.map(|needs| if cause == Cause::Heap { needs.max(unread) } else { needs });
    Some(Fatal {
        stage: index,
        place,
        failure: RoundFailure {
            cause,
            piece: place as u32,
            after: time(span - parts.cold.charged.at(index, place).min(span)),
            needs,
            every_piece,
        },
        own: mean(worked).unwrap_or(0.0).max(0.0),
        bytes: unread,
    })
}

impl Fatal {
    pub fn assumption(&self) -> Option<Assumed> {
        let is_heap = self.failure.cause == Cause::Heap;
        self.failure.needs.map(|size| Assumed::Needs { size, is_heap })
    }
}

/// What was written for a stage, less what its other pieces read or would have.
pub(in crate::logs) fn unread_bytes(run: &Measurements, stage: &Stage) -> Bytes {
    let writers = stage.reads.iter().map(|&read| &run.stages[read]);
    let written: Bytes = writers.map(|it| Bytes(it.total(|it| it.shuffle_write_bytes))).sum();
    let pieces = f64::from(stage.planned.max(1));
    let done = stage.pieces.iter().filter(|piece| stage.succeeded(piece));
    let usual = mean(done.map(|piece| stage.metrics(piece).shuffle_read_bytes as f64));
    written - Bytes((usual.unwrap_or(written.0 as f64 / pieces) * (pieces - 1.0)) as u64)
}
