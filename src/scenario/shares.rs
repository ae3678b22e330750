//! Dividing a pool among its groups, and the series in which its jobs are drawn.

use super::{Patch, Scenario, set};
use crate::order;

/// As many as there are colours.
const MOST_SERIES: usize = 5;

/// Whole workers in proportion to the weights, by their largest remainders.
pub(crate) fn apportion(workers: u32, weights: &[f64]) -> Vec<u32> {
    let all: f64 = weights.iter().sum();
    if all <= 0.0 {
        return vec![0; weights.len()];
    }
    let exact: Vec<_> = weights.iter().map(|it| it / all * f64::from(workers)).collect();
    let mut shares: Vec<_> = exact.iter().map(|&it| it as u32).collect();
    let left = workers.saturating_sub(shares.iter().sum()) as usize;
    for place in order::greatest(0..exact.len(), left, |&place| exact[place].fract()) {
        shares[place] += 1;
    }
    shares
}

impl Scenario {
    pub fn shares(&self) -> Vec<u32> {
        self.groups().iter().map(|group| group.workers).collect()
    }

    /// Each group's share and its most, in proportion on a pool of another size.
    pub fn scaled_groups(&self, workers: u32) -> Vec<(u32, Option<u32>)> {
        let scaled =
            |it: u32| u64::from(it) * u64::from(workers) / u64::from(self.cluster.workers.max(1));
        let weights: Vec<_> = self.shares().into_iter().map(f64::from).collect();
        let shares = apportion(scaled(self.shares().iter().sum()) as u32, &weights);
        let most = self
            .groups()
            .iter()
            .map(|it| it.max.map(|max| scaled(max).clamp(1, workers.into()) as u32));
        shares.into_iter().zip(most).collect()
    }

    /// Whether the groups stand to this pool's size as they do to that one's.
    pub fn is_in_proportion_to(&self, other: &Self) -> bool {
        let workers = self.cluster.workers;
        self.divided(workers, &other.scaled_groups(workers)).is_empty()
    }

    /// The patches that give the pool this size, and its groups these shares and mosts.
    pub fn divided(&self, workers: u32, groups: &[(u32, Option<u32>)]) -> Vec<Patch> {
        let mut patches = Vec::from_iter(
            (workers != self.cluster.workers).then(|| set("cluster.workers", workers)),
        );
        for (place, (now, &(share, max))) in self.groups().iter().zip(groups).enumerate() {
            let (path, max) =
                (|field| format!("share.groups[{place}].{field}"), max.map(|max| max.max(share)));
            patches.extend((share != now.workers).then(|| set(path("workers"), share)));
            patches.extend((max != now.max).then(|| set(path("max"), max)));
        }
        patches
    }

    /// Whether its jobs are too many to be told apart by colour, so that their groups are.
    pub fn is_crowded(&self) -> bool {
        self.jobs.len() > MOST_SERIES
    }

    /// By job: its place among [`Self::series`].
    pub fn series_of_jobs(&self) -> Vec<usize> {
        let mut places = vec![0; self.jobs.len()];
        for (place, series) in self.series().iter().enumerate() {
            series.jobs.iter().for_each(|&job| places[job] = place);
        }
        places
    }

    /// Each job alone, or on a crowded pool the groups with most jobs and then all the rest. Every
    /// plot colours them in this order.
    pub fn series(&self) -> Vec<Series<'_>> {
        if !self.is_crowded() {
            let each = self.jobs.iter().enumerate();
            return each
                .map(|(job, it)| Series { name: Some(&it.name), jobs: vec![job] })
                .collect();
        }
        let groups =
            self.groups().iter().map(|it| Series { name: Some(&it.name), jobs: Vec::new() });
        let (mut all, mut rest) = (Vec::from_iter(groups), Vec::new());
        for (job, group) in self.groups_of_jobs().into_iter().enumerate() {
            group.map_or(&mut rest, |group| &mut all[group].jobs).push(job);
        }
        all.retain(|series| !series.jobs.is_empty());
        if all.len() + usize::from(!rest.is_empty()) > MOST_SERIES {
            order::sort_by_key(&mut all, |series| order::falling(series.jobs.len() as f64));
            rest.extend(all.drain(MOST_SERIES - 1..).flat_map(|series| series.jobs));
        }
        all.extend((!rest.is_empty()).then_some(Series { name: None, jobs: rest }));
        all
    }
}

/// Jobs that are drawn as one.
pub(crate) struct Series<'a> {
    /// That of its job or its group. None for the rest.
    pub name: Option<&'a str>,
    pub jobs: Vec<usize>,
}

impl Series<'_> {
    pub fn label(&self) -> &str {
        self.name.unwrap_or("Other jobs")
    }
}

#[cfg(test)]
mod tests {
    use super::apportion;

    #[test]
    fn shares_are_whole_and_add_up() {
        assert_eq!(apportion(10, &[1.0, 1.0, 1.0]), [4, 3, 3]);
        assert_eq!(apportion(7, &[5.0, 35.0, 50.0, 10.0]), [0, 2, 4, 1]);
        assert_eq!(apportion(7, &[0.0, 0.0]), [0, 0]);
    }
}
