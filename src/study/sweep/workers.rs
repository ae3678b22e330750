//! Elapsed time and cost against the number of workers.

use super::curve::{self, Curve, Sample};
use super::{Edit, Measure, Options, Point, Status, Subject};
use crate::error::{Error, require};
use crate::figure::{Axis, Figure, Key, Mark, Panel, Stroke, Tone, Unit};
use crate::run::{Outcome, Run};
use crate::scenario::{Engine, Scenario, limits};
use crate::wording::{self, duration, plural};

/// More workers have stopped paying once all of them together save no more than this share.
const WORTHWHILE: f64 = 0.05;
const AS_WRITTEN: usize = 0;
const ALTERNATIVE: usize = 1;

/// Another way to use the same workers, shown beside the scenario's own.
struct Alternative {
    edits: Vec<Edit>,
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
            return Some(Self { edits: vec![Edit::FixedFleet], column: "fleet", values, labels });
        }
        let declared = scenario
            .job
            .operators
            .iter()
            .enumerate()
            .filter(|(_, operator)| operator.width.is_some());
        let edits: Vec<_> = declared.map(|(operator, _)| Edit::FreeWidth { operator }).collect();
        let (values, labels) =
            (["declared", "all threads"], ["Widths as declared", "As wide as the cluster"]);
        (!edits.is_empty()).then_some(Self { edits, column: "width", values, labels })
    }
}

pub(super) struct Workers {
    current: u32,
    now: Measure,
    most: u32,
    autoscales: bool,
    alternative: Option<Alternative>,
    deadline: Option<f64>,
    /// The job's own work in thread-seconds, and its longest chain. Known for a finished job.
    bounds: Option<(f64, f64)>,
}

impl Workers {
    pub fn new(scenario: &Scenario, run: &Run, options: &Options) -> Result<Self, Error> {
        let is_time = |deadline: f64| deadline > 0.0 && deadline.is_finite();
        require(options.deadline.is_none_or(is_time), "deadline", "must be more than 0")?;
        let cluster = &scenario.cluster;
        let recorded = scenario.recorded.as_ref().map_or(0, |recorded| recorded.workers);
        // A power of two keeps the axis still while the count moves a little.
        let reach =
            (u64::from(cluster.workers).next_power_of_two() * 4).max(16).max(recorded.into());
        let most = reach.min(limits::THREADS.most / u64::from(cluster.threads.max(1))) as u32;
        let finite = scenario.job.engine != Engine::Continuous;
        let work = run.rounds.iter().map(|round| round.work.seconds()).sum();
        Ok(Self {
            current: cluster.workers,
            now: Measure::from(&run.summary),
            most: most.max(cluster.workers),
            autoscales: cluster.autoscale.is_some(),
            alternative: Alternative::of(scenario),
            deadline: options.deadline,
            bounds: (finite && run.summary.outcome == Outcome::Finished)
                .then(|| (work, run.longest_chain().seconds())),
        })
    }

    fn axis(&self, scenario: &Scenario) -> Axis {
        let threads = plural(scenario.cluster.threads.into(), "thread");
        let title = match scenario.job.engine {
            _ if self.autoscales => format!("Cap on workers, of {threads} each"),
            Engine::Continuous => format!("Width in workers, of {threads} each"),
            _ => format!("Workers, of {threads} each"),
        };
        Axis::linear(title, Unit::Count, 0.0, f64::from(self.most) * 1.01)
    }

    fn time_panel(&self, scenario: &Scenario, samples: &[Sample]) -> Panel {
        let line = curve::series(samples, AS_WRITTEN);
        let ends = [0.0, self.axis(scenario).to];
        let knee = self.knee(&line);
        // A handful of workers would flatten the rest of the curve, so they may leave the panel.
        let fewest_shown = knee.map_or(f64::MAX, Sample::x).min(self.current.into()) / 3.0;
        let shown = samples.iter().filter(|sample| sample.x() >= fewest_shown);
        let recorded = scenario
            .recorded
            .as_ref()
            .and_then(|run| Some([run.workers.into(), run.elapsed?.seconds()]));
        let highs = shown.map(|sample| sample.elapsed().high.or(sample.elapsed().median));
        let most = curve::most(highs.chain([
            self.now.elapsed,
            self.deadline,
            recorded.map(|point| point[1]),
        ]));

        let mut marks = curve::unfinished(scenario, &line, ends, "");
        marks.extend(
            knee.map(|knee| {
                Mark::region(knee.x(), ends[1], Tone::Muted, "more workers stop paying")
            }),
        );
        if let Some((work, chain)) = self.bounds {
            let counts =
                (1..=64).map(|step| f64::from(self.most) * f64::from(step * step) / 4096.0);
            let ideal = counts
                .filter(|&count| count >= 1.0)
                .map(|count| [count, ideal(scenario, work, count)]);
            marks.push(Mark::line(ideal.collect(), Tone::Muted, Stroke::Dashed, "ideal"));
            // Where piece counts follow the cluster, this run's chain is no floor for the others.
            if samples
                .iter()
                .filter_map(|sample| sample.own().elapsed)
                .all(|elapsed| elapsed >= chain)
            {
                let whose = if scenario.has_chance() { "this run's " } else { "" };
                let label = format!("{whose}longest chain, {}", duration(chain));
                marks.push(Mark::line(
                    ends.map(|x| [x, chain]).into(),
                    Tone::Muted,
                    Stroke::Dotted,
                    &label,
                ));
            }
        }
        if let Some(deadline) = self.deadline {
            let label = format!("deadline, {}", duration(deadline));
            marks.push(Mark::line(
                ends.map(|x| [x, deadline]).into(),
                Tone::Good,
                Stroke::Thin,
                &label,
            ));
            let meets = meeting(&line, deadline)
                .and_then(|sample| Some([sample.x(), sample.elapsed().high?]));
            marks
                .extend(meets.map(|point| {
                    Mark::ring(point, Tone::Good, &plural(point[0] as u64, "worker"))
                }));
        }
        marks.extend(curves(samples, |run| run.elapsed));
        marks.push(self.current_mark(
            self.now.elapsed,
            &self.now.elapsed.map_or("now".into(), |elapsed| format!("now: {}", duration(elapsed))),
        ));
        marks.extend(recorded.map(|point| Mark::ring(point, Tone::Ink, "recorded")));
        Panel {
            y: Axis::up_to(curve::elapsed_title(scenario), Unit::Seconds, most),
            height: 230.0,
            marks,
        }
    }

    fn cost_panel(&self, scenario: &Scenario, samples: &[Sample]) -> Panel {
        let mut marks = curves(samples, Measure::cost);
        marks.push(self.current_mark(self.now.cost(), ""));
        let title = if scenario.job.engine == Engine::Continuous {
            "Cost of the whole run"
        } else {
            "Cost"
        };
        let most =
            curve::most(samples.iter().map(|sample| sample.cost().median).chain([self.now.cost()]));
        Panel { y: Axis::up_to(title, Unit::WorkerSeconds, most), height: 84.0, marks }
    }

    fn current_mark(&self, y: Option<f64>, label: &str) -> Mark {
        match y {
            Some(y) => Mark::point([self.current.into(), y], Tone::Primary, label),
            None => Mark::rule(self.current.into(), Tone::Ink, Stroke::Thin, label),
        }
    }

    /// The fewest workers that come near the best time, if the curve has levelled off by then.
    fn knee<'a>(&self, line: &[&'a Sample]) -> Option<&'a Sample<'a>> {
        let best = line.iter().filter_map(|sample| sample.elapsed().median).reduce(f64::min)?;
        let is_near = |sample: &&Sample| {
            sample.elapsed().median.is_some_and(|time| time * (1.0 - WORTHWHILE) <= best)
        };
        line.iter().copied().find(is_near).filter(|knee| knee.x() * 1.5 <= line[line.len() - 1].x())
    }

    fn finding(&self, scenario: &Scenario, line: &[&Sample]) -> String {
        let Some(last) = line.last() else { return String::new() };
        let finishing = line.iter().find(|sample| sample.status() == Status::Finished);
        let Some(fewest) = finishing else {
            let fate = curve::fate(scenario, last.status());
            return format!("The job {fate} at every count tried, up to {}.", workers(last));
        };
        let first = match (self.deadline, self.now.status) {
            (Some(deadline), _) => deadline_finding(scenario, line, deadline),
            (None, Status::Finished) if self.now.elapsed == Some(0.0) => {
                format!(
                    "The fewest workers with which the job keeps up is {}.",
                    wording::number(fewest.x())
                )
            }
            (None, Status::Finished) => self.doubling(line).unwrap_or_default(),
            (None, status) => format!(
                "With {} the job {}. The fewest with which it {} is {}.",
                plural(self.current.into(), "worker"),
                curve::fate(scenario, status),
                curve::fate(scenario, Status::Finished),
                wording::number(fewest.x()),
            ),
        };
        let second = match self.knee(line) {
            Some(knee) => format!(
                "Past {}, more save {} at most.",
                workers(knee),
                wording::percent(WORTHWHILE)
            ),
            None => format!("More workers still pay at {}.", wording::number(last.x())),
        };
        format!("{first} {second}").trim().into()
    }

    fn doubling(&self, line: &[&Sample]) -> Option<String> {
        let at = |count: u32| line.iter().find(|sample| sample.x() == f64::from(count));
        let (now, doubled) = (at(self.current)?, at(self.current * 2)?);
        let (before, after) = (now.elapsed().median?, doubled.elapsed().median?);
        let growth = doubled.cost().median? / now.cost().median? - 1.0;
        let time = match (duration(before), duration(after)) {
            (from, to) if from == to => format!("leaves the time at {to}"),
            (from, to) if after < before => format!("cuts {from} to {to}"),
            (from, to) => format!("lengthens {from} to {to}"),
        };
        let cost = match growth {
            0.005.. => format!("costs {} more", wording::percent(growth)),
            ..-0.005 => format!("costs {} less", wording::percent(-growth)),
            _ => "costs the same".into(),
        };
        let subject = if self.autoscales { "the cap " } else { "" };
        let median = if now.runs.len() > 1 { "In the median run, doubling" } else { "Doubling" };
        Some(format!("{median} {subject}to {} {time} and {cost}.", workers(doubled)))
    }
}

impl Subject for Workers {
    fn points(&self) -> Vec<Point> {
        let halvings = (0..u32::BITS).map(|halvings| self.most >> halvings);
        let coarse: Vec<u32> = halvings.clone().take(5).chain([self.current]).collect();
        // Finer among few workers, where the curve bends most.
        let steps = (1..=16).flat_map(|step| [self.most * step / 32, self.most * step / 16]);
        let few = (1..8).map(|step| self.most * step / 64);
        let near = [self.current / 2, self.current * 2];
        let mut counts: Vec<u32> =
            halvings.chain(steps).chain(few).chain(near).chain([self.current]).collect();
        counts.retain(|count| (1..=self.most).contains(count));
        counts.sort_unstable();
        counts.dedup();
        let variants =
            std::iter::once(&[][..]).chain(self.alternative.as_ref().map(|other| &other.edits[..]));
        let mut points = Vec::new();
        for (series, edits) in variants.enumerate() {
            points.extend(counts.iter().map(|&count| Point {
                series,
                x: count.into(),
                coarse: series == AS_WRITTEN && coarse.contains(&count),
                edits: [&[Edit::Workers(count)], edits].concat(),
            }));
        }
        points
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let panels = vec![self.time_panel(scenario, samples), self.cost_panel(scenario, samples)];
        let column = self.alternative.as_ref().map(|other| (other.column, Unit::Number));
        let mut table = curve::table(&[("workers", Unit::Count)], column.as_slice());
        let mut spots = Vec::new();
        for sample in samples {
            let way = self.alternative.as_ref().map(|other| other.values[sample.point.series]);
            table.rows.push(
                sample.row(vec![sample.x().into()], way.into_iter().map(Into::into).collect()),
            );
            let heading = workers(sample) + &way.map_or(String::new(), |way| format!(", {way}"));
            let y = sample.elapsed().median.map_or(panels[0].y.to / 2.0, |y| y.min(panels[0].y.to));
            spots.push(sample.spot(scenario, y, &heading, &[]));
        }
        let labels = self.alternative.iter().flat_map(|other| other.labels).enumerate();
        let legend = labels
            .map(|(series, label)| Key::line(label, Tone::series(series), Stroke::Solid))
            .collect();
        let against = match scenario.job.engine {
            _ if self.autoscales => "the cap on workers",
            Engine::Continuous => "width",
            _ => "worker count",
        };
        Figure {
            title: format!("{} against {against}", curve::elapsed_title(scenario)),
            finding: self.finding(scenario, &curve::series(samples, AS_WRITTEN)),
            x: self.axis(scenario),
            legend,
            panels,
            spots,
            table,
            ..Figure::default()
        }
    }
}

fn curves(samples: &[Sample], value: fn(&Measure) -> Option<f64>) -> Vec<Mark> {
    let curve = |series| {
        Curve::solid(Tone::series(series), "").through(&curve::series(samples, series), value)
    };
    [ALTERNATIVE, AS_WRITTEN].into_iter().flat_map(curve).collect()
}

fn workers(sample: &Sample) -> String {
    plural(sample.x() as u64, "worker")
}

/// The time in which `work` would be done if it divided perfectly, granted workers were ready at
/// once and none were taken.
fn ideal(scenario: &Scenario, mut work: f64, mut workers: f64) -> f64 {
    let mut grants: Vec<_> =
        scenario.changes.iter().filter_map(|change| Some((change.at, change.add?))).collect();
    grants.sort_unstable();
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

/// The fewest workers with which nine runs in ten meet the deadline.
fn meeting<'a>(line: &[&'a Sample], deadline: f64) -> Option<&'a Sample<'a>> {
    line.iter().copied().find(|sample| sample.elapsed().high.is_some_and(|time| time <= deadline))
}

fn deadline_finding(scenario: &Scenario, line: &[&Sample], deadline: f64) -> String {
    let goal = format!(
        "{}{}",
        duration(deadline),
        if scenario.has_chance() { " nine times in ten" } else { "" }
    );
    match meeting(line, deadline) {
        Some(sample) => {
            let cost = curve::cost_words(scenario, sample.cost().median.unwrap_or_default());
            format!("It takes {} to meet a deadline of {goal}, for {cost}.", workers(sample))
        }
        None => format!("No count tried meets a deadline of {goal}."),
    }
}
