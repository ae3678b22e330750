//! Which subtask owns which key groups, which thread runs it, and how fast that is.

use std::ops::Range;

use crate::{scenario::Job, sim::ids::WorkerId};

/// Subtasks are dealt to threads in turn, each operator going on where the last left off. Where
/// they share slots, each operator begins again at the first.
pub(super) struct Layout {
    shares_slots: bool,
    key_groups: u32,
    pub widths: Vec<u32>,
    /// Threads that have a subtask.
    pub threads: u32,
    /// The workers of those threads, in order of number.
    pub workers: Vec<WorkerId>,
    /// By thread: its worker.
    owners: Vec<WorkerId>,
}

/// The most threads that operators of these widths have a use for.
pub(super) fn threads_used(shares_slots: bool, widths: impl Iterator<Item = u32>) -> u32 {
    if shares_slots { widths.max().unwrap_or_default() } else { widths.sum() }
}

impl Layout {
    /// `ready` lists workers with their threads, and must hold one for each subtask of the widest operator.
    pub fn new(job: &Job, widths: Vec<u32>, ready: impl Iterator<Item = (WorkerId, u32)>) -> Self {
        let (key_groups, shares_slots) = (job.key_groups(), job.shares_slots());
        let subtasks = threads_used(shares_slots, widths.iter().copied()) as usize;
        let threads = ready.flat_map(|(worker, threads)| (0..threads).map(move |_| worker));
        let owners: Vec<_> = threads.take(subtasks).collect();
        let mut workers = owners.clone();
        workers.dedup();
        Self { shares_slots, key_groups, widths, threads: owners.len() as u32, workers, owners }
    }

    pub fn is_as_wide_as(&self, other: &Self) -> bool {
        (&self.widths, self.threads) == (&other.widths, other.threads)
    }

    pub fn uses(&self, worker: WorkerId) -> bool {
        self.workers.binary_search(&worker).is_ok()
    }

    fn groups(&self, operator: usize, subtask: u32) -> Range<u32> {
        crate::run::key_groups_of(subtask, self.widths[operator], self.key_groups)
    }

    /// An operator's subtasks, each with its thread.
    fn subtasks(&self, operator: usize) -> impl Iterator<Item = (u32, u32)> {
        let earlier = if self.shares_slots { &[] } else { &self.widths[..operator] };
        let (before, threads) = (earlier.iter().sum::<u32>(), self.threads);
        (0..self.widths[operator]).map(move |subtask| (subtask, (before + subtask) % threads))
    }

    /// Records a second, which the busiest thread decides, and the operator that it spends most on.
    pub fn capacity(&self, work_per_record: &[f64]) -> (f64, usize) {
        #[derive(Clone, Copy, Default)]
        struct Load {
            total: f64,
            heaviest: f64,
            operator: usize,
        }
        let mut loads = vec![Load::default(); self.threads as usize];
        for (operator, work) in work_per_record.iter().enumerate() {
            for (subtask, thread) in self.subtasks(operator) {
                let part = work * self.groups(operator, subtask).len() as f64;
                let load = &mut loads[thread as usize];
                load.total =
                    if self.shares_slots { load.total.max(part) } else { load.total + part };
                if part > load.heaviest {
                    (load.heaviest, load.operator) = (part, operator);
                }
            }
        }
        let busiest = loads.into_iter().max_by(|a, b| a.total.total_cmp(&b.total));
        let busiest = busiest.unwrap_or_default();
        (f64::from(self.key_groups) / busiest.total, busiest.operator)
    }

    /// The share of an operator's key groups that change subtask, or whose worker has gone.
    pub fn moved_share(
        &self,
        next: &Self,
        operator: usize,
        stays: impl Fn(WorkerId) -> bool,
    ) -> f64 {
        let kept = self.subtasks(operator).take(next.widths[operator] as usize);
        let kept =
            kept.filter(|&(_, thread)| stays(self.owners[thread as usize])).map(|(subtask, _)| {
                let (old, new) = (self.groups(operator, subtask), next.groups(operator, subtask));
                old.end.min(new.end).saturating_sub(old.start.max(new.start))
            });
        f64::from(self.key_groups - kept.sum::<u32>()) / f64::from(self.key_groups)
    }
}
