//! YuniKorn's `queues.yaml`, alone or in its ConfigMap.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Amount, Claim, Configuration, DEPTH, Queue, bad_value, flag, no_queues, quantity};
use crate::{
    error::Error,
    scenario::{
        Policy, PoolScheduler,
        Unsimulated::{self, *},
    },
    units::Time,
    wording::printable,
};

const USUAL_DELAY: Time = Time::from_whole_seconds(30);

const UNSIMULATED: [(&str, Unsimulated); 5] = [
    ("/limits", UserLimits),
    ("/maxapplications", RunningLimit),
    ("/childtemplate", Templates),
    ("/placementrules", Placement),
    ("/properties/priority.offset", Priorities),
];

#[derive(Default)]
struct Reader {
    delays: BTreeSet<Time>,
    unsimulated: BTreeSet<Unsimulated>,
}

/// The library bounds its depth, its size and what its aliases expand to.
fn parse(text: &str) -> Result<Value, Error> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let why: String = printable(&error.to_string()).chars().take(200).collect();
        Error::new(format!("this is neither XML nor YAML that can be read: {why}"))
    })
}

fn text_at(value: &Value, pointer: &str) -> Option<String> {
    let found = value.pointer(pointer).filter(|it| !it.is_null())?;
    Some(found.as_str().map_or_else(|| found.to_string(), Into::into))
}

fn list<'a>(value: &'a Value, field: &str) -> &'a [Value] {
    value[field].as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn read(text: &str) -> Result<Configuration, Error> {
    let mut yaml = parse(text)?;
    if let Some(inner) = text_at(&yaml, "/data/queues.yaml") {
        yaml = parse(&inner)?;
    }
    let partitions = list(&yaml, "partitions");
    let partition = partitions.iter().find(|it| it["name"] == "default").or(partitions.first());
    let partition = partition.filter(|it| !list(it, "queues").is_empty()).ok_or_else(no_queues)?;
    let mut reader = Reader::default();
    reader.note(partition);
    let root = match list(partition, "queues") {
        [only] if only["name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case("root")) => only,
        _ => partition,
    };
    let root = reader.queue(root, 0, false, USUAL_DELAY)?;
    let Reader { delays, mut unsimulated } = reader;
    let enabled = text_at(partition, "/preemption/enabled");
    let preempts = flag("preemption.enabled", enabled.as_deref())?.unwrap_or(true);
    unsimulated.extend((partitions.len() > 1).then_some(OtherPartitions));
    unsimulated.extend((preempts && delays.len() > 1).then_some(UnequalPatience));
    Ok(Configuration {
        scheduler: PoolScheduler::Yunikorn,
        root,
        policy: if preempts { Policy::Immediate } else { Policy::Never },
        grace: None,
        patience: delays.first().copied().unwrap_or(USUAL_DELAY),
        unsimulated,
    })
}

impl Reader {
    fn note(&mut self, value: &Value) {
        let given = UNSIMULATED.iter().filter(|it| text_at(value, it.0).is_some());
        self.unsimulated.extend(given.map(|it| it.1));
    }

    fn queue(
        &mut self,
        queue: &Value,
        depth: u64,
        is_exempt: bool,
        delay: Time,
    ) -> Result<Queue, Error> {
        DEPTH.check(depth, "queues")?;
        self.note(queue);
        let property = |name: &str| text_at(queue, &format!("/properties/{name}"));
        let policy = property("preemption.policy").map(|it| it.to_ascii_lowercase());
        let is_exempt = policy.as_ref().map_or(is_exempt, |it| it == "disabled");
        self.unsimulated.extend(policy.filter(|it| it == "fence").map(|_| PreemptionFence));
        self.unsimulated.extend(
            property("application.sort.policy").filter(|it| it == "fair").map(|_| Ordering),
        );
        let delay = match property("preemption.delay") {
            Some(text) => match humantime::parse_duration(&text) {
                Ok(delay) => Time::from_seconds(delay.as_secs_f64()).min(Time::YEAR),
                Err(_) => return Err(bad_value("preemption.delay", &text, "a time such as 30s")),
            },
            None => delay,
        };
        let (mut children, mut names) = (Vec::new(), BTreeSet::new());
        for child in list(queue, "queues") {
            let child = self.queue(child, depth + 1, is_exempt, delay)?;
            if child.name.is_empty()
                || child.name.contains('.')
                || !names.insert(child.name.to_lowercase())
            {
                return Err(bad_value(
                    "a queue's name",
                    &child.name,
                    "names that differ and have no dot",
                ));
            }
            children.push(child);
        }
        self.delays.extend(children.is_empty().then_some(delay));
        let (guaranteed, most) = (self.amount(queue, "guaranteed")?, self.amount(queue, "max")?);
        Ok(Queue {
            name: text_at(queue, "/name").unwrap_or_default(),
            claim: guaranteed.map_or(Claim::Nothing, Claim::Fixed),
            most: most.unwrap_or_default(),
            is_exempt,
            children,
            ..Queue::default()
        })
    }

    /// None where nothing that is simulated is more than 0, which YuniKorn takes for no setting.
    fn amount(&mut self, queue: &Value, setting: &str) -> Result<Option<Amount>, Error> {
        let resources = &queue["resources"][setting];
        let mut names = resources.as_object().into_iter().flatten().map(|it| it.0);
        self.unsimulated
            .extend(names.any(|it| it != "vcore" && it != "memory").then_some(OtherResources));
        let read = |resource: &str| {
            let text = text_at(resources, &format!("/{resource}"));
            let refusal = |text: &str| {
                bad_value(
                    &format!("resources.{setting}.{resource}"),
                    text,
                    "a quantity such as 10, 500m or 64Gi",
                )
            };
            text.as_deref().map(|text| quantity(text, 1.0).ok_or_else(|| refusal(text))).transpose()
        };
        let (cores, bytes) = (read("vcore")?, read("memory")?);
        let is_given = [cores, bytes].into_iter().flatten().any(|it| it > 0.0);
        Ok(is_given.then_some(Amount { cores, bytes, ..Amount::default() }))
    }
}
