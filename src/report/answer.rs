//! The sentences that answer the question a scenario asks.
//!
//! They name the change that made most difference, which is found by running the job without each.

mod cause;
#[cfg(test)]
mod tests;

use cause::Cause;
use serde::Serialize;

use crate::{
    dialect::vocabulary::Vocabulary,
    error::quoted,
    run::{Departure, Fate, Origin, Run, WorkerLife},
    scenario::{Change, Engine, Patch, Policy, Release, Scenario, Variations, set, unset},
    trial::{Measure, Status, verdict::Verdict},
    units::Time,
    wording::{self, duration, percent, plural, worker_time},
};

pub(super) struct Answer {
    /// A headline, and perhaps a second sentence.
    pub text: String,
    pub compared_with: Option<OtherRun>,
}

/// The run that an answer sets beside the scenario's own.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct OtherRun {
    /// What turns the scenario into it.
    patches: Vec<Patch>,
    outcome: &'static str,
    /// Null unless it finished.
    elapsed: Option<f64>,
    worker_seconds: f64,
    #[serde(skip)]
    measure: Measure,
}

impl OtherRun {
    pub fn new(patches: Vec<Patch>, measure: Measure) -> Self {
        let Measure { status, elapsed, worker_seconds, .. } = measure;
        Self { patches, outcome: status.name(), elapsed, worker_seconds, measure }
    }
}

/// `run` is the scenario's own simulated run, and `never` the same with no reclaim honoured.
pub(super) fn answer(scenario: &Scenario, run: &Run, never: Option<Measure>) -> Answer {
    let variations = Variations::of(scenario);
    let question = Question { scenario, variations: &variations, run, now: Measure::from(run) };
    let answer = (question.change(never).or_else(|| question.failure()))
        .or_else(|| question.pins())
        .unwrap_or_else(|| question.size());
    Answer { text: Vocabulary::of(scenario).say(&answer.text), ..answer }
}

struct Question<'a> {
    scenario: &'a Scenario,
    variations: &'a Variations,
    run: &'a Run,
    now: Measure,
}

impl Question<'_> {
    fn what_if(&self, patches: Vec<Patch>) -> OtherRun {
        let measure = Measure::of(self.variations.with(&patches));
        OtherRun::new(patches, measure)
    }

    fn doubled(&self) -> (String, OtherRun) {
        let workers = self.scenario.cluster.workers.saturating_mul(2).max(1);
        (wording::count(workers.into()), self.what_if(vec![set("cluster.workers", workers)]))
    }

    fn ending(&self) -> String {
        self.now.ending(self.scenario)
    }

    fn change(&self, never: Option<Measure>) -> Option<Answer> {
        let without = |&cause: &Cause| {
            let patches = cause.removal(self.scenario, self.run)?;
            let known = never.filter(|_| cause == Cause::Reclaim);
            let other = match known {
                Some(never) => OtherRun::new(patches, never),
                None => self.what_if(patches),
            };
            Some((cause, other))
        };
        let others: Vec<_> =
            crate::parallel::map(&Cause::ALL, without).into_iter().flatten().collect();
        let chief = cause::chief(&self.now, others.iter().map(|(_, other)| &other.measure))?;
        let (cause, other) = others.into_iter().nth(chief)?;
        let text = match cause {
            Cause::Reclaim => self.reclaim(&other.measure),
            Cause::Provider => self.provider(&other.measure),
            Cause::Loss => self.loss(&other.measure),
            Cause::Grant => self.grant(&other.measure),
        };
        Some(Answer { text, compared_with: Some(other) })
    }

    /// How this run differs from the one without something, to follow that thing's name.
    fn effect(&self, without: &Measure) -> String {
        let is_finite = self.scenario.job.engine != Engine::Continuous;
        if let (Some(before), Some(after), true) = (without.elapsed, self.now.elapsed, is_finite) {
            return match (duration(before), duration(after)) {
                (from, to) if from == to => format!("leaves the job at {to}"),
                (from, to) if after < before => format!("cuts the job from {from} to {to}"),
                (from, to) => format!("stretches the job from {from} to {to}"),
            };
        }
        match (self.ending(), without.ending(self.scenario)) {
            (now, otherwise) if now == otherwise => format!("leaves a job that {now} either way"),
            (now, otherwise) => format!("means that the job {now}; otherwise it {otherwise}"),
        }
    }

    /// The work that something destroyed, set against all that the run lost if that is more.
    fn damage(&self, without: &Measure) -> String {
        let lost = self.now.lost_worker_seconds();
        let destroyed = lost - without.lost_worker_seconds();
        match (worker_time(destroyed), worker_time(lost)) {
            _ if lost == 0.0 => "destroys no work".into(),
            (_, all) if destroyed <= 0.0 => format!("adds nothing to the {all} of work lost"),
            (part, all) if part == all => format!("destroys {all} of work"),
            (part, all) => format!("accounts for {part} of the {all} lost"),
        }
    }

    fn finished_before(&self, at: Time, change: &str) -> Option<String> {
        (at >= self.run.summary.end && self.now.status == Status::Finished).then(|| {
            format!("The job {}, before the {change} at {}.", self.ending(), duration(at.seconds()))
        })
    }

    /// The workers that these reclaims marked. Under autoscaling a mark can be lifted, and so the
    /// number asked for must do.
    fn taken(&self, reclaims: &[&Change]) -> u64 {
        let asked = reclaims.iter().filter_map(|change| change.reclaim).map(u64::from).sum();
        if self.scenario.cluster.autoscale.is_some() {
            return asked;
        }
        let mut moments: Vec<Time> = reclaims.iter().map(|change| change.at).collect();
        moments.sort_unstable();
        let marks = self.run.workers.iter().filter_map(|life| life.marked);
        asked.min(marks.filter(|at| moments.binary_search(at).is_ok()).count() as u64)
    }

    fn reclaim(&self, never: &Measure) -> String {
        let reclaims: Vec<&Change> =
            self.scenario.changes.iter().filter(|change| change.is_share_reclaim()).collect();
        let first = reclaims.iter().map(|change| change.at).min().unwrap_or_default();
        if let Some(sentence) = self.finished_before(first, "reclaim") {
            return sentence;
        }
        let ending = self.ending();
        if self.scenario.cluster.protected {
            return format!("The job's share is protected, so nothing is taken and it {ending}.");
        }
        let what = match (self.taken(&reclaims), reclaims.len() as u64) {
            (0, _) => return format!("The reclaim finds no worker to take, and the job {ending}."),
            (taken, 1) => {
                let is_held = |life: &&WorkerLife| life.granted <= first && first <= life.left;
                let fleet = self.run.workers.iter().filter(is_held).count() as u64;
                let (taken, fleet) = (wording::count(taken.min(fleet)), plural(fleet, "worker"));
                format!("{taken} of {fleet} at {}", duration(first.seconds()))
            }
            (taken, count) => {
                format!("{} in {}", plural(taken, "worker"), plural(count, "reclaim"))
            }
        };
        if reclaims.iter().all(|change| change.policy() == Policy::Never) {
            let wait = self.now.owed_wait.map_or("for ever".into(), duration);
            return format!(
                "Refusing to give up {what} keeps whoever is owed them waiting {wait}. The job {ending}."
            );
        }
        let saving = match Verdict::of(&self.now, never).wait_saved {
            None => "ends a wait for the workers that would be endless".into(),
            Some(saved) if saved > 0.0 => {
                format!("saves whoever is owed the workers {} of waiting", worker_time(saved))
            }
            Some(_) => "saves nobody any waiting".into(),
        };
        format!("Taking {what} {}. That {}, and {saving}.", self.effect(never), self.damage(never))
    }

    fn provider(&self, without: &Measure) -> String {
        let lost = self.run.workers.iter().filter(|life| life.departure == Departure::Provider);
        let lost = plural(lost.count() as u64, "worker");
        let (effect, damage) = (self.effect(without), self.damage(without));
        format!("Losing {lost} to the provider {effect}. That {damage}.")
    }

    fn loss(&self, without: &Measure) -> String {
        let lost =
            self.run.workers.iter().filter(|life| matches!(life.departure, Departure::Lost(_)));
        let first = self.scenario.changes.iter().filter(|it| it.is_loss()).map(|it| it.at).min();
        let (lost, effect) = (plural(lost.count() as u64, "worker"), self.effect(without));
        (self.finished_before(first.unwrap_or_default(), "loss"))
            .unwrap_or_else(|| format!("Losing {lost} {effect}. That {}.", self.damage(without)))
    }

    fn grant(&self, without: &Measure) -> String {
        let grants: Vec<&Change> =
            self.scenario.changes.iter().filter(|change| change.add.is_some()).collect();
        let first = grants.iter().map(|change| change.at).min().unwrap_or_default();
        if let Some(sentence) = self.finished_before(first, "grant") {
            return sentence;
        }
        let when = match grants.len() as u64 {
            1 => format!("at {}", duration(first.seconds())),
            count => format!("in {}", plural(count, "grant")),
        };
        let asked = grants.iter().filter_map(|change| change.add).map(u64::from).sum();
        let given = self.run.workers.iter().filter(|life| life.origin == Origin::Grant).count();
        let added = match (&self.scenario.cluster.autoscale, given as u64) {
            (Some(_), _) => format!("Raising the cap by {}", plural(asked, "worker")),
            (None, 0) if asked > 0 => {
                let (asked, ending) = (plural(asked, "worker"), self.ending());
                return format!(
                    "Asked for {asked} {when}, the pool gives none, and the job {ending}."
                );
            }
            (None, given) => format!("Adding {}", plural(given, "worker")),
        };
        let costs = without.cost().zip(self.now.cost());
        let cost = match costs.map(|(before, after)| (worker_time(before), worker_time(after))) {
            Some((from, to)) if from == to => format!(" The cost stays at {to}."),
            Some((from, to)) => format!(" The cost goes from {from} to {to}."),
            None => String::new(),
        };
        format!("{added} {when} {}.{cost}", self.effect(without))
    }

    fn failure(&self) -> Option<Answer> {
        (self.now.status == Status::Failed).then_some(())?;
        let end = self.run.summary.end;
        let last = self.run.attempts.iter().rfind(|it| matches!(it.fate, Fate::Failed(_)));
        let cause = match last.filter(|last| last.end == end) {
            Some(last) => {
                let round = quoted(&self.run.rounds[last.round as usize].name);
                format!("Piece {} of {round} brings the job down", last.piece)
            }
            None => "The job fails".into(),
        };
        let (workers, doubled) = self.doubled();
        let outcome = match doubled.measure.status {
            Status::Failed => "fails all the same".into(),
            _ => doubled.measure.ending(self.scenario),
        };
        let end = duration(end.seconds());
        let text = format!("{cause} at {end}; with {workers} workers it {outcome}.");
        Some(Answer { text, compared_with: Some(doubled) })
    }

    fn pins(&self) -> Option<Answer> {
        let pins = &self.scenario.job.pins;
        pins.iter().find(|pin| pin.release != Some(Release::LastReader))?;
        let release = |place: usize| {
            let path = |field| format!("job.pins[{place}].{field}");
            [set(path("release"), Release::LastReader), unset(path("release_after"))]
        };
        let released = self.what_if((0..pins.len()).flat_map(release).collect());
        let (before, after) = (self.now.elapsed?, released.elapsed?);
        let (from, to) = (duration(before), duration(after));
        (after < before * 0.99 && from != to).then(|| Answer {
            text: format!(
                "Releasing each pin after its last reader would cut the job from {from} to {to}."
            ),
            compared_with: Some(released),
        })
    }

    fn size(&self) -> Answer {
        let (cluster, summary) = (&self.scenario.cluster, &self.run.summary);
        let up_to = if cluster.autoscale.is_some() { "up to " } else { "" };
        let fleet = format!("{up_to}{}", plural(cluster.workers.into(), "worker"));
        let idle = summary.ledger.idle.seconds() / summary.paid.seconds();
        let waste = match self.now.status {
            Status::Finished if idle >= 0.005 => {
                format!(" Of the time paid for, {} is idle.", percent(idle))
            }
            _ => String::new(),
        };
        if self.now.behind == Some(0.0) {
            let text = format!("On {fleet} the job keeps up with its input.{waste}");
            return Answer { text, compared_with: None };
        }
        let (workers, doubled) = self.doubled();
        let (now, then) = (self.ending(), doubled.measure.ending(self.scenario));
        let then = if now == then {
            format!("{workers} would do no better")
        } else {
            format!("on {workers} it {then}")
        };
        let text = format!("On {fleet} the job {now}; {then}.{waste}");
        Answer { text, compared_with: Some(doubled) }
    }
}
