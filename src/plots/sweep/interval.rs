//! A continuous job's total cost against the interval between its recovery points.

use super::{
    Basis, Plan, Point, Results, Sample, Subject,
    curve::{self, Curve, Spread},
    reclaim::Reclaim,
};
use crate::{
    error::Error,
    figure::{Axis, Brief, Figure, Listing, Mark, Panel, Tone, Unit},
    order,
    scenario::{Change, Policy, set},
    trial::{Measure, Status},
    units::Time,
    wording::{capitalized, duration},
};

const SECONDS: [u64; 16] =
    [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 86_400];
const MOST_RECOVERY_POINTS: u64 = 2000;
/// What one reclaim replays depends on where in an interval it falls, so each interval is run
/// with the reclaims at this many places in it. They are the series after [`AS_WRITTEN`].
const PHASES: u64 = 4;
const AS_WRITTEN: usize = 0;

/// A part of the cost: its column, its line, and the thread-seconds of it in a run.
type Part = (&'static str, Curve, fn(&Measure) -> f64);

const PARTS: [Part; 3] = [
    ("overhead", Curve::dashed(Tone::Overhead, "pauses and restarts"), |run| run.overhead),
    ("replayed", Curve::dashed(Tone::Redone, "replay"), |run| run.lost.iter().sum()),
    ("total", Curve { label: "total", ..Curve::solid(Tone::Primary) }, |run| {
        run.overhead + run.lost.iter().sum::<f64>()
    }),
];
const TOTAL: usize = 2;

struct Intervals {
    x: Axis,
    /// 0 where there is no reclaim to move.
    phases: u64,
    tried: Option<Reclaim>,
}

pub(in crate::plots) fn plan(basis: &Basis) -> Result<Plan, Error> {
    let (scenario, job, until) = (basis.scenario, &basis.scenario.job, basis.run.summary.end);
    let is_sensible = |interval: &Time| {
        interval.0 * 2 >= job.recovery_cost.unwrap_or_default().0 * 3
            && (3..=MOST_RECOVERY_POINTS).contains(&(until.0 / interval.0))
    };
    let round = SECONDS.into_iter().map(Time::from_whole_seconds).filter(is_sensible);
    let mut intervals = Vec::from_iter(order::set_of(round.chain(job.recovery_interval)));
    if intervals.is_empty() {
        intervals.push(until);
    }
    let is_reclaim = |(_, change): &(_, &Change)| change.reclaim.is_some() && change.at < until;
    let reclaims: Vec<_> = scenario.changes.iter().enumerate().filter(is_reclaim).collect();
    let tried = (reclaims.is_empty() && !scenario.has_chance()).then(|| Reclaim::tried(basis));
    let phases = if tried.is_some() || !reclaims.is_empty() { PHASES } else { 0 };
    let mut points = Vec::new();
    for series in 0..=phases {
        for (step, &interval) in intervals.iter().enumerate() {
            // Each reclaim moves to the same phase of the interval in which it falls.
            let moved = |at: Time| {
                let turn = (at.0 / interval.0).min((until.0 / interval.0).saturating_sub(2));
                Time(turn * interval.0 + interval.0 * (2 * series - 1) / (2 * PHASES))
            };
            let mut patches = vec![set("job.recovery_interval", interval)];
            if series > 0 {
                patches.extend(
                    tried.iter().flat_map(|it| it.patches(Policy::Immediate, moved(it.first.at))),
                );
                patches.extend(
                    reclaims
                        .iter()
                        .map(|(place, it)| set(format!("changes[{place}].at"), moved(it.at))),
                );
            }
            let (series, x) = (series as usize, interval.seconds());
            points.push(Point { series, x, coarse: step % 4 == 0, patches });
        }
    }
    let ends = [intervals[0].seconds() / 1.15, intervals[intervals.len() - 1].seconds() * 1.15];
    let x = Axis::logarithmic("Interval between recovery points", Unit::Seconds, ends);
    Ok(Plan::new(points, Intervals { x, phases, tried }))
}

impl Intervals {
    /// Worker-seconds of one of the [`PARTS`], averaged over the interval's phases. None until all
    /// are measured, and where the job as written does not catch up.
    fn cost(&self, results: &Results, written: &Sample, part: usize) -> Option<Spread> {
        let is_phase =
            |it: &&Sample| it.x == written.x && (it.series != AS_WRITTEN) == (self.phases > 0);
        let phases: Vec<_> = results.samples.iter().filter(is_phase).collect();
        let seeds = phases.iter().map(|sample| sample.runs.len()).min()?;
        written.own.elapsed.filter(|_| phases.len() as u64 >= self.phases)?;
        let cost = |run: &Measure| run.per_worker(PARTS[part].2(run));
        let sum = |seed: usize| phases.iter().map(|it| cost(&it.runs[seed])).sum::<f64>();
        Some(Spread::of((0..seeds).map(|seed| Some(sum(seed) / phases.len() as f64))))
    }

    fn note(&self, results: &Results) -> String {
        let tried = self.tried.iter().map(|it| {
            let workers = it.workers(results.dialect);
            format!("This scenario has no reclaim, so this tries taking {workers} at once. ")
        });
        let averaged =
            format!("Costs are averaged over {PHASES} moments of the reclaim within an interval.");
        tried.chain((self.phases > 0).then_some(averaged)).collect()
    }
}

/// `best` and `now` are intervals with their total costs.
fn finding(
    results: &Results,
    line: &[Sample],
    best: Option<[f64; 2]>,
    now: Option<[f64; 2]>,
) -> String {
    if !line.is_empty() && line.iter().all(|sample| sample.own.elapsed.is_none()) {
        let is_late = line.iter().any(|sample| sample.own.status == Status::Late);
        let status = if is_late { Status::Late } else { Status::Stalled };
        return format!("At every interval tried, the job {}.", status.fate(results.scenario));
    }
    let (Some([interval, least]), worker) = (best, results.dialect.worker) else {
        return String::new();
    };
    let against = match now {
        Some(_) if now == best => ", and is what the job has".into(),
        Some([now, total]) => format!(", against {} at {}", worker.time(total), duration(now)),
        None => String::new(),
    };
    let (interval, least) = (duration(interval), worker.time(least));
    format!("A recovery point every {interval} costs least, {least} in all{against}.")
}

impl Subject for Intervals {
    fn figure(&self, results: &Results) -> Figure {
        let Results { scenario, dialect, .. } = *results;
        let line = results.series(AS_WRITTEN);
        let cost = |sample: &Sample, part| self.cost(results, sample, part)?.own;
        let totals: Vec<_> = line.iter().filter_map(|it| Some([it.x, cost(it, TOTAL)?])).collect();
        let best = totals.iter().copied().rev().min_by(|a, b| a[1].total_cmp(&b[1]));
        let current = scenario.job.recovery_interval.map(Time::seconds);
        let now = totals.iter().copied().find(|total| Some(total[0]) == current);
        // The arms of the U may leave the panel, so that its floor can be read.
        let highest = curve::most(totals.iter().map(|total| total[1]));
        let cap = best.map(|best| best[1] * 5.0).filter(|&cap| cap > 0.0).unwrap_or(highest);
        let most = curve::most([Some(highest.min(cap)), now.map(|now| now[1])]);
        let y = Axis::up_to(results.work_title("Pauses and replay"), Unit::WorkerSeconds, most);

        let (mut marks, mut list) =
            (results.unfinished(&line, &self.x, ""), Listing::of(&line, dialect));
        results.add_outcomes(list.add("interval", Unit::Seconds, |it| it.x));
        for (part, (name, curve, _)) in PARTS.into_iter().enumerate() {
            marks.extend(
                curve.marks(
                    line.iter().filter_map(|it| Some((it.x, self.cost(results, it, part)?))),
                ),
            );
            let threads = scenario.cluster.threads;
            list.add_thread_time(name, threads, |it| Some(cost(it, part)? * f64::from(threads)));
        }
        let ring = |best: [f64; 2]| {
            Mark::ring(best, Tone::Primary, format!("best: {}", duration(best[0])))
        };
        marks.extend(best.filter(|_| best != now).map(ring));
        marks.extend(now.map(|now| Mark::point(now, Tone::Primary, "now")));
        let spot = |sample: &Sample| {
            let say = |part: usize| {
                let time = dialect.worker.time(cost(sample, part)?);
                Some(format!("{}: {time}", capitalized(PARTS[part].0)))
            };
            let lines: Vec<_> = (0..PARTS.len()).filter_map(say).collect();
            results.spot(
                sample,
                y.place(cost(sample, TOTAL)),
                format!("Every {}", duration(sample.x)),
                &lines,
            )
        };
        let figure = Figure {
            title: "Pauses and replay against recovery-point interval".into(),
            finding: finding(results, &line, best, now),
            note: self.note(results),
            x: self.x.clone(),
            spots: line.iter().map(spot).collect(),
            panels: vec![Panel { y, height: 240.0, marks }],
            table: list.table,
            ..Figure::default()
        };
        Figure { brief: Some(Brief::of(&figure, "")), ..figure }
    }
}
