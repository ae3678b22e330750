//! A continuous job: its backlog, its last recovery point, and the key groups on its subtasks.

use super::{
    super::backlog::{backlog_at, capacity_at, input_at},
    AGAIN, Canvas, LOST, PIECE,
    grid::Grid,
    instant::{Job, Tenure},
    queues::{self, Tray},
    worker::TRACK,
};
use crate::{
    figure::{Look, Rect, Tone, most},
    run::{ContinuousRun, key_groups_of},
    units::Time,
    wording::{duration, number, plural},
};

/// The backlog at its largest is this many squares.
const SQUARES: f64 = 120.0;

pub(super) fn tone_of(job: &Job) -> Tone {
    job.tone.unwrap_or(if job.to_replay() > 0.0 { AGAIN.tone } else { PIECE.tone })
}

/// The job's backlog as a queue, of which what was rolled back waits for a second time.
pub(super) fn backlog(job: &Job, flow: &ContinuousRun) -> Tray {
    let records = backlog_at(flow, job.now.seconds());
    let largest = most(flow.backlog.iter().map(|corner| corner.1)).max(1.0);
    let squares = |records: f64| (records.round() / largest * SQUARES).ceil() as u32;
    let remark = match records.round() as u64 {
        0 => ("none".into(), Tone::Muted),
        records => (plural(records, "record"), Tone::Primary),
    };
    Tray {
        name: ("Backlog".into(), Tone::Ink),
        remark,
        pieces: [SQUARES as u32, squares(records), squares(job.to_replay().min(records))],
        stored: 0,
        look: Look::solid(job.tone.unwrap_or(PIECE.tone)),
        again: Look::solid(job.tone.unwrap_or(AGAIN.tone)),
    }
}

pub(super) fn draw_backlog(canvas: &mut Canvas, job: &Job, flow: &ContinuousRun, room: Rect) {
    let [queue, mut rates, mut saved] = queues::strips(room, 3)[..] else { return };
    let head = queues::draw_tray(canvas, backlog(job, flow), SQUARES as u32, queue);
    canvas.heads.insert((job.place, 0), head);

    let (input, capacity) =
        (input_at(flow, job.now.seconds()), capacity_at(flow, job.now.seconds()));
    let fastest =
        most(flow.stints.iter().map(|it| it.sustained).chain(flow.input.iter().map(|it| it.1)));
    let is_tall = rates.height > 60.0;
    let bars = [("Arriving", input, Tone::Muted), ("Capacity", capacity, PIECE.tone)];
    for (name, rate, tone) in bars.into_iter().take(if job.written.is_measured() { 2 } else { 1 }) {
        let remark = (format!("{} a second", number(rate)), Tone::Muted);
        canvas.drawing.words(rates.cut_top(17.0, 0.0), (name.into(), Tone::Ink), remark);
        if is_tall {
            gauge(canvas, rates.cut_top(10.0, 10.0), rate / fastest, tone);
        }
    }

    // What it has done since is what a loss would make it do again.
    let points = &flow.recovery_points;
    let last = points[..points.partition_point(|&at| at <= job.now)].last().copied();
    let age = job.now - last.unwrap_or(Time::ZERO);
    let remark = last.map_or("none".into(), |_| format!("{} ago", duration(age.seconds().floor())));
    canvas.drawing.words(
        saved.cut_top(20.0, 0.0),
        (canvas.dialect.heading("{recovery point}"), Tone::Ink),
        (remark, Tone::Muted),
    );
    if let Some(interval) = job.written.recovery_interval {
        gauge(canvas, saved.cut_top(10.0, 0.0), age.seconds() / interval.seconds(), Tone::Good);
    }
}

fn gauge(canvas: &mut Canvas, bar: Rect, share: f64, tone: Tone) {
    canvas.add(bar, TRACK.rounded(3.0));
    canvas.add(bar.between(0.0, share), Look::solid(tone).rounded(3.0));
}

/// Each thread's bar holds the key groups of its subtasks.
pub(super) fn draw_key_groups(canvas: &mut Canvas, tenure: &Tenure, slots: &Grid) {
    let (job, groups) = (tenure.job, tenure.job.written.key_groups());
    if !tenure.has_left() || job.is_over() {
        (0..tenure.slots.len()).for_each(|slot| canvas.add(slots.cell(slot), TRACK));
    }
    let Some((stint, threads)) = tenure.stream_threads() else { return };
    let is_running = job.now < stint.to || job.is_over();
    let look = match is_running {
        _ if tenure.was_taken() => Look::solid(LOST.tone),
        true => Look::solid(tone_of(job)),
        false => Look::solid(Tone::Muted).faded(0.35),
    };
    let narrowest = stint.widths.iter().min().copied().unwrap_or(1);
    let busiest = (0..stint.threads.min(4)).map(|thread| stint.subtasks_on(thread).count()).max();
    let room = groups.div_ceil(narrowest.max(1)) * busiest.unwrap_or(1) as u32;
    for (slot, thread) in threads.enumerate() {
        let bar = slots.cell(slot);
        let own = stint.subtasks_on(thread).map(|(operator, subtask)| {
            key_groups_of(subtask, stint.widths[operator], groups).len() as u32
        });
        let own = own.sum::<u32>().min(room);
        let pitch = bar.width / f64::from(room.max(1));
        if pitch < 3.0 {
            canvas.add(Rect { width: pitch * f64::from(own), ..bar }, look);
        } else {
            for group in 0..own {
                let [left, right] =
                    [group, group + 1].map(|it| (bar.x + pitch * f64::from(it)).round());
                canvas.add(Rect::new(left, bar.y, right - left - 1.0, bar.height), look);
            }
        }
        let head = canvas.heads.get(&(job.place, 0)).copied();
        if let Some(head) = head.filter(|_| job.now < stint.to && canvas.motion > Time::ZERO) {
            // Records on their way, each thread's out of step with its neighbours'.
            let phase =
                job.now.seconds() / canvas.motion.seconds() / 2.0 + f64::from(thread) * 0.382;
            let dot = |at: Rect| Rect::new(at.x, at.y + at.height / 2.0 - 2.5, 5.0, 5.0);
            canvas.fly([dot(head), dot(bar)], phase.fract(), look.paint.tone);
        }
    }
}
