//! What a sweep has measured so far, and what every sweep says of it: spots, columns and regions.

use super::curve::{self, Spread};
use crate::{
    dialect::{Dialect, money},
    figure::{Axis, Key, Listing, Mark, Paint, Spot, Tone, Unit},
    scenario::{Engine, Patch, Scenario},
    trial::{Likely, Measure, Measures, Runner, Status},
    wording::{duration, is_same_duration},
};

const DOUBT: Paint = Paint::faint(Tone::Primary);

/// A point and its runs so far.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    /// Among the plan's points.
    pub place: usize,
    pub series: usize,
    pub x: f64,
    pub patches: &'a [Patch],
    /// The run under the scenario's own seed. Every line, label and sentence is of this one, since
    /// adopting the point gives it.
    pub own: &'a Measure,
    /// That run and those under other seeds, which make only bands.
    pub runs: &'a [Measure],
    /// The first again, with each job of a pool.
    pub all: &'a Measures,
}

impl Sample<'_> {
    pub fn spread(&self, value: fn(&Measure) -> Option<f64>) -> Spread {
        Spread::of(self.runs.iter().map(value))
    }

    pub fn times(&self) -> Spread {
        self.spread(|run| run.elapsed)
    }
}

pub(super) struct Results<'a> {
    pub runner: &'a Runner,
    pub scenario: &'a Scenario,
    pub dialect: Dialect,
    /// In the order of the plan's points.
    pub samples: &'a [Sample<'a>],
    /// Whether every point has its first run.
    pub is_complete: bool,
    /// Whether points are also run under seeds beside the scenario's own.
    pub has_bands: bool,
}

impl<'a> Results<'a> {
    pub fn series(&self, series: usize) -> Vec<Sample<'a>> {
        self.samples.iter().copied().filter(|sample| sample.series == series).collect()
    }

    pub fn is_continuous(&self) -> bool {
        self.scenario.job.engine == Engine::Continuous
    }

    pub fn time_title(&self) -> &'static str {
        if self.is_continuous() { "Time to catch up" } else { "Elapsed time" }
    }

    pub fn time_axis(&self, most: f64) -> Axis {
        Axis::up_to(self.time_title(), Unit::Seconds, most)
    }

    /// The title and unit of an axis of money where the scenario has rates, or else of worker-time.
    pub fn cost_axis(&self) -> (String, Unit) {
        match self.scenario.cluster.has_rates() {
            true => ("Price".into(), Unit::Money),
            false => (self.work_title("Cost"), Unit::WorkerSeconds),
        }
    }

    /// The ticks of an axis of worker-time are bare numbers, so its title gives their unit.
    pub fn work_title(&self, title: &str) -> String {
        format!("{title}, {}", self.dialect.worker.time_unit())
    }

    /// Worker-time, with its price where the scenario gives one.
    pub fn cost_words(&self, worker_seconds: f64, price: Option<f64>) -> String {
        let price = price.map(|price| format!(" (price {})", money(self.scenario, price)));
        self.dialect.worker.time(worker_seconds) + &price.unwrap_or_default()
    }

    /// A spot that adopts the point, with its time and cost under `heading` and then `more`.
    pub fn spot(&self, sample: &Sample, y: f64, heading: String, more: &[String]) -> Spot {
        let (own, mut lines) = (sample.own, vec![heading]);
        match own.elapsed {
            Some(seconds) => lines.extend([
                format!("{}: {}", self.time_title(), duration(seconds)),
                format!("Cost: {}", self.cost_words(own.worker_seconds, own.price)),
            ]),
            None => lines.push(format!("The job {}", own.ending(self.scenario))),
        }
        lines.extend_from_slice(more);
        if sample.runs.len() > 1 {
            let Spread { low, high, .. } = sample.times();
            let [low, high] = [low, high].map(|time| time.map_or("never".into(), duration));
            lines.push(format!("With 8 seeds in 10: {low} to {high}"));
        }
        Spot::point(0, sample.x, y, lines.join("\n")).adopting(sample.patches)
    }

    /// The columns that every sweep has.
    pub fn add_outcomes(&self, list: &mut Listing<Sample>) {
        let cost = |own: &Measure| (own.status != Status::Refused).then_some(own.worker_seconds);
        list.add("outcome", Unit::Number, |it| it.own.outcome());
        list.add("elapsed", Unit::Seconds, |it| it.own.elapsed);
        list.add("worker_seconds", Unit::WorkerSeconds, |it| cost(it.own)).headed("cost");
        if self.scenario.cluster.has_rates() {
            list.add("price", Unit::Money, |it| it.own.price);
        }
        if self.has_bands {
            list.add("elapsed_p10", Unit::Seconds, |it| it.times().low);
            list.add("elapsed_median", Unit::Seconds, |it| it.times().median);
            list.add("elapsed_p90", Unit::Seconds, |it| it.times().high);
        }
    }

    /// Marks where runs did not finish. `whose` begins each label.
    pub fn unfinished(&self, line: &[Sample], x: &Axis, whose: &str) -> Vec<Mark> {
        let statuses = curve::stretches(line.iter().map(|it| (it.x, it.own.status)), x);
        let region = |(from, to, status): (_, _, Status)| {
            let late = (status == Status::Late).then_some("still behind at the end");
            let label = format!("{whose}{}", late.unwrap_or(status.fate(self.scenario)));
            (status != Status::Finished).then(|| Mark::region(from, to, Tone::Failed, label))
        };
        statuses.into_iter().filter_map(region).collect()
    }
}

/// For a scenario from a log: each point's x and its likely range, where that has an upper end.
pub(super) struct Doubt(Vec<Option<[f64; 3]>>);

impl Doubt {
    /// `likely` is given a point and its time.
    pub fn around(line: &[Sample], likely: impl Fn(&Sample, f64) -> Option<Likely>) -> Self {
        let edges = |sample: &Sample| {
            let likely = likely(sample, sample.own.elapsed?)?;
            Some([sample.x, likely.low, likely.high?])
        };
        Self(line.iter().map(edges).collect())
    }

    pub fn highest(&self) -> f64 {
        curve::most(self.0.iter().flatten().map(|edges| edges[2]))
    }

    pub fn key(&self) -> Option<Key> {
        self.0.iter().any(Option::is_some).then(|| Key::area("Likely range of a real run", DOUBT))
    }

    pub fn bands(&self) -> impl Iterator<Item = Mark> {
        let stretches = self.0.split(Option::is_none).filter(|stretch| !stretch.is_empty());
        stretches
            .map(|it| Mark::Band { points: it.iter().flatten().copied().collect(), paint: DOUBT })
    }
}

/// Whether two runs come to the same end, at times that would be told alike.
pub(super) fn end_alike(one: &Measure, other: &Measure) -> bool {
    let [first, second] = [one, other].map(|it| it.elapsed.or(it.would_catch_up).unwrap_or(-1.0));
    one.status == other.status && is_same_duration(first, second)
}
