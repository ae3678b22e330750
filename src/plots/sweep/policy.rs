//! The four reclaim policies side by side.

use super::{
    curve,
    reclaim::{self, NEVER, POLICIES, Reclaim},
    rows,
    sample::{Point, Sample, Subject},
};
use crate::{
    figure::{
        Anchor, Axis, Brief, Figure, Key, Mark, Paint, Panel, Pattern, Scale, Spot, Tone, Unit,
    },
    run::Run,
    scenario::{Engine, Policy, Scenario},
    trial::measure::LOSSES,
    wording::{self, duration},
};

/// Half the width of a column's bar.
const HALF: f64 = 0.27;
const TRIED: &str = "The job has no such reclaim, so this tries one. ";
const SAVED: Paint = Paint::solid(Tone::Good);
/// In the order of [`LOSSES`].
const DESTROYED: [(&str, Paint); 5] = [
    ("Pieces in flight", Paint::ABANDONED),
    ("Held output", Paint::REDONE),
    ("Cached results", Paint::OVERHEAD),
    ("Replayed input", Paint { tone: Tone::Redone, pattern: Pattern::Upright }),
    ("Failed attempts", Paint::FAILED),
];

pub(super) struct Policies(Reclaim);

impl Policies {
    pub fn new(scenario: &Scenario, run: &Run) -> Self {
        Self(Reclaim::of(scenario, run))
    }

    fn is_current(&self, sample: &Sample) -> bool {
        self.0.current() == Some(sample.point.series)
    }

    /// The scenario's own policy takes the first tone, and so do all if it has none.
    fn paint(&self, sample: &Sample, [own, other]: [Tone; 2]) -> Paint {
        let is_other = self.0.current().is_some() && !self.is_current(sample);
        Paint::solid(if is_other { other } else { own })
    }

    fn time_panel(&self, scenario: &Scenario, samples: &[Sample]) -> Panel {
        let top = |sample: &Sample| curve::most([sample.own().elapsed, sample.times().high]);
        let most = curve::most(samples.iter().map(|sample| Some(top(sample))));
        let y = labelled_bars(rows::elapsed_title(scenario), most * 1.25);
        let mut marks = Vec::new();
        for sample in samples {
            let (x, spread) = (sample.x(), sample.times());
            let Some(elapsed) = sample.own().elapsed else {
                marks.extend(endless(x, y.to, sample.own().status.fate(scenario)));
                continue;
            };
            if let Some(low) = spread.low.filter(|_| sample.runs.len() > 1) {
                let range = [x - HALF - 0.09, x + HALF + 0.09, low, spread.high.unwrap_or(y.to)];
                marks.push(Mark::bar(range, Paint::faint(Tone::Primary)));
            }
            let paint = self.paint(sample, [Tone::Primary, Tone::PrimaryLight]);
            marks.push(Mark::bar([x - HALF, x + HALF, 0.0, elapsed], paint));
            marks.push(Mark::label([x, top(sample)], Tone::Ink, Anchor::Above, &duration(elapsed)));
        }
        Panel { y, height: 120.0, marks }
    }

    fn wait_panel(&self, samples: &[Sample]) -> Panel {
        let most = curve::most(samples.iter().map(|sample| sample.own().owed_wait));
        let y = labelled_bars("Wait of whoever is owed the workers", most * 1.4);
        let mut marks = Vec::new();
        for sample in samples {
            let x = sample.x();
            match sample.own().owed_wait {
                Some(wait) => marks.extend([
                    Mark::bar(
                        [x - HALF, x + HALF, 0.0, wait],
                        self.paint(sample, [Tone::Good, Tone::Starting]),
                    ),
                    Mark::label([x, wait], Tone::Ink, Anchor::Above, &duration(wait)),
                ]),
                None => marks.extend(endless(x, y.to, "for ever")),
            }
        }
        Panel { y, height: 80.0, marks }
    }
}

/// Each bar says its own time, so ticks would only repeat them.
fn labelled_bars(title: &str, most: f64) -> Axis {
    Axis { scale: Scale::Bare, ..Axis::up_to(title, Unit::Seconds, most) }
}

/// A column that has no height to show, and the reason.
fn endless(x: f64, top: f64, reason: &str) -> [Mark; 2] {
    let label = Mark::label([x, top * 0.35], Tone::Failed, Anchor::Above, reason);
    [Mark::region(x - 0.46, x + 0.46, Tone::Failed, ""), label]
}

/// Worker-seconds of each kind that a policy loses beyond what `never` loses.
fn destroyed(sample: &Sample, never: &Sample) -> [f64; 5] {
    let (run, never) = (sample.own(), never.own());
    std::array::from_fn(|kind| run.per_worker(run.lost[kind] - never.lost[kind]).max(0.0))
}

fn verdict_panel(samples: &[Sample], never: Option<&Sample>, legend: &mut Vec<Key>) -> Panel {
    let judged =
        |sample| Some((sample, reclaim::verdict(sample, never)?, destroyed(sample, never?)));
    let judged: Vec<_> = samples.iter().filter_map(judged).collect();
    let most = curve::most(
        judged
            .iter()
            .flat_map(|(_, verdict, kinds)| [verdict.wait_saved, Some(kinds.iter().sum())]),
    );
    let is_endless = judged.iter().any(|(_, verdict, _)| verdict.wait_saved.is_none());
    let tallest = most.max(1.0) * if is_endless { 1.3 } else { 1.0 };
    let mut marks = Vec::new();
    for (sample, verdict, kinds) in &judged {
        let (x, mut base) = (sample.x(), 0.0);
        for (amount, (_, paint)) in kinds.iter().zip(DESTROYED) {
            marks.push(Mark::bar([x - HALF, x - 0.01, base, base + amount], paint));
            base += amount;
        }
        let saved = verdict.wait_saved.unwrap_or(tallest).max(0.0);
        let paint = if verdict.wait_saved.is_some() { SAVED } else { Paint::faint(SAVED.tone) };
        marks.push(Mark::bar([x + 0.01, x + HALF, 0.0, saved], paint));
        if verdict.wait_saved.is_none() {
            marks.push(Mark::label(
                [x + HALF / 2.0, tallest * 0.75],
                SAVED.tone,
                Anchor::Above,
                "∞",
            ));
        }
        let tone = match verdict.sound {
            Some(true) => Tone::Good,
            Some(false) => Tone::Failed,
            None => Tone::Muted,
        };
        marks.push(Mark::label(
            [x, base.max(saved)],
            tone,
            Anchor::Above,
            reclaim::verdict_word(verdict),
        ));
    }
    marks.push(Mark::label([0.0, 0.0], Tone::Muted, Anchor::Above, "yardstick"));
    let occurs = |kind: &usize| judged.iter().any(|(_, _, kinds)| kinds[*kind] > 0.0);
    legend.extend(
        (0..DESTROYED.len())
            .filter(occurs)
            .map(|kind| Key::area(DESTROYED[kind].0, DESTROYED[kind].1)),
    );
    legend.push(Key::area("Wait saved", SAVED));
    let y = Axis::up_to("Destroyed and saved", Unit::WorkerSeconds, tallest * 1.06);
    Panel { y, height: 120.0, marks }
}

fn finding(scenario: &Scenario, at: f64, samples: &[Sample], never: Option<&Sample>) -> String {
    let (Some(yardstick), [.., immediate]) = (never, samples) else { return String::new() };
    if samples.len() < POLICIES.len() {
        return String::new();
    }
    if scenario.cluster.protected {
        return reclaim::PROTECTED.into();
    }
    let unhindered = yardstick.own();
    let has_effect = |sample| reclaim::verdict(sample, never).is_some_and(|it| it.sound.is_some());
    let is_same = samples.iter().all(|it| !has_effect(it) && it.elapsed() == unhindered.elapsed);
    if is_same {
        let is_over = scenario.job.engine != Engine::Continuous
            && unhindered.elapsed.is_some_and(|end| end <= at);
        let why = if is_over {
            format!(", before the reclaim at {}", duration(at))
        } else {
            String::new()
        };
        return format!(
            "The job {}{why}, so the policy makes no difference.",
            unhindered.ending(scenario)
        );
    }
    let wait = reclaim::wait_words(unhindered.owed_wait);
    let (with, without) = (immediate.own().ending(scenario), unhindered.ending(scenario));
    let price = match (immediate.elapsed(), unhindered.elapsed) {
        _ if with == without => format!("the job {with} all the same"),
        (Some(time), Some(_)) if scenario.job.engine != Engine::Continuous => {
            format!("the job takes {}", duration(time))
        }
        _ => format!("the job {with}"),
    };
    let is_sound = |sample: &&Sample| {
        reclaim::verdict(sample, never).is_some_and(|verdict| verdict.is_sound())
    };
    let sound: Vec<String> = samples
        .iter()
        .filter(is_sound)
        .map(|sample| POLICIES[sample.point.series].0.into())
        .collect();
    let verdict = match sound.len() {
        0 => "No policy that takes them is sound".into(),
        1 => format!("Only {} is sound here", sound[0]),
        _ => format!("{} are sound here", wording::capitalized(&wording::list(&sound))),
    };
    format!(
        "If the workers stay, whoever is owed them waits {wait}. If they go at once, {price}. {verdict}."
    )
}

impl Subject for Policies {
    fn points(&self) -> Vec<Point> {
        let point = |(series, policy)| Point {
            series,
            x: series as f64,
            coarse: true,
            patches: self.0.patches(policy, self.0.first.at),
        };
        Policy::ALL.into_iter().enumerate().map(point).collect()
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let never = samples.iter().find(|sample| sample.point.series == NEVER);
        let mut legend = Vec::new();
        let panels = vec![
            self.time_panel(scenario, samples),
            self.wait_panel(samples),
            verdict_panel(samples, never, &mut legend),
        ];
        let columns =
            [&reclaim::VERDICT_COLUMNS[..], &LOSSES.map(|name| (name, Unit::ThreadSeconds))]
                .concat();
        let mut table = rows::table(&[("policy", Unit::Number)], &columns);
        let mut spots = Vec::new();
        for sample in samples {
            let (name, verdict) =
                (POLICIES[sample.point.series].0, reclaim::verdict(sample, never));
            let mut cells = reclaim::verdict_cells(sample.own(), verdict);
            cells.extend(sample.own().lost.map(Into::into));
            table.rows.push(rows::row(sample, vec![name.into()], cells));
            let mut lines = reclaim::verdict_lines(sample.own(), verdict);
            let kinds = never.map(|never| destroyed(sample, never)).unwrap_or_default();
            let kinds = kinds.into_iter().zip(DESTROYED).filter(|(amount, _)| *amount > 0.0);
            lines
                .extend(kinds.map(|(amount, (kind, _))| {
                    format!("{kind}: {}", wording::worker_time(amount))
                }));
            spots.push(rows::spot(scenario, sample, 0.0, &wording::capitalized(name), &lines));
        }
        let columns = |(panel, Panel { y, .. }): (usize, &Panel)| {
            let (top, spots) = (y.to, &spots);
            spots.iter().map(move |spot| Spot {
                panel,
                area: [spot.area[0] - 0.46, spot.area[0] + 0.46, 0.0, top],
                ..spot.clone()
            })
        };
        let title =
            format!("Taking back {} at {}", self.0.workers(), duration(self.0.first.at.seconds()));
        let now = self.0.current().map(|current| format!("; now {}", POLICIES[current].0));
        let title = title + &now.unwrap_or_default();
        Figure {
            title: format!("{} against reclaim policy", rows::elapsed_title(scenario)),
            finding: finding(scenario, self.0.first.at.seconds(), samples, never),
            note: self.0.note(scenario, true),
            brief: Some(Brief {
                heights: Brief::shared(46.0),
                legend: Vec::new(),
                note: format!("{}{}", if self.0.is_tried { TRIED } else { "" }, reclaim::SOUND),
                more: "work destroyed".into(),
            }),
            x: Axis::categories(title, POLICIES.map(|policy| policy.0.into()).into()),
            spots: panels.iter().enumerate().flat_map(columns).collect(),
            legend,
            panels,
            table,
            ..Figure::default()
        }
    }
}
