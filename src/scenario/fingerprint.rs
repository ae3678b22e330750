//! A short name for all that decides how a scenario runs.
//!
//! Fields that are absent or empty count for nothing, so a later release must leave its new fields
//! out by default, or saved imports would become what-ifs. Nor do names count, which a link may
//! replace: a round or a pin is known by its place.

use serde_json::Value;

use super::{Column, Round, Scenario};

/// FNV-1a, a word at a time. The standard library's hasher may change between releases.
const START: u64 = 0xcbf2_9ce4_8422_2325;
const PRIME: u64 = 0x0100_0000_01b3;
const INVERSE_OF_PRIME: u64 = 0xce96_5057_aff6_957b;
const ROTATION: u32 = 23;

fn step(hash: u64, word: u64) -> u64 {
    (hash ^ word).wrapping_mul(PRIME).rotate_left(ROTATION)
}

/// Given either of the two that went into a step, this is the other.
fn step_back(hash: u64, known: u64) -> u64 {
    hash.rotate_right(ROTATION).wrapping_mul(INVERSE_OF_PRIME) ^ known
}

impl Scenario {
    pub fn fingerprint(&self) -> String {
        let mut hash = START;
        Words(|word| hash = step(hash, word)).scenario(self);
        format!("{hash:016x}")
    }

    /// The value that would give this fingerprint, of the one number in which the two differ. It is
    /// arbitrary if anything else has changed.
    pub(super) fn number_that_gives(&self, other: &Self, fingerprint: &str) -> Option<f64> {
        let [own, others] = [self, other].map(|scenario| {
            let mut words = Vec::new();
            Words(|word| words.push(word)).scenario(scenario);
            words
        });
        let place = own.iter().zip(&others).position(|(own, other)| own != other)?;
        let before = own[..place].iter().copied().fold(START, step);
        let end = u64::from_str_radix(fingerprint, 16).ok()?;
        let after = own[place + 1..].iter().copied().rfold(end, step_back);
        Some(f64::from_bits(step_back(after, before)))
    }
}

/// Hands on each word of what it is given.
struct Words<F>(F);

impl<F: FnMut(u64)> Words<F> {
    fn scenario(&mut self, scenario: &Scenario) {
        let mut outline = Scenario { recorded: None, words: None, ..scenario.clone() };
        (outline.cluster.price, outline.cluster.billing) = (None, None);
        outline.job.rounds.iter_mut().for_each(|round| self.take_lists(round));
        outline.rename(|_, _, place| place.to_string());
        self.value(&serde_json::to_value(outline).expect("a scenario has only text keys"));
    }

    /// Nearly all of a large scenario is these lists, which would be slow to turn into JSON.
    fn take_lists(&mut self, round: &mut Round) {
        // It decides nothing of how the round runs.
        round.plan = None;
        let working_set = round.memory.as_mut().and_then(|memory| memory.working_set.take());
        for sizes in [round.bytes.take(), round.output_bytes.take(), working_set] {
            self.column(sizes, |size| size.0);
        }
        self.column(round.times.take().map(Column::Each), |time| time.0);
        self.column(round.records.take(), |records| records);
    }

    fn column<T: Copy>(&mut self, column: Option<Column<T>>, word: fn(T) -> u64) {
        let len = column.as_ref().map_or(0, |column| column.listed_len().unwrap_or(1));
        self.0(len as u64);
        column.iter().for_each(|column| (0..len).for_each(|at| self.0(word(column.get(at)))));
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().filter(|(_, it)| !is_nothing(it)).collect();
                fields.sort_unstable_by_key(|&(name, _)| name);
                for (name, value) in fields {
                    name.bytes().for_each(|byte| self.0(byte.into()));
                    self.value(value);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.value(item)),
            Value::String(text) => text.bytes().for_each(|byte| self.0(byte.into())),
            Value::Bool(holds) => self.0((*holds).into()),
            number => self.0(number.as_f64().unwrap_or_default().to_bits()),
        }
        self.0(u64::MAX);
    }
}

fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}
