//! YARN's `fair-scheduler.xml`.

use std::collections::BTreeSet;

use super::{
    Amount, Claim, Configuration, DEPTH, Properties, Queue, bad_value, flag, number, quantity,
    xml::Element, yarns_grace,
};
use crate::{
    error::Error,
    scenario::{
        Policy, PoolScheduler,
        Unsimulated::{self, *},
    },
    units::Time,
};

const PREEMPTION: &str = "yarn.scheduler.fair.preemption";
const MEBIBYTE: f64 = (1 << 20) as f64;

const UNSIMULATED: [(&str, Unsimulated); 8] = [
    ("maxRunningApps", RunningLimit),
    ("queueMaxAppsDefault", RunningLimit),
    ("user", UserLimits),
    ("userMaxAppsDefault", UserLimits),
    ("maxAMShare", MastersLimit),
    ("queueMaxAMShareDefault", MastersLimit),
    ("queuePlacementPolicy", Placement),
    ("maxChildResources", Templates),
];

/// What a queue has unless it says otherwise.
#[derive(Clone, Copy)]
struct Inherited {
    /// For its fair share, and for its least.
    timeouts: [Option<f64>; 2],
    is_exempt: bool,
    depth: u64,
}

struct Reader<'a> {
    ordering: &'a str,
    most: Amount,
    /// How long each leaf waits before it preempts, if it ever does.
    patiences: BTreeSet<Option<Time>>,
    unsimulated: BTreeSet<Unsimulated>,
}

pub(super) fn read(allocations: &Element, properties: &Properties) -> Result<Configuration, Error> {
    let ordering = allocations.text_of("defaultQueueSchedulingPolicy").unwrap_or("fair");
    let (most, patiences, unsimulated) = Default::default();
    let mut reader = Reader { ordering, most, patiences, unsimulated };
    reader.most = reader.amount(allocations, "queueMaxResourcesDefault", true)?.unwrap_or_default();
    let timeout = |name| value(allocations, name);
    let timeouts = [
        timeout("defaultFairSharePreemptionTimeout")?,
        timeout("defaultMinSharePreemptionTimeout")?,
    ];
    let inherited = Inherited { timeouts, is_exempt: false, depth: 0 };
    reader.note(allocations);
    let root = match queues(allocations).find(|it| it.label.as_deref() == Some("root")) {
        Some(_) if queues(allocations).count() > 1 => {
            return Err(Error::new("the queue root has others beside it; put them inside it"));
        }
        root => reader.queue(root.unwrap_or(allocations), inherited)?,
    };
    let Reader { patiences, mut unsimulated, .. } = reader;
    let is_on = flag(PREEMPTION, properties.get(PREEMPTION).map(String::as_str))?;
    let patience = patiences.iter().copied().flatten().next().filter(|_| is_on != Some(false));
    if patience.is_some() {
        unsimulated.extend([HeededWarning, PreemptionThreshold]);
        unsimulated.extend(is_on.is_none().then_some(PreemptionAssumed));
        unsimulated.extend((patiences.len() > 1).then_some(UnequalPatience));
    }
    Ok(Configuration {
        scheduler: PoolScheduler::Fair,
        root,
        policy: if patience.is_some() { Policy::Warn } else { Policy::Never },
        grace: Some(yarns_grace(properties, "yarn.scheduler.fair.waitTimeBeforeKill")?),
        patience: patience.unwrap_or_default(),
        unsimulated,
    })
}

fn queues(parent: &Element) -> impl Iterator<Item = &Element> {
    parent.children.iter().filter(|it| it.name == "queue" || it.name == "pool")
}

fn value(element: &Element, setting: &str) -> Result<Option<f64>, Error> {
    let read = |text| number(text).ok_or_else(|| bad_value(setting, text, "a number"));
    element.text_of(setting).map(read).transpose()
}

impl Reader<'_> {
    fn note(&mut self, element: &Element) {
        let given = UNSIMULATED.iter().filter(|it| element.text_of(it.0).is_some());
        self.unsimulated.extend(given.map(|it| it.1));
    }

    fn queue(&mut self, element: &Element, from: Inherited) -> Result<Queue, Error> {
        DEPTH.check(from.depth, "queues")?;
        self.note(element);
        let yields = flag("allowPreemptionFrom", element.text_of("allowPreemptionFrom"))?;
        let own = Inherited {
            timeouts: [
                value(element, "fairSharePreemptionTimeout")?.or(from.timeouts[0]),
                value(element, "minSharePreemptionTimeout")?.or(from.timeouts[1]),
            ],
            is_exempt: from.is_exempt || yields == Some(false),
            depth: from.depth + 1,
        };
        let (mut children, mut names) = (Vec::new(), BTreeSet::new());
        for child in queues(element) {
            let name = child.label.as_deref().unwrap_or_default();
            if name.is_empty() || name.contains('.') || !names.insert(name) {
                return Err(bad_value("a queue's name", name, "names that differ and have no dot"));
            }
            children.push(self.queue(child, own)?);
        }
        let ordering = element.text_of("schedulingPolicy").unwrap_or(self.ordering);
        if children.is_empty() {
            // The scheduler's own way of saying never is a very large number.
            let waits = own.timeouts.into_iter().flatten().filter(|&it| it < Time::YEAR.seconds());
            self.patiences.insert(waits.map(Time::from_seconds).min());
            self.unsimulated.extend((!ordering.eq_ignore_ascii_case("fifo")).then_some(Ordering));
        }
        let usual_most = if from.depth == 0 { Amount::default() } else { self.most };
        Ok(Queue {
            name: element.label.clone().unwrap_or_default(),
            claim: Claim::Weight(value(element, "weight")?.unwrap_or(1.0)),
            least: self
                .amount(element, "minResources", ordering.eq_ignore_ascii_case("drf"))?
                .unwrap_or_default(),
            most: self.amount(element, "maxResources", true)?.unwrap_or(usual_most),
            is_exempt: own.is_exempt,
            children,
        })
    }

    fn amount(
        &mut self,
        element: &Element,
        setting: &str,
        counts_cores: bool,
    ) -> Result<Option<Amount>, Error> {
        let Some(text) = element.text_of(setting) else { return Ok(None) };
        let mut amount = Amount::default();
        for part in text.split(',') {
            let expected = "the like of 4096 mb, 4 vcores; or vcores=4, memory-mb=4096; or 50%";
            self.enter(part.trim(), &mut amount)
                .ok_or_else(|| bad_value(setting, text, expected))?;
        }
        // No cores at all is the manual's way of leaving them out.
        amount.cores =
            amount.cores.filter(|&it| it > 0.0 && (counts_cores || amount.bytes.is_none()));
        Ok(Some(amount))
    }

    fn enter(&mut self, part: &str, amount: &mut Amount) -> Option<()> {
        let (resource, value) = match part.split_once('=') {
            Some((resource, value)) => (resource.trim(), value.trim()),
            None => {
                let value = part.trim_end_matches(char::is_alphabetic);
                (&part[value.len()..], value.trim())
            }
        };
        match (resource.to_ascii_lowercase().as_str(), value.strip_suffix('%')) {
            ("" | "cpu" | "memory" | "memory-mb" | "vcores", Some(percent)) => {
                amount.of_pool = Some(amount.of_pool.unwrap_or(1.0).min(number(percent)? / 100.0));
            }
            ("mb" | "memory-mb", None) => amount.bytes = Some(quantity(value, MEBIBYTE)?),
            ("vcores", None) => amount.cores = Some(number(value)?),
            _ => _ = part.contains('=').then(|| self.unsimulated.insert(OtherResources))?,
        }
        Some(())
    }
}
