//! YARN's `capacity-scheduler.xml`.

use std::collections::BTreeSet;

use super::{
    Amount, Claim, Configuration, DEPTH, Properties, Queue, bad_value, flag, number, quantity,
    yarns_grace,
};
use crate::{
    error::{Error, quoted, require},
    scenario::{
        Policy, PoolScheduler,
        Unsimulated::{self, *},
    },
    units::Time,
};

const PREFIX: &str = "yarn.scheduler.capacity.";
const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor.enable";
const GRACE: &str = "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill";

/// A part of a property's name, the values with which it does nothing, and what it does otherwise.
const UNSIMULATED: [(&str, &[&str], Unsimulated); 14] = [
    (".minimum-user-limit-percent", &["100"], UserLimits),
    (".user-settings.", &[], UserLimits),
    (".max-parallel-apps", &[], RunningLimit),
    (".maximum-applications", &["10000"], RunningLimit),
    (".maximum-am-resource-percent", &["1", "1.0"], MastersLimit),
    (".ordering-policy", &["fifo", "utilization"], Ordering),
    ("priority", &["0"], Priorities),
    (".queue-mappings", &["false"], Placement),
    (".mapping-rule-json", &[], Placement),
    (".accessible-node-labels", &["*"], Labels),
    (".auto-create-child-queue.enabled", &["false"], Templates),
    (".auto-queue-creation-v2.enabled", &["false"], Templates),
    (".intra-queue-preemption.enabled", &["false"], WithinQueue),
    (".state", &["RUNNING"], Stopped),
];

pub(super) fn has_queues(properties: &Properties) -> bool {
    properties.contains_key(&format!("{PREFIX}root.queues"))
}

struct Reader<'a> {
    properties: &'a Properties,
    /// Only the dominant-resource calculator does.
    counts_cores: bool,
    unsimulated: BTreeSet<Unsimulated>,
}

pub(super) fn read(properties: &Properties) -> Result<Configuration, Error> {
    let calculator = properties.get(&format!("{PREFIX}resource-calculator"));
    let counts_cores = calculator.is_some_and(|it| it.ends_with("DominantResourceCalculator"));
    let mut reader = Reader { properties, counts_cores, unsimulated: BTreeSet::new() };
    let root = reader.queue("root", "root", 0, false)?;
    let mut unsimulated = reader.unsimulated;
    let is_the_schedulers =
        |key: &str| key.starts_with(PREFIX) || key.contains(".monitor.capacity.");
    for (key, value) in properties.iter().filter(|(key, _)| is_the_schedulers(key)) {
        let acts = |idle: &[&str]| !idle.iter().any(|it| it.eq_ignore_ascii_case(value));
        unsimulated.extend(
            UNSIMULATED.iter().filter(|it| key.contains(it.0) && acts(it.1)).map(|it| it.2),
        );
    }
    let preempts = flag(MONITOR, properties.get(MONITOR).map(String::as_str))?;
    unsimulated.extend(match preempts {
        Some(true) => &[HeededWarning, GradualPreemption][..],
        Some(false) => &[],
        None => &[PreemptionUnknown],
    });
    Ok(Configuration {
        scheduler: PoolScheduler::Capacity,
        root,
        policy: if preempts == Some(true) { Policy::Warn } else { Policy::Never },
        grace: Some(yarns_grace(properties, GRACE)?),
        patience: Time::ZERO,
        unsimulated,
    })
}

impl Reader<'_> {
    fn queue(
        &mut self,
        name: &str,
        path: &str,
        depth: u64,
        is_exempt: bool,
    ) -> Result<Queue, Error> {
        DEPTH.check(depth, "queues")?;
        let (properties, key) =
            (self.properties, |setting: &str| format!("{PREFIX}{path}.{setting}"));
        let get = |setting: &str| properties.get(&key(setting)).map(String::as_str);
        let is_exempt =
            flag(&key("disable_preemption"), get("disable_preemption"))?.unwrap_or(is_exempt);
        let mut claim = |setting: &str| match get(setting) {
            None | Some("-1" | "-1.0") => Ok(Claim::Nothing),
            Some(text) => self.claim(text).ok_or_else(|| {
                bad_value(
                    &key(setting),
                    text,
                    "a percentage, a weight such as 2w, or [memory=10240,vcores=12]",
                )
            }),
        };
        let (claim, most) = (claim("capacity")?, claim("maximum-capacity")?);
        let most = match most {
            Claim::OfParent(share) => Amount { of_parent: Some(share), ..Amount::default() },
            Claim::Fixed(amount) => amount,
            Claim::Nothing | Claim::Weight(_) => Amount::default(),
        };
        let (mut children, mut names) = (Vec::new(), BTreeSet::new());
        for child in
            get("queues").unwrap_or_default().split(',').map(str::trim).filter(|it| !it.is_empty())
        {
            if child.contains('.') || !names.insert(child) {
                return Err(bad_value(&key("queues"), child, "names that differ and have no dot"));
            }
            children.push(self.queue(child, &format!("{path}.{child}"), depth + 1, is_exempt)?);
        }
        // With the default of 1, one user never gets more than the queue's capacity.
        let factor = get("user-limit-factor")
            .or(properties.get(&format!("{PREFIX}user-limit-factor")).map(String::as_str));
        if children.is_empty() && factor.and_then(|it| it.parse().ok()) != Some(-1.0) {
            self.unsimulated.insert(UserLimits);
        }
        add_up(path, &children)?;
        Ok(Queue { name: name.into(), claim, most, is_exempt, children, ..Queue::default() })
    }

    fn claim(&mut self, text: &str) -> Option<Claim> {
        let Some(vector) = text.strip_prefix('[') else {
            return match text.strip_suffix('w') {
                Some(weight) => number(weight).map(Claim::Weight),
                None => number(text.trim_end_matches('%'))
                    .filter(|&it| it <= 100.0)
                    .map(|it| Claim::OfParent(it / 100.0)),
            };
        };
        let mut amount = Amount::default();
        for entry in vector.strip_suffix(']')?.split(',') {
            let (resource, value) = entry.split_once('=')?;
            match (resource.trim(), value.trim()) {
                ("memory" | "memory-mb", value)
                    if value.ends_with(['%', 'w']) && !value.starts_with('[') =>
                {
                    return self.claim(value);
                }
                ("memory" | "memory-mb", value) => {
                    amount.bytes = Some(quantity(value, f64::from(1 << 20))?)
                }
                ("vcores", value) if !value.ends_with(['%', 'w']) => {
                    amount.cores = Some(number(value)?)
                }
                _ => _ = self.unsimulated.insert(OtherResources),
            }
        }
        amount.cores = amount.cores.filter(|_| self.counts_cores || amount.bytes.is_none());
        Some(Claim::Fixed(amount))
    }
}

/// YARN itself refuses percentages that do not.
fn add_up(path: &str, children: &[Queue]) -> Result<(), Error> {
    let share = |queue: &Queue| match queue.claim {
        Claim::OfParent(share) => Some(share),
        Claim::Nothing => Some(0.0),
        _ => None,
    };
    let sum = children.iter().map(share).sum::<Option<f64>>().unwrap_or(1.0);
    let percent = crate::wording::decimal(sum * 100.0, 2);
    let refusal = format!("the capacities under {} add up to {percent}%, not 100%", quoted(path));
    require((sum == 0.0 && path != "root") || (sum - 1.0).abs() <= 0.001, "", &refusal)
}
