//! Who holds how many of a pool's workers when: a panel for each group, with its share marked.

use super::{MOST_SPOTS, Window, coverage::Coverage};
use crate::{
    error::quoted,
    figure::{
        Axis, Figure, Handle, Key, Mark, Paint, Panel, Pattern, Spot, Stroke, Table, Tone, Unit,
    },
    order,
    run::{Attempt, Departure, Fate, JobRun, PoolRun, Run, Stint},
    units::Time,
    wording::{self, duration, number, plural, worker_time},
};

/// With more groups than this, one panel holds them all.
const MOST_PANELS: usize = 6;
/// With more jobs than this, colours repeat, and so make no legend.
const MOST_KEYS: usize = 5;
const MOST_HANDLES: usize = 12;

/// One job's workers over the pool's time, how many of them work, and how many in vain.
struct Holder {
    held: Coverage,
    working: Coverage,
    lost: Coverage,
    /// When the number held changes.
    moments: Vec<f64>,
}

pub(super) struct Holders(Vec<Holder>);

fn coverage(job: &JobRun, spans: impl Iterator<Item = (Time, Time, f64)>) -> Coverage {
    let edges = |(from, to, workers): (Time, Time, f64)| {
        [(job.arrived + from, workers), (job.arrived + to, -workers)]
    };
    let mut changes: Vec<_> = spans.flat_map(edges).collect();
    order::sort_by_key(&mut changes, |change| change.0.0);
    Coverage::of(changes)
}

fn share_of_a_worker(run: &Run, attempt: &Attempt) -> f64 {
    f64::from(attempt.threads()) / f64::from(run.workers[attempt.worker as usize].threads)
}

fn workers_of(run: &Run, stint: &Stint) -> f64 {
    f64::from(stint.threads) / f64::from(run.summary.threads)
}

/// Stretches of time with the workers that run a piece or a subtask in them.
fn all_work(run: &Run) -> impl Iterator<Item = (Time, Time, f64)> {
    let attempts = run.attempts.iter().map(|it| (it.start, it.end, share_of_a_worker(run, it)));
    let stints = run.continuous.iter().flat_map(|flow| &flow.stints);
    attempts.chain(stints.map(|stint| (stint.from, stint.to, workers_of(run, stint))))
}

/// Likewise, what the ledger counts as lost.
fn lost_work(run: &Run) -> Vec<(Time, Time, f64)> {
    let mut spans = Vec::new();
    for attempt in &run.attempts {
        let share = share_of_a_worker(run, attempt);
        match attempt.fate {
            Fate::Useful if attempt.rebuilding == Time::ZERO => {}
            Fate::Useful => spans.push((attempt.end - attempt.rebuilding, attempt.end, share)),
            _ => spans.push((attempt.start, attempt.end, share)),
        }
    }
    if let Some(flow) = &run.continuous {
        spans.extend(flow.replays.iter().map(|&(from, to)| {
            let stint = flow.stints.partition_point(|stint| stint.from <= from).saturating_sub(1);
            (from, to, workers_of(run, &flow.stints[stint]))
        }));
    }
    spans
}

impl Holders {
    pub fn of(pool: &PoolRun) -> Self {
        let holder = |job: &JobRun| {
            let lives = job.run.workers.iter().map(|life| (life.granted, life.left, 1.0));
            let moments = order::set_of(lives.clone().flat_map(|(from, to, _)| [from, to]));
            Holder {
                held: coverage(job, lives),
                working: coverage(job, all_work(&job.run)),
                lost: coverage(job, lost_work(&job.run).into_iter()),
                moments: moments.into_iter().map(|at| (job.arrived + at).seconds()).collect(),
            }
        };
        Self(pool.jobs.iter().map(holder).collect())
    }
}

/// The jobs that share a panel, and what they are guaranteed.
struct Strip {
    title: String,
    share: u32,
    jobs: Vec<usize>,
}

fn strips(pool: &PoolRun) -> Vec<Strip> {
    let strip = |title: &str, share| Strip { title: title.into(), share, jobs: Vec::new() };
    let is_crowded = pool.groups.len() > MOST_PANELS;
    let groups = pool.groups.iter().filter(|_| !is_crowded);
    let mut strips: Vec<_> = groups
        .map(|group| strip(&format!("Workers of {}", quoted(&group.name)), group.share))
        .collect();
    strips
        .push(strip(if strips.is_empty() { "Workers" } else { "Workers of jobs in no group" }, 0));
    let mut jobs: Vec<_> = (0..pool.jobs.len()).collect();
    order::sort_by_key(&mut jobs, |&job| pool.jobs[job].arrived.0);
    for job in jobs {
        let place = pool.jobs[job].group.filter(|_| !is_crowded).unwrap_or(strips.len() - 1);
        strips[place].jobs.push(job);
    }
    strips.pop_if(|last| last.jobs.is_empty());
    strips
}

/// Adds a rectangle, or widens the one before it if that is as high and ends where this begins.
fn extend(areas: &mut Vec<[f64; 4]>, area: [f64; 4]) {
    let is_near = |one: f64, other: f64| (one - other).abs() < 1e-6;
    match areas.last_mut() {
        _ if is_near(area[2], area[3]) => {}
        Some(last)
            if last[1] == area[0] && is_near(last[2], area[2]) && is_near(last[3], area[3]) =>
        {
            last[1] = area[1]
        }
        _ => areas.push(area),
    }
}

struct Drawing<'a> {
    run: &'a Run,
    pool: &'a PoolRun,
    holders: &'a Holders,
    window: Window,
    spots: Vec<Spot>,
}

impl Drawing<'_> {
    /// Columns of two pixels, and where there are few, the exact moments of change as well.
    fn edges(&self, strip: &Strip) -> Vec<f64> {
        let Window { from, to, pixels, .. } = self.window;
        let moments = strip.jobs.iter().flat_map(|&job| &self.holders.0[job].moments);
        let mut edges: Vec<_> =
            moments.copied().filter(|&at| from < at && at < to).take(pixels).collect();
        edges.truncate(if edges.len() < pixels { pixels } else { 0 });
        edges.extend(self.window.edges(2));
        order::sort_by_key(&mut edges, |&at| order::rising(at));
        edges.dedup();
        edges
    }

    /// Its marks, and the most workers that it shows.
    fn strip(&mut self, panel: usize, strip: &Strip) -> (Vec<Mark>, f64) {
        let all = self.edges(strip);
        let (mut marks, mut waits, mut tops) = (Vec::new(), Vec::new(), vec![0.0; all.len()]);
        for &job in &strip.jobs {
            let (record, holder, tone) =
                (&self.pool.jobs[job], &self.holders.0[job], Tone::series(job));
            let (from, to) =
                (record.arrived.seconds(), (record.arrived + record.run.summary.end).seconds());
            let first = all.partition_point(|&edge| edge <= from).saturating_sub(1);
            let edges = &all
                [first..all.len().min(all.partition_point(|&edge| edge < to) + 1).max(first + 1)];
            let [held, working, lost] =
                [&holder.held, &holder.working, &holder.lost].map(|level| {
                    let mut means = Vec::new();
                    level.between(edges, |at, time, _| {
                        means.push(time / (edges[at + 1] - edges[at]))
                    });
                    means
                });
            let mut layers = [(); 3].map(|()| Vec::new());
            for (column, pair) in edges.windows(2).enumerate() {
                let base = tops[first + column];
                let busy = base + working[column].min(held[column]);
                tops[first + column] += held[column];
                let spans =
                    [(base, base + held[column]), (base, busy), (busy - lost[column], busy)];
                for (layer, (low, high)) in layers.iter_mut().zip(spans) {
                    extend(layer, [pair[0], pair[1], low.max(base), high]);
                }
            }
            self.describe(panel, job, &layers[0]);
            let waited = self.run.summary.jobs[job].waited.seconds();
            if waited > 0.0 && self.pool.jobs.len() <= MOST_HANDLES {
                let label = format!("{} waits {}", record.name, duration(waited));
                let low = f64::from(strip.share.max(1)) * 0.1;
                let line = vec![[from, low], [from + waited, low]];
                waits.push(Mark::line(line, tone, Stroke::Dotted, &label));
            }
            let patterns = [Pattern::Faint, Pattern::Solid, Pattern::Crossed];
            marks.extend(layers.into_iter().zip(patterns).map(|(areas, pattern)| Mark::Bars {
                areas,
                paint: Paint { tone, pattern },
                apart: false,
            }));
        }
        marks.append(&mut waits);
        let share = f64::from(strip.share);
        if strip.share > 0 {
            let line = vec![[self.window.from, share], [self.window.to, share]];
            marks.push(Mark::line(
                line,
                Tone::Ink,
                Stroke::Dashed,
                &format!("share of {}", strip.share),
            ));
        }
        (marks, tops.into_iter().fold(share, f64::max))
    }

    fn describe(&mut self, panel: usize, job: usize, areas: &[[f64; 4]]) {
        let (record, summary) = (&self.pool.jobs[job], &self.pool.jobs[job].run.summary);
        let lost = summary.ledger.lost.total().seconds() / f64::from(summary.threads);
        for &area in areas.iter().take(MOST_SPOTS.saturating_sub(self.spots.len())) {
            let lines = [
                format!("{}: {} workers", record.name, number(area[3] - area[2])),
                format!("From {} to {}", duration(area[0]), duration(area[1])),
                format!("It arrived at {}", duration(record.arrived.seconds())),
                format!(
                    "Work that it lost in all: {}",
                    if lost > 0.0 { worker_time(lost) } else { "none".into() }
                ),
            ];
            self.spots.push(Spot::over(panel, area, lines.join("\n")));
        }
    }
}

pub(super) fn figure(run: &Run, pool: &PoolRun, holders: &Holders, window: Window) -> Figure {
    let mut drawing = Drawing { run, pool, holders, window, spots: Vec::new() };
    let strips = strips(pool);
    let drawn: Vec<_> =
        strips.iter().enumerate().map(|(panel, it)| drawing.strip(panel, it)).collect();
    let workers: f64 = drawn.iter().map(|(_, most)| most.max(1.0)).sum();
    let panels = strips.iter().zip(drawn).map(|(strip, (marks, most))| Panel {
        y: Axis::up_to(&strip.title, Unit::Count, most.max(1.0)),
        height: (240.0 * most / workers).max(72.0),
        marks,
    });
    let keys = pool.jobs.iter().enumerate().filter(|_| pool.jobs.len() <= MOST_KEYS);
    let mut legend: Vec<_> =
        keys.map(|(job, it)| Key::area(&it.name, Paint::solid(Tone::series(job)))).collect();
    legend.push(Key::area("Held, with nothing to run", Paint::faint(Tone::Muted)));
    if run.summary.ledger.lost.total().0 > 0 {
        legend.push(Key::area("Work lost", Paint { tone: Tone::Muted, pattern: Pattern::Crossed }));
    }
    let has_shares = strips.iter().any(|strip| strip.share > 0);
    Figure {
        title: "Who holds the pool's workers".into(),
        finding: finding(pool),
        note: if has_shares { "Workers above a group's dashed line are borrowed." } else { "" }
            .into(),
        legend,
        x: window.axis(),
        panels: panels.collect(),
        spots: drawing.spots,
        handles: arrivals(pool),
        table: table(pool, window),
        ..Figure::default()
    }
}

/// Of the grips at one moment the last lies on top, but it is the first whose label has room.
fn arrivals(pool: &PoolRun) -> Vec<Handle> {
    let jobs = &pool.jobs[..pool.jobs.len().min(MOST_HANDLES)];
    let handle = |(job, record): (usize, &JobRun)| {
        let top = jobs.iter().rposition(|other| other.arrived == record.arrived).unwrap_or(job);
        let label = match top == job {
            true => record.name.clone(),
            false => format!("{}, over {}", jobs[top].name, record.name),
        };
        let (path, at) = (format!("jobs[{job}].at"), record.arrived.seconds());
        Handle { path, at, label, tone: Tone::series(top) }
    };
    jobs.iter().enumerate().map(handle).collect()
}

fn finding(pool: &PoolRun) -> String {
    let taken = |job: &JobRun| {
        let lives = job.run.workers.iter();
        lives.filter(|life| matches!(life.departure, Departure::Reclaimed(_))).count() as u64
    };
    let victims: Vec<_> = pool.jobs.iter().filter(|job| taken(job) > 0).collect();
    let from = match victims.as_slice() {
        [] => return "No worker is reclaimed from any job.".into(),
        few @ ([_] | [_, _] | [_, _, _]) => {
            wording::list(&few.iter().map(|job| quoted(&job.name)).collect::<Vec<_>>())
        }
        many => plural(many.len() as u64, "job"),
    };
    let workers = plural(victims.iter().map(|job| taken(job)).sum(), "worker");
    format!("The share policy takes {workers} from {from}.")
}

/// A row for each stay of each job in each of the pool's workers.
fn table(pool: &PoolRun, window: Window) -> Table {
    let mut table = Table::new(&[
        ("worker", Unit::Count),
        ("machine", Unit::Count),
        ("job", Unit::Number),
        ("group", Unit::Number),
        ("from", Unit::Seconds),
        ("to", Unit::Seconds),
        ("ending", Unit::Number),
    ]);
    let stays = pool
        .jobs
        .iter()
        .flat_map(|job| job.run.workers.iter().zip(&job.seats).map(move |it| (job, it)));
    let shown = stays.filter(|(job, (life, _))| {
        window.shows(job.arrived + life.granted, job.arrived + life.left)
    });
    table.rows.extend(shown.take(window.rows).map(|(job, (life, &seat))| {
        let ending = match life.departure {
            Departure::JobEnded => "job-ended",
            Departure::Released => "handed-back",
            Departure::Reclaimed(_) => "reclaimed",
            Departure::Provider => "provider",
            _ => "killed",
        };
        vec![
            f64::from(seat).into(),
            f64::from(life.machine).into(),
            job.name.as_str().into(),
            job.group.map_or("", |group| &pool.groups[group].name).into(),
            (job.arrived + life.granted).seconds().into(),
            (job.arrived + life.left).seconds().into(),
            ending.into(),
        ]
    }));
    table
}
