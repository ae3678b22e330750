//! Who holds how many of a pool's workers when: a panel for each group, with its share marked.

use super::{COLUMN_PIXELS, MOST_SPOTS, Scene, changes, coverage::Coverage, join};
use crate::{
    dialect::Dialect,
    error::quoted,
    figure::{
        Axis, Figure, Handle, Key, Mark, Paint, Panel, Pattern, Spot, Stroke, Table, Tone, Unit,
    },
    order,
    run::{Departure, Fate, JobRun, PoolRun, Stint},
    units::Time,
    wording::{self, duration, number, plural},
};

/// With more groups than this, only those with most jobs have panels of their own.
const MOST_PANELS: usize = 6;
const MOST_HANDLES: usize = 12;

pub(super) struct Holder {
    /// One job's workers over the pool's time, how many of them work, and how many in vain.
    levels: [Coverage; 3],
    /// When the number held changes.
    moments: Vec<f64>,
}

impl Holder {
    fn of(JobRun { run, arrived, .. }: &JobRun) -> Self {
        let held: Vec<_> = run.workers.iter().map(|life| (life.granted, life.left, 1.0)).collect();
        let (mut working, mut lost) = (Vec::new(), Vec::new());
        for it in &run.attempts {
            let share =
                f64::from(it.threads()) / f64::from(run.workers[it.worker as usize].threads);
            let wasted = if it.fate == Fate::Useful { it.rebuilding } else { it.length() };
            working.push((it.start, it.end, share));
            lost.extend((wasted > Time::ZERO).then_some((it.end - wasted, it.end, share)));
        }
        if let Some(flow) = &run.continuous {
            let workers = |stint: &Stint| f64::from(stint.threads) / f64::from(run.summary.threads);
            working.extend(flow.stints.iter().map(|stint| (stint.from, stint.to, workers(stint))));
            // A replay goes on through a restart that takes no time, perhaps on more workers.
            for &(from, to) in &flow.replays {
                let stints = &flow.stints[flow.stints.partition_point(|it| it.to <= from)..];
                let within = stints.iter().take_while(|it| it.from < to);
                lost.extend(within.map(|it| (from.max(it.from), to.min(it.to), workers(it))));
            }
        }
        let moments =
            held.iter().flat_map(|it| [it.0, it.1]).map(|at| (*arrived + at).seconds()).collect();
        let on_pools_clock = |(from, to, workers)| (*arrived + from, *arrived + to, workers);
        let levels = [held, working, lost]
            .map(|it| Coverage::of_amounts(it.into_iter().map(on_pools_clock)));
        Self { levels, moments }
    }
}

/// The jobs that share a panel, and what they are guaranteed.
struct Strip {
    title: String,
    share: u32,
    jobs: Vec<usize>,
}

fn strips(scene: &Scene, pool: &PoolRun) -> Vec<Strip> {
    let (worker, mut members) = (scene.dialect.worker, vec![0.0; pool.groups.len()]);
    pool.jobs.iter().filter_map(|job| job.group).for_each(|group| members[group] += 1.0);
    let is_crowded = pool.groups.len() > MOST_PANELS;
    let groups = (0..members.len())
        .filter(|&it| members[it] > 0.0 || !scene.scenario.is_crowded() && !is_crowded);
    let groups: Vec<_> = groups.collect();
    let most = if groups.len() > MOST_PANELS { MOST_PANELS - 2 } else { MOST_PANELS };
    let shown = order::greatest(groups.iter().copied(), most, |&group| members[group]);
    let strip = |whose: &str, share| Strip {
        title: format!("{worker:#}s{whose}"),
        share,
        jobs: Vec::new(),
    };
    let own = shown.iter().map(|&it| &pool.groups[it]);
    let mut strips: Vec<_> =
        own.map(|it| strip(&format!(" of {}", quoted(&it.name)), it.share)).collect();
    let rest = if shown.len() < groups.len() { " of other jobs" } else { " of jobs in no group" };
    strips.push(strip(if shown.is_empty() { "" } else { rest }, 0));
    let mut jobs: Vec<_> = (0..pool.jobs.len()).collect();
    order::sort_by_key(&mut jobs, |&job| pool.jobs[job].arrived.0);
    for job in jobs {
        let place = shown.iter().position(|&group| Some(group) == pool.jobs[job].group);
        strips[place.unwrap_or(shown.len())].jobs.push(job);
    }
    strips.pop_if(|last| last.jobs.is_empty());
    strips
}

/// Adds a column of workers held, working and working in vain, which stands on `base`.
fn stack(layers: &mut [Vec<[f64; 4]>; 3], edges: &[f64], base: f64, [held, busy, lost]: [f64; 3]) {
    let spans = [(0.0, held), (0.0, busy), ((busy - lost).max(0.0), busy)];
    for (layer, (low, high)) in layers.iter_mut().zip(spans) {
        join(layer, [edges[0], edges[1], base + low, base + high]);
    }
}

struct Drawing<'a> {
    scene: &'a Scene<'a>,
    pool: &'a PoolRun,
    holders: &'a [Holder],
    /// By job.
    tones: Vec<Tone>,
    spots: Vec<Spot>,
}

impl Drawing<'_> {
    /// Even columns, and where there are few, the exact moments of change as well.
    fn edges(&self, strip: &Strip) -> Vec<f64> {
        let window = self.scene.window;
        let moments = strip.jobs.iter().flat_map(|&job| &self.holders[job].moments).copied();
        let mut edges: Vec<_> =
            moments.filter(|&at| window.from < at && at < window.to).take(window.pixels).collect();
        if edges.len() == window.pixels {
            edges.clear();
        }
        edges.extend(window.edges(COLUMN_PIXELS));
        order::sort_by_key(&mut edges, |&at| order::rising(at));
        edges.dedup();
        edges
    }

    /// Its marks, and the most workers that it shows.
    fn strip(&mut self, panel: usize, strip: &Strip) -> (Vec<Mark>, f64) {
        let (all, share) = (self.edges(strip), f64::from(strip.share));
        let (mut marks, mut lines, mut tops) = (Vec::new(), Vec::new(), vec![0.0; all.len()]);
        // Many thin layers would only be speckle, so they are summed: those that work, and in vain.
        let (is_summed, mut sums) =
            (self.pool.jobs.len() > MOST_HANDLES, vec![[0.0; 2]; all.len()]);
        let painted = |layers: [Vec<[f64; 4]>; 3], tone| {
            let paints = [Pattern::Faint, Pattern::Solid, Pattern::Crossed]
                .map(|pattern| Paint { tone, pattern });
            layers.into_iter().zip(paints).map(|(areas, paint)| Mark::bars(areas, paint))
        };
        for &job in &strip.jobs {
            let (record, tone) = (&self.pool.jobs[job], self.tones[job]);
            let [from, to] =
                [Time::ZERO, record.run.summary.end].map(|it| (record.arrived + it).seconds());
            let first = all.partition_point(|&edge| edge <= from).saturating_sub(1);
            let edges = &all
                [first..(all.partition_point(|&edge| edge < to) + 1).clamp(first + 1, all.len())];
            let [held, working, lost] = self.holders[job].levels.each_ref().map(|level| {
                let mut means = Vec::new();
                level.between(edges, |at, time, _| means.push(time / (edges[at + 1] - edges[at])));
                means
            });
            let mut layers = [(); 3].map(|()| Vec::new());
            for (column, pair) in edges.windows(2).enumerate() {
                let (base, busy) = (tops[first + column], working[column].min(held[column]));
                stack(&mut layers, pair, base, [held[column], busy, lost[column]]);
                tops[first + column] += held[column];
                sums[first + column][0] += busy;
                sums[first + column][1] += lost[column];
            }
            self.describe(panel, record, &layers[0]);
            let (waited, low) =
                (self.scene.run.summary.jobs[job].waited.seconds(), share.max(1.0) * 0.1);
            if waited > 0.0 && !is_summed {
                let label = format!("{} waits {}", record.name, duration(waited));
                lines.push(Mark::line(
                    [[from, low], [from + waited, low]],
                    tone,
                    Stroke::Dotted,
                    label,
                ));
            }
            marks.extend(painted(layers, tone).filter(|_| !is_summed));
        }
        if is_summed {
            let mut layers = Default::default();
            for ((pair, &held), [busy, lost]) in all.windows(2).zip(&tops).zip(sums) {
                stack(&mut layers, pair, 0.0, [held, busy, lost]);
            }
            let tones = Vec::from_iter(strip.jobs.iter().map(|&job| self.tones[job]));
            let own = tones.first().filter(|first| tones.iter().all(|tone| tone == *first));
            marks.extend(painted(layers, own.copied().unwrap_or(Tone::Muted)));
        }
        marks.append(&mut lines);
        let (x, label) = (self.scene.window.axis(), format!("share of {share}"));
        marks.extend(
            (share > 0.0).then(|| Mark::level(&x, share, Tone::Ink, Stroke::Dashed, label)),
        );
        (marks, tops.into_iter().fold(share, f64::max))
    }

    fn describe(
        &mut self,
        panel: usize,
        JobRun { name, arrived, run, .. }: &JobRun,
        areas: &[[f64; 4]],
    ) {
        let worker = self.scene.dialect.worker;
        let lost = run.summary.ledger.lost.total().seconds() / f64::from(run.summary.threads);
        let lost = if lost > 0.0 { worker.time(lost) } else { "none".into() };
        for &area in areas.iter().take(MOST_SPOTS.saturating_sub(self.spots.len())) {
            let [from, to, arrived] = [area[0], area[1], arrived.seconds()].map(duration);
            let text = format!(
                "{name}: {} {worker}s\nFrom {from} to {to}\nIt arrived at {arrived}\n\
                 Work that it lost in all: {lost}",
                number(area[3] - area[2])
            );
            self.spots.push(Spot::over(panel, area, text));
        }
    }
}

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let (Scene { run, dialect, .. }, worker) = (*scene, scene.dialect.worker);
    let pool = run.pool.as_ref().expect("the plot's row asks for a pool");
    let holders = scene.views.holders.get_or_init(|| pool.jobs.iter().map(Holder::of).collect());
    let tones = scene.scenario.series_of_jobs().into_iter().map(Tone::series).collect();
    let (mut drawing, strips) =
        (Drawing { scene, pool, holders, tones, spots: Vec::new() }, strips(scene, pool));
    let drawn: Vec<_> =
        strips.iter().enumerate().map(|(panel, it)| drawing.strip(panel, it)).collect();
    let workers: f64 = drawn.iter().map(|(_, most)| most.max(1.0)).sum();
    let panels = strips.iter().zip(drawn).map(|(strip, (marks, most))| Panel {
        y: Axis::up_to(&strip.title, Unit::Count, most.max(1.0)),
        height: (240.0 * most / workers).max(72.0),
        marks,
    });
    let keys = scene.scenario.series().into_iter().enumerate();
    let mut legend: Vec<_> =
        keys.map(|(place, it)| Key::area(it.label(), Paint::solid(Tone::series(place)))).collect();
    legend.push(Key::area("Held, with nothing to run", Paint::faint(Tone::Muted)));
    if run.summary.ledger.lost.total().0 > 0 {
        legend.push(Key::area("Work lost", Paint { tone: Tone::Muted, pattern: Pattern::Crossed }));
    }
    let borrowed = format!("{worker:#}s above a group's dashed line are borrowed.");
    Figure {
        title: format!("Who holds the pool's {worker}s"),
        finding: finding(dialect, pool),
        note: if strips.iter().any(|strip| strip.share > 0) { borrowed } else { String::new() },
        legend,
        panels: panels.collect(),
        spots: drawing.spots,
        handles: [arrivals(pool, &drawing.tones), changes::handles(scene)].concat(),
        table: table(scene, pool),
        ..scene.over_time()
    }
}

/// Of the grips at one moment the last lies on top, but it is the first whose label has room.
fn arrivals(pool: &PoolRun, tones: &[Tone]) -> Vec<Handle> {
    let jobs = if pool.jobs.len() <= MOST_HANDLES { &pool.jobs[..] } else { &[] };
    let handle = |(job, JobRun { name, arrived, .. }): (usize, &JobRun)| {
        let top = jobs.iter().rposition(|other| other.arrived == *arrived).unwrap_or(job);
        let label =
            if top == job { name.clone() } else { format!("{}, over {name}", jobs[top].name) };
        Handle { path: format!("jobs[{job}].at"), at: arrived.seconds(), label, tone: tones[top] }
    };
    jobs.iter().enumerate().map(handle).collect()
}

fn finding(Dialect { worker, .. }: Dialect, pool: &PoolRun) -> String {
    let taken = |job: &JobRun| {
        job.run.workers.iter().filter(|it| matches!(it.departure, Departure::Reclaimed(_))).count()
            as u64
    };
    let victims: Vec<_> =
        pool.jobs.iter().filter(|job| taken(job) > 0).map(|job| quoted(&job.name)).collect();
    let from = match victims.len() as u64 {
        0 => return format!("No {worker} is reclaimed from any job."),
        1..=3 => wording::list(&victims),
        many => plural(many, "job"),
    };
    format!(
        "The share policy takes {} from {from}.",
        worker.count(pool.jobs.iter().map(taken).sum::<u64>())
    )
}

/// A row for each stay of each job in each of the pool's workers.
fn table(scene: &Scene, pool: &PoolRun) -> Table {
    let stays = pool.jobs.iter().flat_map(|job| {
        job.run.workers.iter().zip(&job.seats).map(move |(life, &seat)| (job, life, seat))
    });
    let shown = stays.filter(|(job, life, _)| {
        scene.window.shows(job.arrived + life.granted, job.arrived + life.left)
    });
    let stays: Vec<_> = shown.take(scene.window.rows).collect();
    let mut list = scene.listing(&stays);
    list.add("worker", Unit::Count, |&(.., seat)| seat).headed("{worker}");
    list.add("machine", Unit::Count, |(_, life, _)| life.machine);
    list.add("job", Unit::Number, |(job, ..)| &job.name);
    list.add("group", Unit::Number, |(job, ..)| job.group.map_or("", |it| &pool.groups[it].name));
    list.add("from", Unit::Seconds, |(job, life, _)| job.arrived + life.granted);
    list.add("to", Unit::Seconds, |(job, life, _)| job.arrived + life.left);
    list.add("ending", Unit::Number, |(_, life, _)| match life.departure {
        Departure::JobEnded => "job-ended",
        Departure::Released => "handed-back",
        Departure::Reclaimed(_) => "reclaimed",
        Departure::Provider => "provider",
        _ => "killed",
    });
    list.table
}
