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
    dialect::{Dialect, PLAIN},
    error::{Error, quoted, suggestion},
    order,
    scenario::{Column, Document, Engine, Patch, Scenario, Vocabulary, unset},
    units::Time,
};
pub(crate) use differences::differences;
use scale::Input;
use table::{Field, Topic};

/// How many items of a list get controls unasked. The others are reached by path.
const MOST_ITEMS: usize = 8;
const MOST_UNFOLDED_CHANGES: usize = 2;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Panel {
    /// The few that stand beside the main plots, and in no topic.
    leading: Vec<Control>,
    topics: Vec<Section>,
    presets: Vec<Action>,
}

#[derive(Debug, Default, Serialize)]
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
    /// What goes before its labels: nothing, or a name and a colon.
    owner: String,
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
    /// Every control that bears on the scenario, by topic. `end` is when its run ended.
    pub fn of(scenario: &Scenario, end: Time) -> Self {
        if scenario.is_pool() {
            return pool::panel(scenario, end);
        }
        let mut topics = topics(scenario, end);
        Self {
            leading: leading::take(&mut topics, scenario),
            topics,
            presets: presets::offered(scenario),
        }
    }

    /// The controls for these paths alone, in their order.
    pub fn named(scenario: &Scenario, end: Time, paths: &[String]) -> Result<Self, Error> {
        if paths.is_empty() {
            return Ok(Self::default());
        }
        let document = abridged(scenario.clone());
        let root = Place::root(scenario, &document, end);
        let controls = paths.iter().map(|path| root.named(path)).collect::<Result<_, _>>()?;
        Ok(Self { topics: vec![Section { controls, ..Section::default() }], ..Self::default() })
    }
}

/// Those of one job, the folded ones last.
fn topics(scenario: &Scenario, end: Time) -> Vec<Section> {
    let mut shown = scenario.clone();
    shown.job.rounds.truncate(MOST_ITEMS);
    shown.job.pins.truncate(MOST_ITEMS);
    shown.changes.truncate(MOST_ITEMS);
    let document = abridged(shown);
    let root = Place::root(scenario, &document, end);
    let mut topics: Vec<_> =
        table::TOPICS.iter().flat_map(|topic| sections(topic, &root)).collect();
    topics.retain(|section| !section.controls.is_empty());
    order::sort_by_key(&mut topics, |section| section.folded.into());
    if let Some(job) = topics.iter_mut().find(|section| section.id == "Job") {
        job.actions = new_changes(scenario, end);
    }
    topics
}

/// Each change is a section of its own. Any other topic is one section.
fn sections(topic: &Topic, root: &Place) -> Vec<Section> {
    let places = root.places(topic);
    if topic.list != Some("changes") {
        let (id, title) = (PLAIN.heading(topic.title), root.dialect().heading(topic.title));
        let controls = places.iter().flat_map(|place| place.controls(topic.fields)).collect();
        return vec![Section { id, title, folded: topic.folded, controls, actions: Vec::new() }];
    }
    let section = |(index, place): (usize, &Place)| {
        let (id, kind) =
            (format!("changes[{index}]"), if place.has("add") { "Grant" } else { "Reclaim" });
        let title = if places.len() == 1 { kind.into() } else { format!("{}. {kind}", index + 1) };
        let actions = vec![Action { label: "Remove", patches: vec![unset(&id)] }];
        Section {
            id,
            title,
            folded: index >= MOST_UNFOLDED_CHANGES,
            controls: place.controls(topic.fields),
            actions,
        }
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

impl<'a> Place<'a> {
    fn root(scenario: &'a Scenario, document: &'a Document, end: Time) -> Self {
        Self { scenario, document, prefix: String::new(), owner: String::new(), end }
    }

    fn dialect(&self) -> Dialect {
        Dialect::of(self.scenario)
    }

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

    fn path(&self, field: &Field) -> String {
        format!("{}{}", self.prefix, field.path)
    }

    fn places(&self, topic: &Topic) -> Vec<Self> {
        topic.list.map_or_else(|| vec![self.clone()], |list| self.items(list))
    }

    /// Each item of the list, and after a loop the rounds of its body.
    fn items(&self, list: &str) -> Vec<Self> {
        let mut places = Vec::new();
        for (index, item) in
            self.get(list).and_then(Value::as_array).into_iter().flatten().enumerate()
        {
            let name = item["name"].as_str().map(|name| format!("{name}: ")).unwrap_or_default();
            let item = Self { prefix: format!("{}{list}[{index}].", self.prefix), ..self.clone() };
            places.push(Self { owner: format!("{}{name}", self.owner), ..item.clone() });
            places.extend(item.items("rounds"));
        }
        places
    }

    /// Each row of the table that passes the test, at each of its places.
    fn rows(&self, test: impl Fn(&Field) -> bool) -> Vec<(Self, &'static Field)> {
        let of_a_pool = pool::TOPICS.iter().filter(|_| self.scenario.is_pool());
        let mut rows = Vec::new();
        for topic in table::TOPICS.iter().chain(of_a_pool) {
            for field in topic.fields.iter().filter(|field| test(field)) {
                rows.extend(self.places(topic).into_iter().map(|place| (place, field)));
            }
        }
        rows
    }

    /// Where two rows share a path, the one that applies is meant.
    fn find(&self, path: &str) -> Option<(Self, &'static Field)> {
        let rows = self.rows(|field| path.ends_with(field.path)).into_iter();
        rows.filter(|(place, field)| place.path(field) == path)
            .min_by_key(|(place, field)| !(field.applies)(place))
    }

    fn named(&self, path: &str) -> Result<Control, Error> {
        let own = self.find(path).map(|(place, field)| Ok(place.control(field)));
        own.or_else(|| pool::named_in_job(self, path)).unwrap_or_else(|| {
            let known: Vec<_> =
                self.rows(|_| true).iter().map(|(place, it)| place.path(it)).collect();
            let advice = suggestion(path, known.iter().map(String::as_str)).unwrap_or_default();
            Err(Error::at("controls", format!("there is no control for {}{advice}", quoted(path))))
        })
    }

    fn value(&self, field: &Field) -> Value {
        self.get(field.path).cloned().unwrap_or_else(|| (field.default)(self))
    }

    /// Those of the fields that are shown unasked.
    fn controls(&self, fields: &[Field]) -> Vec<Control> {
        fields.iter().filter(|it| (it.applies)(self)).map(|field| self.control(field)).collect()
    }

    /// The engine whose settings are named beside the controls.
    fn spoken_engine(&self) -> Engine {
        match self.scenario.words.filter(|_| self.scenario.recorded.is_none()) {
            Some(Vocabulary::Spark) => Engine::Batch,
            Some(Vocabulary::Hadoop) => Engine::DiskToDisk,
            Some(Vocabulary::Flink) => Engine::Continuous,
            Some(Vocabulary::Plain) | None => self.scenario.job.engine,
        }
    }

    fn control(&self, field: &Field) -> Control {
        let (value, dialect) = (self.value(field), self.dialect());
        let label = if self.owner.is_empty() { Dialect::heading } else { Dialect::fill };
        Control {
            path: self.path(field),
            label: format!("{}{}", self.owner, label(dialect, field.label)),
            unit: field.scale.unit(),
            setting: field.settings[self.spoken_engine() as usize],
            text: field.scale.text(&value),
            input: field.scale.input(&value, self.end, dialect),
            value: field.scale.shown(value),
        }
    }
}
