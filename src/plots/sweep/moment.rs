//! The four reclaim policies over the moment of the reclaim, and when a reclaim is sound.

use super::{
    curve::{self, Curve},
    reclaim::{self, NEVER, POLICIES, Reclaim},
    rows,
    sample::{self, Point, Sample, Spread, Subject},
};
use crate::{
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Scale, Stroke, Tone, Unit},
    run::Run,
    scenario::{Engine, Policy, Scenario},
    trial::{Twin, verdict::Verdict},
    units::Time,
    wording::{self, duration},
};

/// A prime, so that the moments do not keep step with waves of even pieces.
const MOMENTS: u32 = 17;
const SOUND: Paint = Paint::solid(Tone::Good);

pub(super) struct Moments {
    reclaim: Reclaim,
    /// The stretch of the run over which the reclaim moves.
    span: f64,
}

impl Moments {
    pub fn new(scenario: &Scenario, run: &Run, twin: &Twin) -> Self {
        let reclaim = Reclaim::of(scenario, run);
        let end = run.summary.end.seconds();
        let span = if scenario.job.engine == Engine::Continuous {
            // A late reclaim would seem never to be made good only because the run is cut off.
            end / 2.0
        } else {
            twin.of(scenario).and_then(|never| never.whole.elapsed).unwrap_or(end)
        };
        Self { span: span.max(reclaim.first.at.seconds().min(end)), reclaim }
    }

    fn line_panel(
        &self,
        samples: &[Sample],
        title: &str,
        unit: Unit,
        height: f64,
        value: &dyn Fn(&Sample) -> Spread,
    ) -> Panel {
        let mut marks = Vec::new();
        // Dashed lines go on top.
        for series in [1, 3, 2, NEVER] {
            let tone = POLICIES[series].1;
            let spreads: Vec<_> = sample::series(samples, series)
                .iter()
                .map(|sample| (sample.x(), value(sample)))
                .collect();
            let banded = series == self.reclaim.current().unwrap_or(POLICIES.len() - 1);
            marks.extend(Curve { tone, stroke: stroke(series), label: "", banded }.marks(&spreads));
        }
        let spreads: Vec<_> = samples.iter().map(value).collect();
        Panel { y: curve::axis_around(title, unit, &spreads), height, marks }
    }

    /// For each policy but `never`, the stretches of the run with one verdict.
    fn verdicts(&self, samples: &[Sample], series: usize) -> Vec<(f64, f64, bool)> {
        let judge = |sample: &&Sample| {
            Some((sample.x(), reclaim::verdict(sample, yardstick(samples, sample))?.is_sound()))
        };
        let verdicts: Vec<_> = sample::series(samples, series).iter().filter_map(judge).collect();
        curve::stretches(&verdicts, [0.0, self.span])
    }

    fn sound_panel(&self, samples: &[Sample]) -> Panel {
        let (mut marks, mut names) = (Vec::new(), Vec::new());
        for (row, series) in (1..POLICIES.len()).enumerate() {
            let row = row as f64;
            names.push((row + 0.5, POLICIES[series].0.into()));
            let bar = |(from, to, sound)| {
                Mark::bar(
                    [from, to, row + 0.18, row + 0.82],
                    if sound { SOUND } else { Paint::IDLE },
                )
            };
            marks.extend(self.verdicts(samples, series).into_iter().map(bar));
        }
        let y = Axis {
            scale: Scale::Named(names),
            ..Axis::rows("When a reclaim is sound", POLICIES.len() - 1)
        };
        Panel { y, height: 54.0, marks }
    }

    fn finding(&self, samples: &[Sample]) -> String {
        let clause = |series: usize| {
            let verdicts = self.verdicts(samples, series);
            let sound: Vec<_> = verdicts.iter().filter(|stretch| stretch.2).collect();
            let about = |seconds| duration(reclaim::rounded(Time::from_seconds(seconds)).seconds());
            let when = match (verdicts.len(), &sound[..]) {
                (0, _) => return None,
                (_, []) => "at no moment".into(),
                (1, _) => "throughout".into(),
                (_, [only]) if only.0 == 0.0 => format!("until about {}", about(only.1)),
                _ => format!(
                    "for {} of the run",
                    wording::percent(
                        sound.iter().map(|one| one.1 - one.0).sum::<f64>() / self.span
                    )
                ),
            };
            Some((when, POLICIES[series].0.to_owned()))
        };
        let Some(clauses) = (1..POLICIES.len()).map(clause).collect::<Option<Vec<_>>>() else {
            return String::new();
        };
        let together = |alike: &[(String, String)]| {
            let policies: Vec<_> = alike.iter().map(|clause| clause.1.clone()).collect();
            format!("{} under {}", alike[0].0, wording::list(&policies))
        };
        let clauses: Vec<_> = clauses.chunk_by(|a, b| a.0 == b.0).map(together).collect();
        format!("Reclaiming {} is sound {}.", self.reclaim.workers(), clauses.join("; "))
    }
}

fn stroke(series: usize) -> Stroke {
    // The policies often agree, and a dashed line lets the one beneath show.
    [Stroke::Dotted, Stroke::Solid, Stroke::Dashed, Stroke::Solid][series]
}

/// The same moment under `never`.
fn yardstick<'a>(samples: &'a [Sample], sample: &Sample) -> Option<&'a Sample<'a>> {
    samples.iter().find(|other| other.point.series == NEVER && other.x() == sample.x())
}

fn destroyed(samples: &[Sample], sample: &Sample) -> Spread {
    let never = yardstick(samples, sample).map_or(&[][..], |never| &never.runs);
    let pairs = sample.runs.iter().zip(never);
    Spread::of(
        pairs.map(|(run, never)| {
            run.elapsed.map(|_| Verdict::of(run, never).work_destroyed.max(0.0))
        }),
    )
}

impl Subject for Moments {
    fn points(&self) -> Vec<Point> {
        let moment = |step: u32| {
            let exact =
                Time::from_seconds(self.span * (f64::from(step) + 0.5) / f64::from(MOMENTS));
            (reclaim::rounded(exact).min(Time::from_seconds(self.span)), step.is_multiple_of(8))
        };
        let mut moments: Vec<_> = (0..MOMENTS).map(moment).collect();
        if !self.reclaim.is_tried && self.reclaim.first.at.seconds() <= self.span {
            let place = moments.partition_point(|moment| moment.0 <= self.reclaim.first.at);
            moments.insert(place, (self.reclaim.first.at, false));
        }
        moments.dedup_by_key(|moment| moment.0);
        let policies = |(at, coarse): (Time, bool)| {
            let point = move |(series, policy)| Point {
                series,
                x: at.seconds(),
                coarse,
                patches: self.reclaim.patches(policy, at),
            };
            Policy::ALL.into_iter().enumerate().map(point)
        };
        moments.into_iter().flat_map(policies).collect()
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let mut panels = vec![
            self.line_panel(
                samples,
                rows::elapsed_title(scenario),
                Unit::Seconds,
                150.0,
                &|sample| sample.times(),
            ),
            self.line_panel(samples, "Work destroyed", Unit::WorkerSeconds, 76.0, &|sample| {
                destroyed(samples, sample)
            }),
            self.line_panel(samples, "Wait of whoever is owed", Unit::Seconds, 76.0, &|sample| {
                sample.spread(|run| run.owed_wait)
            }),
            self.sound_panel(samples),
        ];
        for (series, (name, _)) in POLICIES.into_iter().enumerate() {
            let line = sample::series(samples, series);
            panels[0].marks.extend(curve::unfinished(
                scenario,
                &line,
                [0.0, self.span],
                &format!("{name}: "),
            ));
        }
        let mut table = rows::table(
            &[("at", Unit::Seconds), ("policy", Unit::Number)],
            &reclaim::VERDICT_COLUMNS,
        );
        let mut spots = Vec::new();
        for sample in samples {
            let (name, tone) = POLICIES[sample.point.series];
            let verdict = reclaim::verdict(sample, yardstick(samples, sample));
            table.rows.push(rows::row(
                sample,
                vec![sample.x().into(), name.into()],
                reclaim::verdict_cells(sample.own(), verdict),
            ));
            let heading = format!("{} at {}", wording::capitalized(name), duration(sample.x()));
            let y = sample.elapsed().unwrap_or(panels[0].y.to);
            spots.push(rows::spot(
                scenario,
                sample,
                y,
                &heading,
                &reclaim::verdict_lines(sample.own(), verdict),
            ));
            let is_current = self.reclaim.current() == Some(sample.point.series)
                && sample.x() == self.reclaim.first.at.seconds();
            let current = sample.own().elapsed.filter(|_| is_current);
            panels[0]
                .marks
                .extend(current.map(|elapsed| Mark::point([sample.x(), elapsed], tone, "now")));
        }
        let keys = POLICIES.into_iter().enumerate();
        Figure {
            title: "The four policies over the moment of the reclaim".into(),
            finding: self.finding(samples),
            note: self.reclaim.note(scenario, false),
            legend: keys
                .map(|(series, (name, tone))| {
                    Key::line(wording::capitalized(name), tone, stroke(series))
                })
                .collect(),
            x: Axis::linear("Moment of the reclaim", Unit::Seconds, 0.0, self.span),
            panels,
            spots,
            table,
            ..Figure::default()
        }
    }
}
