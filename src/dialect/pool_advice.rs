//! The words of a decision for a pool.

use super::{Dialect, Terms, caveats, cost, origins, schedulers};
use crate::{
    error::quoted,
    improve::pool::{Aim, Decision, SLACK, Tried},
    scenario::{Policy, Scenario},
    wording::{capitalized, count, duration, list, percent, plural},
};

const MOST_NAMED: usize = 3;

/// A few of them, and how many more there are.
fn some_of(mut items: Vec<String>) -> String {
    let more = items.len().saturating_sub(MOST_NAMED) as u64;
    items.truncate(MOST_NAMED);
    items.extend((more > 0).then(|| format!("{} more", count(more))));
    list(&items)
}

/// What differs in `after`, in a few words.
pub(crate) fn change(before: &Scenario, after: &Scenario) -> String {
    let [old, new] = [before, after].map(|it| it.share.clone().unwrap_or_default());
    let (workers, mut parts) = (after.cluster.workers, Vec::new());
    if workers != before.cluster.workers {
        let fleet = Dialect::of(before).worker.count(workers);
        parts.push(format!("{fleet} in place of {}", count(before.cluster.workers.into())));
    }
    if (old.policy(), old.grace(), old.patience) != (new.policy(), new.grace(), new.patience) {
        let patience = (new.patience.0 > 0)
            .then(|| format!(" once a group has waited {}", duration(new.patience.seconds())));
        let patience = patience.unwrap_or_default();
        parts.push(match new.policy() {
            Policy::Never => "no reclaiming".into(),
            Policy::Boundary => format!("reclaiming at a boundary{patience}"),
            Policy::Warn => {
                format!("reclaiming with {} of warning{patience}", duration(new.grace().seconds()))
            }
            Policy::Immediate => format!("reclaiming without warning{patience}"),
        });
    }
    if old.groups != new.groups && !after.is_in_proportion_to(before) {
        let moved =
            new.groups.iter().zip(&old.groups).filter(|(new, old)| new != old).map(|it| it.0);
        let said = moved.map(|it| format!("{} for {}", count(it.workers.into()), quoted(&it.name)));
        let is_lifted = new
            .groups
            .iter()
            .zip(&old.groups)
            .any(|(new, old)| new.max.is_none() && old.max.is_some());
        parts.push(format!(
            "shares of {}{}",
            some_of(said.collect()),
            if is_lifted { ", with a maximum lifted" } else { "" }
        ));
    }
    if parts.is_empty() { "Nothing".into() } else { capitalized(&parts.join(", ")) }
}

/// The same in the terms of its scheduler, if that is known.
pub(crate) fn terms(before: &Scenario, after: &Scenario) -> Terms {
    let mut terms = Terms::default();
    if after.cluster.workers != before.cluster.workers {
        let (cores, bytes) = crate::trial::bill::worker_size(after);
        let all = |each: f64| each * f64::from(after.cluster.workers);
        let memory =
            bytes.map(|it| format!(" and {}", crate::wording::bytes(all(it)))).unwrap_or_default();
        terms.step(format!(
            "Size the pool at {}{memory}, beside what the jobs' coordinators take.",
            plural(all(cores).ceil() as u64, "core")
        ));
    }
    if let Some(scheduler) = before.pool_scheduler() {
        schedulers::configure(scheduler, before, after, &mut terms);
    }
    terms
}

impl Decision {
    /// Its published name, and its label.
    pub fn said(&self, aim: Aim) -> (&'static str, &'static str) {
        match aim {
            Aim::Cheapest if self.has_deadlines => ("deadline", "Cheapest for the deadlines"),
            Aim::Cheapest => ("same-speed", "Cheapest at today's speed"),
            Aim::NoReclaim => ("no-reclaim", "Cheapest without reclaiming"),
            Aim::SameSize => ("same-size", "Best at today's size"),
            Aim::Leave => ("leave", "Leave it as it is"),
        }
    }

    fn punctuality(&self, pool: &Scenario, tried: &Tried) -> String {
        let late = tried.late.iter().map(|&job| quoted(&pool.jobs[job].name));
        match tried.late.len() {
            0 if !self.has_deadlines => format!("no job is over {} slower", percent(SLACK - 1.0)),
            0 if self.hopeless.is_empty() => "every deadline is met".into(),
            0 => "every other deadline is met".into(),
            1 => format!("{} is late", some_of(late.collect())),
            _ => format!("{} are late", some_of(late.collect())),
        }
    }

    /// Its size, its cost and the work that it destroys.
    pub fn summary(&self, pool: &Scenario, tried: &Tried) -> String {
        let (worker, lost) = (Dialect::of(pool).worker, tried.measures.whole.lost_worker_seconds());
        let lost = if lost > 0.0 { worker.time(lost) } else { "no work".into() };
        let late = (!tried.late.is_empty()).then(|| format!("; {}", self.punctuality(pool, tried)));
        format!(
            "{}, for {}, with {lost} lost{}",
            worker.count(tried.workers),
            cost(pool, tried.cost),
            late.unwrap_or_default()
        )
    }

    /// Against today's: its cost, its deadlines, and the job that pays most for them.
    pub fn effect(&self, pool: &Scenario, tried: &Tried) -> String {
        let cost = match tried.cost / self.now.cost - 1.0 {
            change if change.abs() < 0.005 || !change.is_finite() => "the same cost".into(),
            change => format!(
                "{} {} cost",
                percent(change.abs()),
                if change < 0.0 { "less" } else { "more" }
            ),
        };
        let times =
            |job: usize| [&self.now, tried].map(|it| it.measures.jobs[job].own.time_spent());
        let delays = (0..pool.jobs.len()).filter_map(|job| match times(job) {
            [Some(before), Some(after)] if after > before * SLACK => Some((job, after - before)),
            _ => None,
        });
        let price = delays.max_by(|a, b| a.1.total_cmp(&b.1));
        let price = price.map(|(job, delay)| {
            format!("; {} takes {} longer", quoted(&pool.jobs[job].name), duration(delay))
        });
        format!("{cost}, and {}{}", self.punctuality(pool, tried), price.unwrap_or_default())
    }

    /// What its options do not say.
    pub fn remarks(&self, pool: &Scenario) -> Vec<String> {
        let hopeless = self.hopeless.first().map(|&(job, time)| {
            let does =
                time.map_or("does not finish".into(), |it| format!("takes {}", duration(it)));
            let more = match self.hopeless.len() as u64 - 1 {
                0 => String::new(),
                more => format!(", and {} cannot meet theirs either", plural(more, "more job")),
            };
            format!(
                "Job {} {does} however large the pool, and so misses its deadline{more}.",
                quoted(&pool.jobs[job].name)
            )
        });
        let is_left = self.options[0].0 == Aim::Leave;
        let left = is_left.then(|| match self.now.late.is_empty() {
            true => "Leave it as it is: nothing tried does as well for clearly less.".to_owned(),
            false => format!(
                "As it is, {}, and nothing tried does better.",
                self.punctuality(pool, &self.now)
            ),
        });
        hopeless.into_iter().chain(left).collect()
    }

    pub fn cautions(&self, pool: &Scenario) -> Vec<String> {
        let worker = Dialect::of(pool).worker;
        let mut cautions = vec![format!(
            "Cost counts all of the pool's {worker}s, held or not, until its last job ends."
        )];
        cautions.extend(
            (!self.has_deadlines)
                .then(|| "No job has a deadline, so each is held to about today's time.".into()),
        );
        let groups = pool.groups_of_jobs();
        let has_idle_share = (0..pool.groups().len())
            .any(|it| pool.groups()[it].workers > 0 && !groups.contains(&Some(it)));
        cautions.extend(
            has_idle_share.then(|| "A group that has no job here may lose its share.".into()),
        );
        cautions.push(
            "It fits these jobs at these times, and leaves no margin for another day's.".into(),
        );
        cautions.extend(
            (!self.is_exhaustive)
                .then(|| "The sizes were bisected, so a cheaper one may have been missed.".into()),
        );
        cautions.extend(
            pool.has_chance()
                .then(|| "Every figure is of one seed, and chance may move it.".into()),
        );
        [cautions, origins(pool), caveats(pool)].concat()
    }
}
