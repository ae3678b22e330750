//! Where each worker stands, and on what: its machine, or in a pool its group's share.

use std::collections::BTreeSet;

use super::{
    Canvas,
    grid::Grid,
    instant::{Job, State, Worker},
    worker,
};
use crate::{
    figure::{Look, Rect, Tone},
    order,
    run::Run,
    scenario::Output,
    units::Time,
};

const LARGEST_CELL: [f64; 2] = [250.0, 170.0];
const LABEL_HEIGHT: f64 = 20.0;
/// A smaller cell has room for nothing but its colour.
const LEAST_BOX: f64 = 26.0;

#[derive(Default)]
pub(super) struct Place<'a> {
    pub worker: Option<Worker<'a>>,
    /// Neighbours on the same ground are drawn on one slab.
    pub ground: Option<Ground<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ground<'a> {
    Machine(u32),
    /// A group's name, and its share.
    Share(&'a str, u32),
}

/// For each place of a single job: the workers that stand there, one after another. None of them
/// ever moves, and one that has gone is seen for as long as its place can be spared.
pub(super) struct Seating(Vec<Vec<u32>>);

impl Seating {
    pub fn of(run: &Run) -> Self {
        let peak = run.summary.peak_workers as usize;
        let mut numbers: Vec<_> = (0..run.workers.len() as u32).collect();
        let life = |&number: &u32| &run.workers[number as usize];
        if numbers.len() <= peak + peak / 2 + 8 {
            order::sort_by_key(&mut numbers, |it| life(it).machine.into());
            return Self(numbers.into_iter().map(|number| vec![number]).collect());
        }
        order::sort_by_key(&mut numbers, |it| life(it).granted.0);
        let mut places = vec![Vec::new(); peak + peak / 4 + 1];
        let mut vacant_from: BTreeSet<_> =
            order::set_of((0..places.len()).map(|it| (Time::ZERO, it)));
        for number in numbers {
            let longest = vacant_from.first().copied().filter(|it| it.0 <= life(&number).granted);
            let place = longest.map_or(places.len(), |(_, place)| place);
            longest.map(|it| vacant_from.remove(&it));
            places.resize(places.len().max(place + 1), Vec::new());
            places[place].push(number);
            vacant_from.insert((life(&number).left, place));
        }
        Self(places)
    }

    pub fn places<'a>(&self, job: &'a Job<'a>) -> Vec<Place<'a>> {
        let place = |numbers: &Vec<u32>| {
            let has_come = |&it: &u32| job.run.workers[it as usize].granted <= job.now;
            let Some(&number) = numbers[..numbers.partition_point(has_come)].last() else {
                return Place::default();
            };
            let worker = Worker::of(job, number as usize);
            let departure = job.run.workers[number as usize].departure;
            let serves = job.output() == Output::Server && !departure.takes_the_machine();
            let stands = worker.state != State::Gone || serves;
            Place {
                ground: stands.then_some(Ground::Machine(worker.machine)),
                worker: Some(worker),
            }
        };
        self.0.iter().map(place).collect()
    }
}

/// Returns each place's box.
pub(super) fn draw(canvas: &mut Canvas, places: &[Place], room: Rect) -> Vec<Rect> {
    let machine = |place: &Place| place.worker.as_ref().map(|worker| worker.machine);
    let is_pool = places.iter().any(|it| matches!(it.ground, Some(Ground::Share(..))));
    let first = places.first().and_then(machine).filter(|_| !is_pool);
    let together = places.iter().take_while(|it| first.is_some() && machine(it) == first).count();
    let columns =
        Grid::fitted(room, places.len(), if places.len() > 150 { 1.0 } else { 1.5 }, together);
    let rough = Grid::new(room, places.len(), columns, 0.0).cell(0);
    let gap = (rough.height.min(rough.width) / 11.0).clamp(1.0, 10.0).round();
    let grid =
        Grid::new(room, places.len(), columns, gap).at_most(LARGEST_CELL[0], LARGEST_CELL[1]);
    let is_grid = grid.cell(0).height.min(grid.cell(0).width) < LEAST_BOX;
    let label = if is_pool && grid.cell(0).height >= 56.0 { LABEL_HEIGHT } else { 0.0 };

    let mut next = 0;
    for run in places.chunks(columns).flat_map(|row| row.chunk_by(|a, b| a.ground == b.ground)) {
        let (first, last) = (grid.cell(next), grid.cell(next + run.len() - 1));
        next += run.len();
        let slab = Rect { width: last.right() - first.x, ..first };
        let tint = Look::solid(Tone::Ink).faded(0.06);
        match run[0].ground {
            Some(Ground::Share(name, share)) if label > 0.0 => {
                canvas.add(slab, tint.rounded(gap));
                let strip = Rect::new(slab.x + 8.0, slab.y + 3.0, slab.width - 16.0, label);
                let share = if share > 0 { format!("share of {share}") } else { String::new() };
                canvas.drawing.words(strip, (name.into(), Tone::Muted), (share, Tone::Muted));
            }
            Some(_) if !is_grid => canvas.add(slab, tint.rounded(gap)),
            _ => {}
        }
    }

    let margin = if is_grid { 0.0 } else { (gap / 2.0).round() };
    let of_place = |place: usize| {
        let mut cell = grid.cell(place).inset(margin);
        cell.cut_top(label, 0.0);
        cell
    };
    let boxes: Vec<_> = (0..places.len()).map(of_place).collect();
    let workers =
        places.iter().zip(&boxes).filter_map(|(it, &rect)| Some((it.worker.as_ref()?, rect)));
    if is_grid {
        worker::draw_cells(canvas, workers);
    } else {
        workers.for_each(|(worker, rect)| worker::draw(canvas, worker, rect));
    }
    boxes
}
