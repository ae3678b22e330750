//! Elapsed time against the number of pieces, in all rounds at once and in single rounds.

use super::{
    Basis, Plan, Point, Results, Sample, Subject,
    curve::{self, Curve},
};
use crate::{
    dialect::Dialect,
    error::{Error, quoted},
    figure::{Anchor, Axis, Brief, Figure, Key, Listing, Mark, Panel, Spot, Stroke, Tone, Unit},
    order,
    run::RoundRecord,
    scenario::{CountedBy, FixedBy, LogEngine, Patch, Scenario, limits, set, unset},
    trial::Measure,
    wording::{capitalized, duration, number},
};

const MOST_SINGLE_ROUNDS: usize = 3;
const MOST_ROWS: usize = 8;
/// The sweep reaches this many pieces in the whole job, or twice what it has if that is more.
const AFFORDABLE_PIECES: u64 = 6000;

/// A round as written, which in a loop is run many times.
#[derive(Clone)]
struct Written {
    name: String,
    path: String,
    /// Its work is given as times, which must be divided anew.
    recut: bool,
    turns: u64,
    /// In thread-seconds.
    work: f64,
    /// As its first turn ran.
    pieces: u32,
    fixed_by: FixedBy,
    counted_by: Option<CountedBy>,
}

/// Whose count one line sets.
enum Series {
    One(Written),
    All,
    /// That of the rounds which follow the engine's one setting. Nothing in a real engine gives
    /// every round one count.
    Setting,
}

struct Counts {
    rounds: Vec<Written>,
    series: Vec<Series>,
    x: Axis,
    threads: u32,
    now: Measure,
}

pub(in crate::plots) fn plan(basis: &Basis) -> Result<Plan, Error> {
    let Basis { scenario, run, .. } = *basis;
    let (rounds, written_as) = written_rounds(basis)?;
    let singles = |mut among: Vec<Written>| {
        order::sort_by_key(&mut among, |round| order::falling(round.work));
        among.into_iter().take(MOST_SINGLE_ROUNDS).map(Series::One)
    };
    let series: Vec<_> = match basis.chosen_round()? {
        Some(round) => vec![Series::One(rounds[written_as[round]].clone())],
        None if scenario.recorded.is_some() => {
            let (set, own): (Vec<_>, _) =
                rounds.iter().cloned().partition(|it| Series::Setting.sets(it));
            (!set.is_empty()).then_some(Series::Setting).into_iter().chain(singles(own)).collect()
        }
        None => (rounds.len() > 1)
            .then_some(Series::All)
            .into_iter()
            .chain(singles(rounds.clone()))
            .collect(),
    };
    let threads = scenario.cluster.workers.saturating_mul(scenario.cluster.threads);
    let varied = || rounds.iter().filter(|round| series[0].sets(round));
    let turns = varied().map(|round| round.turns).sum::<u64>().max(1);
    let widest = varied().map(|round| u64::from(round.pieces)).max().unwrap_or(1);
    let wanted = (u64::from(threads) * 64)
        .max(widest * 4)
        .min((AFFORDABLE_PIECES / turns).max(widest * 2).max(u64::from(threads) * 4));
    let most = wanted.next_power_of_two().min(limits::PIECES.most / 2 / turns).max(4) as u32;

    let mut points = Vec::new();
    for (series, varied) in series.iter().enumerate() {
        let doublings = (0..=most.ilog2()).map(|power| 1 << power);
        // Whole waves are where even pieces do best.
        let waves = [1, 2, 3, 4].map(|waves| threads.saturating_mul(waves));
        let counts = doublings.chain(waves).chain(varied.current(&rounds));
        let counts = order::set_of(counts.filter(|count| (1..=most).contains(count)));
        points.extend(counts.iter().enumerate().map(|(step, &count)| Point {
            series,
            x: count.into(),
            coarse: series == 0 && step % counts.len().div_ceil(6) == 0,
            patches: varied.patches(&rounds, count),
        }));
    }
    let end = f64::from(rounds.iter().map(|round| round.pieces).fold(most, u32::max)) * 1.1;
    let title = Dialect::of(scenario).heading("{piece}s in a {round}");
    let x = Axis::logarithmic(title, Unit::Count, [0.9, end]);
    Ok(Plan::new(points, Counts { rounds, series, x, threads, now: Measure::from(run) }))
}

/// The rounds as written, and for each round of the run its place among them.
fn written_rounds(basis: &Basis) -> Result<(Vec<Written>, Vec<usize>), Error> {
    let graph = basis.scenario.job.graph()?;
    let (mut rounds, mut written_as) = (Vec::<Written>::new(), Vec::new());
    let mut by_path = std::collections::BTreeMap::new();
    for (node, &RoundRecord { work, pieces, fixed_by, .. }) in
        graph.rounds.iter().zip(&basis.run.rounds)
    {
        let place = *by_path.entry(node.path.as_str()).or_insert(rounds.len());
        if place == rounds.len() {
            let (name, path) = (node.written.name.clone(), node.path.clone());
            let recut = node.written.data.is_none();
            rounds.push(Written {
                name: name.to_string(),
                path,
                recut,
                turns: 0,
                work: 0.0,
                pieces,
                fixed_by,
                counted_by: node.written.plan.as_ref().and_then(|plan| plan.counted_by),
            });
        }
        rounds[place].turns += 1;
        rounds[place].work += work.seconds();
        written_as.push(place);
    }
    Ok((rounds, written_as))
}

impl Series {
    fn sets(&self, round: &Written) -> bool {
        match self {
            Self::One(own) => own.path == round.path,
            Self::All => true,
            Self::Setting => round.fixed_by == FixedBy::Default,
        }
    }

    fn round(&self) -> Option<&Written> {
        if let Self::One(round) = self { Some(round) } else { None }
    }

    /// The count that all of its rounds have now, if they agree.
    fn current(&self, rounds: &[Written]) -> Option<u32> {
        let mut counts = rounds.iter().filter(|it| self.sets(it)).map(|round| round.pieces);
        counts.next().filter(|&first| first > 0 && counts.all(|count| count == first))
    }

    fn patches(&self, rounds: &[Written], count: u32) -> Vec<Patch> {
        let divide = |Written { path, recut, .. }: &Written| {
            let field = if *recut { "recut" } else { "pieces" };
            [set(format!("{path}.{field}"), count), unset(format!("{path}.per_thread"))]
        };
        match self {
            Self::Setting => vec![set("job.piece_count.default", count)],
            _ => rounds.iter().filter(|it| self.sets(it)).flat_map(divide).collect(),
        }
    }

    fn name(&self, results: &Results) -> String {
        match self {
            Self::One(round) => round.name.clone(),
            Self::All => format!("all {}s", results.dialect.round),
            Self::Setting if results.scenario.log_engine() == Some(LogEngine::Hadoop) => {
                "reducers".into()
            }
            Self::Setting => "shuffle partitions".into(),
        }
    }

    /// A sentence that says what gives it this count in the job's own engine, if it has one.
    fn lever(&self, scenario: &Scenario, count: f64) -> Option<String> {
        let fixed_by = self.round().map_or(FixedBy::Default, |round| round.fixed_by);
        scenario.log_engine()?;
        let counted_by = self.round().and_then(|round| round.counted_by);
        Some(match (self, (Dialect::of(scenario).count_setting)(fixed_by)) {
            _ if counted_by == Some(CountedBy::Unsplittable) => {
                " That takes more files, or files that split.".into()
            }
            _ if counted_by == Some(CountedBy::Checkpoint) => {
                " That takes a new checkpoint.".into()
            }
            (Self::Setting, Some(setting)) => format!(" That takes {setting}={count}."),
            (_, Some(setting)) => {
                format!(" That takes another {setting}, which is for the whole job.")
            }
            (_, None) => format!(" That takes {count} partitions in the code that leads to it."),
        })
    }
}

/// Who fixes a count, when, and what changing it takes.
fn regime(dialect: Dialect, fixed_by: FixedBy) -> [String; 3] {
    let templates = match fixed_by {
        FixedBy::Files => {
            ["the files", "before the run", "means a new layout or split size, and resubmitting"]
        }
        FixedBy::Author => ["the author", "in the code", "means an edit and resubmitting"],
        FixedBy::Default => {
            ["the default", "at submission", "moves every {round} that has no override"]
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
        FixedBy::Pin => ["a {pin}", "when that was made", "means making the {pin} again"],
        FixedBy::Width => {
            ["a declared width", "at the start", "means a stop, a move of state and a restart"]
        }
    };
    templates.map(|template| dialect.fill(template))
}

/// The fastest point of any line, and its time. Of equals, it is the first.
fn best<'a>(results: &Results<'a>) -> Option<(&'a Sample<'a>, f64)> {
    let finished = results.samples.iter().filter_map(|sample| Some((sample, sample.own.elapsed?)));
    finished.min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Counts {
    fn beats_now(&self, time: f64) -> bool {
        self.now.elapsed.is_none_or(|now| time < now)
    }

    fn time_panel(&self, results: &Results) -> Panel {
        let mut marks = results.unfinished(&results.series(0), &self.x, "");
        let threads = results.dialect.thread.count(self.threads);
        marks.push(Mark::rule(self.threads.into(), Tone::Muted, Stroke::Dotted, threads));
        for series in (0..self.series.len()).rev() {
            let curve = Curve { banded: series == 0, ..Curve::solid(Tone::series(series)) };
            marks.extend(curve.through(&results.series(series), |run| run.elapsed));
        }
        marks.extend(best(results).filter(|it| self.beats_now(it.1)).map(|(it, time)| {
            Mark::ring([it.x, time], Tone::series(it.series), format!("best: {}", number(it.x)))
        }));
        marks.extend(self.now.elapsed.map(|now| match self.series[0].current(&self.rounds) {
            Some(count) => Mark::point([count.into(), now], Tone::Primary, "now"),
            None => Mark::level(&self.x, now, Tone::Muted, Stroke::Dashed, "now"),
        }));
        // The arms of the U may leave the panel, so that its floor can be read.
        let slowest = curve::most(results.samples.iter().map(|sample| sample.own.elapsed));
        let shown = best(results).map(|(_, time)| slowest.min(time * 2.5));
        Panel { y: results.time_axis(curve::most([shown, self.now.elapsed])), height: 230.0, marks }
    }

    /// A row for each of the costliest rounds: its count now, and who fixed it.
    fn rounds_panel(&self, dialect: Dialect, spots: &mut Vec<Spot>) -> Panel {
        let ran = self.rounds.iter().filter(|round| round.pieces > 0);
        let (shown, mut marks) = (order::greatest(ran, MOST_ROWS, |round| round.work), Vec::new());
        for (row, round) in shown.iter().enumerate() {
            let (name, row, count) = (&round.name, row as f64, f64::from(round.pieces));
            let [who, when, cost] = regime(dialect, round.fixed_by);
            let alone = self.series.iter().position(|it| it.round().is_some() && it.sets(round));
            let (tone, end) = (alone.map_or(Tone::Muted, Tone::series), [count, row + 0.72]);
            let text = format!("{name}: {}, by {who}, {when}", number(count));
            marks.push(Mark::label([self.x.from, row + 0.27], Tone::Ink, Anchor::Start, text));
            marks.push(Mark::line([[self.x.from, end[1]], end], tone, Stroke::Solid, ""));
            marks.push(Mark::Dots { points: vec![end], tone });
            let pieces = dialect.piece.count(round.pieces);
            let text = format!("{name}: {pieces}\nFixed by {who}, {when}\nChanging it {cost}");
            spots.push(Spot::over(1, [self.x.from, self.x.to, row, row + 1.0], text));
        }
        Panel::of_rows(dialect.heading("who fixed each {round}'s count"), shown.len(), 28.0, marks)
    }

    fn finding(&self, results: &Results) -> Option<String> {
        let Results { scenario, samples, dialect, .. } = *results;
        let Some((best, time)) = best(results) else {
            let fate = samples.first()?.own.status.fate(scenario);
            return Some(format!("The job {fate} at every count tried."));
        };
        let (took, series) = (duration(time), &self.series[best.series]);
        if samples.len() > 1 && samples.iter().all(|sample| sample.own.elapsed == Some(time)) {
            return Some(format!("No count that the author asks for changes the time of {took}."));
        }
        let scope = match series {
            Series::One(round) => format!(" in {}", quoted(&round.name)),
            Series::All => format!(" in every {}", dialect.round),
            Series::Setting => " in each shuffle".into(),
        };
        let (verdict, within) = if self.beats_now(time) {
            let now = match self.now.elapsed {
                Some(now) => format!("against {} now", duration(now)),
                None => format!("where now it {}", self.now.status.fate(scenario)),
            };
            let (pieces, lever) =
                (dialect.piece.count(best.x as u64), series.lever(scenario, best.x));
            (
                format!(
                    "With {pieces}{scope} the job takes {took}, {now}.{}",
                    lever.unwrap_or_default()
                ),
                "",
            )
        } else {
            let now = duration(self.now.elapsed?);
            (format!("No count tried beats the {now} that the job takes now."), &*scope)
        };
        let arm = |it: &Sample| match it.own.elapsed {
            Some(time) => format!("takes {}", duration(time)),
            None => it.own.status.fate(scenario).into(),
        };
        let line = results.series(best.series);
        let [(fewest, first), (most, last)] =
            [line.first()?, line.last()?].map(|it| (number(it.x), arm(it)));
        Some(format!("{verdict} With {fewest}{within} it {first}, and with {most} it {last}."))
    }

    /// What it costs to change a count, for each regime in the job.
    fn note(&self, results: &Results) -> String {
        let (mut told, mut sentences) = (Vec::new(), Vec::new());
        for round in &self.rounds {
            if round.pieces > 0 && !told.contains(&round.fixed_by) {
                let [who, _, cost] = regime(results.dialect, round.fixed_by);
                sentences.push(format!("Changing a count fixed by {who} {cost}."));
                told.push(round.fixed_by);
            }
        }
        if results.scenario.job.piece_cost.is_none() && self.rounds.iter().all(|round| round.recut)
        {
            sentences.push(
                results.dialect.fill("With no job.piece_cost, more {piece}s cost nothing here."),
            );
        }
        sentences.join(" ")
    }
}

impl Subject for Counts {
    fn figure(&self, results: &Results) -> Figure {
        let Results { dialect, samples, .. } = *results;
        let time = self.time_panel(results);
        let mut list = Listing::of(samples, dialect);
        list.add("round", Unit::Number, |it| self.series[it.series].round().map(|it| &it.name))
            .headed("{round}");
        results.add_outcomes(list.add("pieces", Unit::Count, |it| it.x).headed("{piece}s"));
        let spot = |it: &Sample| {
            let heading = format!(
                "{} in {}",
                dialect.piece.count(it.x as u64),
                self.series[it.series].name(results)
            );
            results.spot(it, time.y.place(it.own.elapsed), heading, &[])
        };
        let mut spots = samples.iter().map(spot).collect();
        let key = |(place, series): (usize, &Series)| match series {
            Series::One(round) => Key::series(format!("Only {}", round.name), place),
            _ => Key::series(capitalized(&series.name(results)), place),
        };
        let figure = Figure {
            title: format!("{} against {} count", results.time_title(), dialect.piece),
            finding: self.finding(results).unwrap_or_default(),
            note: self.note(results),
            legend: self
                .series
                .iter()
                .enumerate()
                .filter(|_| self.series.len() > 1)
                .map(key)
                .collect(),
            x: self.x.clone(),
            panels: vec![time, self.rounds_panel(dialect, &mut spots)],
            spots,
            table: list.table,
            ..Figure::default()
        };
        let brief = Brief { note: String::new(), ..Brief::of(&figure) };
        Figure { brief: Some(brief), ..figure }
    }
}
