//! A machine's cores, where it has fewer than its slots, as it does with two threads to a core.
//!
//! A stage shows them as it ends: its last tasks have the machine more and more to themselves, and
//! run faster than those just before them.

use std::collections::BTreeMap;

use super::{Parts, Times};
use crate::{
    logs::{
        measurements::{Attempt, Stage},
        notes::Assumed,
        recording::Millis,
        statistics::{mean, median, variance_of_mean},
    },
    trial::tuned::{cores, storage},
};

pub(super) struct Cores {
    pub count: f64,
    shown_by: u32,
    pub charged: Times,
}

/// By machine: how many attempts ran on it, from each moment at which that changed.
struct Crowds(BTreeMap<u32, Vec<(Millis, f64)>>);

pub(super) fn fit(parts: &Parts) -> Option<Cores> {
    let (run, fleet) = (parts.run, &parts.fleet);
    let hosts = crate::order::set_of(run.executors.iter().map(|it| it.host)).len() as u32;
    let slots = f64::from(fleet.peak.div_ceil(hosts) * fleet.threads);
    (cores::is_on() && parts.containers.is_none() && slots >= cores::FEWEST as f64).then_some(())?;

    let crowds = Crowds::of(parts);
    let counts: Vec<_> =
        (0..run.stages.len()).map(|index| count(parts, &crowds, index, slots)).collect();
    let shown = (0..counts.len()).filter(|&index| counts[index].is_some());
    let costliest = shown.max_by(|&a, &b| parts.own.sum(a).total_cmp(&parts.own.sum(b)))?;
    let count = counts[costliest]?;
    let charged = run.stages.iter().enumerate().map(|(index, stage)| match counts[index] {
        None => Vec::new(),
        Some(_) => Times::row(stage, |place, piece| {
            parts.own.at(index, place) * (1.0 - crowds.speed(parts, stage.attempt(piece), count))
        }),
    });
    Some(Cores { count, shown_by: run.stages[costliest].id, charged: charged.collect() })
}

/// The cores with which the tasks that had room did as much work as those before them.
fn count(parts: &Parts, crowds: &Crowds, index: usize, slots: f64) -> Option<f64> {
    let stage = &parts.run.stages[index];
    let wave = parts.fleet.size_at(stage.finished.saturating_sub(1)).slots as usize;
    (stage.pieces.len() >= 3 * wave).then_some(())?;
    let mut last = like_tasks(stage, &parts.own[index]);
    last.sort_by_key(|it| it.0.task.launched);
    let last = &last[last.len().checked_sub(2 * wave)?..];
    // With one core, a task's speed is one over the crowd.
    let (roomy, crowded): (Vec<&(&Attempt, f64)>, Vec<_>) =
        last.iter().partition(|it| crowds.speed(parts, it.0, 1.0) * slots * cores::ROOM > 1.0);
    (roomy.len().min(crowded.len()) >= cores::FEWEST).then_some(())?;
    let noise = variance_of_mean(roomy.iter().map(|it| it.1))?
        + variance_of_mean(crowded.iter().map(|it| it.1))?;
    let gain = |cores: f64| {
        let work = |all: &[&(&Attempt, f64)]| {
            median(all.iter().map(|it| it.1 * crowds.speed(parts, it.0, cores)))
        };
        Some(work(&crowded)? - work(&roomy)?)
    };
    let usual = |all: &[&(&Attempt, f64)]| mean(all.iter().map(|it| it.1));
    (usual(&crowded)? - usual(&roomy)? > cores::SIGNIFICANT * noise.sqrt()).then_some(())?;
    let least = (slots * cores::LEAST_SHARE).ceil();
    let mut counts = (0..16).map(|step| (slots - (slots - least) * f64::from(step) / 16.0).round());
    Some(counts.find(|&cores| gain(cores) <= Some(0.0)).unwrap_or(least)).filter(|&it| it < slots)
}

/// Those that read as much as the usual one, each with its own time.
fn like_tasks<'a>(stage: &'a Stage, own: &[f64]) -> Vec<(&'a Attempt<'a>, f64)> {
    let read = |attempt: &Attempt| attempt.task.metrics.bytes_read() as f64;
    let plain =
        stage.pieces.iter().zip(own).filter(|(it, _)| stage.succeeded(it) && it.read_plainly());
    let mut all: Vec<_> = plain.map(|(piece, &time)| (stage.attempt(piece), time)).collect();
    let usual = median(all.iter().map(|it| read(it.0))).unwrap_or(0.0);
    all.retain(|it| (read(it.0) - usual).abs() <= storage::ALIKE * usual);
    all
}

impl Crowds {
    fn of(parts: &Parts) -> Self {
        let mut all = BTreeMap::<u32, Vec<_>>::new();
        for attempt in parts.run.attempts() {
            let changes =
                all.entry(parts.run.executors[attempt.executor as usize].host).or_default();
            changes.extend([(attempt.task.launched, 1.0), (attempt.end, -1.0)]);
        }
        for changes in all.values_mut() {
            changes.sort_unstable_by_key(|change| change.0);
            (1..changes.len()).for_each(|place| changes[place].1 += changes[place - 1].1);
        }
        Self(all)
    }

    /// The share of full speed at which it ran, on average, if its machine has so many cores.
    fn speed(&self, parts: &Parts, attempt: &Attempt, cores: f64) -> f64 {
        let changes = &self.0[&parts.run.executors[attempt.executor as usize].host];
        let during = &changes[changes.partition_point(|it| it.0 < attempt.task.launched)..];
        let stretches = during.windows(2).take_while(|pair| pair[0].0 < attempt.end);
        let done: f64 = stretches
            .map(|it| (it[1].0 - it[0].0) as f64 * (cores / it[0].1.max(1.0)).min(1.0))
            .sum();
        if attempt.length() > 0.0 { done / attempt.length() } else { 1.0 }
    }
}

impl Cores {
    pub fn assumption(&self) -> Assumed {
        Assumed::Cores { round: self.shown_by, cores: self.count }
    }
}
