//! A scenario's results in an engine's terms.

use serde_json::{Value, json};

use crate::{
    api::Study,
    controls::Panel,
    fixture::cases,
    plots::{Kind, Options},
    scenario::{Scenario, Vocabulary},
};

/// The fields that hold sentences and labels, and not a path, an id or a user's name.
const TOLD: [&str; 11] = [
    "answer",
    "title",
    "explanation",
    "finding",
    "note",
    "label",
    "text",
    "fix",
    "reason",
    "unit",
    "heading",
];
const OURS: [&str; 6] = ["worker", "piece", "round", "thread", "coordinator", "pin"];

fn collect_untranslated(value: &Value, is_told: bool, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            // A table's cells and the unit of a finding's evidence are for programs.
            let is_for_programs =
                |name: &str| name == "table" || (name == "unit" && value["name"].is_string());
            let fields = fields.iter().filter(|it| !is_for_programs(it.0));
            fields.for_each(|(name, it)| collect_untranslated(it, TOLD.contains(&&**name), found));
        }
        Value::Array(items) => items.iter().for_each(|it| collect_untranslated(it, is_told, found)),
        Value::String(text) if is_told => {
            let lower = text.to_lowercase();
            // A field's path keeps our words.
            let words = lower.split([' ', '-', '\n']).map(|it| it.trim_matches([',', '.', ':']));
            let mut nouns = words.map(|word| word.trim_end_matches("'s").trim_end_matches('s'));
            let is_ours =
                nouns.any(|noun| OURS.contains(&noun)) || lower.contains("recovery point");
            found.extend(is_ours.then(|| text.clone()));
        }
        _ => {}
    }
}

#[test]
fn none_of_our_nouns_is_left_in_an_engines_terms() {
    let mut found = Vec::new();
    for case in cases::examples().chain(cases::lessons()) {
        let scenario = Scenario { words: Some(Vocabulary::Flink), ..case.scenario };
        let study = Study::new(&scenario, None);
        let offered = Kind::offered(&scenario, &case.run);
        let kinds = offered.into_iter().filter(|it| !it.is_sweep()).chain(case.view);
        let figures = kinds.filter_map(|kind| {
            Some(study.plot(kind, &Options::default(), &Default::default()).ok()?.0)
        });
        let panel = Panel::of(&scenario, case.run.summary.end);
        let told = json!([study.quick_report().unwrap(), panel, Vec::from_iter(figures)]);
        collect_untranslated(&told, false, &mut found);
    }
    found.sort();
    found.dedup();
    assert!(found.is_empty(), "{}", found[..found.len().min(40)].join("\n"));
}

#[test]
fn words_change_no_figure_and_make_no_what_if() {
    let plain = cases::examples().next().unwrap().scenario;
    let worded = Scenario { words: Some(Vocabulary::Spark), ..plain.clone() };
    assert_eq!(worded.fingerprint(), plain.fingerprint());
    let [ours, theirs] =
        [plain, worded].map(|it| json!(Study::new(&it, None).quick_report().unwrap()));
    assert_eq!(ours["worker_seconds"], theirs["worker_seconds"]);
    assert_ne!(ours["answer"], theirs["answer"]);
}
