//! The fields in which two scenarios differ, once units are read and defaults filled in.

use serde_json::Value;

use super::{Place, abridged};
use crate::{
    dialect::Dialect,
    scenario::{Round, Scenario},
    units::Time,
};

/// Finding a field's default takes a search, so past this many a difference stands as it is written.
const MOST_LOOKED_UP: usize = 64;

/// A line for each, such as `cluster.workers: 4 → 8`.
pub(crate) fn differences(before: &Scenario, after: &Scenario) -> Vec<String> {
    let same_rounds = before.job.rounds == after.job.rounds;
    let documents = [before, after].map(|scenario| {
        let mut scenario = Scenario { words: None, ..scenario.clone() };
        scenario.job.rounds.truncate(if same_rounds { 0 } else { usize::MAX });
        abridged(scenario)
    });
    let roots = [0, 1].map(|side| Place::root([before, after][side], &documents[side], Time::ZERO));
    let mut found = Vec::new();
    unequal(documents.each_ref().map(|document| document.json()), String::new(), &mut found);
    let line = |(turn, (path, written)): (usize, (String, [&Value; 2]))| {
        let [from, to] = [0, 1].map(|side| {
            let row = (turn < MOST_LOOKED_UP).then(|| roots[side].find(&path)).flatten();
            let Some((place, field)) = row else { return (written[side].clone(), None) };
            let value = place.value(field);
            let text = value.is_number().then(|| field.scale.text(&value));
            (value, text)
        });
        // Values that a control would round to the same are given in full.
        let [was, is] = [&from, &to]
            .map(|(value, text)| text.clone().filter(|_| from.1 != to.1).unwrap_or(plainly(value)));
        (!is_same(&from.0, &to.0)).then(|| format!("{path}: {was} → {is}"))
    };
    let piece = Dialect::of(after).piece;
    let mut lines: Vec<_> = found.into_iter().enumerate().filter_map(line).collect();
    let rounds = before.job.rounds.iter().zip(&after.job.rounds).enumerate();
    let relisted = rounds.filter(|(_, (from, to))| !same_rounds && lists_differ(from, to));
    lines.extend(relisted.map(|(place, _)| format!("job.rounds[{place}]: other {piece}s")));
    for (place, (from, to)) in before.jobs.iter().zip(&after.jobs).enumerate() {
        if from.job.rounds.iter().zip(&to.job.rounds).any(|(from, to)| lists_differ(from, to)) {
            lines.push(format!("jobs[{place}].job.rounds: other {piece}s"));
        }
    }
    lines
}

/// What `abridged` leaves out.
fn lists_differ(from: &Round, to: &Round) -> bool {
    let listed = |round: &Round| {
        let memory = round.memory.iter().flat_map(|it| [&it.working_set, &it.untracked]);
        let memory: Vec<_> =
            memory.flatten().filter(|it| it.listed_len().is_some()).cloned().collect();
        (memory, [&round.bytes, &round.output_bytes].map(Clone::clone), round.records.clone())
    };
    from.times != to.times || listed(from) != listed(to)
}

fn unequal<'a>(pair: [&'a Value; 2], path: String, found: &mut Vec<(String, [&'a Value; 2])>) {
    match pair {
        [Value::Object(from), Value::Object(to)] => {
            for name in from.keys().chain(to.keys().filter(|name| !from.contains_key(*name))) {
                let below = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                unequal(pair.map(|side| &side[name]), below, found);
            }
        }
        [Value::Array(from), Value::Array(to)] => {
            for place in 0..from.len().max(to.len()) {
                unequal(pair.map(|side| &side[place]), format!("{path}[{place}]"), found);
            }
        }
        [from, to] if !is_same(from, to) => found.push((path, pair)),
        _ => {}
    }
}

fn is_same(from: &Value, to: &Value) -> bool {
    from == to || (from.is_number() && from.as_f64() == to.as_f64())
}

fn plainly(value: &Value) -> String {
    match value {
        Value::Null => "unset".into(),
        Value::Object(_) | Value::Array(_) => "set".into(),
        Value::String(text) => text.clone(),
        other => other.as_f64().map_or(other.to_string(), |number| number.to_string()),
    }
}
