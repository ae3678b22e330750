//! A pool: its workers in their jobs' colours, standing in their groups' shares.

use std::collections::{BTreeMap, VecDeque};

use super::{
    Canvas, Place,
    floor::Ground,
    instant::{Job, State, Tenure, Worker},
    queues::{self, Tray},
    stream,
};
use crate::{
    figure::{Look, Rect, Tone},
    order,
    run::PoolRun,
    units::Time,
};

/// Each group's oldest workers stand in its own share. The rest are borrowed, and stand where
/// there is room, the newest nearest to the owners who will take them first.
pub(super) fn places<'a>(pool: &'a PoolRun, jobs: &'a [Job<'a>], now: Time) -> Vec<Place<'a>> {
    let mut workers = workers(pool, jobs, now);
    let since = |it: &Worker| {
        it.tenure.as_ref().map(|it| pool.jobs[it.job.place].arrived + it.life.granted)
    };
    order::sort_by_key(&mut workers, |it| since(it).unwrap_or(Time::NEVER).0);

    let size = pool.size.iter().map(|step| step.1 as usize).max().unwrap_or(0);
    let (mut places, mut vacancies) = (Vec::new(), Vec::new());
    for group in &pool.groups {
        let first = places.len();
        let ground = Some(Ground::Share(&group.name, group.share));
        places.resize_with((first + group.share as usize).min(size.max(first)), || Place {
            worker: None,
            ground,
        });
        vacancies.push(first..places.len());
    }
    let rest = if pool.groups.is_empty() { "The pool" } else { "In no share" };
    let ground = Some(Ground::Share(rest, 0));
    places.resize_with(size.max(workers.len()), || Place { worker: None, ground });

    let mut others = VecDeque::new();
    for worker in workers {
        let group = worker.tenure.as_ref().and_then(|it| pool.jobs[it.job.place].group);
        match group.and_then(|group| vacancies[group].next()) {
            Some(place) => places[place].worker = Some(worker),
            None => others.push_back(worker),
        }
    }
    let mut vacant: Vec<_> = places.iter_mut().filter(|place| place.worker.is_none()).collect();
    if !pool.groups.is_empty() {
        vacant.reverse();
    }
    vacant.into_iter().for_each(|place| place.worker = others.pop_front());
    places
}

/// Every worker that the pool has, held or free.
fn workers<'a>(pool: &'a PoolRun, jobs: &'a [Job<'a>], now: Time) -> Vec<Worker<'a>> {
    let (mut held, mut taken) = (BTreeMap::new(), BTreeMap::new());
    for job in jobs {
        let seats = job.run.workers.iter().zip(&pool.jobs[job.place].seats).enumerate();
        for (number, (life, &seat)) in seats.filter(|(_, (life, _))| life.granted <= job.now) {
            if job.now < life.left {
                held.insert(seat, Worker { name: seat, ..Worker::of(job, number) });
            } else if job.now < life.left + job.lingering {
                taken.extend(
                    Some(Tenure::of(job, number)).filter(Tenure::was_taken).map(|it| (seat, it)),
                );
            }
        }
    }
    let seats = (0..).zip(&pool.seats).filter(|(_, seat)| seat.from <= now && now < seat.until);
    let workers = seats.map(|(name, seat)| {
        let free =
            Worker { name, machine: seat.machine, state: State::Free, tenure: None, former: None };
        Worker { former: taken.remove(&name), ..held.remove(&name).unwrap_or(free) }
    });
    workers.collect()
}

/// A queue for each job, of which those that are running come first if not all fit.
pub(super) fn draw_jobs(
    canvas: &mut Canvas,
    (pool, now): (&PoolRun, Time),
    series: &[usize],
    jobs: &[Job],
    places: &[Place],
    room: Rect,
) {
    let strips = queues::strips(room, pool.jobs.len());
    let running = jobs.iter().filter(|job| !job.is_over()).map(|job| job.place);
    let mut shown = order::set_of(running.take(strips.len()));
    for place in jobs.iter().map(|job| job.place).chain(0..pool.jobs.len().min(strips.len())) {
        if shown.len() < strips.len() {
            shown.insert(place);
        }
    }
    for (place, strip) in shown.into_iter().zip(strips) {
        let (record, tone) = (&pool.jobs[place], Tone::series(series[place]));
        let job = jobs.iter().find(|job| job.place == place);
        let tenures = places.iter().filter_map(|it| it.worker.as_ref()?.tenure.as_ref());
        let held = tenures.filter(|it| it.job.place == place).count() as u64;
        let pieces = record.run.rounds.iter().map(|round| round.pieces).sum::<u32>();
        let remark = match job {
            None if now < record.arrived => "yet to arrive".into(),
            Some(job) if !job.is_over() && held == 0 => canvas.dialect.fill("waits for {worker}s"),
            Some(job) if !job.is_over() => canvas.dialect.worker.count(held),
            _ => "ended".into(),
        };
        let tray = match job.zip(record.run.continuous.as_ref()) {
            Some((job, flow)) => stream::backlog(job, flow),
            None => Tray {
                pieces: [pieces, job.map_or(0, Job::waiting), 0],
                look: Look::solid(tone),
                again: Look::solid(tone),
                stored: 0,
                name: (String::new(), tone),
                remark: (String::new(), tone),
            },
        };
        let (most, name) = (tray.pieces[0], (record.name.clone(), tone));
        let head = queues::draw_tray(
            canvas,
            Tray { name, remark: (remark, Tone::Muted), ..tray },
            most,
            strip,
        );
        canvas.heads.extend((0..record.run.rounds.len()).map(|round| ((place, round), head)));
    }
}
