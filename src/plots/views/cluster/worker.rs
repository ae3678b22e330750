//! One worker: a box with a slot for each thread, a gauge of its memory and a shelf of its output.

use super::{
    super::passed_by,
    AGAIN, Canvas, DEAD_PIN, LOST, OUTPUT, PIECE, PIN, WORKING_MEMORY, captions,
    grid::{Blocks, Grid},
    instant::{Job, Running, Slot, State, Tenure, Worker},
    stream,
};
use crate::{
    figure::{Look, Paint, Rect, Stroke, Tone},
    order,
    run::{Departure, Ending, Fate, Holding},
    scenario::Output,
    units::Time,
};

pub(super) const TRACK: Look = Look::solid(Tone::Ink).faded(0.08);
const HEADING: f64 = 18.0;
const TALLEST_SLOT: f64 = 32.0;
/// With more parts than this on a worker, neighbours are drawn as one.
const MOST_PARTS: usize = 24;
/// A loss takes this many movements to reach its queue, so that it is seen to go.
const FALLING: f64 = 3.0;

/// The rooms inside a box. Those that the job has no use for are empty.
struct Rooms {
    heading: Option<Rect>,
    slots: Rect,
    gauge: Rect,
    shelf: Rect,
}

impl Rooms {
    /// An output server's shelf is the machine's, so the worker's own `frame` is cut short of it.
    fn within(frame: &mut Rect, job: Option<&Job>) -> Self {
        let padding = (frame.height.min(frame.width) / 12.0).clamp(2.0, 10.0).round();
        let gap = (padding * 0.7).round();
        let has_output = job.is_some_and(|job| job.index.most_output > 0);
        let has_memory =
            job.is_some_and(|job| job.run.memory.is_some() || job.index.most_pinned > 0.0);
        let shelf = (frame.height * if has_memory { 0.17 } else { 0.22 }).max(4.0).round();
        let is_served = has_output && job.is_some_and(|job| job.output() == Output::Server);
        let served = is_served.then(|| frame.cut_bottom(shelf, gap));

        let mut inside = frame.inset(padding);
        let has_heading = frame.height >= 50.0 && frame.width >= 64.0;
        let heading = has_heading.then(|| {
            inside = Rect::new(inside.x, inside.y - 2.0, inside.width, inside.height + 2.0);
            inside.cut_top(HEADING, gap - 2.0)
        });
        let own = (has_output && !is_served).then(|| inside.cut_bottom(shelf, gap));
        let gauge = has_memory
            .then(|| inside.cut_bottom((frame.height / 7.5).clamp(4.0, 18.0).round(), gap));
        let shelf = served.map(|it| Rect::new(inside.x, it.y, inside.width, it.height)).or(own);
        Self {
            heading,
            slots: inside,
            gauge: gauge.unwrap_or_default(),
            shelf: shelf.unwrap_or_default(),
        }
    }
}

pub(super) fn draw(canvas: &mut Canvas, worker: &Worker, mut frame: Rect) {
    let tenure = worker.tenure.as_ref();
    // What a worker took from its last job is seen until it has work from the next.
    let shown = worker.former.as_ref().filter(|_| worker.running() == 0).or(tenure);
    let rooms = Rooms::within(&mut frame, shown.map(|it| it.job));
    draw_frame(canvas, worker, frame);
    if let Some(heading) = rooms.heading {
        let noun = canvas.dialect.worker;
        let name = if heading.width >= 118.0 {
            format!("{noun:#} {}", worker.name)
        } else {
            worker.name.to_string()
        };
        let is_there = !matches!(worker.state, State::Gone | State::Free);
        let tone = if is_there { Tone::Ink } else { Tone::Muted };
        canvas.drawing.words(heading, (name, tone), captions::of_state(worker));
    }
    let Some(shown) = shown else { return };
    draw_slots(canvas, shown, rooms.slots);
    draw_gauge(canvas, shown, rooms.gauge);
    draw_shelf(canvas, shown, &rooms);
}

fn draw_frame(canvas: &mut Canvas, worker: &Worker, frame: Rect) {
    let radius = (frame.height.min(frame.width) / 12.0).clamp(2.0, 7.0);
    let edge = |tone, stroke| Look::solid(tone).rounded(radius).outlined(stroke);
    let taken = worker.former.as_ref().or(worker.tenure.as_ref()).filter(|it| it.was_taken());
    let own = worker.tenure.as_ref().and_then(|tenure| tenure.job.tone);
    if worker.state != State::Gone {
        canvas.add(frame, Look::solid(Tone::Paper).rounded(radius));
    }
    let look = match (worker.state, own) {
        (State::Gone, _) if taken.is_some() => edge(Tone::Abandoned, Stroke::Dashed),
        (State::Gone | State::Free, _) => edge(Tone::Muted, Stroke::Dashed).faded(0.45),
        (State::Marked, _) => edge(Tone::Abandoned, Stroke::Solid),
        (State::Starting, _) => edge(own.unwrap_or(Tone::Starting), Stroke::Dashed),
        (_, Some(own)) => edge(own, Stroke::Solid),
        (State::Busy, _) => edge(Tone::Ink, Stroke::Thin).faded(0.45),
        (State::Idle | State::Done, _) => edge(Tone::Ink, Stroke::Thin).faded(0.16),
    };
    canvas.add(frame, look);
    if let Some(share) = taken.and_then(|it| canvas.moved(it.job.now - it.life.left, 2.0)) {
        canvas.add(frame, Look::solid(Tone::Abandoned).rounded(radius).faded(0.5 * (1.0 - share)));
    }
}

fn draw_slots(canvas: &mut Canvas, tenure: &Tenure, room: Rect) {
    let (job, life, threads) = (tenure.job, tenure.life, tenure.slots.len());
    let rows = (((room.height + 2.0) / 9.0) as usize).max(1);
    let columns = threads.div_ceil(rows);
    let gap = if room.height / threads.div_ceil(columns.max(1)) as f64 > 14.0 { 4.0 } else { 2.0 };
    let gap = if room.width / (columns as f64) < 8.0 { 0.0 } else { gap };
    let grid = Grid::new(room, threads, columns, gap).at_most(f64::MAX, TALLEST_SLOT);
    let radius = if grid.cell(0).height >= 10.0 { 3.0 } else { 0.0 };
    if job.now < life.ready && !tenure.has_left() {
        let share = (job.now - life.granted).seconds() / (life.ready - life.granted).seconds();
        let bar = Rect { width: room.width, ..grid.cell(0) };
        canvas.add(bar, TRACK);
        return canvas.add(bar.between(0.0, share), Look::of(Paint::STARTING));
    }
    if job.run.continuous.is_some() {
        return stream::draw_key_groups(canvas, tenure, &grid);
    }
    if !tenure.has_left() || life.departure == Departure::JobEnded {
        let vacant = (0..threads).filter(|&thread| tenure.slots[thread].running.is_none());
        vacant.for_each(|thread| canvas.add(grid.cell(thread), TRACK.rounded(radius)));
    }
    for (thread, slot) in tenure.slots.iter().enumerate() {
        draw_slot(canvas, tenure, slot, grid.cell(thread), radius);
    }
}

fn draw_slot(canvas: &mut Canvas, tenure: &Tenure, slot: &Slot, bar: Rect, radius: f64) {
    let job = tenure.job;
    if let Some(running @ Running { attempt, progress, .. }) = slot.running {
        let head = canvas.heads.get(&(job.place, attempt.round as usize)).copied();
        let side = bar.height.min(bar.width).min(16.0);
        let token = Rect::new(bar.x, bar.y + (bar.height - side) / 2.0, side, side);
        if tenure.has_left() {
            canvas.add(bar, Look::solid(Tone::Abandoned).faded(0.14).rounded(radius));
            canvas.add(bar.between(0.0, progress), Look::of(LOST));
            let share = canvas.moved(job.now - attempt.end, FALLING);
            if let Some((head, share)) = head.zip(share) {
                canvas.fly([token, head], share, Tone::Abandoned);
            }
        } else {
            let tone = tone_of(job, &running);
            canvas.add(bar, Look::solid(tone).faded(0.16).rounded(radius));
            canvas.add(bar.between(0.0, progress), Look::solid(tone).rounded(radius));
            let share = canvas.moved(job.now - attempt.start, 1.0);
            if let Some((head, share)) =
                head.zip(share).filter(|_| attempt.length() > canvas.motion)
            {
                canvas.fly([head, token], share, tone);
            }
        }
    }
    let failed = slot.ended.filter(|it| matches!(it.fate, Fate::Failed(_)));
    if failed.is_some_and(|it| job.now < it.end + job.lingering.scaled(0.5)) && !tenure.has_left() {
        canvas.add(bar, Look::solid(Tone::Failed).rounded(radius).outlined(Stroke::Solid));
    }
}

fn tone_of(job: &Job, Running { attempt, is_repeat, .. }: &Running) -> Tone {
    let rebuilt = attempt.start + attempt.overhead + attempt.rebuilding;
    let is_again = *is_repeat || (attempt.rebuilding > Time::ZERO && job.now < rebuilt);
    job.tone.unwrap_or(if is_again { AGAIN.tone } else { PIECE.tone })
}

/// Pins fill it from the left, and running pieces from the right.
fn draw_gauge(canvas: &mut Canvas, tenure: &Tenure, gauge: Rect) {
    let Job { run, index, now, .. } = *tenure.job;
    let budget = run.memory_of(tenure.number as u32).map(|memory| memory.budget.0 as f64);
    let is_lost = tenure.was_taken();
    if gauge.height <= 0.0 || (tenure.has_left() && !is_lost) {
        return;
    }
    let holdings = index.holdings[tenure.number].iter().map(|&it| &run.holdings[it as usize]);
    let held = holdings.filter(|it| match is_lost {
        true => it.ending == Ending::Lost,
        false => it.from <= now && now < it.until,
    });
    let part = |it: &Holding| match index.dead_from[it.pin as usize] {
        _ if is_lost => (LOST, it.bytes.0 as f64),
        dead_from => (if dead_from <= now { DEAD_PIN } else { PIN }, it.bytes.0 as f64),
    };
    let mut parts: Vec<_> = held.map(part).collect();
    order::sort_by_key(&mut parts, |part| (part.0 == PIN).into());
    if parts.len() > MOST_PARTS {
        let merged = parts.chunk_by(|a, b| a.0 == b.0);
        parts = merged.map(|alike| (alike[0].0, alike.iter().map(|it| it.1).sum())).collect();
    }
    let working =
        tenure.attempts().filter(|_| !is_lost).map(|it| it.attempt.usage.peak_memory.0 as f64);
    let working: Vec<_> = working.collect();
    let used = parts.iter().map(|it| it.1).chain(working.iter().copied()).sum::<f64>();
    let size = budget.unwrap_or(index.most_pinned).max(used).max(1.0);

    if !is_lost {
        canvas.add(gauge, Look::solid(Tone::Ink).faded(0.3).outlined(Stroke::Thin));
    }
    let mut segment = |from: f64, bytes: f64, paint| {
        let part = gauge
            .inset(if gauge.height > 7.0 { 2.0 } else { 0.0 })
            .between(from / size, (from + bytes) / size);
        let width = if part.width > 3.0 { part.width - 1.0 } else { part.width };
        canvas.add(Rect { width, ..part }, Look::of(paint));
    };
    let (mut left, mut right) = (0.0, size);
    for (paint, bytes) in parts {
        segment(left, bytes, paint);
        left += bytes;
    }
    for bytes in working {
        right -= bytes;
        segment(right, bytes, WORKING_MEMORY);
    }
}

fn draw_shelf(canvas: &mut Canvas, tenure: &Tenure, rooms: &Rooms) {
    let Job { index, now, place, lingering, .. } = *tenure.job;
    if rooms.shelf.height <= 0.0 {
        return;
    }
    let (shelf, blocks) = (
        &index.shelves[tenure.number],
        Blocks::new(rooms.shelf, index.most_output, 20).row_by_row(),
    );
    let [spent, needed] = shelf.at(now);
    let held = blocks.taken_by(spent + needed);
    let look = Look::solid(tenure.job.tone.unwrap_or(OUTPUT.tone));
    let mut arriving = tenure
        .slots
        .iter()
        .filter_map(|slot| slot.ended)
        .filter(|it| it.fate.is_completion() && index.read_until[it.round as usize].is_some())
        .filter_map(|it| canvas.moved(now - it.end, 1.0))
        .collect::<Vec<_>>();
    for square in (0..held).rev() {
        let is_spent = square < blocks.taken_by(spent) && (needed == 0 || square + 1 < held);
        match arriving.pop().filter(|_| !is_spent && held == spent + needed) {
            Some(share) => {
                let to = blocks.square(square);
                let from = Rect { x: rooms.slots.right() - to.width, y: rooms.slots.y, ..to };
                canvas.fly([from, to], share, look.paint.tone);
            }
            None => {
                let look = look.faded(if is_spent { 0.28 } else { 1.0 });
                canvas.add(blocks.square(square), look.rounded(blocks.radius()));
            }
        }
    }

    let since = if tenure.has_left() { tenure.life.left } else { now - lingering };
    let lost = passed_by(&shelf.lost, now);
    let lost = &lost[lost.partition_point(|it| it.0 < since)..];
    let squares = blocks.taken_by(lost.len() as u32);
    for (square, &(at, round)) in (held..held + squares).zip(lost) {
        let rect = blocks.square(square);
        let stroke = if rect.width > 7.0 { Stroke::Solid } else { Stroke::Thin };
        canvas.add(rect, Look::solid(LOST.tone).rounded(blocks.radius()).outlined(stroke));
        let head = canvas.heads.get(&(place, round)).copied();
        let is_wanted = index.waiting(tenure.job.run, round, now)[1] > 0;
        let pace = FALLING * (1.0 - 0.4 * f64::from(square - held) / f64::from(squares));
        if let Some((head, share)) = head.filter(|_| is_wanted).zip(canvas.moved(now - at, pace)) {
            canvas.fly([rect, head], share, LOST.tone);
        }
    }
}

/// Where there are too many for boxes, each is a cell, paler the fewer of its threads are busy.
pub(super) fn draw_cells<'a>(
    canvas: &mut Canvas,
    workers: impl Iterator<Item = (&'a Worker<'a>, Rect)>,
) {
    let mut layers: Vec<(Look, Vec<Rect>)> = vec![(TRACK, Vec::new())];
    let mut add = |rect, look| match layers.iter_mut().find(|layer| layer.0 == look) {
        Some(layer) => layer.1.push(rect),
        None => layers.push((look, vec![rect])),
    };
    for (worker, cell) in workers {
        let Some(tenure) = &worker.tenure else {
            add(cell, TRACK);
            continue;
        };
        match worker.state {
            State::Gone if tenure.was_taken() => {
                add(cell, Look::solid(LOST.tone).outlined(Stroke::Thin))
            }
            State::Gone => {}
            State::Starting => add(cell, Look::solid(Tone::Starting).faded(0.6)),
            State::Marked => add(cell, Look::solid(LOST.tone)),
            _ => {
                let (job, slots) = (tenure.job, &tenure.slots);
                let busy = slots.iter().filter(|slot| slot.running.is_some()).count();
                let (share, tone) = match tenure
                    .attempts()
                    .map(|it| tone_of(job, &it))
                    .max_by_key(|&it| it == AGAIN.tone)
                {
                    _ if worker.state != State::Busy => (0.0, PIECE.tone),
                    Some(tone) => (busy as f64 / slots.len() as f64, tone),
                    None => (1.0, stream::tone_of(job)),
                };
                let idle = job.tone.map_or(TRACK, |own| Look::solid(own).faded(0.2));
                let strength = 0.2 + 0.2 * (share * 4.0).ceil();
                add(
                    cell,
                    if share > 0.0 { Look::solid(tone).faded(strength.min(1.0)) } else { idle },
                );
            }
        }
    }
    for (look, cells) in layers {
        cells.into_iter().for_each(|cell| canvas.add(cell, look));
    }
}
