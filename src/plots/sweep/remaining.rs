//! Elapsed time against the pieces still unstarted when more workers are granted.

use super::{
    curve::{self, Curve},
    rows,
    sample::{self, Options, Point, Sample, Spread, Subject},
};
use crate::{
    error::{Error, quoted},
    figure::{Axis, Brief, Cell, Figure, Key, Mark, Panel, Stroke, Tone, Unit},
    order,
    run::Run,
    scenario::{Change, Patch, Scenario, Variations, set, unset},
    sim,
    trial::Measure,
    units::Time,
    wording::{self, duration, plural},
};

const NO_GRANT: usize = 0;
const EVEN_MOMENTS: usize = 12;
const MOST_BOUNDARIES: usize = 8;
/// The main grant's tone comes first.
const TONES: [Tone; 3] = [Tone::Primary, Tone::Good, Tone::Overhead];

pub(super) struct Grants {
    /// The scenario's own first grant and its place, or else the place for one.
    written: Option<Change>,
    place: usize,
    now: Measure,
    /// The sizes of the series after [`NO_GRANT`]. The first is the main one.
    sizes: Vec<u32>,
    /// When each piece first went out in the run without the grant, in order.
    starts: Vec<Time>,
    pieces: usize,
    /// The round to which the count is kept.
    round: Option<String>,
    /// When the largest rounds began, and their names.
    boundaries: Vec<(Time, String)>,
}

impl Grants {
    pub fn new(scenario: &Scenario, run: &Run, options: &Options) -> Result<Self, Error> {
        let place = scenario.changes.iter().position(|change| change.add.is_some());
        let written = place.map(|place| scenario.changes[place].clone());
        let ungranted = place.map(|change| {
            sim::simulate(&Variations::of(scenario).with(&[unset(format!("changes[{change}]"))])?)
        });
        let ungranted = ungranted.transpose()?;
        let baseline = ungranted.as_ref().unwrap_or(run);
        let round = options.round_in(baseline)?;
        let size =
            written.as_ref().and_then(|grant| grant.add).unwrap_or(scenario.cluster.workers).max(1);
        let counted = baseline
            .rounds
            .iter()
            .enumerate()
            .filter(|(place, _)| round.is_none_or(|round| round == *place));
        Ok(Self {
            place: place.unwrap_or(scenario.changes.len()),
            written,
            now: Measure::from(&run.summary),
            sizes: vec![
                size,
                if size > 1 { size / 2 } else { 2 },
                size * if size > 1 { 2 } else { 4 },
            ],
            starts: first_starts(baseline, round),
            pieces: counted.map(|(_, round)| round.pieces as usize).sum(),
            round: options.round.clone(),
            boundaries: if round.is_some() { Vec::new() } else { boundaries(baseline) },
        })
    }

    /// Pieces unstarted once those of this instant have gone out.
    fn remaining(&self, at: Time) -> f64 {
        self.pieces.saturating_sub(self.starts.partition_point(|&start| start <= at)) as f64
    }

    /// Instants at which pieces went out: spread evenly over the pieces, and at boundaries. The
    /// scenario's own moment is among them.
    fn moments(&self) -> Vec<Time> {
        let Some(last) = self.starts.len().checked_sub(1) else { return Vec::new() };
        let even = (0..=EVEN_MOMENTS).map(|step| self.starts[last * step / EVEN_MOMENTS]);
        let mut moments: Vec<_> =
            even.chain(self.boundaries.iter().map(|boundary| boundary.0)).collect();
        moments.extend(
            self.written
                .iter()
                .map(|grant| grant.at)
                .filter(|&at| at >= self.starts[0] && at <= self.starts[last]),
        );
        moments.sort_unstable();
        moments.dedup();
        moments
    }

    fn patches(&self, workers: u32, at: Time) -> Vec<Patch> {
        let path = format!("changes[{}]", self.place);
        match self.written {
            Some(_) => vec![set(format!("{path}.at"), at), set(format!("{path}.add"), workers)],
            None => vec![set(path, Change { at, add: Some(workers), ..Change::default() })],
        }
    }

    fn size(&self, sample: &Sample) -> u32 {
        sample.point.series.checked_sub(1).map_or(0, |place| self.sizes[place])
    }

    /// A grant repays its startup when the time that it saves the job's own workers is more than
    /// the time that the new ones spend starting.
    fn repays(&self, scenario: &Scenario, sample: &Sample, without: Option<f64>) -> bool {
        let starting = scenario.cluster.startup.seconds() * f64::from(self.size(sample));
        let repays = |with: f64| {
            without.is_none_or(|without| {
                (without - with) * f64::from(scenario.cluster.workers) > starting
            })
        };
        sample.elapsed().is_some_and(repays)
    }

    fn panel(
        &self,
        samples: &[Sample],
        value: fn(&Measure) -> Option<f64>,
        labelled: bool,
    ) -> (Vec<Mark>, Vec<Spread>) {
        let mut marks = Vec::new();
        for sample in sample::series(samples, NO_GRANT) {
            let level = [self.pieces as f64, 0.0].map(|x| (x, sample.spread(value)));
            let label = if labelled { "none added" } else { "" };
            marks.extend(
                Curve { tone: Tone::Muted, stroke: Stroke::Dashed, label, banded: false }
                    .marks(&level),
            );
        }
        for place in (0..self.sizes.len()).rev() {
            marks.extend(
                Curve { banded: place == 0, ..Curve::solid(TONES[place], "") }
                    .through(&sample::series(samples, place + 1), value),
            );
        }
        if let (Some(grant), Some(y)) = (&self.written, value(&self.now)) {
            marks.push(Mark::point(
                [self.remaining(grant.at), y],
                TONES[0],
                if labelled { "now" } else { "" },
            ));
        }
        let now = Spread::of([value(&self.now)]);
        let drawn = |sample: &Sample| match sample.spread(value) {
            spread if sample.point.series == 1 => spread,
            spread => Spread::of([spread.own]),
        };
        (marks, samples.iter().map(drawn).chain([now]).collect())
    }

    fn time_panel(&self, scenario: &Scenario, samples: &[Sample], without: Option<f64>) -> Panel {
        let (lines, spreads) = self.panel(samples, |run| run.elapsed, true);
        let (main, ends) = (sample::series(samples, 1), [self.pieces as f64, 0.0]);
        let mut marks = curve::unfinished(scenario, &main, ends, "");
        let repaying: Vec<_> = main
            .iter()
            .map(|sample| (sample.x(), self.repays(scenario, sample, without)))
            .collect();
        if let (Some(&(from, to, false)), Some(_)) =
            (curve::stretches(&repaying, ends).last(), without)
        {
            let when = if repaying.iter().any(|point| point.1) { "no longer" } else { "never" };
            let label = format!("+{} {when} repays", wording::count(self.sizes[0].into()));
            marks.push(Mark::region(from, to, Tone::Abandoned, &label));
        }
        let y = curve::axis_around(rows::elapsed_title(scenario), Unit::Seconds, &spreads);
        let edge = |at: Time| {
            self.pieces.saturating_sub(self.starts.partition_point(|&start| start < at)) as f64
        };
        for (place, (at, name)) in self.boundaries.iter().enumerate() {
            let (from, to) =
                (edge(*at), self.boundaries.get(place + 1).map_or(0.0, |next| edge(next.0)));
            marks.extend((place > 0).then(|| Mark::rule(from, Tone::Idle, Stroke::Thin, "")));
            marks.push(Mark::Caption {
                from,
                to,
                y: y.from + (y.to - y.from) * 0.045,
                tone: Tone::Muted,
                text: name.clone(),
            });
        }
        marks.extend(lines);
        Panel { y, height: 230.0, marks }
    }

    fn finding(&self, scenario: &Scenario, samples: &[Sample]) -> Option<String> {
        let (baseline, main) =
            (*sample::series(samples, NO_GRANT).first()?, sample::series(samples, 1));
        let (first, grant) =
            (main.first()?, format!("Adding {}", plural(self.sizes[0].into(), "worker")));
        let left = |sample: &Sample| wording::number(sample.x());
        let Some(without) = baseline.elapsed() else {
            let helps = main.iter().any(|sample| sample.elapsed().is_some());
            let (fate, effect) = (
                baseline.status().fate(scenario),
                if helps { "can save it" } else { "does not save it" },
            );
            return Some(format!("With none added the job {fate}. {grant} {effect}."));
        };
        let start = match first.elapsed().map(|with| without - with) {
            Some(saved) if saved > 0.0 => format!("saves {}", duration(saved)),
            _ => "saves nothing".into(),
        };
        let startup = match scenario.cluster.startup {
            Time::ZERO => "save time".into(),
            startup => format!("repay their {} startup", duration(startup.seconds())),
        };
        let repaying = main.iter().rposition(|sample| self.repays(scenario, sample, Some(without)));
        let end = match repaying.map(|last| (main[last], main.get(last + 1))) {
            Some((_, Some(late))) => format!("With {} left, they no longer {startup}", left(late)),
            Some((last, None)) => format!("They still {startup} with {} left", left(last)),
            None => format!("At no moment do they {startup}"),
        };
        Some(format!(
            "{grant} {start} with {} yet to start. {end}.",
            plural(first.x() as u64, "piece")
        ))
    }
}

fn saving(saved: f64) -> String {
    format!("{} {}", if saved < 0.0 { "Loses" } else { "Saves" }, duration(saved.abs()))
}

/// When each piece, of the job or of one round, first went out.
fn first_starts(run: &Run, round: Option<usize>) -> Vec<Time> {
    let mut starts: Vec<Vec<Time>> = vec![Vec::new(); run.rounds.len()];
    for attempt in run
        .attempts
        .iter()
        .filter(|attempt| round.is_none_or(|round| round == attempt.round as usize))
    {
        let (pieces, piece) = (&mut starts[attempt.round as usize], attempt.piece as usize);
        pieces.resize(pieces.len().max(piece + 1), Time::NEVER);
        pieces[piece] = pieces[piece].min(attempt.start);
    }
    let mut starts: Vec<_> =
        starts.into_iter().flatten().filter(|&start| start != Time::NEVER).collect();
    starts.sort_unstable();
    starts
}

fn boundaries(run: &Run) -> Vec<(Time, String)> {
    let mut sizes: Vec<u32> = run.rounds.iter().map(|round| round.pieces).collect();
    sizes.sort_unstable();
    let least = sizes[sizes.len().saturating_sub(MOST_BOUNDARIES)..].first().copied().unwrap_or(0);
    let largest = run.rounds.iter().filter(|round| round.pieces >= least).take(MOST_BOUNDARIES);
    let mut boundaries: Vec<_> =
        largest.filter_map(|round| Some((round.started?, round.name.clone()))).collect();
    order::sort_by_key(&mut boundaries, |boundary| boundary.0.0);
    boundaries
}

impl Subject for Grants {
    fn points(&self) -> Vec<Point> {
        let removal = |_| unset(format!("changes[{}]", self.place));
        let patches = self.written.iter().map(removal).collect();
        let mut points = vec![Point { series: NO_GRANT, x: 0.0, coarse: true, patches }];
        let moments = self.moments();
        let last = moments.len().saturating_sub(1);
        for (place, &size) in self.sizes.iter().enumerate() {
            points.extend(moments.iter().enumerate().map(|(step, &at)| Point {
                series: place + 1,
                x: self.remaining(at),
                coarse: place == 0 && (0..=4).any(|quarter| step == last * quarter / 4),
                patches: self.patches(size, at),
            }));
        }
        points
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let baseline = sample::series(samples, NO_GRANT).first().copied();
        let without = baseline.and_then(|sample| sample.elapsed());
        let (marks, spreads) = self.panel(samples, Measure::cost, false);
        let cost = Panel {
            y: curve::axis_around("Cost", Unit::WorkerSeconds, &spreads),
            height: 84.0,
            marks,
        };
        let panels = vec![self.time_panel(scenario, samples, without), cost];
        let before = [("grant", Unit::Count), ("remaining", Unit::Count), ("at", Unit::Seconds)];
        let mut table = rows::table(&before, &[("saved", Unit::Seconds)]);
        let (mut spots, moments) = (Vec::new(), self.moments());
        for sample in samples {
            let at =
                sample.place.checked_sub(1).map(|step| moments[step % moments.len()].seconds());
            let size = self.size(sample);
            let saved =
                baseline.and_then(|baseline| Some(baseline.own().elapsed? - sample.own().elapsed?));
            let cells = vec![f64::from(size).into(), at.map(|_| sample.x()).into(), at.into()];
            table.rows.push(rows::row(sample, cells, vec![Cell::from(saved)]));
            let y = sample.elapsed().unwrap_or((panels[0].y.from + panels[0].y.to) / 2.0);
            let mut spot = rows::spot(scenario, sample, y, "No grant", &[]);
            spot.area[..2].fill(self.pieces as f64);
            if let Some(at) = at {
                let heading = format!(
                    "+{} at {}, with {} yet to start",
                    plural(size.into(), "worker"),
                    duration(at),
                    plural(sample.x() as u64, "piece")
                );
                spot = rows::spot(scenario, sample, y, &heading, saved.map(saving).as_slice());
            }
            spots.push(spot);
        }
        let scope =
            self.round.as_ref().map_or(String::new(), |round| format!(" of {}", quoted(round)));
        let mut sizes: Vec<_> = self.sizes.iter().copied().zip(TONES).collect();
        order::sort_by_key(&mut sizes, |size| size.0.into());
        let [few, some, many] = [0, 1, 2].map(|place| sizes[place].0);
        let tried =
            format!("Each line adds {few}, {some} or {many} workers partway through the job.");
        let key = |(size, tone): (u32, Tone)| {
            Key::line(format!("+{}", plural(size.into(), "worker")), tone, Stroke::Solid)
        };
        let legend: Vec<_> = sizes.into_iter().map(key).collect();
        let note = if self.written.is_none() { tried } else { String::new() };
        Figure {
            title: "Elapsed time against pieces remaining".into(),
            finding: self.finding(scenario, samples).unwrap_or_default(),
            brief: Some(Brief {
                heights: vec![Brief::HEIGHT],
                legend: legend.clone(),
                note: note.clone(),
                more: "cost".into(),
            }),
            note,
            x: Axis::linear(
                format!("Pieces{scope} not yet started when workers are added"),
                Unit::Count,
                self.pieces as f64,
                0.0,
            ),
            legend,
            panels,
            spots,
            table,
            ..Figure::default()
        }
    }
}
