//! A tree of queues, as so many workers for each leaf.

use std::collections::BTreeSet;

use super::{Amount, Claim, Configuration, Queue};
use crate::{
    error::Error,
    scenario::{Group, PoolScheduler, Scenario, Unsimulated, limits, shares::apportion},
    trial::bill::worker_size,
};

/// Keeps a count that is whole but for rounding from becoming its neighbour.
const ROUNDING: f64 = 1e-6;

struct Division<'a> {
    pool: f64,
    /// A worker's cores, and its bytes if any job says.
    worker: (f64, Option<f64>),
    /// YuniKorn lets a leaf have a guarantee whose parent has none.
    is_bound_by_parent: bool,
    unsimulated: &'a mut BTreeSet<Unsimulated>,
    /// Each with its exact share.
    leaves: Vec<(Group, f64)>,
}

/// They have their `queue`, and as yet no `name`.
pub(super) fn groups(
    pool: &Scenario,
    configuration: &mut Configuration,
) -> Result<Vec<Group>, Error> {
    let size = f64::from(pool.cluster.workers);
    let mut division = Division {
        pool: size,
        worker: worker_size(pool),
        is_bound_by_parent: configuration.scheduler != PoolScheduler::Yunikorn,
        unsimulated: &mut configuration.unsimulated,
        leaves: Vec::new(),
    };
    let most = division.workers(configuration.root.most, size)?.unwrap_or(size).min(size);
    division.divide(&configuration.root, "root", most, most)?;
    let (mut groups, exact): (Vec<_>, Vec<_>) = division.leaves.into_iter().unzip();
    let promised: f64 = exact.iter().sum();
    if promised > size + ROUNDING {
        configuration.unsimulated.insert(Unsimulated::Overcommitted);
    }
    for (group, share) in
        groups.iter_mut().zip(apportion((promised + ROUNDING).min(size) as u32, &exact))
    {
        (group.workers, group.max) = (share, group.max.map(|max| max.max(share)));
    }
    Ok(groups)
}

impl Division<'_> {
    fn workers(&self, amount: Amount, parent: f64) -> Result<Option<f64>, Error> {
        let (cores, bytes) = self.worker;
        if amount.bytes.is_some() && amount.cores.is_none() && bytes.is_none() {
            let advice = "is needed, since a queue is given an amount of memory and no job says how much a worker has";
            return Err(Error::at("cluster.memory.size", advice));
        }
        let each = [
            amount.cores.map(|all| all / cores),
            amount.bytes.zip(bytes).map(|(all, each)| all / each),
            amount.of_pool.map(|share| share * self.pool),
            amount.of_parent.map(|share| share * parent),
        ];
        Ok(each.into_iter().flatten().reduce(f64::min))
    }

    /// Amounts come first, percentages are of what they leave, and weights divide the rest.
    fn divide(&mut self, parent: &Queue, path: &str, share: f64, most: f64) -> Result<(), Error> {
        let mut bounds = Vec::new();
        for child in &parent.children {
            let high = self.workers(child.most, most)?.unwrap_or(most).min(most);
            let low = if let Claim::Fixed(amount) = child.claim { amount } else { child.least };
            bounds.push((self.workers(low, share)?.unwrap_or(0.0).min(high), high));
        }
        let asked: f64 = bounds.iter().map(|it| it.0).sum();
        if self.is_bound_by_parent && asked > share + ROUNDING {
            self.unsimulated.insert(Unsimulated::Overcommitted);
            bounds.iter_mut().for_each(|it| it.0 *= share / asked);
        }
        let children = || parent.children.iter().zip(&bounds);
        let fixed = children().filter(|it| matches!(it.0.claim, Claim::Fixed(_)));
        let left = (share - fixed.map(|it| it.1.0).sum::<f64>()).max(0.0);
        let shares = |for_a_weight: f64| {
            children().map(move |(child, &(low, high))| match child.claim {
                Claim::OfParent(part) => (part * left).min(high),
                Claim::Weight(weight) => (weight * for_a_weight).clamp(low, high),
                Claim::Fixed(_) | Claim::Nothing => low,
            })
        };
        // As the fair scheduler does, find the workers for each unit of weight that use it all.
        let (mut low, mut high) = (0.0, share * 1e9);
        for _ in 0..100 {
            let middle = f64::midpoint(low, high);
            *(if shares(middle).sum::<f64>() < share { &mut low } else { &mut high }) = middle;
        }
        for ((child, &(_, most)), share) in children().zip(shares(high)) {
            let path = format!("{path}.{}", child.name);
            if child.children.len() > 1 {
                self.unsimulated.insert(Unsimulated::Nesting);
            }
            if !child.children.is_empty() {
                self.divide(child, &path, share, most)?;
                continue;
            }
            let max = (most + ROUNDING < self.pool).then(|| ((most + ROUNDING) as u32).max(1));
            let (yields, queue) = (child.is_exempt.then_some(false), Some(path.into()));
            self.leaves.push((Group { max, yields, queue, ..Group::default() }, share));
            limits::GROUPS.check(self.leaves.len() as u64, "queues")?;
        }
        Ok(())
    }
}
