//! Sizes in a document that a program wrote, spelt with their units.

use serde_json::Value;

/// Fields that hold a size wherever they hold a whole number. An operator's `rate` is a float.
const SIZES: &str = "bytes hidden indivisible large margin move_rate network_rate off_heap \
    output_bytes pack rate reserved size split state state_rate target untracked volume working_set";

pub(super) fn spell(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().filter(|it| it.is_object()).for_each(spell),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field.as_u64().and_then(spelt) {
                    Some(text) if SIZES.split(' ').any(|it| it == name) => *field = text.into(),
                    _ => spell(field),
                }
            }
        }
        _ => {}
    }
}

fn spelt(bytes: u64) -> Option<String> {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB")];
    let (bits, unit) = units.into_iter().find(|it| bytes > 0 && bytes.trailing_zeros() >= it.0)?;
    Some(format!("{}{unit}", bytes >> bits))
}

#[cfg(test)]
mod tests {
    use crate::scenario::Document;

    #[test]
    fn spelling_sizes_changes_no_value() {
        let text = r#"{"version": 1, "seed": 1048576, "cluster": {"workers": 1, "memory": {"size": "8g"}},
            "job": {"rounds": [{"name": "scan", "data": {"bytes": 1000, "rate": "12MiB"}}]}}"#;
        let scenario = Document::from_text(text).unwrap().scenario().unwrap();
        let spelt = Document::of(&scenario).with_sizes_spelt();
        let fields = ["cluster.memory.size", "job.rounds[0].data.rate", "job.rounds[0].data.bytes"];
        assert_eq!(
            fields.map(|it| spelt.get(it).unwrap().to_string()),
            [r#""8GiB""#, r#""12MiB""#, "1000"]
        );
        assert_eq!(spelt.scenario().unwrap(), scenario);
    }
}
