//! The four reclaim policies side by side.

use super::{
    Basis, Plan, Point, Results, Sample, Subject, curve,
    reclaim::{self, POLICIES, Reclaim},
    results::end_alike,
};
use crate::{
    error::Error,
    figure::{
        Anchor, Axis, Brief, Figure, Key, Listing, Mark, Paint, Panel, Pattern, Scale, Spot, Tone,
        Unit,
    },
    trial::measure::LOSSES,
    wording::{self, capitalized, duration},
};

/// Half the width of a column's bar, and of the whole column.
const HALF: f64 = 0.27;
const HALF_COLUMN: f64 = 0.46;
const TRIED: &str = "The job has no such reclaim, so this tries one. ";
const SAVED: Paint = Paint::solid(Tone::Good);
/// In the order of [`LOSSES`].
const DESTROYED: [(&str, Paint); 5] = [
    ("{piece}s in flight", Paint::ABANDONED),
    ("held output", Paint::REDONE),
    ("cached results", Paint::OVERHEAD),
    ("replayed input", Paint { tone: Tone::Redone, pattern: Pattern::Upright }),
    ("failed attempts", Paint::FAILED),
];

struct Policies(Reclaim);

pub(in crate::plots) fn plan(basis: &Basis) -> Result<Plan, Error> {
    let reclaim = Reclaim::of(basis);
    let points =
        reclaim.points(reclaim.first.at, true).map(|it| Point { x: it.series as f64, ..it });
    Ok(Plan::new(points.into(), Policies(reclaim)))
}

impl Policies {
    /// A bar that says its own time, at the height `top`. The scenario's own policy takes the first
    /// tone, and so do all if it has none.
    fn bar(&self, sample: &Sample, time: f64, top: f64, [own, other]: [Tone; 2]) -> [Mark; 2] {
        let (x, is_own) = (sample.x, self.0.current().is_none_or(|it| it == sample.series));
        let bar = Mark::bar(
            [x - HALF, x + HALF, 0.0, time],
            Paint::solid(if is_own { own } else { other }),
        );
        [bar, Mark::label([x, top], Tone::Ink, Anchor::Above, duration(time))]
    }

    fn time_panel(&self, results: &Results) -> Panel {
        let most = curve::most(results.samples.iter().map(|it| it.times().top()));
        let y = Axis { scale: Scale::Bare, ..results.time_axis(most * 1.25) };
        let mut marks = Vec::new();
        for sample in results.samples {
            let (x, spread) = (sample.x, sample.times());
            let Some(time) = spread.own else {
                marks.extend(endless(x, &y, sample.own.status.fate(results.scenario)));
                continue;
            };
            if let Some(low) = spread.low.filter(|_| sample.runs.len() > 1) {
                let range = [x - HALF - 0.09, x + HALF + 0.09, low, spread.high.unwrap_or(y.to)];
                marks.push(Mark::bar(range, Paint::faint(Tone::Primary)));
            }
            marks.extend(self.bar(sample, time, spread.top(), [Tone::Primary, Tone::PrimaryLight]));
        }
        Panel { y, height: 120.0, marks }
    }

    fn wait_panel(&self, Results { samples, dialect, .. }: &Results) -> Panel {
        let most = curve::most(samples.iter().map(|sample| sample.own.owed_wait));
        let title = format!("Wait of whoever is owed the {}s", dialect.worker);
        let y = Axis { scale: Scale::Bare, ..Axis::up_to(title, Unit::Seconds, most * 1.4) };
        let column = |sample: &Sample| match sample.own.owed_wait {
            Some(wait) => self.bar(sample, wait, wait, [Tone::Good, Tone::Starting]),
            None => endless(sample.x, &y, "for ever"),
        };
        Panel { marks: samples.iter().flat_map(column).collect(), y, height: 80.0 }
    }

    fn finding(&self, results: &Results) -> String {
        let (scenario, at) = (results.scenario, self.0.first.at.seconds());
        let [Sample { own: never, .. }, _, _, Sample { own: immediate, .. }] = results.samples
        else {
            return String::new();
        };
        if scenario.cluster.protected {
            return reclaim::PROTECTED.into();
        }
        let verdicts = results.samples.iter().map(|it| results.verdict(it).and_then(|it| it.sound));
        let takes_as_long = results.samples.iter().all(|it| it.own.elapsed == never.elapsed);
        if takes_as_long && verdicts.clone().all(|sound| sound.is_none()) {
            let is_over = !results.is_continuous() && never.elapsed.is_some_and(|end| end <= at);
            let why = is_over.then(|| format!(", before the reclaim at {}", duration(at)));
            let (ending, why) = (never.ending(scenario), why.unwrap_or_default());
            return format!("The job {ending}{why}, so the policy makes no difference.");
        }
        let price = match immediate.elapsed.filter(|_| never.elapsed.is_some()) {
            _ if end_alike(immediate, never) => format!("{} all the same", never.ending(scenario)),
            Some(time) if !results.is_continuous() => format!("takes {}", duration(time)),
            _ => immediate.ending(scenario),
        };
        let sound = verdicts.zip(POLICIES).filter(|it| it.0 == Some(true));
        let verdict = match &sound.map(|it| it.1.to_owned()).collect::<Vec<_>>()[..] {
            [] => "No policy that takes them is sound".into(),
            [only] => format!("Only {only} is sound here"),
            several => format!("{} are sound here", capitalized(&wording::list(several))),
        };
        format!(
            "If the {}s stay, whoever is owed them waits {}. If they go at once, the job {price}. \
             {verdict}.",
            results.dialect.worker,
            reclaim::wait_words(never.owed_wait)
        )
    }
}

/// A column that has no height to show, and the reason.
fn endless(x: f64, y: &Axis, reason: &str) -> [Mark; 2] {
    let label = Mark::label([x, y.to * 0.35], Tone::Failed, Anchor::Above, reason);
    [Mark::region(x - HALF_COLUMN, x + HALF_COLUMN, Tone::Failed, ""), label]
}

/// Worker-seconds of each kind that a policy loses beyond what `never` loses.
fn destroyed(results: &Results, sample: &Sample) -> [f64; 5] {
    let (run, never) = (sample.own, results.yardstick(sample).unwrap_or(sample).own);
    std::array::from_fn(|kind| run.per_worker(run.lost[kind] - never.lost[kind]).max(0.0))
}

fn verdict_panel(results: &Results, legend: &mut Vec<Key>) -> Panel {
    let judged = |it: &Sample| Some((it.x, results.verdict(it)?, destroyed(results, it)));
    let judged: Vec<_> = results.samples.iter().filter_map(judged).collect();
    let most = curve::most(judged.iter().flat_map(|it| [it.1.wait_saved, Some(it.2.iter().sum())]));
    let is_endless = judged.iter().any(|(_, verdict, _)| verdict.wait_saved.is_none());
    let tallest = most.max(1.0) * if is_endless { 1.3 } else { 1.0 };
    let mut marks = Vec::new();
    for &(x, verdict, kinds) in &judged {
        let mut base = 0.0;
        for (amount, (_, paint)) in kinds.into_iter().zip(DESTROYED) {
            marks.push(Mark::bar([x - HALF, x - 0.01, base, base + amount], paint));
            base += amount;
        }
        let saved = verdict.wait_saved.map(|saved| saved.max(0.0));
        marks.extend(curve::bar_or_endless([x + 0.01, x + HALF], saved, tallest, SAVED.tone));
        marks.push(reclaim::verdict_label([x, base.max(saved.unwrap_or(tallest))], Some(verdict)));
    }
    marks.push(reclaim::verdict_label([0.0, 0.0], None));
    for (kind, (name, paint)) in DESTROYED.into_iter().enumerate() {
        let occurs = judged.iter().any(|(_, _, kinds)| kinds[kind] > 0.0);
        legend.extend(occurs.then(|| Key::area(results.dialect.heading(name), paint)));
    }
    legend.push(Key::area("Wait saved", SAVED));
    let title = results.work_title("Destroyed and saved");
    Panel { y: Axis::up_to(title, Unit::WorkerSeconds, tallest * 1.06), height: 120.0, marks }
}

fn spot(results: &Results, sample: &Sample) -> Spot {
    let dialect = results.dialect;
    let mut lines = reclaim::lines(dialect, sample.own, results.verdict(sample));
    let kinds = destroyed(results, sample).into_iter().zip(DESTROYED).filter(|it| it.0 > 0.0);
    lines.extend(kinds.map(|(time, (kind, _))| {
        format!("{}: {}", dialect.heading(kind), dialect.worker.time(time))
    }));
    let spot = results.spot(sample, 0.0, capitalized(POLICIES[sample.series]), &lines);
    Spot { area: [sample.x - HALF_COLUMN, sample.x + HALF_COLUMN, 0.0, 0.0], ..spot }
}

impl Subject for Policies {
    fn figure(&self, results: &Results) -> Figure {
        let Results { dialect, samples, .. } = *results;
        let mut legend = Vec::new();
        let panels = vec![
            self.time_panel(results),
            self.wait_panel(results),
            verdict_panel(results, &mut legend),
        ];
        let mut list = Listing::of(samples, dialect);
        reclaim::add_columns(results, &mut list);
        for (kind, name) in LOSSES.into_iter().enumerate() {
            list.add_thread_time(name, results.scenario.cluster.threads, |it| {
                Some(it.own.lost[kind])
            });
        }
        let when = format!(" at {}", duration(self.0.first.at.seconds()));
        let has_losses = results.scenario.changes.iter().any(|it| it.reclaim.is_some());
        let also = if self.0.is_tried && has_losses { " as well" } else { "" };
        let now = self.0.current().map(|it| format!("; now {}", POLICIES[it])).unwrap_or_default();
        Figure {
            title: format!("{} against reclaim policy", results.time_title()),
            finding: self.finding(results),
            note: self.0.note(dialect, &when, None),
            brief: Some(Brief {
                heights: Brief::shared(46.0),
                legend: Vec::new(),
                note: format!("{}{}", if self.0.is_tried { TRIED } else { "" }, reclaim::SOUND),
            }),
            x: reclaim::policy_axis(format!(
                "Taking back {}{when}{also}{now}",
                self.0.workers(dialect)
            )),
            spots: Spot::through(&panels, samples.iter().map(|it| spot(results, it))),
            legend,
            panels,
            table: list.table,
            ..Figure::default()
        }
    }
}
