//! A scenario as text and as patchable JSON, before it is checked.

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Column, Round, Scenario, VERSION, assignment, limits, packed, path, reader::Reader, syntax,
    upgrade::upgrade,
};
use crate::error::{Error, require};

/// A field's path and its new value. Null removes the field.
pub(crate) type Patch = (String, Value);

/// A scenario opens with its brace or with a comment.
const OPENINGS: &str = "{/#";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Document(Value);

impl Document {
    /// Reads a saved file: UTF-8, or UTF-16 with a byte-order mark.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        limits::TEXT.check(bytes.len() as u64, "")?;
        let is_blank = |byte: &&u8| byte.is_ascii_whitespace() || b"\0\xfe\xff".contains(byte);
        match (Self::decode(bytes), bytes.iter().find(|byte| !is_blank(byte))) {
            (Some(text), _) if !text.contains('\0') => Self::from_text(&text),
            (_, Some(&first)) if OPENINGS.contains(char::from(first)) => {
                Err(Error::new("this is neither a log nor UTF-8 text; save a scenario as UTF-8"))
            }
            _ => Err(Error::new(
                "this file is neither a scenario nor a Spark event log or .jhist file",
            )),
        }
    }

    /// The standard library's decoders, since an encoding crate's tables would add a third to the
    /// page. A byte-order mark is left for the parser to skip.
    pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
        let unit = match bytes {
            [0xff, 0xfe, ..] => u16::from_le_bytes,
            [0xfe, 0xff, ..] => u16::from_be_bytes,
            _ => return str::from_utf8(bytes).ok().map(Cow::Borrowed),
        };
        let (pairs, []) = bytes.as_chunks() else { return None };
        char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
    }

    /// Reads JSON, which may have comments and trailing commas, and may be from an earlier release.
    pub fn from_text(text: &str) -> Result<Self, Error> {
        limits::TEXT.check(text.len() as u64, "")?;
        let content = text.trim_start_matches('\u{feff}').trim_start();
        let refusal = |scenario: &str| {
            Error::new(format!(
                "this is neither a scenario, which {scenario}, nor a Spark event log or .jhist file. A driver's \
                 text log will not do: with spark.eventLog.enabled=true, Spark writes event logs \
                 to spark.eventLog.dir"
            ))
        };
        if content.starts_with("<?xml") {
            let advice = "for a MapReduce job, open the .jhist file beside its _conf.xml";
            return Err(Error::new(format!(
                "this is XML, and neither a scenario nor a log; {advice}"
            )));
        }
        if content.starts_with(|start| !OPENINGS.contains(start)) {
            return Err(refusal("starts with {"));
        }
        let is_object = |line: &&str| syntax::parse(line).is_ok_and(|json| json.is_object());
        let mut json = syntax::parse(text).map_err(|error| {
            let is_lines = content.lines().take(2).filter(is_object).count() == 2;
            if is_lines { refusal("is one JSON object and not one to a line") } else { error }
        })?;
        upgrade(&mut json);
        Ok(Self(json))
    }

    /// The document that gives this scenario, with its defaults written out.
    pub fn of(scenario: &Scenario) -> Self {
        let mut outline = scenario.clone();
        let rounds = outline.all_jobs().flat_map(|job| &mut job.rounds);
        let lists: Vec<_> = rounds.map(pack_lists).collect();
        let mut json = serde_json::to_value(outline).expect("a scenario has only text keys");
        drop_absent_fields(&mut json);
        let mut document = Self(json);
        for (round, lists) in document.written_rounds().flatten().zip(lists) {
            for (field, list) in lists {
                path::set(round, field, list).expect("the field is there");
            }
        }
        document
    }

    /// With each size that is a whole number of mebibytes as a person would write it.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn with_sizes_spelt(mut self) -> Self {
        super::sizes::spell(&mut self.0);
        self
    }

    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn json(&self) -> &Value {
        &self.0
    }

    pub fn get(&self, path: &str) -> Option<&Value> {
        path::get(&self.0, path)
    }

    /// Sets a field, making its parents as needed. The index just past a list's end appends, and
    /// null removes.
    pub fn set(&mut self, path: &str, value: Value) -> Result<(), Error> {
        path::set(&mut self.0, path, value)
    }

    pub fn patched(&self, patches: &[Patch]) -> Result<Self, Error> {
        let mut document = self.clone();
        patches.iter().try_for_each(|(path, value)| document.set(path, value.clone()))?;
        Ok(document)
    }

    pub fn assign(&mut self, assignment: &str) -> Result<(), Error> {
        let (path, value) = assignment::read(assignment)?;
        self.set(&path, value)
    }

    /// The checked scenario.
    pub fn scenario(&self) -> Result<Scenario, Error> {
        let scenario = self.unchecked()?;
        scenario.validate()?;
        Ok(scenario)
    }

    /// Its fields are read, and not yet held to each other.
    pub fn unchecked(&self) -> Result<Scenario, Error> {
        self.check_version()?;
        self.check_jobs()?;
        let scenario = Scenario::deserialize(Reader(&self.0))?;
        let has_work = scenario.is_pool() || self.0.get("job").is_some();
        require(has_work, "job", "is required").map(|()| scenario)
    }

    /// Those of its job, or of each job of its pool.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub(super) fn rounds(&mut self) -> Option<Vec<Vec<Round>>> {
        let read = |round| Round::deserialize(Reader(round)).ok();
        self.written_rounds().map(|rounds| rounds.iter().map(read).collect()).collect()
    }

    pub(super) fn written_rounds(&mut self) -> impl Iterator<Item = &mut [Value]> {
        let owners = match self.0.get("jobs").is_some_and(Value::is_array) {
            true => self.0["jobs"].as_array_mut().map(Vec::as_mut_slice).unwrap_or_default(),
            false => std::slice::from_mut(&mut self.0),
        };
        let lists =
            owners.iter_mut().map(|it| it.get_mut("job")?.get_mut("rounds")?.as_array_mut());
        lists.map(|rounds| rounds.map(Vec::as_mut_slice).unwrap_or_default())
    }

    /// JSON text laid out for people.
    pub fn text(&self) -> String {
        syntax::lay_out(&self.0)
    }

    /// The types cannot tell a `job` or `jobs` that is absent from one that is empty.
    fn check_jobs(&self) -> Result<(), Error> {
        let given = |field| self.0.get(field).filter(|value| !value.is_null());
        match (given("job"), given("jobs")) {
            (Some(_), Some(_)) => Err(Error::at(
                "jobs",
                "cannot go with job; move that job into the list, or remove the list",
            )),
            (_, Some(Value::Array(jobs))) if jobs.is_empty() => {
                Err(Error::at("jobs", "is empty; a pool needs at least one job"))
            }
            _ => Ok(()),
        }
    }

    /// Comes before all else, since a later format's fields would only be called unknown.
    fn check_version(&self) -> Result<(), Error> {
        if !self.0.is_object() {
            return Err(Error::new(
                "a scenario is an object in { }, with version, cluster and job",
            ));
        }
        let refuse = |message: String| Err(Error::at("version", message));
        let Some(version) = self.0.get("version") else {
            return refuse(format!("is required; write \"version\": {VERSION}"));
        };
        match u32::deserialize(Reader(version)).map_err(|error| error.within("version"))? {
            VERSION => Ok(()),
            0 => refuse(format!("there is no version 0; write \"version\": {VERSION}")),
            later => refuse(format!(
                "this release reads version {VERSION}, not {later}; open it in a newer Piecework"
            )),
        }
    }
}

/// Leaves each of its long lists empty, and gives it packed, with its path.
fn pack_lists(round: &mut Round) -> Vec<(&'static str, Value)> {
    fn pack(list: Option<&mut Arc<[impl Serialize]>>) -> Option<Value> {
        list.filter(|it| it.len() >= packed::FEWEST).map(|it| packed::pack(&std::mem::take(it)))
    }
    let working_set = round.memory.as_mut().and_then(|it| it.working_set.as_mut());
    let lists = [
        ("times", pack(round.times.as_mut())),
        ("bytes", pack(round.bytes.as_mut().and_then(Column::list))),
        ("records", pack(round.records.as_mut().and_then(Column::list))),
        ("output_bytes", pack(round.output_bytes.as_mut().and_then(Column::list))),
        ("memory.working_set", pack(working_set.and_then(Column::list))),
    ];
    lists.into_iter().filter_map(|(path, list)| Some((path, list?))).collect()
}

fn drop_absent_fields(json: &mut Value) {
    match json {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_absent_fields);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_absent_fields),
        _ => {}
    }
}
