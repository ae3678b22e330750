//! Runs every lesson in `www/lessons`, and holds it to what it says. `docs/lessons.md` describes
//! the files.

mod catalog;
mod claim;

use std::collections::BTreeSet;

use catalog::{Lesson, lessons, read};
use claim::Reports;
use piecework::SweepOptions;
use serde_json::Value;

/// Fails with every complaint about every lesson, so that one run shows all there is to mend.
fn check_each(complaints_about: impl Fn(&Lesson) -> Vec<String>) {
    let named = |lesson: &Lesson| -> Vec<String> {
        complaints_about(lesson).iter().map(|it| format!("{}: {it}", lesson.id)).collect()
    };
    let complaints: Vec<_> = lessons().iter().flat_map(named).collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

#[test]
fn every_conclusion_holds() {
    check_each(|lesson| {
        assert!(!lesson.checks.is_empty(), "{} has no checks", lesson.id);
        let reports = lesson.reports();
        lesson.checks.iter().filter_map(|check| reports.expect(check, true).err()).collect()
    });
}

#[test]
fn the_right_choice_comes_true_and_no_other_does() {
    check_each(|lesson| {
        let right = lesson.choices.iter().filter(|choice| choice.right).count();
        assert!(right == 1 && lesson.choices.len() > 1, "{} needs one right choice", lesson.id);
        let reports = lesson.reports();
        let choices = lesson.choices.iter();
        choices.filter_map(|choice| reports.expect(&choice.claim, choice.right).err()).collect()
    });
}

#[test]
fn every_placeholder_has_a_figure() {
    check_each(|lesson| {
        let reports = lesson.reports();
        let unfilled = lesson.prose().flat_map(placeholders).map(|it| reports.quote(it));
        let misplaced = lesson.plain_text().flat_map(placeholders);
        let misplaced = misplaced.map(|it| format!("{{{it}}} is where nothing fills it"));
        unfilled.filter_map(Result::err).chain(misplaced).collect()
    });
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).map(|rest| rest.split_once('}').expect("a closing brace").0)
}

#[test]
fn every_step_has_a_plot() {
    check_each(|lesson| {
        let steps = lesson.steps.iter();
        let steps = steps.map(|step| (&*step.variant, step.view.as_ref().unwrap_or(&lesson.view)));
        let refusal = |(variant, view): (&str, &String)| {
            let plot = lesson.variant(variant).sweep(view, &SweepOptions::default());
            plot.err().map(|error| format!("{view} of {variant}: {error}"))
        };
        steps.chain([("start", &lesson.view)]).filter_map(refusal).collect()
    });
}

#[test]
fn ids_are_distinct_and_fit_in_an_address() {
    let mut ids = BTreeSet::new();
    for Lesson { id, .. } in lessons() {
        assert!(id.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-')), "{id}");
        assert!(ids.insert(id.clone()), "{id} is used twice");
    }
}

#[test]
fn no_published_id_has_gone() {
    let lessons = lessons();
    for id in include_str!("lessons/published.txt").lines() {
        assert!(lessons.iter().any(|lesson| lesson.id == id), "links to {id} would break");
    }
}

#[test]
fn the_glossary_leads_to_lessons() {
    let lessons = lessons();
    for term in read::<Vec<Value>>("glossary") {
        assert!(lessons.iter().any(|lesson| term["lesson"] == lesson.id), "{term}");
    }
}

#[test]
fn the_manuals_table_of_words_is_the_glossary() {
    const HEADING: &str =
        "| Our word | Meaning | Spark | Flink | MapReduce |\n|---|---|---|---|---|\n";
    let row = |term: &Value| {
        let cells = ["term", "meaning", "spark", "flink", "mapreduce"];
        format!("| {} |\n", cells.map(|cell| term[cell].as_str().unwrap_or("–")).join(" | "))
    };
    let rows: String = read::<Vec<Value>>("glossary").iter().map(row).collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/words.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (introduction, listed) = page.split_once(HEADING).unwrap();
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        return std::fs::write(path, format!("{introduction}{HEADING}{rows}")).unwrap();
    }
    assert!(listed == rows, "run UPDATE_SCHEMA=1 cargo test lessons");
}

#[test]
fn a_false_or_misspelt_claim_is_caught() {
    let reports = Reports::from([("start".into(), serde_json::json!({ "elapsed": 70.0 }))]);
    assert!(reports.expect("start.elapsed = 100 - 2 * 20 + 10", true).is_ok());
    assert!(reports.expect("start.elapsed > 60 and start.elapsed < 70", true).is_err());
    assert!(reports.expect("start.elapsed = 70", false).is_err());
    assert!(reports.expect("start.elapsd = null", true).is_err());
    assert!(reports.expect("strat.elapsed = 60", false).is_err());
}
