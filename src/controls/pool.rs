//! The controls for a pool: its policy, its groups, and each job with the controls that it would
//! have alone.

use serde_json::json;

use super::{
    Action, Control, MOST_ITEMS, Panel, Place, Section, abridged,
    conditions::{yes, zero},
    scale::Scale::*,
    table::{Field, POLICIES, Topic, WAIT, field},
    topics,
};
use crate::{
    error::Error,
    scenario::{Engine, POOLS_OWN, Scenario, Share, unset},
    units::Time,
};

const SHARE: &[Field] = &[
    field("share.policy", "reclaim policy", POLICIES).or(|_| json!(Share::default().policy())),
    field("share.grace", "warning", WAIT)
        .or(|_| json!(Share::default().grace()))
        .when(|root| root.is("share.policy", "warn")),
    field("share.patience", "patience before a reclaim", WAIT).or(zero),
];

const GROUP: &[Field] = &[
    field("workers", "share", Count(0.0, 16.0)),
    field("max", "the most that it may hold", Count(1.0, 16.0))
        .or(|it| json!(it.scenario.cluster.workers)),
    field("lends", "lends its share", Flag).or(yes),
    field("yields", "gives back what it borrows", Flag).or(yes),
];

const JOB: &[Field] = &[
    field("at", "arrives at", Moment).or(zero),
    field("workers", "{worker}s wanted", Count(1.0, 16.0))
        .or(|it| json!(it.scenario.cluster.workers)),
];

pub(super) const TOPICS: &[Topic] = &[
    Topic { title: "share", folded: false, list: None, fields: SHARE },
    Topic { title: "groups", folded: true, list: Some("share.groups"), fields: GROUP },
    Topic { title: "jobs", folded: true, list: Some("jobs"), fields: JOB },
];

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

pub(super) fn panel(pool: &Scenario, end: Time) -> Panel {
    let mut shown = pool.clone();
    shown.jobs.truncate(MOST_ITEMS);
    shown.jobs.iter_mut().for_each(|job| job.job = Default::default());
    shown.share.iter_mut().for_each(|share| share.groups.truncate(MOST_ITEMS));
    let document = abridged(shown);
    let root = Place::root(pool, &document, end);

    let mut shared = topics(&Scenario { jobs: Vec::new(), share: None, ..pool.clone() }, end);
    for topic in &mut shared {
        // A share policy's reclaim at a set time has no place in a pool.
        let is_the_pools = |path: &str| {
            !path.starts_with("job.") && path != "cluster.protected" && !path.ends_with("].by")
        };
        topic.controls.retain(|control| is_the_pools(&control.path));
        topic.folded = true;
    }
    shared.retain(|topic| !topic.controls.is_empty());
    let mut leading = root.controls(if pool.groups().is_empty() { &[] } else { SHARE });
    let label = root.dialect().heading("{worker}s in the pool");
    leading.push(Control { label, setting: "", ..shared[0].controls.remove(0) });

    // Each has a section under its name, which its labels need not repeat.
    let items =
        |list| root.items(list).into_iter().map(|it| Place { owner: String::new(), ..it }).zip(0..);
    let jobs = items("jobs").map(|(item, place)| job_section(pool, place, &item));
    let groups = items("share.groups").map(|(item, place)| group_section(pool, place, &item));
    Panel { leading, topics: jobs.chain(groups).chain(shared).collect(), presets: Vec::new() }
}

/// None unless the path lies within one of the jobs.
pub(super) fn named_in_job(root: &Place, path: &str) -> Option<Result<Control, Error>> {
    let within = |place: usize| Some((place, path.strip_prefix(&format!("jobs[{place}]."))?));
    let (place, own) = (0..root.scenario.jobs.len()).find_map(within)?;
    Some(root.scenario.alone(place).and_then(|alone| {
        let (document, owner) =
            (abridged(alone.clone()), format!("{}: ", root.scenario.jobs[place].name));
        let control = Place { owner, ..Place::root(&alone, &document, root.end) }.named(own)?;
        Ok(Control { path: path.into(), ..control })
    }))
}

fn job_section(pool: &Scenario, place: usize, item: &Place) -> Section {
    let own = pool.alone(place).into_iter().flat_map(|alone| topics(&alone, item.end));
    let mut controls = item.controls(JOB);
    controls.extend(own.flat_map(|topic| topic.controls).filter_map(|it| of_job(pool, place, it)));
    let (id, written) = (format!("jobs[{place}]"), &pool.jobs[place]);
    let remove =
        (pool.jobs.len() > 1).then(|| Action { label: "Remove", patches: vec![unset(&id)] });
    let kind = if written.job.engine == Engine::Continuous { "Continuous job" } else { "Job" };
    let title = format!("{kind}: {}", written.name);
    Section { id, title, folded: true, controls, actions: Vec::from_iter(remove) }
}

/// Its jobs stay, in no group, when it is removed.
fn group_section(pool: &Scenario, place: usize, item: &Place) -> Section {
    let (id, name) = (format!("share.groups[{place}]"), &pool.groups()[place].name);
    let members = pool.jobs.iter().enumerate().filter(|(_, job)| job.group.as_ref() == Some(name));
    let members = members.map(|(job, _)| unset(format!("jobs[{job}].group")));
    let actions = vec![Action { label: "Remove", patches: members.chain([unset(&id)]).collect() }];
    let title = format!("Group: {name}");
    Section { id, title, folded: true, controls: item.controls(GROUP), actions }
}
