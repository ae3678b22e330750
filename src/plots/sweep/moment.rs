//! The four reclaim policies over the moment of the reclaim, and when a reclaim is sound.

use super::{
    Basis, Plan, Results, Sample, Subject,
    curve::{self, Curve, Spread},
    reclaim::{self, NEVER, POLICIES, Reclaim},
};
use crate::{
    error::Error,
    figure::{Axis, Figure, Key, Listing, Mark, Paint, Panel, Stroke, Tone, Unit},
    scenario::Engine,
    trial::{Measure, verdict::Verdict},
    units::Time,
    wording::{self, capitalized, duration},
};

/// A prime, so that the moments do not keep step with waves of even pieces.
const MOMENTS: u32 = 17;
/// By policy. They often agree, and a dashed line lets the one beneath show.
const LINES: [(Tone, Stroke); 4] = [
    (Tone::Muted, Stroke::Dotted),
    (Tone::Primary, Stroke::Solid),
    (Tone::Good, Stroke::Dashed),
    (Tone::Abandoned, Stroke::Solid),
];
/// The series that have a verdict.
const JUDGED: [usize; 3] = [1, 2, 3];

struct Moments {
    reclaim: Reclaim,
    /// The stretch of the run over which the reclaim moves.
    x: Axis,
}

/// When a policy is sound.
#[derive(Clone, Copy, PartialEq)]
enum Soundness {
    Never,
    Throughout,
    Until(Time),
    /// Of the run, in hundredths.
    Share(f64),
}

pub(in crate::plots) fn plan(basis: &Basis) -> Result<Plan, Error> {
    let (reclaim, end) = (Reclaim::of(basis), basis.run.summary.end.seconds());
    let span = match basis.scenario.job.engine {
        // A late reclaim would seem never to be made good only because the run is cut off.
        Engine::Continuous => end / 2.0,
        _ => basis.twin.of(basis.scenario).and_then(|never| never.whole.elapsed).unwrap_or(end),
    };
    let (written, span) = (reclaim.first.at, span.max(reclaim.first.at.seconds().min(end)));
    let moment = |step: u32| {
        let exact = Time::from_seconds(span * (f64::from(step) + 0.5) / f64::from(MOMENTS));
        (reclaim::rounded(exact).min(Time::from_seconds(span)), step.is_multiple_of(8))
    };
    let mut moments: Vec<_> = (0..MOMENTS).map(moment).collect();
    if !reclaim.is_tried && written.seconds() <= span {
        moments.insert(moments.partition_point(|moment| moment.0 <= written), (written, false));
    }
    moments.dedup_by_key(|moment| moment.0);
    let points = moments.into_iter().flat_map(|(at, coarse)| reclaim.points(at, coarse)).collect();
    let x = Axis::linear("Moment of the reclaim", Unit::Seconds, 0.0, span);
    Ok(Plan::new(points, Moments { reclaim, x }))
}

impl Moments {
    fn line_panel(
        &self,
        results: &Results,
        (title, unit, height): (&str, Unit, f64),
        value: &dyn Fn(&Sample) -> Spread,
    ) -> Panel {
        let curve = |series: usize| {
            let ((tone, stroke), line) = (LINES[series], results.series(series));
            let banded = series == self.reclaim.current().unwrap_or(POLICIES.len() - 1);
            Curve { tone, stroke, label: "", banded }.marks(line.iter().map(|it| (it.x, value(it))))
        };
        // Dashed lines go on top.
        let marks = [1, 3, 2, NEVER].into_iter().flat_map(curve).collect();
        let spreads: Vec<_> = results.samples.iter().map(value).collect();
        Panel { y: curve::axis_around(title, unit, &spreads), height, marks }
    }

    /// The stretches of the run in which a policy has one verdict.
    fn verdicts(&self, results: &Results, series: usize) -> Vec<(f64, f64, bool)> {
        let judge = |sample: Sample| Some((sample.x, results.verdict(&sample)?.is_sound()));
        curve::stretches(results.series(series).into_iter().filter_map(judge), &self.x)
    }

    fn sound_panel(&self, results: &Results) -> Panel {
        let mut marks = Vec::new();
        for (row, series) in [0.0, 1.0, 2.0].into_iter().zip(JUDGED) {
            for (from, to, is_sound) in self.verdicts(results, series) {
                let paint = if is_sound { Paint::solid(Tone::Good) } else { Paint::IDLE };
                marks.push(Mark::bar([from, to, row + 0.18, row + 0.82], paint));
            }
        }
        let y = Axis::named_rows("When a reclaim is sound", JUDGED.map(|it| POLICIES[it]));
        Panel { y, height: 54.0, marks }
    }

    fn soundness(&self, results: &Results, series: usize) -> Option<Soundness> {
        let verdicts = self.verdicts(results, series);
        let sound: Vec<_> = verdicts.iter().filter(|stretch| stretch.2).collect();
        let share = sound.iter().map(|it| it.1 - it.0).sum::<f64>() / self.x.to;
        Some(match (verdicts.len(), &sound[..]) {
            (0, _) => return None,
            (_, []) => Soundness::Never,
            (1, _) => Soundness::Throughout,
            (_, [(0.0, until, _)]) => {
                Soundness::Until(reclaim::rounded(Time::from_seconds(*until)))
            }
            _ => Soundness::Share((share * 100.0).round()),
        })
    }

    fn finding(&self, results: &Results) -> Option<String> {
        let judged =
            JUDGED.map(|series| Some((self.soundness(results, series)?, POLICIES[series])));
        let judged: Vec<_> = judged.into_iter().collect::<Option<_>>()?;
        let clause = |alike: &[(Soundness, &str)]| {
            let when = match alike[0].0 {
                Soundness::Never => "at no moment".into(),
                Soundness::Throughout => "throughout".into(),
                Soundness::Until(time) => format!("until about {}", duration(time.seconds())),
                Soundness::Share(share) => format!("for {share}% of the run"),
            };
            let policies: Vec<_> = alike.iter().map(|it| it.1.to_owned()).collect();
            format!("{when} under {}", wording::list(&policies))
        };
        let clauses: Vec<_> = judged.chunk_by(|a, b| a.0 == b.0).map(clause).collect();
        let workers = self.reclaim.workers(results.dialect);
        Some(format!("Reclaiming {workers} is sound {}.", clauses.join("; ")))
    }
}

fn destroyed(results: &Results, sample: &Sample) -> Spread {
    let nevers = results.yardstick(sample).map_or(&[][..], |never| never.runs);
    let beyond = |(run, never): (&Measure, _)| {
        run.elapsed.map(|_| Verdict::of(run, never).work_destroyed.max(0.0))
    };
    Spread::of(sample.runs.iter().zip(nevers).map(beyond))
}

impl Subject for Moments {
    fn figure(&self, results: &Results) -> Figure {
        let Results { scenario, dialect, samples, .. } = *results;
        let mut time =
            self.line_panel(results, (results.time_title(), Unit::Seconds, 150.0), &|it| {
                it.times()
            });
        let work = (&*results.work_title("Work destroyed"), Unit::WorkerSeconds, 76.0);
        let work = self.line_panel(results, work, &|it| destroyed(results, it));
        let wait = ("Wait of whoever is owed", Unit::Seconds, 76.0);
        let wait = self.line_panel(results, wait, &|it| it.spread(|run| run.owed_wait));
        let (mut legend, mut spots) = (Vec::new(), Vec::new());
        for (series, (name, (tone, stroke))) in POLICIES.into_iter().zip(LINES).enumerate() {
            time.marks.extend(results.unfinished(
                &results.series(series),
                &self.x,
                &format!("{name}: "),
            ));
            legend.push(Key::line(capitalized(name), tone, stroke));
        }
        for sample @ &Sample { series, x, own, .. } in samples {
            let heading = format!("{} at {}", capitalized(POLICIES[series]), duration(x));
            let lines = reclaim::lines(dialect, own, results.verdict(sample));
            spots.push(results.spot(sample, time.y.place(own.elapsed), heading, &lines));
            if self.reclaim.current() == Some(series) && x == self.reclaim.first.at.seconds() {
                time.marks.extend(own.elapsed.map(|y| Mark::point([x, y], LINES[series].0, "now")));
            }
        }
        let mut list = Listing::of(samples, dialect);
        reclaim::add_columns(results, list.add("at", Unit::Seconds, |it| it.x));
        Figure {
            title: "The four policies over the moment of the reclaim".into(),
            finding: self.finding(results).unwrap_or_default(),
            note: self.reclaim.note(
                dialect,
                "",
                scenario.cluster.protected.then_some(reclaim::PROTECTED),
            ),
            legend,
            x: self.x.clone(),
            panels: vec![time, work, wait, self.sound_panel(results)],
            spots,
            table: list.table,
            ..Figure::default()
        }
    }
}
