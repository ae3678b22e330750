//! The cheapest size, policy and shares with which a pool's jobs meet their deadlines.
//!
//! A pool that is quick to simulate is tried at every size under every arrangement. For a larger
//! one the sizes are bisected. Either way, each option has been run as it is given.

#[cfg(test)]
mod tests;

use super::NOTICEABLE;
use crate::{
    error::Error,
    order, parallel,
    run::Run,
    scenario::{Patch, Policy, PoolScheduler, Scenario, Share, limits, set, shares::apportion},
    trial::{Measures, Runner, Status},
    units::Time,
};

/// A job with no deadline to meet, or none that it can, may take this many times its time.
pub(crate) const SLACK: f64 = 1.1;
/// So many groups are each tried with all that they can use.
const MOST_FAVOURED: usize = 3;
/// Trying everything may come to this many attempts, with a job's setting out counted as 200.
const AFFORDABLE: u64 = 20_000_000;
const MOST_RUNS: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    Cheapest,
    /// The cheapest that destroys no work.
    NoReclaim,
    /// The fewest deadlines missed with today's workers.
    SameSize,
    Leave,
}

#[derive(Clone, Debug)]
pub(crate) struct Tried {
    pub workers: u32,
    pub patches: Vec<Patch>,
    pub measures: Measures,
    /// The jobs that take longer than they may.
    pub late: Vec<usize>,
    /// Money where the pool has rates, and otherwise worker-hours. Idle workers are paid for.
    pub cost: f64,
    reclaims: bool,
}

pub(crate) struct Decision {
    pub now: Tried,
    /// The recommended one first.
    pub options: Vec<(Aim, Tried)>,
    /// Without any, each job is held to today's time.
    pub has_deadlines: bool,
    /// Jobs that miss their deadlines however large the pool, each with its time there.
    pub hopeless: Vec<(usize, Option<f64>)>,
    pub is_exhaustive: bool,
    pub runs: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Division {
    Unchanged,
    InProportion,
    /// By the most that each group can use at once, with no maximum.
    ByNeed,
    Favouring(usize),
}

#[derive(Clone, Copy, PartialEq)]
struct Arrangement {
    division: Division,
    policy: Policy,
    grace: Time,
    patience: Time,
}

struct Search<'a> {
    runner: &'a Runner,
    pool: &'a Scenario,
    /// By group: the most workers that it holds when nothing is scarce.
    needs: Vec<f64>,
    /// By job: the longest that it may take. None for one that never finishes.
    allowed: Vec<Option<f64>>,
    tried: Vec<Tried>,
}

/// `run` is the pool's own, and `deadline` is for each job that has none.
pub(crate) fn decide(runner: &Runner, run: &Run, deadline: Option<f64>) -> Result<Decision, Error> {
    let pool = runner.scenario();
    let ample = runner.record(&ample(pool))?;
    let (best, today) = (Measures::from(&ample).jobs, Measures::priced(pool, run));
    let deadlines: Vec<_> =
        pool.jobs.iter().map(|job| job.deadline.map(Time::seconds).or(deadline)).collect();
    let has_deadlines = deadlines.iter().any(Option::is_some);
    let is_hopeless = |job: usize| {
        deadlines[job].is_some_and(|it| {
            ![&best[job], &today.jobs[job]].iter().any(|run| run.meets(&pool.jobs[job], it))
        })
    };
    let allowed = (0..best.len()).map(|job| {
        let least = best[job].own.time_spent()?;
        Some(match deadlines[job] {
            Some(_) if is_hopeless(job) => least * SLACK,
            Some(deadline) => deadline,
            None if has_deadlines => f64::INFINITY,
            None => today.jobs[job].own.time_spent().unwrap_or(least) * SLACK,
        })
    });
    let (allowed, needs) = (allowed.collect(), needs(&ample));
    let mut search = Search { runner, pool, needs, allowed, tried: Vec::new() };
    let now = search.judged(pool.cluster.workers, Vec::new(), today.clone(), share(pool).policy());

    let never_lent: u32 = pool.groups().iter().filter(|it| !it.lends()).map(|it| it.workers).sum();
    let largest = (ample.summary.peak_workers + never_lent).max(1);
    let all = search.arrangements(&ample);
    let runs = all.len().saturating_mul(largest as usize);
    let effort = run.summary.attempts + 200 * pool.jobs.len() as u64;
    let is_exhaustive = runs <= MOST_RUNS && runs as u64 * effort <= AFFORDABLE;
    if is_exhaustive {
        (1..=largest).for_each(|workers| _ = search.try_at(workers, &all));
    } else {
        let gentle: Vec<_> = all.iter().copied().filter(|it| it.policy == Policy::Never).collect();
        let enough = search.bisect(largest, gentle);
        let least = search.bisect(enough, all.clone());
        search.try_at(least, &all);
    }
    if !now.late.is_empty() {
        search.try_at(now.workers, &all);
    }
    let hopeless = (0..best.len()).filter(|&job| is_hopeless(job));
    Ok(Decision {
        options: search.options(&now),
        hopeless: hopeless.map(|job| (job, best[job].own.time_spent())).collect(),
        runs: search.tried.len() + 2,
        now,
        has_deadlines,
        is_exhaustive,
    })
}

fn share(pool: &Scenario) -> Share {
    pool.share.clone().unwrap_or_default()
}

/// The patches for a pool on which no job waits.
fn ample(pool: &Scenario) -> Vec<Patch> {
    let later = pool.jobs.iter().flat_map(|job| &job.changes).filter_map(|change| change.add);
    let wants =
        pool.jobs.iter().map(|job| job.workers.unwrap_or(pool.cluster.workers)).chain(later);
    let all: u64 = wants.chain(pool.shares()).map(u64::from).sum();
    let most = limits::THREADS.most / 2 / u64::from(pool.cluster.most_threads());
    let workers = (all.min(most) as u32).max(pool.cluster.workers);
    let groups: Vec<_> = pool.shares().into_iter().map(|share| (share, None)).collect();
    // A job that wants the whole pool would grow with it.
    let greedy = pool.jobs.iter().enumerate().filter(|(_, job)| job.workers.is_none());
    let held =
        greedy.map(|(job, _)| set(format!("jobs[{job}].workers"), pool.cluster.workers.max(1)));
    pool.divided(workers, &groups).into_iter().chain(held).collect()
}

fn needs(ample: &Run) -> Vec<f64> {
    let pool = ample.pool.as_ref().expect("it is a pool's run");
    let mut steps = Vec::new();
    for job in &pool.jobs {
        let Some(group) = job.group else { continue };
        for life in &job.run.workers {
            steps.extend([
                (job.arrived + life.granted, group, 1.0),
                (job.arrived + life.left, group, -1.0),
            ]);
        }
    }
    order::sort_by_key(&mut steps, |step| step.0.0 * 2 + u64::from(step.2 > 0.0));
    let (mut held, mut most) = (vec![0.0; pool.groups.len()], vec![0.0; pool.groups.len()]);
    for (_, group, change) in steps {
        held[group] += change;
        most[group] = f64::max(most[group], held[group]);
    }
    most
}

/// A warning that is long enough for the longest piece, rounded up to a time that one would set.
fn long_grace(ample: &Run) -> Time {
    let rounds = ample.pool.iter().flat_map(|pool| &pool.jobs).flat_map(|job| &job.run.rounds);
    let longest = rounds.map(|round| round.longest_piece).max().unwrap_or_default();
    let round = [5, 15, 30, 60, 120, 180, 300, 600].map(Time::from_whole_seconds);
    round.into_iter().find(|&grace| grace >= longest).unwrap_or(round[round.len() - 1])
}

impl Search<'_> {
    /// Only those that its scheduler has, and the nearest to today's first.
    fn arrangements(&self, ample: &Run) -> Vec<Arrangement> {
        let (today, scheduler) = (share(self.pool), self.pool.pool_scheduler());
        let (grace, patience) = (today.grace(), today.patience);
        // YuniKorn takes no delay of 0.
        let prompt = patience
            .min(Time::from_whole_seconds(u64::from(scheduler == Some(PoolScheduler::Yunikorn))));
        let mut policies = vec![
            (today.policy(), grace, patience),
            (Policy::Never, grace, patience),
            (Policy::Immediate, grace, prompt),
        ];
        if scheduler != Some(PoolScheduler::Yunikorn) {
            policies.extend([
                (Policy::Warn, grace, patience),
                (Policy::Warn, long_grace(ample), prompt),
            ]);
        }
        policies.extend(scheduler.is_none().then_some((Policy::Boundary, grace, patience)));

        let mut urgent = vec![0.0; self.needs.len()];
        for (group, allowed) in self.pool.groups_of_jobs().into_iter().zip(&self.allowed) {
            group.iter().for_each(|&group| {
                urgent[group] += f64::from(u8::from(allowed.is_some_and(f64::is_finite)))
            });
        }
        let favoured = order::greatest(
            (0..urgent.len()).filter(|&it| urgent[it] > 0.0),
            MOST_FAVOURED,
            |&it| urgent[it],
        );
        let mut divisions = Vec::from_iter(self.may_keep_shares().then_some(Division::Unchanged));
        divisions.extend([Division::InProportion, Division::ByNeed]);
        divisions.extend(favoured.into_iter().map(Division::Favouring));
        let mut all = Vec::new();
        for &division in &divisions {
            for &(policy, grace, patience) in &policies {
                let arrangement = Arrangement { division, policy, grace, patience };
                all.extend((!all.contains(&arrangement)).then_some(arrangement));
            }
        }
        all
    }

    /// YARN's shares are parts of the whole, and so move with its size.
    fn may_keep_shares(&self) -> bool {
        matches!(self.pool.pool_scheduler(), None | Some(PoolScheduler::Yunikorn))
    }

    /// None where the shares do not fit.
    fn patches(&self, workers: u32, it: Arrangement) -> Option<Vec<Patch>> {
        let (pool, today) = (self.pool, share(self.pool));
        let groups: Vec<_> = match it.division {
            Division::Unchanged => pool.groups().iter().map(|it| (it.workers, it.max)).collect(),
            Division::InProportion => pool.scaled_groups(workers),
            Division::ByNeed => {
                apportion(workers, &self.needs).into_iter().map(|it| (it, None)).collect()
            }
            Division::Favouring(group) => {
                let (mut others, mut groups) = (self.needs.clone(), pool.scaled_groups(workers));
                let need = (std::mem::take(&mut others[group]) as u32).min(workers);
                let shares = apportion(workers - need, &others);
                groups.iter_mut().zip(&shares).for_each(|(group, &share)| group.0 = share);
                groups[group] = (workers - shares.iter().sum::<u32>(), None);
                groups
            }
        };
        let promised: u32 = groups.iter().map(|it| it.0).sum();
        (promised <= workers && (promised > 0 || it.policy == today.policy())).then_some(())?;
        let mut patches = pool.divided(workers, &groups);
        patches.extend((it.policy != today.policy()).then(|| set("share.policy", it.policy)));
        patches.extend((it.grace != today.grace()).then(|| set("share.grace", it.grace)));
        patches.extend((it.patience != today.patience).then(|| set("share.patience", it.patience)));
        Some(patches)
    }

    fn judged(
        &self,
        workers: u32,
        patches: Vec<Patch>,
        measures: Measures,
        policy: Policy,
    ) -> Tried {
        let time = |job: usize| measures.jobs.get(job).and_then(|it| it.own.time_spent());
        let is_late = |&job: &usize| {
            self.allowed[job].is_some_and(|most| time(job).is_none_or(|time| time > most))
        };
        let late = (0..self.allowed.len()).filter(is_late).collect();
        let whole = measures.whole;
        let for_a_second =
            whole.price.map_or(1.0 / 3600.0, |price| price / whole.worker_seconds.max(1e-9));
        let reclaims = policy != Policy::Never;
        Tried {
            workers,
            patches,
            late,
            cost: measures.pool_seconds * for_a_second,
            measures,
            reclaims,
        }
    }

    /// Returns the first of the arrangements under which no job is late.
    fn try_at(&mut self, workers: u32, arrangements: &[Arrangement]) -> Option<Arrangement> {
        let all: Vec<_> =
            arrangements.iter().filter_map(|&it| Some((it, self.patches(workers, it)?))).collect();
        let mut new: Vec<&(Arrangement, Vec<Patch>)> = Vec::new();
        for one in &all {
            let is_known = self.tried.iter().any(|it| it.patches == one.1)
                || new.iter().any(|it| it.1 == one.1);
            new.extend((!is_known).then_some(one));
        }
        let made = parallel::map(&new, |(it, patches)| {
            self.judged(workers, patches.clone(), self.runner.run(patches), it.policy)
        });
        self.tried
            .extend(made.into_iter().filter(|it| it.measures.whole.status != Status::Refused));
        let meets = |patches: &[Patch]| {
            self.tried.iter().any(|it| it.patches == patches && it.late.is_empty())
        };
        all.iter().find(|it| meets(&it.1)).map(|it| it.0)
    }

    /// About the fewest workers on which some arrangement does. The last that did is tried first.
    fn bisect(&mut self, mut enough: u32, mut arrangements: Vec<Arrangement>) -> u32 {
        const AT_ONCE: usize = 2;
        let mut too_few = 0;
        self.try_at(enough, &arrangements[..arrangements.len().min(AT_ONCE)]);
        while f64::from(enough - too_few) > (NOTICEABLE * f64::from(enough)).max(1.0) {
            let workers = too_few.midpoint(enough);
            match arrangements.chunks(AT_ONCE).find_map(|some| self.try_at(workers, some)) {
                Some(good) => {
                    order::sort_by_key(&mut arrangements, |it| (*it != good).into());
                    enough = workers;
                }
                None => too_few = workers,
            }
        }
        enough
    }

    fn options(&self, now: &Tried) -> Vec<(Aim, Tried)> {
        let rank = |it: &&Tried| {
            (
                it.late.len(),
                order::rising(it.cost),
                it.workers,
                it.patches.len(),
                order::rising(it.measures.whole.lost_worker_seconds()),
            )
        };
        let best = |is_open: &dyn Fn(&Tried) -> bool| {
            [now].into_iter().chain(&self.tried).filter(|it| is_open(it)).min_by_key(rank)
        };
        let is_better = |it: &&Tried| {
            it.late.len() < now.late.len()
                || (it.late.len() == now.late.len() && it.cost < now.cost * (1.0 - NOTICEABLE))
        };
        let candidates = [
            (Aim::Cheapest, best(&|_| true)),
            (Aim::NoReclaim, best(&|it| !it.reclaims && it.late.is_empty())),
            (Aim::SameSize, best(&|it| it.workers == now.workers && !now.late.is_empty())),
        ];
        let mut options: Vec<(Aim, Tried)> = Vec::new();
        for (aim, tried) in candidates {
            let new = tried
                .filter(is_better)
                .filter(|it| options.iter().all(|other| other.1.measures != it.measures));
            options.extend(new.map(|it| (aim, it.clone())));
        }
        if options.is_empty() {
            options.push((Aim::Leave, now.clone()));
        }
        options
    }
}
