//! Elapsed time against the number of pieces, in all rounds at once and in single rounds.

use super::{
    curve::{self, Curve},
    rows,
    sample::{self, Options, Point, Sample, Subject},
};
use crate::{
    error::Error,
    figure::{Anchor, Axis, Cell, Figure, Key, Mark, Panel, Scale, Spot, Stroke, Tone, Unit},
    order,
    run::{RoundRecord, Run},
    scenario::{FixedBy, Scenario, limits, set, unset},
    trial::{Measure, Status},
    units::TimeSum,
    wording::{self, duration, plural},
};

const MOST_SINGLE_ROUNDS: usize = 3;
const MOST_ROWS: usize = 8;
/// The sweep reaches this many pieces in the whole job, or twice what it has if that is more.
const AFFORDABLE_PIECES: u64 = 6000;

const SHUFFLES: &str = "shuffle partitions";

/// A round as written, which in a loop is run many times.
struct Written {
    name: String,
    path: String,
    /// Its work is given as times, which must be divided anew.
    recut: bool,
    turns: u64,
    work: TimeSum,
    /// As its first turn ran.
    pieces: u32,
    fixed_by: FixedBy,
}

pub(super) struct Counts {
    rounds: Vec<Written>,
    /// Each series' name and the places in `rounds` whose count it sets.
    series: Vec<(String, Vec<usize>)>,
    /// The first series is Spark's shuffle partitions, and not its rounds' own counts.
    by_setting: bool,
    most: u32,
    threads: u32,
    now: Measure,
}

impl Counts {
    pub fn new(scenario: &Scenario, run: &Run, options: &Options) -> Result<Self, Error> {
        let (rounds, written_as) = written_rounds(scenario, run)?;
        let all: Vec<usize> = (0..rounds.len()).collect();
        let single = |place: usize| (rounds[place].name.clone(), vec![place]);
        let shuffles = all.iter().copied().filter(|&it| rounds[it].fixed_by == FixedBy::Default);
        let shuffles: Vec<_> = shuffles.collect();
        let (chosen, is_from_log) = (options.round_in(run)?, scenario.recorded.is_some());
        let by_setting = is_from_log && chosen.is_none() && !shuffles.is_empty();
        let series = match (chosen, &all[..]) {
            (Some(round), _) => vec![single(written_as[round])],
            // Nothing in Spark gives every stage one count.
            (None, _) if is_from_log => {
                let own: Vec<_> =
                    all.iter().copied().filter(|it| shuffles.binary_search(it).is_err()).collect();
                let singles = costliest(&rounds, &own, MOST_SINGLE_ROUNDS).into_iter().map(single);
                let name = if scenario.log_engine() == Some(crate::scenario::LogEngine::Hadoop) {
                    "reducers"
                } else {
                    SHUFFLES
                };
                by_setting.then(|| (name.into(), shuffles)).into_iter().chain(singles).collect()
            }
            (None, [only]) => vec![single(*only)],
            (None, _) => {
                let singles = costliest(&rounds, &all, MOST_SINGLE_ROUNDS).into_iter().map(single);
                std::iter::once(("all rounds".into(), all.clone())).chain(singles).collect()
            }
        };
        let threads = scenario.cluster.workers.saturating_mul(scenario.cluster.threads);
        let varied = || series[0].1.iter().map(|&place| &rounds[place]);
        let turns = varied().map(|round| round.turns).sum::<u64>().max(1);
        let widest = varied().map(|round| u64::from(round.pieces)).max().unwrap_or(1);
        let wanted = (u64::from(threads) * 64)
            .max(widest * 4)
            .min((AFFORDABLE_PIECES / turns).max(widest * 2).max(u64::from(threads) * 4));
        let most = wanted.next_power_of_two().min(limits::PIECES.most / 2 / turns).max(4) as u32;
        Ok(Self { rounds, series, by_setting, most, threads, now: Measure::from(&run.summary) })
    }

    fn is_setting(&self, series: usize) -> bool {
        self.by_setting && series == 0
    }

    /// What to change in Spark to give a series this count.
    fn lever(&self, scenario: &Scenario, series: usize, count: f64) -> String {
        let round = &self.rounds[self.series[series].1[0]];
        let how = match round.fixed_by {
            _ if scenario.recorded.is_none() => return String::new(),
            fixed_by if scenario.log_engine() == Some(crate::scenario::LogEngine::Hadoop) => {
                return format!(" In Hadoop that takes {}.", crate::dialect::hadoop::lever(fixed_by, count));
            }
            _ if self.is_setting(series) => format!("spark.sql.shuffle.partitions={count}"),
            FixedBy::Files => "another split size, such as spark.sql.files.maxPartitionBytes, which moves every scan".into(),
            FixedBy::Engine => "another spark.sql.adaptive.advisoryPartitionSizeInBytes, which moves every shuffle".into(),
            _ => format!("{count} partitions in the code that leads to it"),
        };
        format!(" In Spark that takes {how}.")
    }

    /// The count that all of a series' rounds have now, if they agree.
    fn current(&self, series: usize) -> Option<u32> {
        let mut counts = self.series[series].1.iter().map(|&place| self.rounds[place].pieces);
        counts.next().filter(|&first| first > 0 && counts.all(|count| count == first))
    }

    fn axis(&self) -> Axis {
        let widest = self.rounds.iter().map(|round| round.pieces).fold(self.most, u32::max);
        let axis = Axis::linear("Pieces in a round", Unit::Count, 0.9, f64::from(widest) * 1.1);
        Axis { scale: Scale::Logarithmic, ..axis }
    }

    fn time_panel(&self, scenario: &Scenario, samples: &[Sample]) -> Panel {
        let (axis, main) = (self.axis(), sample::series(samples, 0));
        let mut marks = curve::unfinished(scenario, &main, [axis.from, axis.to], "");
        marks.push(Mark::rule(
            self.threads.into(),
            Tone::Muted,
            Stroke::Dotted,
            &plural(self.threads.into(), "thread"),
        ));
        for series in (0..self.series.len()).rev() {
            marks.extend(
                Curve { banded: series == 0, ..Curve::solid(Tone::series(series), "") }
                    .through(&sample::series(samples, series), |run| run.elapsed),
            );
        }
        let best = best(samples);
        let is_best = |(_, time): &(&Sample, f64)| self.now.elapsed.is_none_or(|now| *time < now);
        marks.extend(best.filter(is_best).map(|(sample, time)| {
            let label = format!("best: {}", wording::number(sample.x()));
            Mark::ring([sample.x(), time], Tone::series(sample.point.series), &label)
        }));
        match (self.now.elapsed, self.current(0)) {
            (Some(now), Some(count)) => {
                marks.push(Mark::point([count.into(), now], Tone::Primary, "now"))
            }
            (Some(now), None) => marks.push(Mark::line(
                vec![[axis.from, now], [axis.to, now]],
                Tone::Muted,
                Stroke::Dashed,
                "now",
            )),
            (None, _) => {}
        }
        // The arms of the U may leave the panel, so that its floor can be read.
        let slowest = curve::most(samples.iter().map(|sample| sample.elapsed()));
        let most = curve::most([
            Some(slowest.min(best.map_or(slowest, |(_, time)| time * 2.5))),
            self.now.elapsed,
        ]);
        Panel {
            y: Axis::up_to(rows::elapsed_title(scenario), Unit::Seconds, most),
            height: 230.0,
            marks,
        }
    }

    /// A row for each of the costliest rounds: its count now, and who fixed it.
    fn rounds_panel(&self, spots: &mut Vec<Spot>) -> Panel {
        let ran: Vec<usize> =
            (0..self.rounds.len()).filter(|&place| self.rounds[place].pieces > 0).collect();
        let mut shown = costliest(&self.rounds, &ran, MOST_ROWS);
        shown.sort_unstable();
        let (axis, mut marks) = (self.axis(), Vec::new());
        for (row, &place) in shown.iter().enumerate() {
            let (round, row) = (&self.rounds[place], row as f64);
            let ([who, when, cost], count) = (regime(round.fixed_by), f64::from(round.pieces));
            let tone = self
                .series
                .iter()
                .position(|series| series.1 == [place])
                .map_or(Tone::Muted, Tone::series);
            let text = format!("{}: {}, by {who}, {when}", round.name, wording::number(count));
            marks.push(Mark::label([axis.from, row + 0.27], Tone::Ink, Anchor::Start, &text));
            marks.push(Mark::line(
                vec![[axis.from, row + 0.72], [count, row + 0.72]],
                tone,
                Stroke::Solid,
                "",
            ));
            marks.push(Mark::Dots { points: vec![[count, row + 0.72]], tone });
            let pieces = plural(round.pieces.into(), "piece");
            let text =
                format!("{}: {pieces}\nFixed by {who}, {when}\nChanging it {cost}", round.name);
            spots.push(Spot::over(1, [axis.from, axis.to, row, row + 1.0], text));
        }
        Panel {
            y: Axis::rows("Who fixed each round's count", shown.len()),
            height: 28.0 * shown.len().max(1) as f64,
            marks,
        }
    }

    fn finding(&self, scenario: &Scenario, samples: &[Sample]) -> Option<String> {
        let Some((best, time)) = best(samples) else {
            let fate = samples.first()?.status().fate(scenario);
            return Some(format!("The job {fate} at every count tried."));
        };
        let took = duration(time);
        if samples.len() > 1 && samples.iter().all(|sample| sample.elapsed() == Some(time)) {
            return Some(format!("No count that the author asks for changes the time of {took}."));
        }
        let scope = match &self.series[best.point.series] {
            _ if self.is_setting(best.point.series) => "each shuffle".into(),
            (name, rounds) if rounds.len() == 1 => crate::error::quoted(name),
            _ => "every round".into(),
        };
        let with_best =
            format!("With {} in {scope} the job takes {took}", plural(best.x() as u64, "piece"));
        let (verdict, within) = match self.now.elapsed {
            Some(now) if now <= time => (
                format!("No count tried beats the {} that the job takes now", duration(now)),
                format!(" in {scope}"),
            ),
            Some(now) => (format!("{with_best}, against {} now", duration(now)), String::new()),
            None => (
                format!("{with_best}, where now it {}", self.now.status.fate(scenario)),
                String::new(),
            ),
        };
        let arm = |sample: &Sample| match (sample.status(), sample.elapsed()) {
            (Status::Finished, Some(time)) => format!("takes {}", duration(time)),
            (status, _) => status.fate(scenario).into(),
        };
        let is_better = self.now.elapsed.is_none_or(|now| time < now);
        let lever = if is_better {
            self.lever(scenario, best.point.series, best.x())
        } else {
            String::new()
        };
        let line = sample::series(samples, best.point.series);
        let (fewest, most) = (line.first()?, line.last()?);
        Some(format!(
            "{verdict}.{lever} With {}{within} it {}, and with {} it {}.",
            wording::number(fewest.x()),
            arm(fewest),
            wording::number(most.x()),
            arm(most),
        ))
    }

    fn legend(&self) -> Vec<Key> {
        let key = |(series, (name, rounds)): (usize, &(String, Vec<usize>))| {
            let label = if series == 0 && (self.by_setting || rounds.len() > 1) {
                wording::capitalized(name)
            } else {
                format!("Only {name}")
            };
            Key::line(label, Tone::series(series), Stroke::Solid)
        };
        self.series.iter().enumerate().filter(|_| self.series.len() > 1).map(key).collect()
    }

    /// What it costs to change a count, for each regime in the job.
    fn note(&self, scenario: &Scenario) -> String {
        let mut sentences: Vec<String> = Vec::new();
        for round in self.rounds.iter().filter(|round| round.pieces > 0) {
            let [who, _, cost] = regime(round.fixed_by);
            let sentence = format!("Changing a count fixed by {who} {cost}.");
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        if scenario.job.piece_cost.is_none() && self.rounds.iter().all(|round| round.recut) {
            sentences.push("With no job.piece_cost, more pieces cost nothing here.".into());
        }
        sentences.join(" ")
    }
}

/// Who fixes a count, when, and what changing it takes.
fn regime(fixed_by: FixedBy) -> [&'static str; 3] {
    match fixed_by {
        FixedBy::Files => {
            ["the files", "before the run", "means a new layout or split size, and resubmitting"]
        }
        FixedBy::Author => ["the author", "in the code", "means an edit and resubmitting"],
        FixedBy::Default => {
            ["the default", "at submission", "moves every round that has no override"]
        }
        FixedBy::Engine => {
            ["the engine", "while running", "is free: the engine measures and re-divides"]
        }
        FixedBy::Platform => [
            "the platform",
            "out of sight",
            "is possible only through the data's volume and layout",
        ],
        FixedBy::Cluster => ["the cluster's size", "when due", "comes with changing the cluster"],
        FixedBy::Pin => ["a pin", "when that was made", "means making the pin again"],
        FixedBy::Width => {
            ["a declared width", "at the start", "means a stop, a move of state and a restart"]
        }
    }
}

/// The fastest point of any line, and its time. Of equals, it is the first.
fn best<'a>(samples: &'a [Sample]) -> Option<(&'a Sample<'a>, f64)> {
    let finished = samples.iter().filter_map(|sample| Some((sample, sample.elapsed()?)));
    finished.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn costliest(rounds: &[Written], among: &[usize], count: usize) -> Vec<usize> {
    let mut places = among.to_vec();
    order::sort_by_key(&mut places, |&place| order::falling(rounds[place].work.seconds()));
    places.truncate(count);
    places
}

/// The rounds as written, and for each round of the run its place among them.
fn written_rounds(scenario: &Scenario, run: &Run) -> Result<(Vec<Written>, Vec<usize>), Error> {
    let graph = scenario.job.graph()?;
    let (mut rounds, mut written_as) = (Vec::<Written>::new(), Vec::new());
    let mut by_path = std::collections::BTreeMap::new();
    for (node, &RoundRecord { work, pieces, fixed_by, .. }) in graph.rounds.iter().zip(&run.rounds)
    {
        let place = *by_path.entry(node.path.as_str()).or_insert(rounds.len());
        if place == rounds.len() {
            rounds.push(Written {
                name: node.written.name.clone(),
                path: node.path.clone(),
                recut: node.written.data.is_none(),
                turns: 0,
                work: TimeSum(0),
                pieces,
                fixed_by,
            });
        }
        rounds[place].turns += 1;
        rounds[place].work += work;
        written_as.push(place);
    }
    Ok((rounds, written_as))
}

impl Subject for Counts {
    fn points(&self) -> Vec<Point> {
        let doublings: Vec<u32> = (0..=self.most.ilog2()).map(|power| 1 << power).collect();
        let mut points = Vec::new();
        for (series, (_, rounds)) in self.series.iter().enumerate() {
            // Whole waves are where even pieces do best.
            let waves = [1, 2, 3, 4].map(|waves| self.threads.saturating_mul(waves));
            let mut counts: Vec<u32> =
                doublings.iter().copied().chain(waves).chain(self.current(series)).collect();
            counts.retain(|count| (1..=self.most).contains(count));
            counts.sort_unstable();
            counts.dedup();
            let divide = |count: u32, Written { path, recut, .. }: &Written| {
                let field = if *recut { "recut" } else { "pieces" };
                [set(format!("{path}.{field}"), count), unset(format!("{path}.per_thread"))]
            };
            let stride = counts.len().div_ceil(6);
            points.extend(counts.iter().enumerate().map(|(step, &count)| {
                Point {
                    series,
                    x: count.into(),
                    coarse: series == 0 && step % stride == 0,
                    patches: match self.is_setting(series) {
                        true => vec![set("job.piece_count.default", count)],
                        false => rounds
                            .iter()
                            .flat_map(|&place| divide(count, &self.rounds[place]))
                            .collect(),
                    },
                }
            }));
        }
        points
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let time = self.time_panel(scenario, samples);
        let mut table = rows::table(&[("round", Unit::Number), ("pieces", Unit::Count)], &[]);
        let mut spots = Vec::new();
        for sample in samples {
            let (name, varied) = &self.series[sample.point.series];
            let is_named = varied.len() == 1 && !self.is_setting(sample.point.series);
            let round = if is_named { name.as_str().into() } else { Cell::Empty };
            table.rows.push(rows::row(sample, vec![round, sample.x().into()], Vec::new()));
            let y = sample.elapsed().map_or(time.y.to / 2.0, |y| y.min(time.y.to));
            spots.push(rows::spot(
                scenario,
                sample,
                y,
                &format!("{} in {name}", plural(sample.x() as u64, "piece")),
                &[],
            ));
        }
        Figure {
            title: "Elapsed time against piece count".into(),
            finding: self.finding(scenario, samples).unwrap_or_default(),
            note: self.note(scenario),
            legend: self.legend(),
            x: self.axis(),
            panels: vec![time, self.rounds_panel(&mut spots)],
            spots,
            table,
            ..Figure::default()
        }
    }
}
