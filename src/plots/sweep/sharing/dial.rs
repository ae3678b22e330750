//! The one setting of a pool that a sweep turns, and the values that it tries.

use crate::{
    error::{Error, quoted, require, suggestion},
    figure::{Axis, Cell, Unit},
    order,
    plots::{
        Kind,
        sweep::{
            reclaim::POLICIES,
            sample::{Options, Point},
        },
    },
    run::Run,
    scenario::{Patch, Policy, Scenario, set},
    trial::Twin,
    units::Time,
    wording::{count, duration, plural},
};

/// About so many steps lie along an axis.
const STEPS: u32 = 24;
/// Every so many of them outline the figure.
const COARSE: usize = 6;

pub(super) struct Dial {
    pub kind: Kind,
    /// To follow "against".
    pub subject: String,
    pub axis: Axis,
    /// Where the scenario itself lies on the axis, if it does.
    pub current: Option<f64>,
    pub note: String,
    settings: Vec<(f64, Vec<Patch>)>,
}

/// From `least` to `most` in even whole steps, with `current` among them.
fn counts(least: u32, most: u32, current: u32) -> Vec<u32> {
    let step = (most - least).div_ceil(STEPS).max(1) as usize;
    order::set_of((least..most).step_by(step).chain([most, current])).into_iter().collect()
}

/// From 0 to past `longest` in round steps, with `current` among them.
fn waits(longest: Time, current: Time) -> Vec<f64> {
    const ROUND_STEPS: [u64; 13] = [1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 1800, 3600];
    let end = (longest.max(current).seconds() * 1.1).max(10.0);
    let least = end / f64::from(STEPS);
    let step = ROUND_STEPS.into_iter().find(|&step| step as f64 >= least);
    let step = step.unwrap_or((least / 3600.0).ceil() as u64 * 3600);
    let waits = (0..=(end / step as f64).ceil() as u64)
        .map(|place| Time::from_whole_seconds(place * step).min(Time::YEAR));
    order::set_of(waits.chain([current])).into_iter().map(Time::seconds).collect()
}

impl Dial {
    pub fn new(
        scenario: &Scenario,
        run: &Run,
        twin: &Twin,
        kind: Kind,
        options: &Options,
    ) -> Result<Self, Error> {
        require(options.deadline.is_none(), "deadline", "is for one job, not for a pool")?;
        if !Kind::offered(scenario, run).contains(&kind) {
            return Err(kind.refusal(scenario, run));
        }
        Ok(match kind {
            Kind::Policy => Self::policies(scenario),
            Kind::Grace | Kind::Patience => Self::delays(scenario, twin, kind),
            Kind::Share => Self::shares(scenario, run, options.group.as_deref())?,
            _ => Self::sizes(scenario),
        })
    }

    fn along(
        kind: Kind,
        subject: &str,
        title: &str,
        settings: Vec<(f64, Vec<Patch>)>,
        current: f64,
    ) -> Self {
        let unit =
            if matches!(kind, Kind::Grace | Kind::Patience) { Unit::Seconds } else { Unit::Count };
        let (from, to) = (settings[0].0, settings[settings.len() - 1].0);
        let axis = Axis::linear(title, unit, from, to.max(from + 1.0));
        Self {
            kind,
            subject: subject.into(),
            axis,
            current: Some(current),
            note: String::new(),
            settings,
        }
    }

    fn policies(scenario: &Scenario) -> Self {
        let share = scenario.share.clone().unwrap_or_default();
        let settings = Policy::ALL.map(|it| (it as u8 as f64, vec![set("share.policy", it)]));
        let title =
            format!("Share policy, with {} of grace for warn", duration(share.grace().seconds()));
        Self {
            axis: Axis::categories(title, POLICIES.map(|policy| policy.0.into()).into()),
            ..Self::along(
                Kind::Policy,
                "reclaim policy",
                "",
                settings.into(),
                share.policy() as u8 as f64,
            )
        }
    }

    /// Beyond the longest wait with nothing reclaimed, neither makes any more difference.
    fn delays(scenario: &Scenario, twin: &Twin, kind: Kind) -> Self {
        let share = scenario.share.clone().unwrap_or_default();
        let longest = twin.of(scenario).and_then(|never| never.whole.owed_wait).unwrap_or(600.0);
        let (subject, title, field, current, policy) = match (kind, share.policy()) {
            (Kind::Grace, _) => {
                ("the grace period", "Grace period", "grace", share.grace(), Policy::Warn)
            }
            (_, Policy::Never) => {
                ("patience", "Patience", "patience", share.patience, Policy::Immediate)
            }
            (_, policy) => ("patience", "Patience", "patience", share.patience, policy),
        };
        let setting =
            |wait| (wait, vec![set("share.policy", policy), set(format!("share.{field}"), wait)]);
        let settings = waits(Time::from_seconds(longest), current).into_iter().map(setting);
        let mut dial = Self::along(kind, subject, title, settings.collect(), current.seconds());
        if policy != share.policy() {
            dial.current = None;
            dial.note = format!("This tries the policy {}.", POLICIES[policy as usize].0);
        }
        dial
    }

    /// Unless one is named, the group of the job that was owed most.
    fn shares(scenario: &Scenario, run: &Run, named: Option<&str>) -> Result<Self, Error> {
        let (groups, pool) = (scenario.groups(), scenario.cluster.workers);
        let owed = run.summary.jobs.iter().zip(scenario.groups_of_jobs());
        let neediest =
            owed.filter(|(job, _)| job.owed_workers > 0).max_by_key(|(job, _)| job.owed_workers);
        let place = match named {
            None => neediest.and_then(|(_, group)| group).unwrap_or(groups.len() - 1),
            Some(name) => groups.iter().position(|group| group.name == name).ok_or_else(|| {
                let advice = suggestion(name, groups.iter().map(|group| group.name.as_str()));
                Error::new(format!(
                    "no group is named {}{}",
                    quoted(name),
                    advice.unwrap_or_default()
                ))
            })?,
        };
        let setting = |share| {
            let shares = making_room(
                &groups.iter().map(|it| it.workers).collect::<Vec<_>>(),
                place,
                share,
                pool,
            );
            let changed = shares
                .into_iter()
                .enumerate()
                .filter(|&(at, it)| at == place || it != groups[at].workers);
            (
                f64::from(share),
                changed.map(|(at, it)| set(format!("share.groups[{at}].workers"), it)).collect(),
            )
        };
        let (name, current) = (quoted(&groups[place].name), groups[place].workers);
        let settings = counts(0, pool, current).into_iter().map(setting).collect();
        let (subject, title) =
            (format!("the share of {name}"), format!("Workers guaranteed to {name}"));
        let note = if groups.len() > 1 {
            "The other shares shrink in proportion where they would not fit."
        } else {
            ""
        };
        Ok(Self {
            note: note.into(),
            ..Self::along(Kind::Share, &subject, &title, settings, current.into())
        })
    }

    /// From the least that honours the shares.
    fn sizes(scenario: &Scenario) -> Self {
        let current = scenario.cluster.workers;
        let least = scenario
            .groups()
            .iter()
            .map(|group| group.workers)
            .sum::<u32>()
            .max(1)
            .min(current.max(1));
        let setting = |workers| (f64::from(workers), vec![set("cluster.workers", workers)]);
        let settings = counts(least, (current * 2).max(8), current.max(1)).into_iter().map(setting);
        Self::along(
            Kind::Workers,
            "the pool's size",
            "Workers in the pool",
            settings.collect(),
            current.into(),
        )
    }

    /// Whether each point has a verdict. Another share or size would need a yardstick of its own.
    pub fn is_judged(&self) -> bool {
        matches!(self.kind, Kind::Policy | Kind::Grace | Kind::Patience)
    }

    pub fn points(&self) -> Vec<Point> {
        let few = self.settings.len() <= COARSE;
        let points = self.settings.iter().enumerate().map(|(place, (x, patches))| Point {
            series: 0,
            x: *x,
            coarse: few || place % COARSE == 0 || place == self.settings.len() - 1,
            patches: patches.clone(),
        });
        points.collect()
    }

    pub fn value(&self, x: f64) -> String {
        match self.kind {
            Kind::Policy => POLICIES[x as usize].0.into(),
            Kind::Grace | Kind::Patience => duration(x),
            _ => count(x as u64),
        }
    }

    pub fn words(&self, x: f64) -> String {
        match self.kind {
            Kind::Policy => format!("the policy {}", self.value(x)),
            Kind::Workers => format!("a pool of {}", plural(x as u64, "worker")),
            Kind::Grace => format!("a grace of {}", self.value(x)),
            _ => format!("a {} of {}", self.kind.name(), self.value(x)),
        }
    }

    pub fn column(&self) -> (&'static str, Unit) {
        (self.kind.name(), self.axis.unit)
    }

    pub fn cell(&self, x: f64) -> Cell {
        if self.kind == Kind::Policy { Cell::Text(self.value(x)) } else { x.into() }
    }
}

/// The shares with the one at `place` set, and the others cut in proportion to what is left.
fn making_room(shares: &[u32], place: usize, share: u32, pool: u32) -> Vec<u32> {
    let others = u64::from(shares.iter().sum::<u32>() - shares[place]);
    let left = u64::from(pool - share).min(others);
    let (mut before, mut given) = (0, 0);
    let cut = shares.iter().enumerate().map(|(at, &own)| {
        if at == place {
            return share;
        }
        before += u64::from(own);
        let up_to = before * left / others.max(1);
        (up_to - std::mem::replace(&mut given, up_to)) as u32
    });
    cut.collect()
}
