//! A scenario's answer, as a headline and perhaps a second sentence.

#[cfg(test)]
mod tests;

use super::{Dialect, Noun};
use crate::{
    diagnose::answer::{Answer, Cause, Topic, When},
    error::quoted,
    run::Run,
    scenario::{Engine, Manager, Scenario},
    trial::{Measure, Status, stream::Headroom, verdict::Verdict},
    wording::{count, duration, percent, plural},
};

struct Teller<'a> {
    scenario: &'a Scenario,
    worker: Noun,
    now: Measure,
    other: Measure,
}

pub(crate) fn answer(scenario: &Scenario, run: &Run, answer: &Answer) -> Vec<String> {
    let Dialect { worker, piece, pin, .. } = Dialect::of(scenario);
    let (now, other) = (answer.now, answer.other.as_ref().map_or(answer.now, |it| it.1));
    let teller = Teller { scenario, worker, now, other };
    let (ending, effect) = (now.ending(scenario), teller.effect());
    let damage = || format!("That {}.", teller.damage());
    match answer.topic {
        Topic::TooLate(cause, at) => {
            let change = match cause {
                Cause::Grant => "grant",
                Cause::Loss => "loss",
                Cause::Reclaim | Cause::Provider => "reclaim",
            };
            vec![format!("The job {ending}, before the {change} at {}.", duration(at.seconds()))]
        }
        Topic::Protected => {
            vec![format!("The job's share is protected, so nothing is taken and it {ending}.")]
        }
        Topic::Reclaim { taken: 0, .. } => {
            vec![format!("The reclaim finds no {worker} to take, and the job {ending}.")]
        }
        Topic::Reclaim { taken, when, fleet, is_refused } => {
            let what = match when {
                When::At(_) => format!("{} of {}", count(taken.min(fleet)), worker.count(fleet)),
                When::Times(_) => worker.count(taken),
            };
            teller.reclaim(&format!("{what} {}", moment(when, "reclaim")), is_refused)
        }
        Topic::Provider { lost } => {
            vec![format!("Losing {} to the provider {effect}.", worker.count(lost)), damage()]
        }
        Topic::Loss { lost } => vec![format!("Losing {} {effect}.", worker.count(lost)), damage()],
        Topic::Grant { asked, given, when } => teller.grant(asked, given, &moment(when, "grant")),
        Topic::Failure { last, doubled } => {
            let cause = last.map_or("The job fails".into(), |(round, number)| {
                format!(
                    "{piece:#} {number} of {} brings the job down",
                    quoted(&run.rounds[round].name)
                )
            });
            let outcome = match other.status {
                Status::Failed => "fails all the same".into(),
                _ => other.ending(scenario),
            };
            let (end, doubled) = (duration(run.summary.end.seconds()), worker.count(doubled));
            vec![format!("{cause} at {end}; with {doubled} it {outcome}.")]
        }
        Topic::Pins => {
            let [from, to] = [now, other].map(|it| duration(it.elapsed.unwrap_or_default()));
            vec![format!(
                "Releasing each {pin} after its last reader would cut the job from {from} to {to}."
            )]
        }
        Topic::Size { doubled } => teller.size(run, doubled),
    }
}

fn moment(when: When, change: &str) -> String {
    match when {
        When::At(at) => format!("at {}", duration(at.seconds())),
        When::Times(times) => format!("in {}", plural(times, change)),
    }
}

impl Teller<'_> {
    /// How this run differs from the one without something, to follow that thing's name.
    fn effect(&self) -> String {
        let is_finite = self.scenario.job.engine != Engine::Continuous;
        if let (Some(before), Some(after), true) = (self.other.elapsed, self.now.elapsed, is_finite)
        {
            return match (duration(before), duration(after)) {
                (from, to) if from == to => format!("leaves the job at {to}"),
                (from, to) if after < before => format!("cuts the job from {from} to {to}"),
                (from, to) => format!("stretches the job from {from} to {to}"),
            };
        }
        // When a stream last caught up tells of its latest change, which may be another.
        let ending = |it: Measure| match it.behind.filter(|&behind| behind > 0.0) {
            Some(behind) if it.elapsed.is_some() && self.scenario.changes.len() > 1 => {
                format!("is behind for {} in all", duration(behind))
            }
            _ => it.ending(self.scenario),
        };
        match [self.now, self.other].map(ending) {
            [now, otherwise] if now == otherwise => format!("leaves a job that {now} either way"),
            [now, otherwise] => format!("means that the job {now}; otherwise it {otherwise}"),
        }
    }

    /// The work that something destroyed, set against all that the run lost if that is more.
    fn damage(&self) -> String {
        let lost = self.now.lost_worker_seconds();
        let destroyed = lost - self.other.lost_worker_seconds();
        match (self.worker.time(destroyed), self.worker.time(lost)) {
            _ if lost == 0.0 => "destroys no work".into(),
            (_, all) if destroyed <= 0.0 => format!("adds nothing to the {all} of work lost"),
            (part, all) if part == all => format!("destroys {all} of work"),
            (part, all) => format!("accounts for {part} of the {all} lost"),
        }
    }

    fn reclaim(&self, what: &str, is_refused: bool) -> Vec<String> {
        let worker = self.worker;
        if is_refused {
            let wait = self.now.owed_wait.map_or("for ever".into(), duration);
            return vec![
                format!("Refusing to give up {what} keeps whoever is owed them waiting {wait}."),
                format!("The job {}.", self.now.ending(self.scenario)),
            ];
        }
        let saving = match Verdict::of(&self.now, &self.other).wait_saved {
            None => format!("ends a wait for the {worker}s that would be endless"),
            Some(saved) if saved > 0.0 => {
                format!("saves whoever is owed the {worker}s {} of waiting", worker.time(saved))
            }
            Some(_) => "saves nobody any waiting".into(),
        };
        vec![
            format!("Taking {what} {}.", self.effect()),
            format!("That {}, and {saving}.", self.damage()),
        ]
    }

    fn grant(&self, asked: u64, given: Option<u64>, when: &str) -> Vec<String> {
        let worker = self.worker;
        let added = match given {
            None => format!("Raising the cap by {}", worker.count(asked)),
            Some(0) if asked > 0 => {
                let (asked, ending) = (worker.count(asked), self.now.ending(self.scenario));
                return vec![format!(
                    "Asked for {asked} {when}, the pool gives none, and the job {ending}."
                )];
            }
            Some(given) => format!("Adding {}", worker.count(given)),
        };
        let cost = self.other.cost().zip(self.now.cost()).map(|(before, after)| {
            match (worker.time(before), worker.time(after)) {
                (from, to) if from == to => format!("The cost stays at {to}."),
                (from, to) => format!("The cost goes from {from} to {to}."),
            }
        });
        [format!("{added} {when} {}.", self.effect())].into_iter().chain(cost).collect()
    }

    fn size(&self, run: &Run, doubled: u32) -> Vec<String> {
        let (cluster, summary) = (&self.scenario.cluster, &run.summary);
        let up_to = if cluster.autoscale.is_some() { "up to " } else { "" };
        let (fleet, doubled) = (self.worker.count(cluster.workers), count(doubled.into()));
        let does = match [self.now, self.other].map(|it| it.ending(self.scenario)) {
            _ if self.now.behind == Some(0.0) => "keeps up with its input".into(),
            [now, _] if self.scenario.manager() == Manager::Local => now,
            [now, then] if now == then => format!("{now}; {doubled} would do no better"),
            [now, then] => format!("{now}; on {doubled} it {then}"),
        };
        let idle = summary.ledger.idle.seconds() / summary.paid.seconds();
        let waste = (self.now.status == Status::Finished && idle >= 0.005)
            .then(|| format!("Of the time paid for, {} is idle.", percent(idle)));
        if run.continuous.is_some() && !self.scenario.job.is_measured() {
            return vec![
                "Nothing is known of this job's speed, and so of its headroom.".into(),
                "Give an operator's rate to learn them.".into(),
            ];
        }
        let room = Headroom::of(self.scenario, run)
            .map(|it| super::stream::headroom(self.scenario, &it) + ".");
        [format!("On {up_to}{fleet} the job {does}.")].into_iter().chain(room.or(waste)).collect()
    }
}
