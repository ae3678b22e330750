//! A short name for all that decides how a scenario runs.
//!
//! Fields that are absent or empty count for nothing, so a later release must leave its new fields
//! out by default, or saved imports would become what-ifs. Nor do names count, which a link may
//! replace: a round or a pin is known by its place.

use std::collections::HashMap;

use serde_json::Value;

use super::{Column, Job, Round, Scenario};

/// FNV-1a, a word at a time. The standard library's hasher may change between releases.
struct Hash(u64);

impl Scenario {
    pub fn fingerprint(&self) -> String {
        let mut hash = Hash(0xcbf2_9ce4_8422_2325);
        let mut outline = Self { name: None, schema: None, recorded: None, ..self.clone() };
        (outline.cluster.price, outline.cluster.billing) = (None, None);
        outline.job.rounds.iter_mut().for_each(|round| hash.take_lists(round));
        number_names(&mut outline.job);
        outline.cluster.kinds.iter_mut().for_each(|kind| kind.name = None);
        hash.value(&serde_json::to_value(outline).expect("a scenario has only text keys"));
        format!("{:016x}", hash.0)
    }
}

impl Hash {
    fn word(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x0100_0000_01b3).rotate_left(23);
    }

    /// Nearly all of a large scenario is these lists, which would be slow to turn into JSON.
    fn take_lists(&mut self, round: &mut Round) {
        // A link may leave it out, and that makes no what-if.
        round.description = None;
        let working_set = round.memory.as_mut().and_then(|memory| memory.working_set.take());
        for sizes in [round.bytes.take(), round.output_bytes.take(), working_set] {
            self.column(sizes, |size| size.0);
        }
        self.column(round.times.take().map(Column::Each), |time| time.0);
        self.column(round.records.take(), |records| records);
    }

    fn column<T: Copy>(&mut self, column: Option<Column<T>>, word: fn(T) -> u64) {
        let len = column.as_ref().map_or(0, |column| column.listed_len().unwrap_or(1));
        self.word(len as u64);
        column.iter().for_each(|column| (0..len).for_each(|at| self.word(word(column.get(at)))));
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().filter(|(_, it)| !is_nothing(it)).collect();
                fields.sort_unstable_by_key(|&(name, _)| name);
                for (name, value) in fields {
                    name.bytes().for_each(|byte| self.word(byte.into()));
                    self.value(value);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.value(item)),
            Value::String(text) => text.bytes().for_each(|byte| self.word(byte.into())),
            Value::Bool(holds) => self.word((*holds).into()),
            number => self.word(number.as_f64().unwrap_or_default().to_bits()),
        }
        self.word(u64::MAX);
    }
}

fn number_names(job: &mut Job) {
    fn numbered<'a>(names: impl Iterator<Item = &'a mut String>) -> HashMap<String, String> {
        let numbers = names.enumerate().map(|(place, name)| (name, place.to_string()));
        numbers.map(|(name, number)| (std::mem::replace(name, number.clone()), number)).collect()
    }
    let rounds = numbered(job.rounds.iter_mut().map(|round| &mut round.name));
    let pins = numbered(job.pins.iter_mut().map(|pin| &mut pin.name));
    let (mut of_rounds, mut of_pins) = (Vec::new(), Vec::new());
    for round in &mut job.rounds {
        of_rounds.extend(round.reads.iter_mut().chain(&mut round.after).flatten());
        of_pins.extend(&mut round.uses);
    }
    for pin in &mut job.pins {
        of_rounds.push(&mut pin.producer);
        of_rounds.extend(pin.reads.iter_mut().flatten().chain(&mut pin.release_after));
        of_pins.extend(pin.uses.iter_mut().flatten());
    }
    for (mentions, numbers) in [(of_rounds, rounds), (of_pins, pins)] {
        for name in mentions {
            numbers.get(name).into_iter().for_each(|number| name.clone_from(number));
        }
    }
}

fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}
