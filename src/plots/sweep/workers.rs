//! Elapsed time and cost against the number of workers.

mod finding;
mod odds_search;

use finding::knee;
use odds_search::{MOST_SEEDS, Search};

use super::{
    Basis, Plan, Point, Results, Sample, Subject,
    curve::{self, Curve},
    results::Doubt,
};
use crate::{
    error::Error,
    figure::{Axis, Brief, Figure, Key, Listing, Mark, Meeting, Panel, Spot, Stroke, Tone, Unit},
    order,
    run::Outcome,
    scenario::{Engine, Manager, Patch, Scenario, unset},
    trial::{Likely, Measure, Runner, WorkerCounts, odds},
    wording::{duration, plural},
};

const AS_WRITTEN: usize = 0;
const ALTERNATIVE: usize = 1;

/// Another way to use the same workers, shown beside the scenario's own.
struct Alternative {
    patches: Vec<Patch>,
    column: &'static str,
    /// By series: its value in that column, and its line's label.
    ways: [(&'static str, &'static str); 2],
}

impl Alternative {
    fn of(scenario: &Scenario) -> Option<Self> {
        if scenario.cluster.autoscale.is_some() {
            let ways = [("autoscaling", "autoscaling up to the cap"), ("fixed", "fixed fleet")];
            return Some(Self { patches: vec![unset("cluster.autoscale")], column: "fleet", ways });
        }
        let operators = scenario.job.operators.iter().enumerate();
        let free = |(place, _)| {
            ["width", "width_changes"].map(|field| unset(format!("job.operators[{place}].{field}")))
        };
        let patches: Vec<_> = operators.filter(|it| it.1.width.is_some()).flat_map(free).collect();
        let ways = [("declared", "widths as declared"), ("all-threads", "as wide as the cluster")];
        (!patches.is_empty()).then_some(Self { patches, column: "widths", ways })
    }
}

struct Workers {
    counts: WorkerCounts,
    now: Measure,
    alternative: Option<Alternative>,
    deadline: Option<f64>,
    /// For the fewest workers that meet it, where the job has chance in it.
    search: Option<Search>,
    /// The job's own work in thread-seconds, and its longest chain. Known for a finished job.
    bounds: Option<(f64, f64)>,
}

pub(in crate::plots) fn plan(basis: &Basis) -> Result<Plan, Error> {
    let Basis { runner, scenario, run, options, .. } = *basis;
    let (counts, alternative) = (WorkerCounts::of(scenario, run), Alternative::of(scenario));
    let (all, search) = match options.deadline {
        Some(deadline) if scenario.has_chance() => {
            let seeds = odds::affordable_seeds(basis.scenario, run, MOST_SEEDS);
            (counts.all(), Some(Search::new(deadline, seeds, counts.far)))
        }
        Some(deadline) => (counts.for_deadline(runner, deadline), None),
        None => (counts.all(), None),
    };
    let is_coarse = |count: u32| {
        (0..4).any(|halvings| count == counts.most >> halvings)
            || counts.is_light && [counts.current, counts.far].contains(&count)
    };
    let ways = [Some(&[][..]), alternative.as_ref().map(|other| &other.patches[..])];
    let mut points = Vec::new();
    for (series, patches) in ways.into_iter().flatten().enumerate() {
        points.extend(all.iter().map(|&count| Point {
            series,
            x: count.into(),
            coarse: series == AS_WRITTEN && is_coarse(count),
            patches: [&[WorkerCounts::patch(count)], patches].concat(),
        }));
    }
    let ends =
        scenario.job.engine != Engine::Continuous && run.summary.outcome == Outcome::Finished;
    let work = run.rounds.iter().map(|round| round.work.seconds()).sum();
    let bounds = ends.then(|| (work, run.longest_chain().seconds()));
    let (now, deadline) = (Measure::priced(scenario, run), options.deadline);
    Ok(Plan::new(points, Workers { counts, now, alternative, deadline, search, bounds }))
}

impl Workers {
    fn meeting(&self, line: &[Sample]) -> Option<Meeting> {
        let deadline = self.deadline?;
        let found = match &self.search {
            Some(search) => search.answer().map(|tally| (tally.workers, tally.chance())),
            None => line.iter().find(|it| it.own.meets(deadline)).map(|it| (it.x as u32, 1.0)),
        };
        let (workers, chance) = found.unzip();
        Some(Meeting { workers, chance })
    }

    /// Until then, there is no telling where more workers stop paying.
    fn has_looked_far(&self, line: &[Sample]) -> bool {
        line.last().is_some_and(|last| last.x >= self.counts.far.into())
    }

    fn axis(&self, results: &Results) -> Axis {
        let cluster = &results.scenario.cluster;
        let what = results.dialect.heading(match cluster.autoscale {
            Some(_) => "cap on {worker}s",
            None if results.is_continuous() => "{worker}s at the start",
            None => "{worker}s",
        });
        let title = format!("{what}, of {} each", results.dialect.thread.count(cluster.threads));
        Axis::linear(title, Unit::Count, 0.0, f64::from(self.counts.most) * 1.01)
    }

    /// Leaves out the count that lies far past the axis.
    fn on_axis<'a>(&self, samples: &[Sample<'a>]) -> Vec<Sample<'a>> {
        samples.iter().copied().filter(|it| it.x <= self.counts.most.into()).collect()
    }

    fn curves(&self, results: &Results, value: fn(&Measure) -> Option<f64>) -> Vec<Mark> {
        let line = |series| self.on_axis(&results.series(series));
        let curve = |series| Curve::solid(Tone::series(series)).through(&line(series), value);
        [ALTERNATIVE, AS_WRITTEN].into_iter().flat_map(curve).collect()
    }

    fn time_panel(&self, results: &Results, x: &Axis, legend: &mut Vec<Key>) -> Panel {
        let (scenario, current) = (results.scenario, f64::from(self.counts.current));
        let whole = results.series(AS_WRITTEN);
        let knee = knee(&whole).filter(|_| self.has_looked_far(&whole)).map(|it| it.x);
        let line = self.on_axis(&whole);
        let mut marks = results.unfinished(&line, x, "");
        let past_knee = |knee| Mark::region(knee, x.to, Tone::Muted, "little more to gain");
        marks.extend(knee.filter(|&knee| knee < f64::from(self.counts.most)).map(past_knee));
        marks.extend(self.bound_marks(results, x));
        let doubt = Doubt::around(&line, |it, time| Likely::of(scenario, it.x as u32, time));
        legend.extend(doubt.key());
        marks.extend(doubt.bands());
        marks.extend(self.curves(results, |run| run.elapsed));
        let real = real_runs(scenario);
        let failed = scenario.provenance().is_some_and(|log| log.failure.is_some());
        let word = if failed { "failed at" } else { "recorded:" };
        let ring =
            |&it: &[f64; 2]| Mark::ring(it, Tone::Ink, format!("{word} {}", duration(it[1])));
        marks.extend(real.iter().map(ring));
        marks.push(curve::current_time(current, self.now.elapsed));
        let escape = escape(scenario, &line).filter(|it| it[0] != current);
        marks.extend(escape.map(|point| Mark::ring(point, Tone::Muted, "ends before the reclaim")));
        if let Some((deadline, meeting)) = self.deadline.zip(self.meeting(&whole)) {
            marks.push(curve::deadline(x, deadline));
            marks.extend(meeting.workers.map(|count| {
                Mark::ring(
                    [count.into(), deadline],
                    Tone::Good,
                    results.dialect.worker.count(count),
                )
            }));
        }
        // A handful of workers would flatten the rest of the curve, so they may leave the panel.
        let fewest_shown = knee.unwrap_or(x.to).min(current) / 3.0;
        let shown = self.on_axis(results.samples).into_iter().filter(|it| it.x >= fewest_shown);
        let cap = self.now.elapsed.filter(|&now| now > 0.0).map_or(f64::MAX, |now| now * 2.5);
        let tallest = curve::most(shown.map(|it| it.times().top())).min(cap);
        let marked = curve::most([self.now.elapsed, self.deadline, Some(tallest)]);
        let y = results.time_axis(real.iter().map(|it| it[1]).fold(marked, f64::max));
        Panel { y, height: 230.0, marks }
    }

    /// The floor and the ideal line.
    fn bound_marks(&self, results: &Results, x: &Axis) -> Vec<Mark> {
        let Some((work, chain)) = self.bounds else { return Vec::new() };
        let most = f64::from(self.counts.most);
        let counts = (1..=64).map(|step| most * f64::from(step * step) / 4096.0);
        let points =
            counts.filter(|&it| it >= 1.0).map(|it| [it, ideal(results.scenario, work, it)]);
        // Where piece counts follow the cluster, this run's chain is no floor for the others.
        let is_floor = self
            .on_axis(results.samples)
            .iter()
            .all(|it| it.own.elapsed.is_none_or(|time| time >= chain));
        let label = format!("longest chain, {}", duration(chain));
        let floor = is_floor.then(|| Mark::level(x, chain, Tone::Muted, Stroke::Dotted, label));
        floor
            .into_iter()
            .chain([Mark::line(points, Tone::Muted, Stroke::Dashed, "ideal")])
            .collect()
    }

    fn lesser_panel(
        &self,
        results: &Results,
        (title, unit): (String, Unit),
        value: fn(&Measure) -> Option<f64>,
    ) -> Panel {
        let mut marks = self.curves(results, value);
        marks.push(curve::current(self.counts.current.into(), value(&self.now), ""));
        let values = self.on_axis(results.samples).into_iter().map(|sample| value(sample.own));
        let y = Axis::up_to(title, unit, curve::most(values.chain([value(&self.now)])));
        Panel { y, height: 84.0, marks }
    }

    fn spot(&self, results: &Results, sample: &Sample, y: &Axis) -> Spot {
        let way = self.alternative.as_ref().map(|it| format!(", {}", it.ways[sample.series].1));
        let heading = results.dialect.worker.count(sample.x as u64) + &way.unwrap_or_default();
        let Measure { elapsed, behind, width, .. } = *sample.own;
        let mut lines =
            Vec::from_iter(behind.map(|it| format!("Behind for {} in all", duration(it))));
        lines.extend(width.map(|it| format!("Ends {} wide", plural(it.into(), "subtask"))));
        results.spot(sample, y.place(elapsed), heading, &lines)
    }
}

impl Subject for Workers {
    fn advance(&mut self, runner: &Runner) -> bool {
        self.search.as_mut().is_some_and(|search| search.advance(runner))
    }

    fn figure(&self, results: &Results) -> Figure {
        let Results { dialect, samples, .. } = *results;
        let (x, line) = (self.axis(results), results.series(AS_WRITTEN));
        let ways = self.alternative.iter().flat_map(|other| other.ways).enumerate();
        let mut legend: Vec<_> =
            ways.map(|(at, way)| Key::series(dialect.heading(way.1), at)).collect();
        let mut panels = vec![self.time_panel(results, &x, &mut legend)];
        let mut list = Listing::of(samples, dialect);
        list.add("workers", Unit::Count, |it| it.x).headed("{worker}s");
        results.add_outcomes(&mut list);
        if let Some(other) = &self.alternative {
            list.add(other.column, Unit::Number, |it| other.ways[it.series].0);
        }
        if results.is_continuous() {
            let behind = ("Time spent behind".into(), Unit::Seconds);
            panels.push(self.lesser_panel(results, behind, Measure::time_spent));
            let width = ("Width at the end, in subtasks".into(), Unit::Count);
            panels.push(self.lesser_panel(results, width, |run| run.width.map(f64::from)));
            list.add("behind", Unit::Seconds, |it| it.own.behind);
            list.add("last_width", Unit::Count, |it| it.own.width);
        }
        panels.push(self.lesser_panel(results, results.cost_axis(), finding::paid));
        let (standing, note) = match (self.deadline, &self.search) {
            (_, Some(search)) => finding::likely_deadline(results, search),
            (Some(deadline), None) => (finding::deadline(results, &line, deadline), String::new()),
            (None, None) => (finding::standing(results, &self.now, &line), String::new()),
        };
        let returns = || finding::returns(dialect, &line, self.counts.most);
        let mut figure = Figure {
            title: format!("{} against {} count", results.time_title(), dialect.worker),
            finding: self.has_looked_far(&line).then(returns).unwrap_or_default(),
            note,
            deadline: self.meeting(&line),
            spots: samples.iter().map(|it| self.spot(results, it, &panels[0].y)).collect(),
            x,
            legend,
            panels,
            table: list.table,
            ..Figure::default()
        };
        figure.preface(&standing);
        if results.scenario.manager() == Manager::Local {
            figure.preface(
                "It ran in local mode, so a second executor means moving it to a cluster.",
            );
        }
        let mut brief = Brief::of(&figure);
        if results.is_continuous() {
            brief.heights = Brief::shared(64.0);
        }
        Figure { brief: Some(brief), ..figure }
    }
}

/// Where the curve drops because the job now ends before its first reclaim.
fn escape(scenario: &Scenario, line: &[Sample]) -> Option<[f64; 2]> {
    const SUDDEN: f64 = 1.2;
    let reclaims = scenario.changes.iter().filter(|change| change.reclaim.is_some());
    let at = reclaims.map(|change| change.at).min()?.seconds();
    let drop = |pair: &[Sample]| {
        let (before, after) = (pair[0].own.elapsed?, pair[1].own.elapsed?);
        let is_sudden = before * pair[0].x > after * pair[1].x * SUDDEN;
        (before > at && after <= at && is_sudden).then_some([pair[1].x, after])
    };
    line.windows(2).find_map(drop).filter(|_| scenario.job.engine != Engine::Continuous)
}

/// The recorded run, and those with the same data that the scenario has learned from.
fn real_runs(scenario: &Scenario) -> Vec<[f64; 2]> {
    let own = scenario.recorded.as_ref().map(|run| (run.workers, run.elapsed));
    let others = scenario.provenance().into_iter().flat_map(|log| &log.evidence.runs);
    let alike = others.filter(|run| (run.scale / scenario.job.scale() - 1.0).abs() < 0.1);
    let all = own.into_iter().chain(alike.map(|run| (run.workers, run.elapsed)));
    all.map(|(workers, time)| [workers.into(), time.seconds()]).collect()
}

/// The time in which `work` would be done if it divided perfectly, granted workers were ready at
/// once and none were taken.
fn ideal(scenario: &Scenario, mut work: f64, mut workers: f64) -> f64 {
    let mut grants: Vec<_> =
        scenario.changes.iter().filter_map(|change| Some((change.at, change.add?))).collect();
    order::sort_by_key(&mut grants, |grant| grant.0.0);
    let (threads, mut now) = (f64::from(scenario.cluster.threads), 0.0);
    for (at, added) in grants {
        let done = (at.seconds() - now) * workers * threads;
        if done >= work {
            break;
        }
        (work, now, workers) = (work - done, at.seconds(), workers + f64::from(added));
    }
    now + work / (workers * threads)
}
