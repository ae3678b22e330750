//! The lesson files. Unknown fields are refused, since the page would ignore a misspelt one.

use std::fs;

use piecework::Scenario;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::claim::Reports;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/www/lessons");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chapter {
    pub title: String,
    pub summary: String,
    pub picture: Moment,
    pub lessons: Vec<Lesson>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moment {
    /// Only in a chapter's picture.
    pub lesson: Option<String>,
    pub variant: String,
    pub at: f64,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub id: String,
    title: String,
    setup: String,
    question: String,
    pub choices: Vec<Choice>,
    scenario: Map<String, Value>,
    pub opening: Moment,
    pub view: String,
    #[serde(default)]
    pub evidence: Vec<String>,
    /// Controls exist only in the page, so the browser test checks these.
    #[serde(rename = "controls")]
    _controls: Vec<String>,
    variants: Map<String, Value>,
    pub steps: Vec<Step>,
    answer: String,
    engines: Option<String>,
    pub checks: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub text: String,
    #[serde(rename = "if")]
    pub claim: String,
    #[serde(default)]
    pub right: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    label: String,
    pub variant: String,
    pub view: Option<String>,
    pub at: Option<f64>,
    #[serde(rename = "controls")]
    _controls: Option<Vec<String>>,
    text: String,
}

pub fn read<Content: DeserializeOwned>(name: &str) -> Content {
    let text = fs::read_to_string(format!("{FOLDER}/{name}.json")).unwrap();
    serde_json::from_str(&text).unwrap_or_else(|error| panic!("{name}.json: {error}"))
}

pub fn chapters() -> Vec<Chapter> {
    let files = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().file_name());
    let names = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".json")?.to_owned()));
    let chapters = names.filter(|name| !["glossary", "merged", "practice"].contains(&&**name));
    chapters.map(|name| read(&name)).collect()
}

pub fn lessons() -> Vec<Lesson> {
    chapters().into_iter().flat_map(|chapter| chapter.lessons).collect()
}

impl Lesson {
    /// Another question about the same runs.
    pub fn asking(&self, id: &str, question: &str, choices: &[Choice], steps: &[Step]) -> Self {
        let (id, question, choices, steps) =
            (id.into(), question.into(), choices.into(), steps.into());
        let (title, setup, answer, engines, checks) = Default::default();
        Self { id, title, setup, question, choices, steps, answer, engines, checks, ..self.clone() }
    }

    pub fn variant(&self, name: &str) -> Scenario {
        let text = serde_json::to_vec(&self.scenario).unwrap();
        let mut scenario = Scenario::from_bytes(&text).unwrap();
        scenario.set("version=1").unwrap();
        if name != "start" {
            let patches = self.variants.get(name).and_then(Value::as_object);
            for (path, value) in patches.unwrap_or_else(|| panic!("{} has no {name}", self.id)) {
                scenario.set(&format!("{path}={value}")).unwrap();
            }
        }
        scenario
    }

    pub fn reports(&self) -> Reports {
        let run = |name: &str| match self.variant(name).run() {
            Ok(report) => (name.to_owned(), serde_json::to_value(report).unwrap()),
            Err(error) => panic!("{}, {name}: {error}", self.id),
        };
        let names = self.variants.keys().map(String::as_str).chain(["start"]);
        Reports::from(names.map(run))
    }

    /// The text in which placeholders are filled.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        let steps = self.steps.iter().map(|step| &step.text);
        [&self.setup, &self.answer]
            .into_iter()
            .chain(steps)
            .chain(&self.engines)
            .map(String::as_str)
    }

    pub fn plain_text(&self) -> impl Iterator<Item = &str> {
        let choices = self.choices.iter().map(|choice| &choice.text);
        let labels = self.steps.iter().map(|step| &step.label);
        [&self.title, &self.question].into_iter().chain(choices).chain(labels).map(String::as_str)
    }
}
