//! A continuous job's expected loss against the interval between its recovery points.

use super::{Basis, Plan, Point, Results, Sample, Subject, curve};
use crate::{
    dialect,
    error::Error,
    figure::{Axis, Brief, Figure, Listing, Mark, Panel, Stroke, Tone, Unit},
    order,
    scenario::set,
    trial::stream::Insurance,
    units::Time,
    wording::{capitalized, duration},
};

const SECONDS: [u64; 21] = [
    1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 900, 1200, 1800, 3600, 7200, 21_600,
];
/// The intervals tried reach this many times the best one, either way.
const REACH: f64 = 30.0;
/// Past this many in a run, a short interval takes long to simulate and is left out.
const MOST_RECOVERY_POINTS: f64 = 20_000.0;

/// A part of the cost: its column, its line, and the threads that it takes on average.
type Part = (&'static str, (Tone, Stroke, &'static str), fn(&Insurance, f64) -> f64);

const PARTS: [Part; 3] = [
    ("overhead", (Tone::Overhead, Stroke::Dashed, "pauses and restarts"), Insurance::overhead),
    ("replayed", (Tone::Redone, Stroke::Dashed, "replay"), Insurance::replay),
    ("total", (Tone::Primary, Stroke::Solid, "total"), |it, at| it.overhead(at) + it.replay(at)),
];
const TOTAL: usize = 2;

/// The costs are reckoned. The runs say only what becomes of the job as it is written.
struct Intervals {
    x: Axis,
    insurance: Insurance,
    /// In seconds, rising.
    all: Vec<f64>,
}

pub(in crate::plots) fn plan(Basis { scenario, .. }: &Basis) -> Result<Plan, Error> {
    let (insurance, until) = (Insurance::of(scenario), scenario.job.until.unwrap_or_default());
    let best = insurance.best();
    let least = (best / REACH).max((until.seconds() / MOST_RECOVERY_POINTS).min(best / 4.0));
    let sensible = least.max(insurance.shortest())..=(best * REACH).max(600.0);
    let round = SECONDS.into_iter().filter(|&it| sensible.contains(&(it as f64)));
    let round = round.map(Time::from_whole_seconds).chain([Time::from_seconds(best)]);
    let all = order::set_of(round.chain(scenario.job.recovery_interval));
    let all = Vec::from_iter(all.into_iter().map(Time::seconds));
    let point = |(step, &x): (usize, &f64)| Point {
        series: 0,
        x,
        coarse: step % 4 == 0,
        patches: vec![set("job.recovery_interval", x)],
    };
    let ends = [all[0] / 1.15, all[all.len() - 1] * 1.15];
    let x = Axis::logarithmic(
        dialect::Dialect::of(scenario).fill("Interval between {recovery point}s"),
        Unit::Seconds,
        ends,
    );
    Ok(Plan::new(all.iter().enumerate().map(point).collect(), Intervals { x, insurance, all }))
}

impl Intervals {
    /// Worker-seconds of one of the [`PARTS`], for as long as the job is followed.
    fn cost(&self, results: &Results, interval: f64, part: usize) -> f64 {
        let (job, cluster) = (&results.scenario.job, &results.scenario.cluster);
        let threads = PARTS[part].2(&self.insurance, interval);
        threads * job.until.unwrap_or_default().seconds() / f64::from(cluster.threads)
    }

    fn keeps_up(&self, results: &Results, interval: f64) -> bool {
        self.insurance.keeps_up(interval) || !results.scenario.job.is_measured()
    }

    fn finding(&self, results: &Results, now: Option<f64>) -> String {
        let (best, worker) = (self.insurance.best(), results.dialect.worker);
        let total = |interval| worker.time(self.cost(results, interval, TOTAL));
        let against = match now {
            Some(now) if now == best => ", and is what the job has".into(),
            Some(now) => format!(", against {} at {}", total(now), duration(now)),
            None => String::new(),
        };
        let short = match self.keeps_up(results, best) {
            true => String::new(),
            false => format!(" Even so it cannot keep up with its peak input on these {worker}s."),
        };
        let (point, interval, least) =
            (results.dialect.recovery_point, duration(best), total(best));
        format!("A {point} every {interval} costs least, {least} in all{against}.{short}")
    }
}

impl Subject for Intervals {
    fn shows_seeds(&self) -> bool {
        false
    }

    fn figure(&self, results: &Results) -> Figure {
        let Results { scenario, dialect, samples, .. } = *results;
        let at = |interval: f64, part| [interval, self.cost(results, interval, part)];
        let (best, now) =
            (self.insurance.best(), scenario.job.recovery_interval.map(Time::seconds));
        // The arms of the U may leave the panel, so that its floor can be read.
        let highest = curve::most(self.all.iter().map(|&it| at(it, TOTAL)[1]));
        let is_a_u = best > self.insurance.shortest();
        let cap = if is_a_u { highest.min(at(best, TOTAL)[1] * 4.0) } else { highest };
        let most = curve::most([Some(cap), now.map(|now| at(now, TOTAL)[1])]);
        let y = Axis::up_to(results.work_title("Expected loss"), Unit::WorkerSeconds, most);

        let keeping_up = self.all.iter().map(|&it| (it, self.keeps_up(results, it)));
        let behind = curve::stretches(keeping_up, &self.x).into_iter();
        // Where even the best falls behind, the interval is not to blame.
        let behind = behind.filter(|it| !it.2 && self.keeps_up(results, best));
        let mut marks =
            Vec::from_iter(behind.map(|it| Mark::region(it.0, it.1, Tone::Failed, "falls behind")));
        let (mut list, threads) = (Listing::of(samples, dialect), scenario.cluster.threads);
        results.add_outcomes(list.add("interval", Unit::Seconds, |it| it.x));
        for (part, (name, (tone, stroke, label), _)) in PARTS.into_iter().enumerate() {
            marks.push(Mark::line(self.all.iter().map(|&it| at(it, part)), tone, stroke, label));
            list.add_thread_time(name, threads, |it| Some(at(it.x, part)[1] * f64::from(threads)));
        }
        let ring =
            || Mark::ring(at(best, TOTAL), Tone::Primary, format!("best: {}", duration(best)));
        marks.extend((now != Some(best)).then(ring));
        marks.extend(now.map(|now| Mark::point(at(now, TOTAL), Tone::Primary, "now")));

        let spot = |sample: &Sample| {
            let say = |part: usize| {
                let time = dialect.worker.time(at(sample.x, part)[1]);
                format!("{}, on average: {time}", capitalized(PARTS[part].1.2))
            };
            let lines: Vec<_> = (0..PARTS.len()).map(say).collect();
            let heading = format!("Every {}", duration(sample.x));
            results.spot(sample, y.place(Some(at(sample.x, TOTAL)[1])), heading, &lines)
        };
        let figure = Figure {
            title: dialect.fill("Pauses and replay against the interval between {recovery point}s"),
            finding: self.finding(results, now),
            note: dialect::stream::premises(scenario, &self.insurance).join(" "),
            x: self.x.clone(),
            spots: samples.iter().map(spot).collect(),
            panels: vec![Panel { y, height: 240.0, marks }],
            table: list.table,
            ..Figure::default()
        };
        Figure { brief: Some(Brief::of(&figure)), ..figure }
    }
}
