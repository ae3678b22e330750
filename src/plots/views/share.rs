//! A piece's share of its worker's memory, and how near the largest running piece comes to it.

use super::{COLUMN_PIXELS, Scene, join};
use crate::{
    figure::{Axis, Mark, Paint, Panel, Stroke, Tone, Unit},
    run::{Failure, Fate},
    wording::bytes,
};

/// `pinned` is what pins hold from each moment on. There is no panel where a piece has no fixed
/// share: with one thread it has the whole budget, and with lending or in Spark it takes more.
pub(super) fn panel(scene: &Scene, worker: u32, pinned: &[(f64, f64)]) -> Option<Panel> {
    let (Scene { scenario, run, window, .. }, piece) = (scene, scene.dialect.piece);
    let threads = run.workers.get(worker as usize)?.threads;
    let lends = scenario.cluster.memory.as_ref().is_some_and(|memory| memory.lend);
    (threads > 1 && !lends && scenario.recorded.is_none()).then_some(())?;
    let budget = run.memory_of(worker)?.budget.0 as f64;
    let share = |held: f64| (budget - held).max(0.0) / f64::from(threads);
    let steps =
        pinned.windows(2).flat_map(|pair| [pair[0].0, pair[1].0].map(|x| [x, share(pair[0].1)]));

    let edges = window.edges(COLUMN_PIXELS);
    let column = |moment: f64| edges.partition_point(|&edge| edge < moment).min(edges.len() - 1);
    let mut largest = vec![(0, false); edges.len() - 1];
    for it in run.attempts.iter().filter(|attempt| attempt.worker == worker) {
        for most in &mut largest[column(it.start.seconds())..column(it.end.seconds())] {
            *most = (it.usage.peak_memory.0, it.fate == Fate::Failed(Failure::Refused)).max(*most);
        }
    }
    let [mut granted, mut refused] = [Vec::new(), Vec::new()];
    for (edge, (size, is_refused)) in edges.windows(2).zip(largest) {
        join(
            if is_refused { &mut refused } else { &mut granted },
            [edge[0], edge[1], 0.0, size as f64],
        );
    }
    let label = match pinned.iter().all(|state| state.1 == 0.0) {
        true => format!("{}'s share, {}", piece.a(), bytes(share(0.0))),
        false => format!("{}'s share", piece.a()),
    };
    let marks = vec![
        Mark::bars(granted, Paint::USEFUL),
        Mark::bars(refused, Paint::FAILED),
        Mark::line(steps, Tone::Ink, Stroke::Dashed, label),
    ];
    let y = Axis::up_to(format!("Its largest running {piece}"), Unit::Bytes, share(0.0) * 1.2);
    Some(Panel { y, height: 84.0, marks })
}
