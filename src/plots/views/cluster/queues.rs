//! The pieces that wait: a queue for each round, whose head is the end nearest the workers.

use super::{AGAIN, Canvas, OUTPUT, PIECE, Place, grid::Blocks, instant::Job};
use crate::{
    figure::{Look, Rect, Tone},
    order,
    scenario::Output,
    wording::count,
};

const HEADING: f64 = 20.0;
const LEAST_HEIGHT: f64 = 40.0;
const MOST_HEIGHT: f64 = 96.0;
const LARGEST_PITCH: u32 = 24;

/// One queue, as it is drawn.
pub(super) struct Tray {
    pub name: (String, Tone),
    pub remark: (String, Tone),
    /// All the pieces that it has room for, those that wait, and those of them that wait again.
    pub pieces: [u32; 3],
    /// Pieces whose output is stored out of harm's way.
    pub stored: u32,
    pub look: Look,
    pub again: Look,
}

/// The strips for as many queues as there is room for.
pub(super) fn strips(mut room: Rect, wanted: usize) -> Vec<Rect> {
    let least = if room.height > 200.0 { LEAST_HEIGHT + 16.0 } else { LEAST_HEIGHT };
    let shown = wanted.min((room.height / least) as usize).max(1);
    let height = (room.height / shown as f64).min(MOST_HEIGHT).floor();
    (0..shown).map(|_| room.cut_top(height - 6.0, 6.0)).collect()
}

/// Returns its head. `most` is the size of the largest queue beside it, whose scale it shares.
pub(super) fn draw_tray(canvas: &mut Canvas, tray: Tray, most: u32, mut strip: Rect) -> Rect {
    canvas.drawing.words(strip.cut_top(HEADING, 2.0), tray.name, tray.remark);
    let blocks = Blocks::new(strip, most, LARGEST_PITCH);
    let [all, waiting, again] = tray.pieces.map(|pieces| blocks.taken_by(pieces));
    for place in 0..all.max(waiting) {
        let look = match place {
            _ if place + again < waiting => tray.look,
            _ if place < waiting => tray.again,
            _ if place + blocks.taken_by(tray.stored) >= all => Look::of(OUTPUT),
            _ => Look::solid(Tone::Ink).faded(0.07),
        };
        canvas.add(blocks.square(place), look.rounded(blocks.radius()));
    }
    blocks.square(waiting.min(all.saturating_sub(1)))
}

pub(super) fn draw_rounds(canvas: &mut Canvas, job: &Job, places: &[Place], room: Rect) {
    let Job { run, now, .. } = *job;
    let mut running = vec![0; run.rounds.len()];
    let tenures = places.iter().filter_map(|place| place.worker.as_ref()?.tenure.as_ref());
    for it in tenures.filter(|it| !it.has_left()).flat_map(|it| it.attempts()) {
        running[it.attempt.round as usize] += u32::from(!it.attempt.is_copy);
    }
    let strips = strips(room, run.rounds.len());
    let shown = nearest_rounds(job, &running, strips.len());
    let is_due = |round: usize| {
        [run.rounds[round].due, run.rounds[round].started].iter().flatten().any(|&at| at <= now)
    };
    // A count may yet be revised, and until then is what has been planned.
    let pieces = |round: usize| match is_due(round) {
        true => run.rounds[round].pieces,
        false => job.index.waiting(run, round, now)[0],
    };
    let most = shown.iter().map(|&round| pieces(round)).max().unwrap_or(0);
    for (round, strip) in shown.into_iter().zip(strips) {
        let (record, running) = (&run.rounds[round], running[round]);
        let [waiting, again] = job.index.waiting(run, round, now);
        let is_due = is_due(round);
        let remark = match (waiting, running) {
            _ if again > 0 && again == waiting => {
                (format!("{} to do again", count(again.into())), Tone::Redone)
            }
            _ if !is_due => {
                (format!("{} to come", canvas.dialect.piece.count(waiting)), Tone::Muted)
            }
            (0, 0) if record.finished.is_some_and(|at| at <= now) => ("done".into(), Tone::Muted),
            (0, 1..) => (format!("{} running", count(running.into())), Tone::Muted),
            _ => (format!("{} waiting", canvas.dialect.piece.count(waiting)), Tone::Primary),
        };
        let is_stored = job.output() == Output::Durable && job.index.read_until[round].is_some();
        let is_active = is_due && waiting + running > 0;
        let tray = Tray {
            name: (record.name.clone(), if is_active { Tone::Ink } else { Tone::Muted }),
            remark,
            pieces: [pieces(round), waiting, again],
            stored: if is_stored && is_due {
                record.pieces.saturating_sub(waiting + running)
            } else {
                0
            },
            look: Look::of(PIECE).faded(if is_due { 1.0 } else { 0.3 }),
            again: Look::of(AGAIN),
        };
        let head = draw_tray(canvas, tray, most, strip);
        canvas.heads.insert((job.place, round), head);
    }
}

/// Those under way first, and then their nearest neighbours, in the order in which they are written.
fn nearest_rounds(job: &Job, running: &[u32], most: usize) -> Vec<usize> {
    let Job { run, now, .. } = *job;
    let is_open = |round: usize| run.rounds[round].finished.is_none_or(|at| now < at);
    let all = 0..run.rounds.len();
    let present = all.clone().find(|&round| is_open(round)).unwrap_or(run.rounds.len());
    let has_begun = |round: usize| run.rounds[round].started.is_some_and(|at| at <= now);
    let is_active = |&round: &usize| {
        running[round] > 0 || (has_begun(round) && job.index.waiting(run, round, now)[0] > 0)
    };
    let first = present.saturating_sub(1).min(run.rounds.len().saturating_sub(most));
    let mut shown = order::set_of(all.filter(is_active).take(most));
    for round in first..run.rounds.len().min(first + most) {
        if shown.len() < most {
            shown.insert(round);
        }
    }
    shown.into_iter().collect()
}
