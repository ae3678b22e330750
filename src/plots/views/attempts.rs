//! The timeline as a table, with a row for each attempt.

use super::Window;
use crate::{
    figure::{Cell, Column, Table, Unit},
    run::{Failure, Fate, PoolRun, Run},
};

/// What became of an attempt: its name in a table, and its words in a tooltip.
pub(super) fn fate(fate: Fate) -> (&'static str, &'static str) {
    match fate {
        Fate::Useful => ("done", "Done"),
        Fate::Redone => ("redone", "Done again"),
        Fate::Abandoned => ("abandoned", "Abandoned"),
        Fate::Failed(Failure::Refused) => ("refused", "Refused memory"),
        Fate::Failed(Failure::Killed) => ("killed", "Killed with its worker"),
        Fate::Failed(Failure::Fetch) => ("input-gone", "Found its input gone"),
        Fate::Failed(Failure::Fault) => ("failed", "Failed"),
    }
}

pub(super) fn table(run: &Run, window: Window) -> Table {
    let mut table = Table::new(&[
        ("round", Unit::Number),
        ("piece", Unit::Count),
        ("worker", Unit::Count),
        ("thread", Unit::Count),
        ("started", Unit::Seconds),
        ("ended", Unit::Seconds),
        ("fate", Unit::Number),
    ]);
    let in_view = run.attempts.iter().filter(|attempt| {
        attempt.start.seconds() <= window.to && attempt.end.seconds() >= window.from
    });
    for attempt in in_view.take(window.rows) {
        table.rows.push(vec![
            run.rounds.get(attempt.round as usize).map_or("", |round| &round.name).into(),
            f64::from(attempt.piece).into(),
            f64::from(attempt.worker).into(),
            f64::from(attempt.thread).into(),
            attempt.start.seconds().into(),
            attempt.end.seconds().into(),
            fate(attempt.fate).0.into(),
        ]);
    }
    table
}

/// Every job's, on the pool's clock. Workers keep the numbers that they have in their job.
pub(super) fn of_pool(pool: &PoolRun, window: Window) -> Table {
    let mut all = table(&Run::default(), window);
    for job in &pool.jobs {
        let (arrived, rows) = (job.arrived.seconds(), window.rows - all.rows.len());
        let own = Window { from: window.from - arrived, to: window.to - arrived, rows, ..window };
        for mut row in table(&job.run, own).rows {
            for (cell, column) in row.iter_mut().zip(&all.columns) {
                if let (Cell::Number(time), Unit::Seconds) = (cell, column.unit) {
                    *time += arrived;
                }
            }
            all.rows.push([vec![job.name.as_str().into()], row].concat());
        }
    }
    all.columns.insert(0, Column::new("job", Unit::Number));
    all
}
