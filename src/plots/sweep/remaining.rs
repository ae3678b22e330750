//! Elapsed time against the pieces still unstarted when more workers are granted.

use super::{
    Basis, Plan, Point, Results, Sample, Subject,
    curve::{self, Curve, Spread},
};
use crate::{
    dialect::Dialect,
    error::{Error, quoted},
    figure::{Axis, Brief, Figure, Key, Listing, Mark, Panel, Spot, Stroke, Tone, Unit},
    order,
    run::Run,
    scenario::{Change, set, unset},
    trial::Measure,
    units::Time,
    wording::{self, duration},
};

const NO_GRANT: usize = 0;
/// The series of the grant at its own size.
const MAIN: usize = 1;
const EVEN_MOMENTS: usize = 12;
const MOST_BOUNDARIES: usize = 8;
/// By series.
const TONES: [Tone; 4] = [Tone::Muted, Tone::Primary, Tone::Good, Tone::Overhead];

struct Grants {
    /// When the scenario's own first grant comes.
    written: Option<Time>,
    now: Measure,
    /// By series.
    sizes: [u32; 4],
    /// When each piece first went out in the run without the grant, in order.
    starts: Vec<Time>,
    /// Those at which each size is granted.
    moments: Vec<Time>,
    /// From all the pieces that are counted, down to none.
    x: Axis,
    /// When the largest rounds began, and their names.
    boundaries: Vec<(Time, String)>,
}

pub(in crate::plots) fn plan(basis: &Basis) -> Result<Plan, Error> {
    let Basis { runner, scenario, run, options, .. } = *basis;
    let place = scenario.changes.iter().take_while(|change| change.add.is_none()).count();
    let (written, path) = (scenario.changes.get(place), format!("changes[{place}]"));
    let removal = Vec::from_iter(written.map(|_| unset(&path)));
    let ungranted = written.map(|_| runner.record(&removal)).transpose()?;
    let (baseline, round) = (ungranted.as_ref().unwrap_or(run), basis.chosen_round()?);

    let counted = round.map_or(&baseline.rounds[..], |it| &baseline.rounds[it..=it]);
    let pieces = counted.iter().map(|round| f64::from(round.pieces)).sum();
    let Dialect { piece, worker, .. } = Dialect::of(scenario);
    let scope = options.round.as_ref().map(|it| format!(" of {}", quoted(it))).unwrap_or_default();
    let title = format!("{piece:#}s{scope} not yet started when {worker}s are added");
    let size = written.and_then(|grant| grant.add).unwrap_or(scenario.cluster.workers);
    let (written, starts) = (written.map(|grant| grant.at), first_starts(baseline, round));
    let boundaries = if round.is_some() { Vec::new() } else { boundaries(baseline) };
    let grants = Grants {
        written,
        now: Measure::from(run),
        sizes: if size > 1 { [0, size, size / 2, size * 2] } else { [0, 1, 2, 4] },
        moments: moments(&starts, &boundaries, written),
        x: Axis::linear(title, Unit::Count, pieces, 0.0),
        starts,
        boundaries,
    };

    let patches = |workers: u32, at: Time| match written {
        Some(_) => vec![set(format!("{path}.at"), at), set(format!("{path}.add"), workers)],
        None => vec![set(&path, Change { at, add: Some(workers), ..Change::default() })],
    };
    let mut points = vec![Point { series: NO_GRANT, x: pieces, coarse: true, patches: removal }];
    let last = grants.moments.len().saturating_sub(1);
    for (series, &size) in grants.sizes.iter().enumerate().skip(MAIN) {
        points.extend(grants.moments.iter().enumerate().map(|(step, &at)| Point {
            series,
            x: grants.remaining(at),
            coarse: series == MAIN && (0..=4).any(|quarter| step == last * quarter / 4),
            patches: patches(size, at),
        }));
    }
    Ok(Plan::new(points, grants))
}

/// When each piece, of the job or of one round, first went out.
fn first_starts(run: &Run, round: Option<usize>) -> Vec<Time> {
    let mut starts: Vec<Vec<Time>> = vec![Vec::new(); run.rounds.len()];
    for attempt in
        run.attempts.iter().filter(|it| round.is_none_or(|round| round == it.round as usize))
    {
        let (pieces, piece) = (&mut starts[attempt.round as usize], attempt.piece as usize);
        pieces.resize(pieces.len().max(piece + 1), Time::NEVER);
        pieces[piece] = pieces[piece].min(attempt.start);
    }
    let mut starts: Vec<_> = starts.into_iter().flatten().filter(|&it| it != Time::NEVER).collect();
    starts.sort_unstable();
    starts
}

fn boundaries(run: &Run) -> Vec<(Time, String)> {
    let largest = order::greatest(&run.rounds, MOST_BOUNDARIES, |round| round.pieces.into());
    let mut boundaries: Vec<_> = largest
        .into_iter()
        .filter_map(|round| Some((round.started?, round.name.clone())))
        .collect();
    order::sort_by_key(&mut boundaries, |boundary| boundary.0.0);
    boundaries
}

/// Instants at which pieces went out: spread evenly over the pieces, and at boundaries. The
/// scenario's own moment is among them.
fn moments(starts: &[Time], boundaries: &[(Time, String)], written: Option<Time>) -> Vec<Time> {
    let Some(last) = starts.len().checked_sub(1) else { return Vec::new() };
    let even = (0..=EVEN_MOMENTS).map(|step| starts[last * step / EVEN_MOMENTS]);
    let written = written.filter(|at| (starts[0]..=starts[last]).contains(at));
    Vec::from_iter(order::set_of(even.chain(boundaries.iter().map(|it| it.0)).chain(written)))
}

/// The run with no grant, once it is measured.
fn baseline<'a>(results: &Results<'a>) -> Option<&'a Sample<'a>> {
    results.samples.first().filter(|sample| sample.series == NO_GRANT)
}

fn saved(results: &Results, sample: &Sample) -> Option<f64> {
    Some(baseline(results)?.own.elapsed? - sample.own.elapsed?)
}

impl Grants {
    /// Pieces unstarted once those of this instant have gone out.
    fn remaining(&self, at: Time) -> f64 {
        (self.x.from - self.starts.partition_point(|&start| start <= at) as f64).max(0.0)
    }

    fn moment(&self, sample: &Sample) -> Option<Time> {
        sample.place.checked_sub(1).map(|step| self.moments[step % self.moments.len()])
    }

    /// A grant repays its startup when the time that it saves the job's own workers is more than
    /// the time that the new ones spend starting.
    fn repays(&self, results: &Results, sample: &Sample) -> bool {
        let cluster = &results.scenario.cluster;
        let starting = cluster.startup.seconds() * f64::from(self.sizes[sample.series]);
        saved(results, sample).is_some_and(|saved| saved * f64::from(cluster.workers) > starting)
    }

    /// `labels` are those of the level without a grant, and of the scenario's own point.
    fn panel(
        &self,
        results: &Results,
        (title, unit, height): (&str, Unit, f64),
        value: fn(&Measure) -> Option<f64>,
        labels: [&'static str; 2],
    ) -> Panel {
        let level = baseline(results).and_then(|it| value(it.own));
        let level =
            level.map(|y| Mark::level(&self.x, y, TONES[NO_GRANT], Stroke::Dashed, labels[0]));
        let mut marks = Vec::from_iter(level);
        for series in (MAIN..TONES.len()).rev() {
            let curve = Curve { banded: series == MAIN, ..Curve::solid(TONES[series]) };
            marks.extend(curve.through(&results.series(series), value));
        }
        let now = self.written.zip(value(&self.now));
        marks.extend(
            now.map(|(at, y)| Mark::point([self.remaining(at), y], TONES[MAIN], labels[1])),
        );
        let drawn = |it: &Sample| {
            if it.series == MAIN { it.spread(value) } else { Spread::of([value(it.own)]) }
        };
        let spreads: Vec<_> =
            results.samples.iter().map(drawn).chain([Spread::of([value(&self.now)])]).collect();
        Panel { y: curve::axis_around(title, unit, &spreads), height, marks }
    }

    fn time_panel(&self, results: &Results) -> Panel {
        let time = (results.time_title(), Unit::Seconds, 230.0);
        let (lines, main) = (
            self.panel(results, time, |run| run.elapsed, ["none added", "now"]),
            results.series(MAIN),
        );
        let mut marks = results.unfinished(&main, &self.x, "");
        // From the very point that the finding names, and not from half way to the one before.
        let repaying = main.iter().rposition(|it| self.repays(results, it));
        if let Some(late) = main.get(repaying.map_or(0, |last| last + 1))
            && baseline(results).is_some_and(|it| it.own.elapsed.is_some())
        {
            let (when, from) = repaying.map_or(("never", self.x.from), |_| ("no longer", late.x));
            let label = format!("+{} {when} repays", wording::count(self.sizes[MAIN].into()));
            marks.push(Mark::region(from, self.x.to, Tone::Abandoned, label));
        }
        let edge =
            |at: Time| (self.x.from - self.starts.partition_point(|&it| it < at) as f64).max(0.0);
        let y = lines.y.from + (lines.y.to - lines.y.from) * 0.045;
        for (place, (at, name)) in self.boundaries.iter().enumerate() {
            let (from, to) =
                (edge(*at), self.boundaries.get(place + 1).map_or(0.0, |it| edge(it.0)));
            marks.extend((place > 0).then(|| Mark::rule(from, Tone::Idle, Stroke::Thin, "")));
            marks.push(Mark::Caption { from, to, y, tone: Tone::Muted, text: name.clone() });
        }
        marks.extend(lines.marks);
        Panel { marks, ..lines }
    }

    fn finding(&self, results: &Results) -> Option<String> {
        let Results { scenario, dialect: Dialect { worker, piece, .. }, .. } = *results;
        let (without, main) = (baseline(results)?.own, results.series(MAIN));
        let (first, grant) = (main.first()?, format!("Adding {}", worker.count(self.sizes[MAIN])));
        if without.elapsed.is_none() {
            let helps = main.iter().any(|sample| sample.own.elapsed.is_some());
            let effect = if helps { "can save it" } else { "does not save it" };
            let fate = without.status.fate(scenario);
            return Some(format!("With none added the job {fate}. {grant} {effect}."));
        }
        let start = saved(results, first).filter(|&it| it > 0.0).map_or("nothing".into(), duration);
        let startup = match scenario.cluster.startup {
            Time::ZERO => "save time".into(),
            startup => format!("repay their {} startup", duration(startup.seconds())),
        };
        let left = |sample: &Sample| wording::number(sample.x);
        let repaying = main.iter().rposition(|sample| self.repays(results, sample));
        let end = match repaying.map(|last| (&main[last], main.get(last + 1))) {
            Some((_, Some(late))) => format!("With {} left, they no longer {startup}", left(late)),
            Some((last, None)) => format!("They still {startup} with {} left", left(last)),
            None if saved(results, first).is_some_and(|it| it > 0.0) => {
                let startup = duration(scenario.cluster.startup.seconds());
                format!("That is worth less than their {startup} startup costs")
            }
            None => format!("At no moment do they {startup}"),
        };
        Some(format!(
            "{grant} saves {start} with {} yet to start. {end}.",
            piece.count(first.x as u64)
        ))
    }

    fn spot(&self, results: &Results, sample: &Sample, y: &Axis) -> Spot {
        let (y, Dialect { worker, piece, .. }) = (y.place(sample.own.elapsed), results.dialect);
        let Some(at) = self.moment(sample) else {
            return results.spot(sample, y, "No grant".into(), &[]);
        };
        let (workers, pieces) =
            (worker.count(self.sizes[sample.series]), piece.count(sample.x as u64));
        let heading =
            format!("+{workers} at {}, with {pieces} yet to start", duration(at.seconds()));
        let saving = |it: f64| {
            format!("{} {}", if it < 0.0 { "Loses" } else { "Saves" }, duration(it.abs()))
        };
        results.spot(sample, y, heading, saved(results, sample).map(saving).as_slice())
    }
}

impl Subject for Grants {
    fn figure(&self, results: &Results) -> Figure {
        let Results { samples, dialect: dialect @ Dialect { worker, piece, .. }, .. } = *results;
        let cost = (&*results.work_title("Cost"), Unit::WorkerSeconds, 84.0);
        let panels =
            vec![self.time_panel(results), self.panel(results, cost, Measure::cost, [""; 2])];
        let mut list = Listing::of(samples, dialect);
        list.add("grant", Unit::Count, |it| self.sizes[it.series]);
        list.add("remaining", Unit::Count, |it| self.moment(it).map(|_| it.x));
        list.add("at", Unit::Seconds, |it| self.moment(it));
        results.add_outcomes(&mut list);
        list.add("saved", Unit::Seconds, |it| saved(results, it));
        let mut sizes: Vec<_> = self.sizes.into_iter().zip(TONES).skip(MAIN).collect();
        order::sort_by_key(&mut sizes, |size| size.0.into());
        let [few, some, many] = [0, 1, 2].map(|place| sizes[place].0);
        let tried =
            format!("Each line adds {few}, {some} or {many} {worker}s partway through the job.");
        let key = |(size, tone): (u32, Tone)| {
            Key::line(format!("+{}", worker.count(size)), tone, Stroke::Solid)
        };
        let figure = Figure {
            title: format!("{} against {piece}s remaining", results.time_title()),
            finding: self.finding(results).unwrap_or_default(),
            note: if self.written.is_none() { tried } else { String::new() },
            x: self.x.clone(),
            legend: sizes.into_iter().map(key).collect(),
            spots: samples.iter().map(|it| self.spot(results, it, &panels[0].y)).collect(),
            panels,
            table: list.table,
            ..Figure::default()
        };
        Figure { brief: Some(Brief::of(&figure)), ..figure }
    }
}
