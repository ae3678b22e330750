//! The settings of a pool that a sweep can turn, and the values that it tries. `sharing` draws them.

use super::{
    Basis, Plan, Point,
    options::place_of,
    reclaim::{self, POLICIES},
};
use crate::{
    dialect::{Dialect, Noun},
    error::{Error, quoted},
    figure::{Axis, Unit},
    order,
    scenario::{Patch, Policy, set},
    units::Time,
    wording::duration,
};

/// About so many steps lie along an axis.
const STEPS: u32 = 24;
/// Every so many of them outline the figure.
const COARSE: usize = 6;
/// The series of the run in which nothing is reclaimed, where it is only there to judge by.
pub(super) const YARDSTICK: usize = 1;

#[derive(Default)]
pub(super) struct Dial {
    pub column: &'static str,
    /// To follow "against".
    pub subject: String,
    pub x: Axis,
    /// Where the scenario itself lies on the axis, if it does.
    pub current: Option<f64>,
    pub note: String,
    /// What goes before a value, as in "a grace of", and what it counts.
    lead: &'static str,
    counts: Option<Noun>,
    /// Whether each point has a verdict. Another share or size would need a yardstick of its own.
    pub is_judged: bool,
    /// Its values are then the four policies, and no range.
    pub is_of_policies: bool,
}

impl Dial {
    pub fn value(&self, x: f64) -> String {
        if self.is_of_policies { POLICIES[x as usize].into() } else { self.x.unit.say(x) }
    }

    pub fn words(&self, x: f64) -> String {
        let value = self.counts.map_or_else(|| self.value(x), |noun| noun.count(x as u64));
        format!("{} {value}", self.lead)
    }

    /// `values` are in rising order.
    fn turned(self, values: &[f64], patches: impl Fn(f64) -> Vec<Patch>) -> Result<Plan, Error> {
        let coarse =
            |place| values.len() <= COARSE || place % COARSE == 0 || place == values.len() - 1;
        let point =
            |(place, &x)| Point { series: 0, x, coarse: coarse(place), patches: patches(x) };
        let mut points: Vec<_> = values.iter().enumerate().map(point).collect();
        if self.is_judged && !self.is_of_policies {
            let patches = vec![set("share.policy", Policy::Never)];
            points.push(Point { series: YARDSTICK, x: 0.0, coarse: true, patches });
        }
        Ok(Plan::new(points, self))
    }
}

fn axis_over(title: String, unit: Unit, values: &[f64]) -> Axis {
    Axis::linear(title, unit, values[0], values[values.len() - 1].max(values[0] + 1.0))
}

/// From `least` to `most` in even whole steps, with `current` among them.
fn counts(least: u32, most: u32, current: u32) -> Vec<f64> {
    let step = (most - least).div_ceil(STEPS).max(1) as usize;
    order::set_of((least..most).step_by(step).chain([most, current]))
        .into_iter()
        .map(f64::from)
        .collect()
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

pub(in crate::plots) fn policies(basis: &Basis) -> Result<Plan, Error> {
    let share = basis.scenario.share.clone().unwrap_or_default();
    let grace = duration(share.grace().seconds());
    let dial = Dial {
        column: "policy",
        subject: "reclaim policy".into(),
        x: reclaim::policy_axis(format!("Share policy, with {grace} of grace for warn")),
        current: Some(share.policy() as usize as f64),
        lead: "the policy",
        is_judged: true,
        is_of_policies: true,
        ..Dial::default()
    };
    dial.turned(&[0.0, 1.0, 2.0, 3.0], |x| vec![set("share.policy", Policy::ALL[x as usize])])
}

pub(in crate::plots) fn graces(basis: &Basis) -> Result<Plan, Error> {
    let share = basis.scenario.share.clone().unwrap_or_default();
    let dial = Dial {
        column: "grace",
        subject: "the grace period".into(),
        lead: "a grace of",
        ..Dial::default()
    };
    delays(basis, dial, "Grace period", share.grace(), Policy::Warn)
}

pub(in crate::plots) fn patiences(basis: &Basis) -> Result<Plan, Error> {
    let share = basis.scenario.share.clone().unwrap_or_default();
    let policy = if share.policy() == Policy::Never { Policy::Immediate } else { share.policy() };
    let dial = Dial {
        column: "patience",
        subject: "patience".into(),
        lead: "a patience of",
        ..Dial::default()
    };
    delays(basis, dial, "Patience", share.patience, policy)
}

/// Beyond the longest wait with nothing reclaimed, a delay makes no more difference.
fn delays(
    basis: &Basis,
    mut dial: Dial,
    title: &str,
    current: Time,
    policy: Policy,
) -> Result<Plan, Error> {
    let longest = basis.twin.of(basis.scenario).and_then(|never| never.whole.owed_wait);
    let values = waits(Time::from_seconds(longest.unwrap_or(600.0)), current);
    match basis.scenario.share.as_ref().is_some_and(|share| share.policy() == policy) {
        true => dial.current = Some(current.seconds()),
        false => dial.note = format!("This tries the policy {}.", POLICIES[policy as usize]),
    }
    let path = format!("share.{}", dial.column);
    let dial = Dial { x: axis_over(title.into(), Unit::Seconds, &values), is_judged: true, ..dial };
    dial.turned(&values, |wait| vec![set("share.policy", policy), set(&path, wait)])
}

/// Unless one is named, the group of the job that was owed most.
pub(in crate::plots) fn shares(basis: &Basis) -> Result<Plan, Error> {
    let Basis { scenario, run, options, .. } = *basis;
    let (groups, pool) = (scenario.groups(), scenario.cluster.workers);
    let owed = run.summary.jobs.iter().map(|job| job.owed_workers).zip(scenario.groups_of_jobs());
    let neediest = owed.filter(|it| it.0 > 0).max_by_key(|it| it.0).and_then(|it| it.1);
    let named = place_of(&options.group, Noun("group"), groups.iter().map(|it| it.name.as_str()))?;
    let place = named.or(neediest).unwrap_or(groups.len() - 1);
    let (name, shares): (_, Vec<_>) = (quoted(&groups[place].name), scenario.shares());
    let values = counts(0, pool, shares[place]);
    let title = format!("{:#}s guaranteed to {name}", Dialect::of(scenario).worker);
    let note = "The other shares shrink in proportion where they would not fit.";
    let dial = Dial {
        column: "share",
        subject: format!("the share of {name}"),
        x: axis_over(title, Unit::Count, &values),
        current: Some(shares[place].into()),
        note: if groups.len() > 1 { note } else { "" }.into(),
        lead: "a share of",
        ..Dial::default()
    };
    dial.turned(&values, |share| {
        let made = making_room(&shares, place, share as u32, pool).into_iter().enumerate();
        let changed = made.filter(|&(at, it)| at == place || it != shares[at]);
        let raised = groups[place].max.filter(|&max| max < share as u32);
        let raised = raised.map(|_| set(format!("share.groups[{place}].max"), share as u32));
        changed
            .map(|(at, it)| set(format!("share.groups[{at}].workers"), it))
            .chain(raised)
            .collect()
    })
}

/// From the least that honours the shares, unless those came from a scheduler and follow the size.
pub(in crate::plots) fn sizes(Basis { scenario, .. }: &Basis) -> Result<Plan, Error> {
    let (current, worker) = (scenario.cluster.workers, Dialect::of(scenario).worker);
    let is_scaled = scenario.pool_scheduler().is_some();
    let least = if is_scaled { current / 4 } else { scenario.shares().iter().sum() };
    let values = counts(least.min(current).max(1), (current * 2).max(8), current.max(1));
    let dial = Dial {
        column: "workers",
        subject: "the pool's size".into(),
        x: axis_over(format!("{worker:#}s in the pool"), Unit::Count, &values),
        current: Some(current.into()),
        lead: "a pool of",
        counts: Some(worker),
        note: if is_scaled { "The shares follow the size in proportion." } else { "" }.into(),
        ..Dial::default()
    };
    dial.turned(&values, |workers| match workers as u32 {
        workers if is_scaled && workers != current => {
            scenario.divided(workers, &scenario.scaled_groups(workers))
        }
        workers => vec![set("cluster.workers", workers)],
    })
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
