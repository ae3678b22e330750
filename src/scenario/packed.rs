//! A long list of numbers inside a document, held as one marked string. As JSON values its numbers
//! would take 72 bytes each, and be most of the memory that a large log needs.

use serde::Serialize;
use serde_json::{Value, json};

/// The fields that have an entry for each piece. No control reads them.
pub(super) const FIELDS: [&str; 5] = ["times", "bytes", "records", "output_bytes", "working_set"];
pub(super) const FEWEST: usize = 64;
const MARK: u8 = 0;
/// A number's 64 bits, at seven to a character.
const WIDTH: usize = 10;

pub(super) struct Packer(Vec<u8>);

impl Packer {
    pub fn new() -> Self {
        Self(vec![MARK])
    }

    pub fn push(&mut self, number: f64) {
        let digit = |place| (number.to_bits() >> (7 * place)) as u8 & 0x7f;
        self.0.extend_from_slice(&std::array::from_fn::<u8, WIDTH, _>(digit));
    }

    /// An ordinary list, if it is short.
    pub fn finish(self) -> Value {
        let is_long = self.0.len() > FEWEST * WIDTH;
        let mut list = Value::String(String::from_utf8(self.0).expect("seven bits are ASCII"));
        if !is_long {
            unpack(&mut list);
        }
        list
    }
}

pub(super) fn pack(numbers: &[impl Serialize]) -> Value {
    let mut packer = Packer::new();
    numbers.iter().for_each(|number| packer.push(json!(number).as_f64().unwrap_or_default()));
    packer.finish()
}

/// None unless it is a packed list.
pub(super) fn numbers(list: &Value) -> Option<impl Iterator<Item = Value>> {
    let (digits, []) = list.as_str()?.as_bytes().strip_prefix(&[MARK])?.as_chunks::<WIDTH>() else {
        return None;
    };
    Some(digits.iter().map(|digits| {
        let bits = digits.iter().rev().fold(0, |bits, &digit| bits << 7 | u64::from(digit));
        match f64::from_bits(bits) {
            whole if whole == (whole as u64) as f64 => Value::from(whole as u64),
            number => Value::from(number),
        }
    }))
}

/// Leaves any other value as it is.
pub(super) fn unpack(list: &mut Value) {
    if let Some(items) = numbers(list).map(Value::from_iter) {
        *list = items;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Document;

    fn text(times: &str) -> String {
        let times = format!("{}{times}", "0.001, 2, 1234567.891011, ".repeat(FEWEST));
        format!(
            r#"{{"version": 1, "cluster": {{"workers": 2}}, "job": {{"rounds": [{{"name": "a", "times": [{times}]}}]}}}}"#
        )
    }

    #[test]
    fn a_long_list_is_read_patched_and_written_as_a_short_one_is() {
        let mut document = Document::from_text(&text("7")).unwrap();
        assert!(document.get("job.rounds[0].times").unwrap().is_string());
        let plain = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        assert_eq!(plain(&document.text()), plain(&text("7")));
        let written = Document::of(&document.scenario().unwrap()).text();
        assert_eq!(plain(&written)["job"]["rounds"][0], plain(&text("7"))["job"]["rounds"][0]);

        let mut shorter = document.clone();
        shorter.set("job.rounds[0].times[0]", Value::Null).unwrap();
        assert_eq!(plain(&shorter.text()), plain(&text("7").replacen("0.001, ", "", 1)));
        document.assign(&format!("job.rounds[0].times[{}]=2m", 3 * FEWEST)).unwrap();
        assert_eq!(document, Document::from_text(&text(r#""2m""#)).unwrap());
    }

    #[test]
    fn a_refusal_names_the_place_in_it() {
        let refusal = Document::from_text(&text("-1")).unwrap().scenario().unwrap_err();
        assert_eq!(refusal.path(), format!("job.rounds[0].times[{}]", 3 * FEWEST));
    }
}
