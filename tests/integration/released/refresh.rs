//! Writes the generated files of a release that is still being made.

use std::fs;

use super::{
    FOLDER, RELEASES, figures, json_of, lines_of, names, piecework, saved, saved_scenarios,
};

/// A type that the format has in several places need be saved in only one: each other, and that one.
const SAME_TYPES: [(&str, &str); 3] =
    [(".jobs.job", ".job"), (".jobs.recorded", ".recorded"), (".rounds.rounds.", ".rounds.")];

fn fields_in_no_saved_scenario() -> Vec<String> {
    let canonical = |name: &String| {
        SAME_TYPES.iter().fold(name.clone(), |name, (other, one)| name.replace(other, one))
    };
    let mut used = names::Names::new();
    for path in saved_scenarios() {
        names::add_fields(&json_of(&saved(&path).to_string()), "scenario", &mut used);
    }
    let used: names::Names = used.iter().map(canonical).collect();
    let fields = names::of_the_scenario_format().into_iter().filter(|name| !name.contains(" = "));
    fields.filter(|field| !used.contains(&canonical(field))).collect()
}

#[test]
#[ignore = "it rewrites the latest release's files, which is only for before that release"]
fn refresh() {
    let latest = format!("{FOLDER}/{}", RELEASES[RELEASES.len() - 1]);
    for line in fs::read_to_string(format!("{latest}/imports.txt")).unwrap().lines() {
        let (command, file) = line.split_once(" > ").unwrap();
        fs::write(format!("{FOLDER}/{file}"), piecework(command)).unwrap();
    }
    let names = names::in_use(&lines_of("commands.txt")).into_iter().map(|name| name + "\n");
    fs::write(format!("{latest}/names.txt"), names.collect::<String>()).unwrap();
    let own = saved_scenarios().into_iter().filter(|path| path.starts_with(&latest));
    let line = |path: std::path::PathBuf| {
        figures(&path, &serde_json::json!(saved(&path).run().unwrap())) + "\n"
    };
    let mut lines: Vec<_> = own.map(line).collect();
    lines.sort();
    fs::write(format!("{latest}/figures.txt"), lines.concat()).unwrap();
    let missing = fields_in_no_saved_scenario();
    assert!(missing.is_empty(), "write these into a scenario in {latest}: {missing:#?}");
}
