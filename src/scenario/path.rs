//! Field paths such as `job.rounds[2].time`, which patches, controls and messages share.

use serde_json::Value;

use crate::error::{Error, quoted};

/// Deeper than any scenario, and shallow enough for code that recurses over the result.
const DEEPEST: usize = 32;

pub(super) enum Step<'a> {
    Field(&'a str),
    Index(usize),
}

pub(super) fn steps(path: &str) -> Result<Vec<Step<'_>>, Error> {
    let steps: Vec<_> = path
        .split(['.', '[', ']'])
        .map(str::trim)
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().map_or(Step::Field(word), Step::Index))
        .collect();
    if steps.is_empty() || steps.len() > DEEPEST {
        let example = "such as cluster.workers or job.rounds[0].time";
        return Err(Error::new(format!("{} is not a field's path, {example}", quoted(path))));
    }
    Ok(steps)
}

/// What follows `job` or `jobs[n].job`. It is empty for a path that replaces or moves a whole job,
/// and None for one that leaves every job's own fields alone.
pub(super) fn within_job<'s, 'a>(steps: &'s [Step<'a>]) -> Option<&'s [Step<'a>]> {
    match steps {
        [Step::Field("job"), rest @ ..]
        | [Step::Field("jobs"), _, Step::Field("job"), rest @ ..] => Some(rest),
        [Step::Field("jobs")] | [Step::Field("jobs"), _] => Some(&[]),
        _ => None,
    }
}

pub(super) fn get<'a>(root: &'a Value, path: &str) -> Option<&'a Value> {
    steps(path).ok()?.iter().try_fold(root, |value, step| match step {
        Step::Field(name) => value.get(name),
        Step::Index(index) => value.get(index),
    })
}

pub(super) fn set(root: &mut Value, path: &str, new: Value) -> Result<(), Error> {
    let steps = steps(path)?;
    if let [list @ .., Step::Index(_)] = &steps[..] {
        let list = list.iter().try_fold(&mut *root, |value, step| match step {
            Step::Field(name) => value.get_mut(name),
            Step::Index(index) => value.get_mut(index),
        });
        list.into_iter().for_each(super::packed::unpack);
    }
    if new.is_null() && get(root, path).is_none() {
        return Ok(());
    }
    set_below(root, &steps, new).map_err(|message| Error::at(path, message))
}

fn set_below(value: &mut Value, steps: &[Step], new: Value) -> Result<(), String> {
    let Some((step, below)) = steps.split_first() else {
        *value = new;
        return Ok(());
    };
    if value.is_null() {
        *value = match step {
            Step::Field(_) => Value::Object(serde_json::Map::new()),
            Step::Index(_) => Value::Array(Vec::new()),
        };
    }
    let removes = below.is_empty() && new.is_null();
    match (value, step) {
        (Value::Object(fields), Step::Field(name)) if removes => drop(fields.shift_remove(*name)),
        (Value::Object(fields), Step::Field(name)) => {
            set_below(fields.entry(*name).or_insert(Value::Null), below, new)?;
        }
        (Value::Array(items), &Step::Index(index)) if removes => drop(items.remove(index)),
        (Value::Array(items), &Step::Index(index)) if index <= items.len() => {
            items.resize(items.len().max(index + 1), Value::Null);
            set_below(&mut items[index], below, new)?;
        }
        (Value::Array(items), Step::Index(_)) => {
            return Err(format!("the list has only {}, numbered from 0", items.len()));
        }
        (Value::Array(_), Step::Field(name)) => {
            return Err(format!(
                "expected a place in the list, such as [0], before {}",
                quoted(name)
            ));
        }
        _ => return Err("this path goes inside a field that has no such part".into()),
    }
    Ok(())
}
