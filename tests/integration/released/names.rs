//! The fields, choices, columns and flags that are published today.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{json_of, piecework};

pub type Names = BTreeSet<String>;

const SUBCOMMANDS: [&str; 7] = ["run", "advise", "stages", "sweep", "compare", "rank", "import"];

pub fn add_fields(value: &Value, path: &str, names: &mut Names) {
    names.insert(path.into());
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| add_fields(it, &format!("{path}.{name}"), names));
        }
        Value::Array(items) => items.iter().for_each(|item| add_fields(item, path, names)),
        _ => {}
    }
}

/// Every field and choice that the schema allows at this path and below.
fn add_allowed(schema: &Value, part: &Value, path: &str, names: &mut Names) {
    // A loop's body has the fields of any round.
    if path.contains("rounds.rounds.") {
        return;
    }
    names.insert(path.into());
    let list = |key: &str| part[key].as_array().into_iter().flatten();
    let choices = list("enum").chain(part.get("const")).filter_map(Value::as_str);
    names.extend(choices.map(|choice| format!("{path} = {choice}")));
    for (name, field) in part["properties"].as_object().into_iter().flatten() {
        add_allowed(schema, field, &format!("{path}.{name}"), names);
    }
    let referred = part["$ref"].as_str().and_then(|reference| schema.pointer(&reference[1..]));
    let variants = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(list);
    for inner in variants.chain(referred).chain(part.get("items")) {
        add_allowed(schema, inner, path, names);
    }
}

pub fn of_the_scenario_format() -> Names {
    let (schema, mut names) =
        (json_of(include_str!("../../../docs/scenario.schema.json")), Names::new());
    add_allowed(&schema, &schema, "scenario", &mut names);
    names
}

/// With those in what these commands print. Each is asked for JSON.
pub fn in_use(commands: &[String]) -> Names {
    let mut names = of_the_scenario_format();
    let types = json_of(include_str!("../../../www/worker/wire.schema.json"));
    add_allowed(&json!({ "definitions": types }), &types["Report"], "report", &mut names);
    for subcommand in SUBCOMMANDS {
        let help = piecework(&format!("{subcommand} --help"));
        let flags = help.lines().filter_map(|line| line.split_whitespace().next());
        names
            .extend(flags.filter(|it| it.starts_with("--")).map(|it| format!("{subcommand} {it}")));
    }
    for command in commands {
        let subject = match command.split(' ').collect::<Vec<_>>()[..] {
            ["run", ..] => "report".into(),
            ["sweep", _, "--over", plot, ..] => format!("sweep {plot}"),
            ref words => words[0].into(),
        };
        add_fields(&json_of(&piecework(&format!("{command} --json"))), &subject, &mut names);
    }
    names
}
