//! Patches as people type them: `path=value`, where the value is JSON or bare text.

use serde::Deserialize;
use serde_json::Value;

use super::{
    Patch, Scenario, path,
    reader::{Reader, UNKNOWN_FIELD},
    syntax,
};
use crate::error::{Error, quoted};

pub(super) fn read(assignment: &str) -> Result<Patch, Error> {
    let Some((path, value)) = assignment.split_once('=') else {
        let assignment = quoted(assignment);
        return Err(Error::new(format!("{assignment} needs a value, as in cluster.workers=8")));
    };
    let (path, value) = (path.trim(), value.trim());
    let value = match syntax::parse(value) {
        Ok(Value::Null) => require_known(path).map(|()| Value::Null)?,
        Ok(json) => json,
        Err(error) if value.starts_with(['{', '[']) => return Err(error.within(path)),
        Err(_) => value.into(),
    };
    Ok((path.into(), value))
}

/// Removing a misspelt field would leave no trace for the reader to refuse, so it is shown one.
fn require_known(path: &str) -> Result<(), Error> {
    let only_field = path::steps(path)?.iter().rfold(Value::Null, |inner, step| match step {
        path::Step::Field(name) => Value::from_iter([(*name, inner)]),
        path::Step::Index(_) => Value::Array(vec![inner]),
    });
    match Scenario::deserialize(Reader(&only_field)) {
        Err(error) if error.message().starts_with(UNKNOWN_FIELD) => {
            Err(Error::at(path, error.message()))
        }
        _ => Ok(()),
    }
}

/// Assignments set apart by commas, semicolons or spaces, which a value may also hold.
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) fn read_list(list: &str) -> Result<Vec<Patch>, Error> {
    let is_separator = |letter: char| letter == ',' || letter == ';' || letter.is_whitespace();
    let mut starts = vec![0];
    let (mut is_quoted, mut is_escaped, mut follows_separator) = (false, false, false);
    for (place, letter) in list.char_indices() {
        if follows_separator && !is_quoted && starts_with_assignment(&list[place..]) {
            starts.push(place);
        }
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        follows_separator = is_separator(letter);
    }
    starts.push(list.len());
    let assignments =
        starts.windows(2).map(|ends| list[ends[0]..ends[1]].trim_matches(is_separator));
    assignments.filter(|assignment| !assignment.is_empty()).map(read).collect()
}

#[cfg(any(test, target_arch = "wasm32"))]
fn starts_with_assignment(text: &str) -> bool {
    let rest =
        text.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "_$.[]".contains(it));
    rest.len() < text.len() && rest.trim_start().starts_with('=')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_is_cut_only_between_assignments() {
        let list = r#" seed=2, name="a \" b=c"; cluster.startup = 1.5 min
            changes[0]={"at": 60, "add": 1,},"#;
        assert_eq!(
            json!(read_list(list).unwrap()),
            json!([
                ["seed", 2],
                ["name", "a \" b=c"],
                ["cluster.startup", "1.5 min"],
                ["changes[0]", { "at": 60, "add": 1 }],
            ])
        );
        assert_eq!(read_list(" "), Ok(Vec::new()));
    }

    #[test]
    fn removing_a_misspelt_field_is_refused() {
        assert_eq!(
            read("cluster.startpu=null").unwrap_err().to_string(),
            "cluster.startpu: unknown field; did you mean 'startup'?"
        );
        assert!(read("changes[3].polcy=null").is_err());
        for path in
            ["changes[3]", "changes[3].policy", "cluster.memory.size", "job.rounds[1].times[2]"]
        {
            assert_eq!(read(&format!("{path}=null")), Ok((path.into(), Value::Null)));
        }
    }
}
