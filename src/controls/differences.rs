//! The fields in which two scenarios differ, once units are read and defaults filled in.

use serde_json::Value;

use super::{Place, abridged, table};
use crate::{
    scenario::{Round, Scenario},
    units::Time,
};

/// Finding a field's default takes a search, so past this many a difference stands as it is written.
const MOST_LOOKED_UP: usize = 64;

/// A line for each, such as `cluster.workers: 4 → 8`.
pub(crate) fn differences(before: &Scenario, after: &Scenario) -> Vec<String> {
    let same_rounds = before.job.rounds == after.job.rounds;
    let documents = [before, after].map(|scenario| {
        let mut scenario = scenario.clone();
        scenario.job.rounds.truncate(if same_rounds { 0 } else { usize::MAX });
        abridged(scenario)
    });
    let roots = [(before, &documents[0]), (after, &documents[1])].map(|(scenario, document)| {
        Place { scenario, document, prefix: String::new(), end: Time::ZERO }
    });
    let mut found = Vec::new();
    unequal(documents.each_ref().map(|document| document.json()), String::new(), &mut found);
    let line = |(turn, (path, written)): (usize, (String, [&Value; 2]))| {
        let shown = |side: usize| roots[side].shown(&path).filter(|_| turn < MOST_LOOKED_UP);
        let [from, to] =
            [0, 1].map(|side| shown(side).unwrap_or((written[side].clone(), String::new())));
        let texts = match from.1 == to.1 {
            true => [&from.0, &to.0].map(plainly),
            false => {
                [&from, &to].map(|it| if it.1.is_empty() { plainly(&it.0) } else { it.1.clone() })
            }
        };
        (!is_same(&from.0, &to.0)).then(|| format!("{path}: {} → {}", texts[0], texts[1]))
    };
    let mut lines: Vec<_> = found.into_iter().enumerate().filter_map(line).collect();
    let rounds = before.job.rounds.iter().zip(&after.job.rounds).enumerate();
    let relisted = rounds.filter(|(_, (from, to))| !same_rounds && lists_differ(from, to));
    lines.extend(relisted.map(|(place, _)| format!("job.rounds[{place}]: other pieces")));
    for (place, (from, to)) in before.jobs.iter().zip(&after.jobs).enumerate() {
        if from.job.rounds.iter().zip(&to.job.rounds).any(|(from, to)| lists_differ(from, to)) {
            lines.push(format!("jobs[{place}].job.rounds: other pieces"));
        }
    }
    lines
}

impl Place<'_> {
    /// The value and the text that the field's control would have, if it has a plain one.
    fn shown(&self, path: &str) -> Option<(Value, String)> {
        let within = |topic: &table::Topic| {
            let is_last = |field: &&table::Field| path.ends_with(field.path);
            let field = topic.fields.iter().find(is_last)?;
            let place = self.places(topic.list).into_iter().find(|it| it.path(field) == path)?;
            let value = self.get(path).cloned().unwrap_or_else(|| (field.default)(&place));
            Some((value.clone(), field.scale.text(&value)))
        };
        table::TOPICS.iter().find_map(within)
    }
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
