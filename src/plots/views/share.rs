//! A piece's share of its worker's memory, and how near the largest running piece comes to it.

use super::Window;
use crate::{
    figure::{Axis, Mark, Paint, Panel, Stroke, Tone, Unit},
    run::{Failure, Fate, Run},
    scenario::Scenario,
    wording::bytes,
};

const COLUMN_PIXELS: usize = 2;

/// `pinned` is what pins hold from each moment on. There is no panel where a piece has no fixed
/// share: with one thread it has the whole budget, and with lending or in Spark it takes more.
pub(super) fn panel(
    scenario: &Scenario,
    run: &Run,
    worker: u32,
    window: Window,
    pinned: &[(f64, f64)],
) -> Option<Panel> {
    let threads = run.workers.get(worker as usize)?.threads;
    let lends = scenario.cluster.memory.as_ref().is_some_and(|memory| memory.lend);
    (threads > 1 && !lends && scenario.recorded.is_none()).then_some(())?;
    let budget = run.memory_of(worker)?.budget.0 as f64;
    let share = |held: f64| (budget - held).max(0.0) / f64::from(threads);
    let steps =
        pinned.windows(2).flat_map(|pair| [pair[0].0, pair[1].0].map(|x| [x, share(pair[0].1)]));

    let edges = window.edges(COLUMN_PIXELS);
    let mut largest = vec![(0.0, false); edges.len() - 1];
    for attempt in run.attempts.iter().filter(|attempt| attempt.worker == worker) {
        let column =
            |moment: f64| edges.partition_point(|&edge| edge < moment).min(edges.len() - 1);
        let piece =
            (attempt.usage.peak_memory.0 as f64, attempt.fate == Fate::Failed(Failure::Refused));
        for most in &mut largest[column(attempt.start.seconds())..column(attempt.end.seconds())] {
            *most = if piece > *most { piece } else { *most };
        }
    }
    let bars = |refused: bool, paint| {
        let mut areas: Vec<[f64; 4]> = Vec::new();
        for (edge, &(size, _)) in edges.windows(2).zip(&largest).filter(|(_, it)| it.1 == refused) {
            match areas.last_mut() {
                Some(last) if last[1] == edge[0] && last[3] == size => last[1] = edge[1],
                _ => areas.push([edge[0], edge[1], 0.0, size]),
            }
        }
        Mark::Bars { areas, paint, apart: false }
    };
    let label = match pinned.iter().all(|state| state.1 == 0.0) {
        true => format!("a piece's share, {}", bytes(share(0.0))),
        false => "a piece's share".into(),
    };
    let marks = vec![
        bars(false, Paint::solid(Tone::Redone)),
        bars(true, Paint::FAILED),
        Mark::line(steps.collect(), Tone::Ink, Stroke::Dashed, &label),
    ];
    let y = Axis::up_to("Its largest running piece", Unit::Bytes, share(0.0) * 1.2);
    Some(Panel { y, height: 84.0, marks })
}
