//! The controls for a pool: its policy, its groups, and each job with the controls that it would
//! have alone.

use serde_json::{Value, json};

use super::{
    Action, Control, MOST_ITEMS, Panel, Place, Section, abridged,
    conditions::{yes, zero},
    scale::Scale::*,
    table::{Field, POLICIES, WAIT, field},
};
use crate::{
    error::Error,
    scenario::{Engine, POOLS_OWN, Scenario, Share, set, unset},
    units::Time,
};

const SHARE: &[Field] = &[
    field("share.policy", "Reclaim policy", POLICIES).or(|_| json!(Share::default().policy())),
    field("share.grace", "Warning", WAIT)
        .or(|_| json!(Share::default().grace()))
        .when(|root| root.is("share.policy", "warn")),
    field("share.patience", "Patience before a reclaim", WAIT).or(zero),
];

const GROUP: &[Field] =
    &[field("workers", "Share", Count(0.0, 16.0)), field("lends", "Lends its share", Flag).or(yes)];

const JOB: &[Field] = &[
    field("at", "Arrives at", Moment).or(zero),
    field("workers", "Workers wanted", Count(1.0, 16.0))
        .or(|it| json!(it.scenario.cluster.workers)),
];

/// The pool's own fields, as a scenario whose controls the table can give.
fn without_jobs(pool: &Scenario) -> Scenario {
    Scenario { jobs: Vec::new(), share: None, ..pool.clone() }
}

/// A job's control under the path that it has in the pool. None if it is one of the pool's.
fn of_job(pool: &Scenario, place: usize, mut control: Control) -> Option<Control> {
    let mut steps = control.path.split(['.', '[']);
    let is_own = match (steps.next()?, steps.next()) {
        ("cluster", Some(field)) => {
            let may_autoscale = field == "autoscale" && pool.cluster.autoscale.is_none();
            may_autoscale
                || !POOLS_OWN.contains(&field) && pool.jobs[place].cluster.contains_key(field)
        }
        (first, _) => first == "job",
    };
    control.path.insert_str(0, &format!("jobs[{place}]."));
    is_own.then_some(control)
}

fn controls(place: &Place, fields: &[Field]) -> Vec<Control> {
    let fields = fields.iter().filter(|field| (field.applies)(place));
    fields.map(|field| Control { label: field.label.into(), ..place.control(field) }).collect()
}

impl Panel {
    pub fn of_pool(pool: &Scenario, end: Time) -> Self {
        let mut shown = pool.clone();
        shown.jobs.truncate(MOST_ITEMS);
        shown.jobs.iter_mut().for_each(|job| job.job = Default::default());
        shown.share.iter_mut().for_each(|share| share.groups.truncate(MOST_ITEMS));
        let document = abridged(shown);
        let root = Place { scenario: pool, document: &document, prefix: String::new(), end };

        let mut shared = Self::of(&without_jobs(pool), end).topics;
        for topic in &mut shared {
            // A share policy's reclaim at a set time has no place in a pool.
            let is_the_pools = |path: &str| {
                !path.starts_with("job.") && path != "cluster.protected" && !path.ends_with("].by")
            };
            topic.controls.retain(|control| is_the_pools(&control.path));
            topic.actions.retain(|action| action.label != "Add a reclaim");
        }
        shared.retain(|topic| !topic.controls.is_empty());
        let mut leading = controls(&root, if pool.groups().is_empty() { &[] } else { SHARE });
        let size = shared[0].controls.remove(0);
        leading.push(Control { label: "Workers in the pool".into(), setting: "", ..size });

        let mut topics = Vec::new();
        for (place, item) in root.items("jobs").iter().enumerate() {
            topics.push(job_section(pool, place, item));
        }
        for (place, item) in root.items("share.groups").iter().enumerate() {
            topics.push(group_section(pool, place, item));
        }
        topics.extend(shared.into_iter().map(|topic| Section { folded: true, ..topic }));
        Self { leading, topics, presets: Vec::new() }
    }

    /// The controls for these paths of a pool, in their order.
    pub(super) fn named_in_pool(
        pool: &Scenario,
        end: Time,
        paths: &[String],
    ) -> Result<Self, Error> {
        let document = abridged(pool.clone());
        let root = Place { scenario: pool, document: &document, prefix: String::new(), end };
        let rows = [
            (vec![root.clone()], SHARE),
            (root.items("share.groups"), GROUP),
            (root.items("jobs"), JOB),
        ];
        let only = |scenario: &Scenario, path: &str| {
            Ok::<_, Error>(
                Self::named(scenario, end, &[path.into()])?.topics.remove(0).controls.remove(0),
            )
        };
        let control = |path: &String| {
            for (places, fields) in &rows {
                let mut all =
                    places.iter().flat_map(|place| fields.iter().map(move |it| (place, it)));
                if let Some((place, field)) = all.find(|(place, field)| place.path(field) == *path)
                {
                    return Ok(place.control(field));
                }
            }
            let within =
                |place: usize| Some((place, path.strip_prefix(&format!("jobs[{place}]."))?));
            let Some((place, own)) = (0..pool.jobs.len()).find_map(within) else {
                return only(&without_jobs(pool), path);
            };
            let control = only(&pool.alone(place)?, own)?;
            let label = format!("{}: {}", pool.jobs[place].name, control.label.to_lowercase());
            Ok(Control { path: path.clone(), label, ..control })
        };
        let controls = paths.iter().map(control).collect::<Result<_, _>>()?;
        Ok(Self {
            leading: Vec::new(),
            topics: vec![Section::new("", false, controls)],
            presets: Vec::new(),
        })
    }
}

fn job_section(pool: &Scenario, place: usize, item: &Place) -> Section {
    let mut controls = controls(item, JOB);
    if let Ok(alone) = pool.alone(place) {
        let own = Panel::of(&alone, item.end).topics.into_iter().flat_map(|topic| topic.controls);
        controls.extend(own.filter_map(|control| of_job(pool, place, control)));
    }
    let (id, written) = (format!("jobs[{place}]"), &pool.jobs[place]);
    let remove =
        (pool.jobs.len() > 1).then(|| Action { label: "Remove", patches: vec![unset(&id)] });
    let kind = if written.job.engine == Engine::Continuous { "Continuous job" } else { "Job" };
    Section {
        id,
        title: format!("{kind}: {}", written.name),
        folded: true,
        controls,
        actions: Vec::from_iter(remove),
    }
}

/// Its jobs stay, in no group, when it is removed.
fn group_section(pool: &Scenario, place: usize, item: &Place) -> Section {
    let (id, name) = (format!("share.groups[{place}]"), &pool.groups()[place].name);
    let members = pool.jobs.iter().enumerate().filter(|(_, job)| job.group.as_ref() == Some(name));
    let members = members.map(|(job, _)| set(format!("jobs[{job}].group"), Value::Null));
    let actions = vec![Action { label: "Remove", patches: members.chain([unset(&id)]).collect() }];
    Section {
        id,
        title: format!("Group: {name}"),
        folded: true,
        controls: controls(item, GROUP),
        actions,
    }
}
