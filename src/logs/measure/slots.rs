//! How many tasks an executor runs at once, as Spark counts them: by whichever of its cores and
//! other resources runs out first.

use std::collections::BTreeSet;

use crate::logs::recording::{Executor, Master, Recording};

/// Keeps 0.3 ÷ 0.1 from being rounded down to 2.
const ROUNDING: f64 = 1e-6;

pub(super) struct Slots<'a> {
    log: &'a Recording,
    /// By executor: under the least demanding profile that it served. None if its cores are unknown.
    pub most: Vec<Option<u32>>,
}

impl<'a> Slots<'a> {
    pub fn of(log: &'a Recording) -> Self {
        let mut served = vec![BTreeSet::new(); log.executors.len()];
        if log.profiles.len() > 1 {
            for task in &log.tasks {
                served[task.executor as usize].extend(log.stage(task.stage).map(|it| it.profile));
            }
        }
        let mut slots = Self { log, most: Vec::new() };
        let most = log.executors.iter().zip(served).map(|(executor, mut profiles)| {
            profiles.extend(executor.profile.or(profiles.is_empty().then_some(0)));
            profiles.into_iter().filter_map(|profile| slots.under(executor, profile)).max()
        });
        slots.most = most.collect();
        slots
    }

    pub fn cores(&self, executor: &Executor) -> Option<u32> {
        let settings = &self.log.settings;
        let stated = match settings.master {
            Master::Local { threads, .. } => threads,
            _ => settings.number("spark.executor.cores"),
        };
        executor.cores.filter(|&cores| cores > 0).or(stated)
    }

    pub fn under(&self, executor: &Executor, profile: u32) -> Option<u32> {
        let amounts = self.task_amounts(profile);
        let cpus = amounts.iter().find(|(name, _)| *name == "cpus").map_or(1.0, |it| it.1);
        let by_cores = (f64::from(self.cores(executor)?) / cpus + ROUNDING) as u32;
        let by_resource = |&(name, amount): &(&str, f64)| {
            let held = self.held(executor, name)?;
            // A fraction shares one device, and never spans two.
            Some(match amount < 1.0 {
                true => held.saturating_mul((1.0 / amount + ROUNDING) as u32),
                false => (f64::from(held) / amount) as u32,
            })
        };
        Some(amounts.iter().filter_map(by_resource).fold(by_cores, u32::min)).filter(|&it| it > 0)
    }

    fn held(&self, executor: &Executor, resource: &str) -> Option<u32> {
        let settings = &self.log.settings;
        let announced = executor.resources.iter().find(|(name, _)| name == resource);
        // A local executor pays no heed to resources.
        let is_local = matches!(settings.master, Master::Local { .. });
        let stated = || settings.number("spark.executor.resource.gpu.amount");
        announced.map(|it| it.1).or_else(|| stated().filter(|_| resource == "gpu" && !is_local))
    }

    /// A profile's own amounts come first, and the application's settings stand behind them.
    fn task_amounts(&self, profile: u32) -> Vec<(&str, f64)> {
        let own = self.log.profiles.get(&profile).map_or(&[][..], |it| &it.task_amounts);
        let mut amounts: Vec<_> = own.iter().map(|(name, amount)| (&**name, *amount)).collect();
        let setting = |key| self.log.settings.number(key);
        amounts.extend(setting("spark.task.cpus").map(|amount| ("cpus", amount)));
        if own.is_empty() {
            amounts.extend(setting("spark.task.resource.gpu.amount").map(|it| ("gpu", it)));
        }
        amounts.retain(|(_, amount)| *amount > 0.0);
        amounts
    }
}
