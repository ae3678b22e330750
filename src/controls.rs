//! The controls for a scenario, drawn from the one table of fields.

mod conditions;
mod differences;
mod leading;
mod pool;
pub(crate) mod presets;
mod scale;
mod table;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    error::{Error, quoted, suggestion},
    scenario::{Column, Document, Engine, Patch, Scenario},
    units::Time,
};
pub(crate) use differences::differences;
use scale::Input;
use table::{Field, List, Topic};

/// How many items of a list get controls unasked. The others are reached by path.
const MOST_ITEMS: usize = 8;
const MOST_UNFOLDED_CHANGES: usize = 2;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Panel {
    /// The few that stand beside the main plots, and in no topic.
    leading: Vec<Control>,
    topics: Vec<Section>,
    presets: Vec<Action>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Section {
    id: String,
    title: String,
    folded: bool,
    controls: Vec<Control>,
    actions: Vec<Action>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Control {
    path: String,
    label: String,
    unit: &'static str,
    /// The real engine's name for it.
    setting: &'static str,
    value: Value,
    /// The value as one would type it.
    text: String,
    input: Input,
}

/// What one click does.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Action {
    pub label: &'static str,
    pub patches: Vec<Patch>,
}

/// A part of the scenario that fields are relative to: all of it, or one item of a list.
#[derive(Clone)]
struct Place<'a> {
    scenario: &'a Scenario,
    document: &'a Document,
    /// Empty, or a path and a dot.
    prefix: String,
    /// When the run ended, which is as late as a change can matter.
    end: Time,
}

/// No control shows what is in a list, and writing long ones out would take longer than a run.
fn abridged(mut scenario: Scenario) -> Document {
    for round in scenario.all_jobs().flat_map(|job| &mut job.rounds) {
        round.times = round.times.as_ref().map(|_| [].into());
        (round.bytes, round.records, round.output_bytes) = (None, None, None);
        round.placed_on = None;
        let memory =
            round.memory.iter_mut().flat_map(|it| [&mut it.working_set, &mut it.untracked]);
        for column in memory.flatten().filter(|column| column.listed_len().is_some()) {
            *column = Column::Each([].into());
        }
    }
    Document::of(&scenario)
}

impl Panel {
    /// Every control that bears on the scenario, by topic.
    pub fn of(scenario: &Scenario, end: Time) -> Self {
        let mut shown = scenario.clone();
        shown.job.rounds.truncate(MOST_ITEMS);
        shown.job.pins.truncate(MOST_ITEMS);
        shown.changes.truncate(MOST_ITEMS);
        let document = abridged(shown);
        let root = Place { scenario, document: &document, prefix: String::new(), end };
        let all = table::TOPICS.iter().flat_map(|topic| sections(topic, &root));
        let (folded, mut topics): (Vec<_>, Vec<_>) =
            all.filter(|section| !section.controls.is_empty()).partition(|section| section.folded);
        topics.extend(folded);
        if let Some(job) = topics.iter_mut().find(|section| section.id == table::JOB) {
            job.actions = new_changes(scenario, end);
        }
        Self { leading: Vec::new(), topics, presets: presets::offered(scenario) }
    }

    /// The controls for these paths alone, in their order.
    pub fn named(scenario: &Scenario, end: Time, paths: &[String]) -> Result<Self, Error> {
        let mut panel = Self { leading: Vec::new(), topics: Vec::new(), presets: Vec::new() };
        if paths.is_empty() {
            return Ok(panel);
        }
        if scenario.is_pool() {
            return Self::named_in_pool(scenario, end, paths);
        }
        let document = abridged(scenario.clone());
        let root = Place { scenario, document: &document, prefix: String::new(), end };
        let mut known = Vec::new();
        for topic in table::TOPICS {
            for place in root.places(topic.list) {
                known.extend(
                    topic.fields.iter().map(|field| (place.path(field), field, place.clone())),
                );
            }
        }
        // Where two rows share a path, the one that applies is meant.
        let find = |path: &String| {
            let rows = known.iter().filter(|entry| entry.0 == *path);
            rows.min_by_key(|(_, field, place)| !(field.applies)(place))
        };
        let control = |path: &String| match find(path) {
            Some((_, field, place)) => Ok(place.control(field)),
            None => {
                let advice = suggestion(path, known.iter().map(|entry| entry.0.as_str()));
                let refusal = format!("there is no control for {}", quoted(path));
                Err(Error::at("controls", refusal + &advice.unwrap_or_default()))
            }
        };
        let controls = paths.iter().map(control).collect::<Result<_, _>>()?;
        panel.topics.push(Section::new("", false, controls));
        Ok(panel)
    }
}

impl Section {
    fn new(title: &str, folded: bool, controls: Vec<Control>) -> Self {
        Self { id: title.into(), title: title.into(), folded, controls, actions: Vec::new() }
    }
}

/// Each change is a section of its own. Any other topic is one section.
fn sections(topic: &Topic, root: &Place) -> Vec<Section> {
    let controls = |place: &Place| -> Vec<Control> {
        let fields = topic.fields.iter().filter(|field| (field.applies)(place));
        fields.map(|field| place.control(field)).collect()
    };
    let places = root.places(topic.list);
    if topic.list != List::Changes {
        let controls = places.iter().flat_map(controls).collect();
        return vec![Section::new(topic.title, topic.folded, controls)];
    }
    let count = root.scenario.changes.len();
    let section = |(index, place): (usize, &Place)| {
        let path = format!("changes[{index}]");
        let kind = if place.has("add") { "Grant" } else { "Reclaim" };
        let title = if count == 1 { kind.into() } else { format!("{}. {kind}", index + 1) };
        let actions = vec![Action { label: "Remove", patches: vec![(path.clone(), Value::Null)] }];
        let folded = index >= MOST_UNFOLDED_CHANGES;
        Section { id: path, title, folded, controls: controls(place), actions }
    };
    places.iter().enumerate().map(section).collect()
}

fn new_changes(scenario: &Scenario, end: Time) -> Vec<Action> {
    let path = format!("changes[{}]", scenario.changes.len());
    let moment = |share: f64| scale::rounded_moment(end.seconds() * share, end);
    let workers = |divisor: u32| (scenario.cluster.workers / divisor).max(1);
    let action = |label, change: Value| Action { label, patches: vec![(path.clone(), change)] };
    vec![
        action("Add a grant", json!({ "at": moment(0.25), "add": workers(2) })),
        action("Add a reclaim", json!({ "at": moment(0.55), "reclaim": workers(4) })),
    ]
}

impl Place<'_> {
    fn get(&self, field: &str) -> Option<&Value> {
        self.document.get(&format!("{}{field}", self.prefix))
    }

    fn has(&self, field: &str) -> bool {
        self.get(field).is_some()
    }

    /// Whether the field holds one number, and not a list of them.
    fn has_one(&self, field: &str) -> bool {
        self.get(field).is_some_and(Value::is_number)
    }

    fn is(&self, field: &str, choice: &str) -> bool {
        self.get(field).is_some_and(|value| value == choice)
    }

    fn is_finite(&self) -> bool {
        self.scenario.job.engine != Engine::Continuous
    }

    fn path(&self, field: &Field) -> String {
        format!("{}{}", self.prefix, field.path)
    }

    fn places(&self, list: List) -> Vec<Self> {
        match list {
            List::None => vec![self.clone()],
            List::Changes => self.items("changes"),
            List::Rounds => self.items("job.rounds"),
            List::Pins => self.items("job.pins"),
            List::Operators => self.items("job.operators"),
        }
    }

    /// Each item of the list, and after a loop the rounds of its body.
    fn items(&self, list: &str) -> Vec<Self> {
        let count = self.get(list).and_then(Value::as_array).map_or(0, Vec::len);
        let mut places = Vec::new();
        for index in 0..count {
            let item = Self { prefix: format!("{}{list}[{index}].", self.prefix), ..*self };
            let body = item.items("rounds");
            places.push(item);
            places.extend(body);
        }
        places
    }

    fn control(&self, field: &Field) -> Control {
        let value = self.get(field.path).cloned().unwrap_or_else(|| (field.default)(self));
        let owner = self.get("name").and_then(Value::as_str).filter(|_| !self.prefix.is_empty());
        let label = match owner {
            Some(name) => format!("{name}: {}", field.label.to_lowercase()),
            None => field.label.into(),
        };
        Control {
            path: self.path(field),
            label,
            unit: field.scale.unit(),
            setting: field.settings[self.scenario.job.engine as usize],
            text: field.scale.text(&value),
            input: field.scale.input(&value, self.end),
            value: field.scale.shown(value),
        }
    }
}
