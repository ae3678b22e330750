//! Elapsed time and cost against the number of workers.

mod finding;
mod odds_search;

use finding::{knee, workers};
use odds_search::{MOST_SEEDS, Search};

use super::{
    curve::{self, Curve},
    rows,
    sample::{self, Options, Point, Sample, Subject},
};
use crate::{
    figure::{Axis, Brief, Cell, Figure, Key, Mark, Meeting, Paint, Panel, Stroke, Tone, Unit},
    order,
    run::{Outcome, Run},
    scenario::{Engine, Patch, Scenario, Variations, limits, set, unset},
    trial::{Likely, measure::Measure, odds},
    wording::{duration, plural},
};

const AS_WRITTEN: usize = 0;
const ALTERNATIVE: usize = 1;
/// A light job is run at every count up to this, so that no line slopes through a step.
const MOST_COUNTS_ALL_TRIED: u32 = 64;
const DOUBT: Paint = Paint::faint(Tone::Primary);

/// Another way to use the same workers, shown beside the scenario's own.
struct Alternative {
    patches: Vec<Patch>,
    /// The table's column, and by series its values and the lines' labels.
    column: &'static str,
    values: [&'static str; 2],
    labels: [&'static str; 2],
}

impl Alternative {
    fn of(scenario: &Scenario) -> Option<Self> {
        if scenario.cluster.autoscale.is_some() {
            let (values, labels) =
                (["autoscaling", "fixed"], ["Autoscaling up to the cap", "Fixed fleet"]);
            let patches = vec![unset("cluster.autoscale")];
            return Some(Self { patches, column: "fleet", values, labels });
        }
        let declared = scenario
            .job
            .operators
            .iter()
            .enumerate()
            .filter(|(_, operator)| operator.width.is_some());
        let free = |(place, _)| {
            ["width", "width_changes"].map(|field| unset(format!("job.operators[{place}].{field}")))
        };
        let patches: Vec<_> = declared.flat_map(free).collect();
        let (values, labels) =
            (["declared", "all-threads"], ["Widths as declared", "As wide as the cluster"]);
        (!patches.is_empty()).then_some(Self { patches, column: "widths", values, labels })
    }
}

pub(super) struct Workers {
    current: u32,
    now: Measure,
    /// The end of the axis.
    most: u32,
    /// A count far past the axis, which tells a curve that has levelled off from one step of a
    /// staircase.
    far: u32,
    is_light: bool,
    autoscales: bool,
    alternative: Option<Alternative>,
    deadline: Option<f64>,
    /// The fewest workers that meet it, for a job without chance.
    enough: Option<u32>,
    /// For one with chance.
    search: Option<Search>,
    /// The job's own work in thread-seconds, and its longest chain. Known for a finished job.
    bounds: Option<(f64, f64)>,
}

impl Workers {
    pub fn new(scenario: &Scenario, run: &Run, options: &Options) -> Self {
        let cluster = &scenario.cluster;
        let allowed = (limits::THREADS.most / u64::from(cluster.threads.max(1))) as u32;
        // A cap may lie far above anything that the job asks for.
        let used = run.summary.peak_workers.saturating_mul(2);
        let size =
            cluster.autoscale.as_ref().map_or(cluster.workers, |_| cluster.workers.min(used));
        // A power of two keeps the axis still while the count moves a little.
        let most = (size.next_power_of_two() * 4).max(16).min(allowed);
        let widest = run.rounds.iter().map(|round| round.pieces).max().unwrap_or(0);
        let far = widest.div_ceil(cluster.threads.max(1)).clamp(most * 2, most * 8).min(allowed);
        let finite = scenario.job.engine != Engine::Continuous;
        let work = run.rounds.iter().map(|round| round.work.seconds()).sum();
        let deadline = options.deadline;
        let seeds = || odds::affordable_seeds(run, MOST_SEEDS);
        let search =
            deadline.filter(|_| scenario.has_chance()).map(|it| Search::new(it, seeds(), far));
        let certain = deadline.filter(|_| search.is_none());
        Self {
            current: cluster.workers,
            now: Measure::priced(scenario, run),
            most,
            far,
            is_light: run.is_light(),
            autoscales: cluster.autoscale.is_some(),
            alternative: Alternative::of(scenario),
            deadline,
            search,
            enough: certain.and_then(|deadline| fewest_meeting(scenario, deadline, far)),
            bounds: (finite && run.summary.outcome == Outcome::Finished)
                .then(|| (work, run.longest_chain().seconds())),
        }
    }

    fn meeting(&self, line: &[&Sample], deadline: f64) -> Meeting {
        let found = match &self.search {
            Some(search) => search.answer().map(|tally| (tally.workers, tally.chance())),
            None => finding::meeting(line, deadline).map(|sample| (sample.x() as u32, 1.0)),
        };
        let (workers, chance) = found.unzip();
        Meeting { workers, chance }
    }

    /// Until then, there is no telling where more workers stop paying.
    fn has_looked_far(&self, line: &[&Sample]) -> bool {
        line.last().is_some_and(|last| last.x() >= self.far.into())
    }

    fn axis(&self, scenario: &Scenario) -> Axis {
        let threads = plural(scenario.cluster.threads.into(), "thread");
        let title = match scenario.job.engine {
            _ if self.autoscales => format!("Cap on workers, of {threads} each"),
            Engine::Continuous => format!("Workers at the start, of {threads} each"),
            _ => format!("Workers, of {threads} each"),
        };
        Axis::linear(title, Unit::Count, 0.0, f64::from(self.most) * 1.01)
    }

    /// `line` is the whole of the first series, and `samples` only those on the axis.
    fn time_panel(&self, scenario: &Scenario, line: &[&Sample], samples: &[&Sample]) -> Panel {
        let ends = [0.0, self.axis(scenario).to];
        let knee = knee(line).filter(|_| self.has_looked_far(line)).map(Sample::x);
        let on_axis = &line[..line.partition_point(|sample| sample.x() <= ends[1])];
        let mut marks = curve::unfinished(scenario, on_axis, ends, "");
        let past_knee = |knee| Mark::region(knee, ends[1], Tone::Muted, "little more to gain");
        marks.extend(knee.filter(|&knee| knee < f64::from(self.most)).map(past_knee));
        marks.extend(self.bound_marks(scenario, samples, ends));
        let escape = escape(scenario, on_axis).filter(|it| it[0] != f64::from(self.current));
        marks.extend(doubt(scenario, on_axis));
        marks.extend(curves(samples, |run| run.elapsed));
        let recorded = scenario.recorded.as_ref();
        let recorded = recorded.and_then(|run| Some([run.workers.into(), run.elapsed?.seconds()]));
        let now = self.now.elapsed.map_or("now".into(), |time| format!("now: {}", duration(time)));
        let failed = scenario.provenance().is_some_and(|log| log.failure.is_some());
        let word = if failed { "failed at" } else { "recorded:" };
        let others = other_runs(scenario).filter(|point| point[0] <= ends[1]);
        marks.extend(
            recorded.into_iter().chain(others).map(|point| {
                Mark::ring(point, Tone::Ink, &format!("{word} {}", duration(point[1])))
            }),
        );
        marks.push(self.current_mark(self.now.elapsed, &now));
        marks.extend(escape.map(|point| Mark::ring(point, Tone::Muted, "ends before the reclaim")));
        if let Some(deadline) = self.deadline {
            marks.push(level(ends, deadline, Tone::Good, Stroke::Thin, "deadline"));
            marks.extend(self.meeting(line, deadline).workers.map(|count| {
                Mark::ring([count.into(), deadline], Tone::Good, &plural(count.into(), "worker"))
            }));
        }
        // A handful of workers would flatten the rest of the curve, so they may leave the panel.
        let fewest_shown = knee.unwrap_or(ends[1]).min(self.current.into()) / 3.0;
        let shown = samples.iter().filter(|sample| sample.x() >= fewest_shown);
        let highs = shown.flat_map(|sample| [sample.times().high, sample.elapsed()]);
        let marked = [self.now.elapsed, self.deadline, recorded.map(|point| point[1])];
        let tallest = curve::most(highs)
            .min(self.now.elapsed.filter(|&now| now > 0.0).map_or(f64::MAX, |now| now * 2.5));
        let most =
            curve::most(marked.into_iter().chain(other_runs(scenario).map(|it| Some(it[1]))))
                .max(tallest);
        let y = Axis::up_to(rows::elapsed_title(scenario), Unit::Seconds, most);
        Panel { y, height: 230.0, marks }
    }

    /// The ideal line and the floor.
    fn bound_marks(&self, scenario: &Scenario, samples: &[&Sample], ends: [f64; 2]) -> Vec<Mark> {
        let Some((work, chain)) = self.bounds else { return Vec::new() };
        let counts = (1..=64).map(|step| f64::from(self.most) * f64::from(step * step) / 4096.0);
        let counts = counts.filter(|&count| count >= 1.0);
        let points = counts.map(|count| [count, ideal(scenario, work, count)]).collect();
        let mut marks = vec![Mark::line(points, Tone::Muted, Stroke::Dashed, "ideal")];
        // Where piece counts follow the cluster, this run's chain is no floor for the others.
        let mut times = samples.iter().filter_map(|sample| sample.own().elapsed);
        if times.all(|time| time >= chain) {
            marks.insert(0, level(ends, chain, Tone::Muted, Stroke::Dotted, "longest chain"));
        }
        marks
    }

    fn lesser_panel(
        &self,
        samples: &[&Sample],
        title: &str,
        unit: Unit,
        value: fn(&Measure) -> Option<f64>,
    ) -> Panel {
        let mut marks = curves(samples, value);
        marks.push(self.current_mark(value(&self.now), ""));
        let values = samples.iter().map(|sample| value(sample.own()));
        let most = curve::most(values.chain([value(&self.now)]));
        Panel { y: Axis::up_to(title, unit, most), height: 84.0, marks }
    }

    fn current_mark(&self, y: Option<f64>, label: &str) -> Mark {
        match y {
            Some(y) => Mark::point([self.current.into(), y], Tone::Primary, label),
            None => Mark::rule(self.current.into(), Tone::Ink, Stroke::Thin, label),
        }
    }
}

impl Subject for Workers {
    fn points(&self) -> Vec<Point> {
        let halvings = (0..u32::BITS).map(|halvings| self.most >> halvings);
        let mut coarse: Vec<u32> = halvings.clone().take(4).collect();
        coarse.extend([self.current, self.far].into_iter().filter(|_| self.is_light));
        // Finer among few workers, where the curve bends most.
        let steps = (1..=16).flat_map(|step| [self.most * step / 32, self.most * step / 16]);
        let few = (1..8).map(|step| self.most * step / 64);
        let near = [self.current / 2, self.current * 2];
        let mut counts: Vec<u32> = halvings.chain(steps).chain(few).chain(near).collect();
        counts.retain(|count| (1..=self.most).contains(count));
        counts.extend([self.current, self.far].into_iter().filter(|&count| count > 0));
        if self.is_light {
            counts.extend(1..=self.most.min(MOST_COUNTS_ALL_TRIED));
        }
        let around =
            |enough: u32| (enough - 1..=enough + 2).filter(|it| (1..self.far).contains(it));
        counts.extend(self.enough.into_iter().flat_map(around));
        counts.sort_unstable();
        counts.dedup();
        let variants = std::iter::once(&[][..])
            .chain(self.alternative.as_ref().map(|other| &other.patches[..]));
        let mut points = Vec::new();
        for (series, patches) in variants.enumerate() {
            points.extend(counts.iter().map(|&count| Point {
                series,
                x: count.into(),
                coarse: series == AS_WRITTEN && coarse.contains(&count),
                patches: [&[set("cluster.workers", count)], patches].concat(),
            }));
        }
        points
    }

    fn advance(&mut self, variations: &Variations) -> bool {
        self.search.as_mut().is_some_and(|search| {
            search.advance(variations);
            !search.is_over()
        })
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let line = sample::series(samples, AS_WRITTEN);
        let on_axis: Vec<_> =
            samples.iter().filter(|sample| sample.x() <= self.most.into()).collect();
        let mut panels = vec![self.time_panel(scenario, &line, &on_axis)];
        let mut heights = vec![Brief::HEIGHT];
        if self.now.behind.is_some() {
            panels.push(self.lesser_panel(
                &on_axis,
                "Time spent behind",
                Unit::Seconds,
                Measure::time_spent,
            ));
            heights = Brief::shared(64.0);
        }
        panels.push(match self.now.price {
            Some(_) => self.lesser_panel(&on_axis, "Price", Unit::Money, Measure::finished_price),
            None => self.lesser_panel(&on_axis, "Cost", Unit::WorkerSeconds, Measure::cost),
        });
        let mut columns = Vec::new();
        columns.extend(self.alternative.as_ref().map(|other| (other.column, Unit::Number)));
        if self.now.behind.is_some() {
            columns.extend([("behind", Unit::Seconds), ("last_width", Unit::Count)]);
        }
        let mut table = rows::table(&[("workers", Unit::Count)], &columns);
        let mut spots = Vec::new();
        for sample in samples {
            let way = self.alternative.as_ref().map(|other| other.values[sample.point.series]);
            let mut cells: Vec<Cell> = way.into_iter().map(Into::into).collect();
            let Measure { behind, width, .. } = *sample.own();
            if self.now.behind.is_some() {
                cells.extend([behind.into(), width.map(f64::from).into()]);
            }
            table.rows.push(rows::row(sample, vec![sample.x().into()], cells));
            let heading = workers(sample)
                + &way.map_or(String::new(), |way| format!(", {}", way.replace('-', " ")));
            let mut lines = Vec::new();
            lines.extend(behind.map(|time| format!("Behind for {} in all", duration(time))));
            lines.extend(width.map(|it| format!("Ends {} wide", plural(it.into(), "subtask"))));
            let y = sample.elapsed().map_or(panels[0].y.to / 2.0, |y| y.min(panels[0].y.to));
            spots.push(rows::spot(scenario, sample, y, &heading, &lines));
        }
        let labels = self.alternative.iter().flat_map(|other| other.labels).enumerate();
        let key = |(series, label)| Key::line(label, Tone::series(series), Stroke::Solid);
        let has_range = !doubt(scenario, &line).is_empty();
        let doubt = has_range.then(|| Key::area("Likely range of a real run", DOUBT));
        let legend: Vec<_> = labels.map(key).chain(doubt).collect();
        let deadline = self.deadline;
        let (standing, note) = match (deadline, &self.search) {
            (Some(deadline), Some(search)) => finding::likely_deadline(scenario, search, deadline),
            (Some(deadline), None) => (finding::deadline(scenario, &line, deadline), String::new()),
            (None, _) => (finding::standing(scenario, &self.now, &line), String::new()),
        };
        let returns = self.has_looked_far(&line).then(|| finding::returns(&line, self.most));
        Figure {
            title: format!("{} against worker count", rows::elapsed_title(scenario)),
            finding: format!("{standing} {}", returns.unwrap_or_default()).trim().into(),
            note: note.clone(),
            deadline: deadline.map(|deadline| self.meeting(&line, deadline)),
            brief: Some(Brief { heights, legend: legend.clone(), note, more: "cost".into() }),
            x: self.axis(scenario),
            legend,
            panels,
            spots,
            table,
            ..Figure::default()
        }
    }
}

/// Where the curve drops because the job now ends before its first reclaim.
fn escape(scenario: &Scenario, line: &[&Sample]) -> Option<[f64; 2]> {
    const SUDDEN: f64 = 1.2;
    let reclaims = scenario.changes.iter().filter(|change| change.reclaim.is_some());
    let at = reclaims.map(|change| change.at).min()?.seconds();
    let drop = |pair: &[&Sample]| {
        let (before, after) = (pair[0].elapsed()?, pair[1].elapsed()?);
        let is_sudden = before * pair[0].x() > after * pair[1].x() * SUDDEN;
        (before > at && after <= at && is_sudden).then_some([pair[1].x(), after])
    };
    line.windows(2).find_map(drop).filter(|_| scenario.job.engine != Engine::Continuous)
}

/// By halving, which takes more workers to be no slower.
fn fewest_meeting(scenario: &Scenario, deadline: f64, most: u32) -> Option<u32> {
    let variations = Variations::of(scenario);
    let meets = |workers: u32| {
        let run = Measure::of(variations.with(&[set("cluster.workers", workers)]));
        run.elapsed.is_some_and(|time| time <= deadline)
    };
    let (mut too_few, mut enough) = (0, meets(most).then_some(most)?);
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        if meets(middle) { enough = middle } else { too_few = middle }
    }
    Some(enough)
}

fn curves(samples: &[&Sample], value: fn(&Measure) -> Option<f64>) -> Vec<Mark> {
    let curve = |series| {
        let line: Vec<_> =
            samples.iter().copied().filter(|sample| sample.point.series == series).collect();
        Curve::solid(Tone::series(series), "").through(&line, value)
    };
    [ALTERNATIVE, AS_WRITTEN].into_iter().flat_map(curve).collect()
}

fn level(ends: [f64; 2], seconds: f64, tone: Tone, stroke: Stroke, name: &str) -> Mark {
    let label = format!("{name}, {}", duration(seconds));
    Mark::line(ends.map(|x| [x, seconds]).into(), tone, stroke, &label)
}

/// The likely range around a prediction from a recorded run, where it has an upper end.
fn doubt(scenario: &Scenario, line: &[&Sample]) -> Vec<Mark> {
    let edges = |sample: &&Sample| {
        let likely = Likely::of(scenario, sample.x() as u32, sample.elapsed()?)?;
        Some([sample.x(), likely.low, likely.high?])
    };
    let edges: Vec<_> = line.iter().map(edges).collect();
    let stretches = edges.split(Option::is_none).filter(|stretch| !stretch.is_empty());
    let band = |stretch: &[Option<_>]| stretch.iter().flatten().copied().collect();
    stretches.map(|stretch| Mark::Band { points: band(stretch), paint: DOUBT }).collect()
}

/// The further runs with the same data that a scenario has learned from.
fn other_runs(scenario: &Scenario) -> impl Iterator<Item = [f64; 2]> {
    let runs = scenario.provenance().into_iter().flat_map(|log| &log.evidence.runs);
    let alike = runs.filter(|run| (run.scale / scenario.job.scale() - 1.0).abs() < 0.1);
    alike.map(|run| [run.workers.into(), run.elapsed.seconds()])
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
