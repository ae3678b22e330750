//! The reclaim that the sweeps over policy study: the scenario's own, or else one that they try.

use super::sample::Sample;
use crate::{
    figure::{Cell, Tone, Unit},
    run::Run,
    scenario::{Change, Engine, Patch, Policy, Scenario, set},
    trial::{measure::Measure, verdict::Verdict},
    units::Time,
    wording::{self, duration, plural},
};

/// The name and tone of each of [`Policy::ALL`], which is also the order of the series.
pub(super) const POLICIES: [(&str, Tone); 4] = [
    ("never", Tone::Muted),
    ("boundary", Tone::Primary),
    ("warn", Tone::Good),
    ("immediate", Tone::Abandoned),
];
pub(super) const NEVER: usize = 0;
pub(super) const PROTECTED: &str = "The job's share is protected, so no policy takes anything.";

pub(super) const SOUND: &str =
    "A reclaim is sound if it destroys less work than the wait it saves.";

pub(super) const VERDICT_COLUMNS: [(&str, Unit); 4] = [
    ("owed_wait", Unit::Seconds),
    ("wait_saved", Unit::WorkerSeconds),
    ("work_destroyed", Unit::WorkerSeconds),
    ("verdict", Unit::Number),
];

pub(super) struct Reclaim {
    /// The first of them, which is the one that moves.
    pub first: Change,
    /// The places among the changes of all that the share policy makes.
    places: Vec<usize>,
    pub is_tried: bool,
}

impl Reclaim {
    pub fn of(scenario: &Scenario, run: &Run) -> Self {
        let written =
            scenario.changes.iter().enumerate().filter(|(_, change)| change.is_share_reclaim());
        let places: Vec<usize> = written.map(|(place, _)| place).collect();
        if let Some(&first) = places.first() {
            return Self { first: scenario.changes[first].clone(), places, is_tried: false };
        }
        Self::tried(scenario, run)
    }

    pub fn tried(scenario: &Scenario, run: &Run) -> Self {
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

    /// The series of the policy as written.
    pub fn current(&self) -> Option<usize> {
        Policy::ALL
            .iter()
            .position(|&policy| policy == self.first.policy())
            .filter(|_| !self.is_tried)
    }

    pub fn workers(&self) -> String {
        plural(self.first.reclaim.unwrap_or(0).into(), "worker")
    }

    pub fn note(&self, scenario: &Scenario, with_moment: bool) -> String {
        let mut sentences = Vec::new();
        if self.is_tried {
            let moment = if with_moment {
                format!(" at {}", duration(self.first.at.seconds()))
            } else {
                String::new()
            };
            sentences.push(format!("The share policy takes nothing in this scenario, so this tries a reclaim of {}{moment}.", self.workers()));
        } else if self.places.len() > 1 {
            sentences.push(format!("Each policy governs all {} reclaims.", self.places.len()));
        }
        if scenario.cluster.protected && !with_moment {
            sentences.push(PROTECTED.into());
        }
        sentences.push(format!("A warning lasts {}.", duration(self.first.grace().seconds())));
        sentences.push(SOUND.into());
        sentences.join(" ")
    }
}

/// A time to two figures, as a person would choose it.
pub(super) fn rounded(time: Time) -> Time {
    let step = 10_u64.pow(time.0.max(10).ilog10() - 1);
    Time((time.0 + step / 2) / step * step)
}

/// The verdict under the scenario's own seed. There is none on `never`, which is the yardstick.
pub(super) fn verdict(sample: &Sample, never: Option<&Sample>) -> Option<Verdict> {
    let never = never.filter(|_| sample.point.series != NEVER)?;
    Some(Verdict::of(sample.own(), never.own()))
}

pub(super) fn verdict_word(verdict: &Verdict) -> &'static str {
    match verdict.sound {
        Some(true) => "sound",
        Some(false) => "unsound",
        None => "no effect",
    }
}

pub(super) fn verdict_cells(run: &Measure, verdict: Option<Verdict>) -> Vec<Cell> {
    let (saved, destroyed) =
        verdict.map_or((Some(0.0), 0.0), |verdict| (verdict.wait_saved, verdict.work_destroyed));
    let word =
        verdict.map_or(Cell::Empty, |verdict| Cell::Text(verdict_word(&verdict).replace(' ', "-")));
    vec![run.owed_wait.into(), saved.into(), destroyed.into(), word]
}

pub(super) fn verdict_lines(run: &Measure, verdict: Option<Verdict>) -> Vec<String> {
    let mut lines = vec![format!("Time to reclaim: {}", wait_words(run.owed_wait))];
    if let Some(verdict) = verdict {
        lines.push(format!("Work destroyed: {}", wording::worker_time(verdict.work_destroyed)));
        lines.push(format!(
            "Wait saved: {}",
            verdict.wait_saved.map_or("endless".into(), wording::worker_time)
        ));
        lines.push(format!("Verdict: {}", verdict_word(&verdict)));
    }
    lines
}

pub(super) fn wait_words(wait: Option<f64>) -> String {
    wait.map_or("for ever".into(), duration)
}
