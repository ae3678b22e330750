//! The reclaim that the sweeps over policy study, and how they tell the verdict on it.

use super::{Basis, Point, Results, Sample};
use crate::{
    dialect::Dialect,
    figure::{Anchor, Axis, Listing, Mark, Tone, Unit},
    scenario::{Change, Engine, Patch, Policy, set},
    trial::{Measure, verdict::Verdict},
    units::Time,
    wording::duration,
};

/// The names of [`Policy::ALL`], which is also the order of the series.
pub(super) const POLICIES: [&str; 4] = ["never", "boundary", "warn", "immediate"];
pub(super) const NEVER: usize = Policy::Never as usize;
pub(super) const PROTECTED: &str = "The job's share is protected, so no policy takes anything.";
pub(super) const SOUND: &str =
    "A reclaim is sound if it destroys less work than the wait it saves.";

/// The scenario's own, or else one that is tried.
pub(super) struct Reclaim {
    /// The first of them, which is the one that moves.
    pub first: Change,
    /// The places among the changes of all that the share policy makes.
    places: Vec<usize>,
    pub is_tried: bool,
}

impl Reclaim {
    pub fn of(basis: &Basis) -> Self {
        let changes = &basis.scenario.changes;
        let places: Vec<_> =
            (0..changes.len()).filter(|&it| changes[it].is_share_reclaim()).collect();
        match places.first() {
            Some(&first) => Self { first: changes[first].clone(), places, is_tried: false },
            None => Self::tried(basis),
        }
    }

    pub fn tried(Basis { scenario, run, .. }: &Basis) -> Self {
        // Not half way, which in a job of even pieces is too often the very end of a wave.
        let share = if scenario.job.engine == Engine::Continuous { 0.11 } else { 0.55 };
        let reclaim = Some((scenario.cluster.workers / 4).max(1));
        let first =
            Change { at: rounded(run.summary.end.scaled(share)), reclaim, ..Change::default() };
        Self { first, places: vec![scenario.changes.len()], is_tried: true }
    }

    /// Puts every reclaim under the policy, and moves the first.
    pub fn patches(&self, policy: Policy, at: Time) -> Vec<Patch> {
        if self.is_tried {
            let change = Change { at, policy: Some(policy), ..self.first.clone() };
            return vec![set(format!("changes[{}]", self.places[0]), change)];
        }
        let moved =
            (at != self.first.at).then(|| set(format!("changes[{}].at", self.places[0]), at));
        let govern = |place: &usize| set(format!("changes[{place}].policy"), policy);
        self.places.iter().map(govern).chain(moved).collect()
    }

    /// One moment under each policy.
    pub fn points(&self, at: Time, coarse: bool) -> [Point; 4] {
        let (x, patches) = (at.seconds(), |policy| self.patches(policy, at));
        Policy::ALL.map(|it| Point { series: it as usize, x, coarse, patches: patches(it) })
    }

    /// The series of the policy as written.
    pub fn current(&self) -> Option<usize> {
        (!self.is_tried).then(|| self.first.policy() as usize)
    }

    pub fn workers(&self, dialect: Dialect) -> String {
        dialect.worker.count(self.first.reclaim.unwrap_or(0))
    }

    /// `when` follows the workers that are tried, and `more` is a further sentence.
    pub fn note(&self, dialect: Dialect, when: &str, more: Option<&str>) -> String {
        let workers = self.workers(dialect);
        let scope = match self.places.len() {
            _ if self.is_tried => format!(
                "The share policy takes nothing in this scenario, so this tries a reclaim of \
                 {workers}{when}. "
            ),
            1 => String::new(),
            count => format!("Each policy governs all {count} reclaims. "),
        };
        let more = more.map(|sentence| format!("{sentence} ")).unwrap_or_default();
        format!("{scope}{more}A warning lasts {}. {SOUND}", duration(self.first.grace().seconds()))
    }
}

/// A time to two figures, as a person would choose it.
pub(super) fn rounded(time: Time) -> Time {
    let step = 10_u64.pow(time.0.max(10).ilog10() - 1);
    Time((time.0 + step / 2) / step * step)
}

pub(super) fn policy_axis(title: String) -> Axis {
    Axis::categories(title, POLICIES.map(String::from).into())
}

impl<'a> Results<'a> {
    /// The same moment under `never`, among points made by [`Reclaim::points`].
    pub(super) fn yardstick(&self, sample: &Sample) -> Option<&'a Sample<'a>> {
        self.samples.iter().find(|other| other.place == sample.place - sample.series)
    }

    /// There is none on the yardstick itself.
    pub(super) fn verdict(&self, sample: &Sample) -> Option<Verdict> {
        let never = self.yardstick(sample).filter(|_| sample.series != NEVER)?;
        Some(Verdict::of(sample.own, never.own))
    }
}

/// Its value in a table, its word for people, and its tone.
fn told(verdict: Verdict) -> (&'static str, &'static str, Tone) {
    match verdict.sound {
        Some(true) => ("sound", "sound", Tone::Good),
        Some(false) => ("unsound", "unsound", Tone::Failed),
        None => ("no-effect", "no effect", Tone::Muted),
    }
}

/// The word that stands above a policy's bars.
pub(super) fn verdict_label(at: [f64; 2], verdict: Option<Verdict>) -> Mark {
    let (_, word, tone) = verdict.map_or(("", "yardstick", Tone::Muted), told);
    Mark::label(at, tone, Anchor::Above, word)
}

pub(super) fn add_verdicts<Item>(list: &mut Listing<Item>, of: impl Fn(&Item) -> Option<Verdict>) {
    list.add("wait_saved", Unit::WorkerSeconds, |it| of(it).map_or(Some(0.0), |it| it.wait_saved));
    list.add("work_destroyed", Unit::WorkerSeconds, |it| {
        of(it).map_or(0.0, |it| it.work_destroyed)
    });
    list.add("verdict", Unit::Number, |it| of(it).map(|it| told(it).0));
}

/// The columns of one job under a policy.
pub(super) fn add_columns(results: &Results, list: &mut Listing<Sample>) {
    list.add("policy", Unit::Number, |it| POLICIES[it.series]);
    results.add_outcomes(list);
    list.add("owed_wait", Unit::Seconds, |it| it.own.owed_wait);
    add_verdicts(list, |it| results.verdict(it));
}

pub(super) fn lines(dialect: Dialect, run: &Measure, verdict: Option<Verdict>) -> Vec<String> {
    let mut lines = vec![format!("Longest wait of whoever is owed: {}", wait_words(run.owed_wait))];
    if let Some(verdict) = verdict {
        let saved = verdict.wait_saved.map_or("endless".into(), |it| dialect.worker.time(it));
        lines.push(format!("Work destroyed: {}", dialect.worker.time(verdict.work_destroyed)));
        lines.extend([format!("Wait saved: {saved}"), format!("Verdict: {}", told(verdict).1)]);
    }
    lines
}

pub(super) fn wait_words(wait: Option<f64>) -> String {
    wait.map_or("for ever".into(), duration)
}
