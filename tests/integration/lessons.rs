//! Runs every lesson in `www/lessons`, and holds it to what it says. `www/lessons/README.md` describes
//! the files.

mod catalog;
mod claim;
mod practice;
mod terms;

use std::collections::BTreeSet;

use catalog::{Lesson, chapters, lessons, read};
use claim::Reports;
use piecework::{Scenario, SweepOptions};
use practice::{cards, practice};
use serde_json::Value;

/// Fails with every complaint about every lesson and card, so that one run shows all there is to mend.
fn check_each(complaints_about: impl Fn(&Lesson) -> Vec<String>) {
    let named = |lesson: &Lesson| -> Vec<String> {
        complaints_about(lesson).iter().map(|it| format!("{}: {it}", lesson.id)).collect()
    };
    let complaints: Vec<_> = lessons().iter().chain(&cards()).flat_map(named).collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

#[test]
fn every_conclusion_holds() {
    lessons().iter().for_each(|it| assert!(!it.checks.is_empty(), "{} has no checks", it.id));
    check_each(|lesson| {
        let reports = lesson.reports();
        lesson.checks.iter().filter_map(|check| reports.expect(check, true).err()).collect()
    });
}

#[test]
fn the_right_choice_comes_true_and_no_other_does() {
    check_each(|lesson| {
        let right = lesson.choices.iter().filter(|choice| choice.right).count();
        // A claim is one choice, which is right or is not.
        assert!(right == 1 || lesson.choices.len() == 1, "{} needs one right choice", lesson.id);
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
fn every_step_has_its_plot() {
    check_each(|lesson| {
        let steps =
            lesson.steps.iter().filter_map(|step| Some((&*step.variant, step.view.as_ref()?)));
        let evidence = lesson.evidence.iter().chain([&lesson.view]).map(|view| ("start", view));
        let refusal = |(variant, view): (&str, &String)| {
            let plot = lesson.variant(variant).sweep(view, &SweepOptions::default());
            plot.err().map(|error| format!("{view} of {variant}: {error}"))
        };
        steps.chain(evidence).filter_map(refusal).collect()
    });
}

/// A complaint unless the variant's run is still going at that time.
fn too_late(lesson: &Lesson, variant: &str, at: f64) -> Option<String> {
    let report = serde_json::to_value(lesson.variant(variant).run().unwrap()).unwrap();
    let end = report["elapsed"].as_f64()?;
    (at >= end).then(|| format!("{variant} is over at {end} s, before it is shown at {at} s"))
}

#[test]
fn every_picture_has_something_left_to_play() {
    check_each(|lesson| {
        let opening = (&*lesson.opening.variant, lesson.opening.at);
        let played = lesson.steps.iter().filter(|step| step.view.is_none());
        let moments = played.map(|step| (&*step.variant, step.at.unwrap_or(opening.1)));
        moments.chain([opening]).filter_map(|(variant, at)| too_late(lesson, variant, at)).collect()
    });
    for chapter in chapters() {
        let picture = chapter.picture;
        let lesson = chapter.lessons.iter().find(|it| Some(&it.id) == picture.lesson.as_ref());
        assert_eq!(too_late(lesson.unwrap(), &picture.variant, picture.at), None);
    }
}

#[test]
fn each_point_of_a_strong_answer_is_shown_by_a_lesson() {
    let lessons = lessons();
    for question in practice().questions {
        assert!(!question.follow_ups.is_empty(), "{} has no follow-up", question.id);
        for point in question.points {
            assert!(lessons.iter().any(|it| it.id == point.lesson), "{}", point.text);
        }
    }
}

#[test]
fn calling_every_claim_false_is_not_enough() {
    let claims = practice().claims;
    assert!(claims.iter().filter(|claim| claim.holds).count() * 4 >= claims.len());
}

#[test]
fn ids_are_distinct_and_fit_in_an_address() {
    let mut ids = BTreeSet::new();
    let questions = practice().questions.into_iter().map(|question| question.id);
    for id in lessons().into_iter().chain(cards()).map(|it| it.id).chain(questions) {
        assert!(id.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-')), "{id}");
        assert!(ids.insert(id.clone()), "{id} is used twice");
    }
}

#[test]
fn no_published_id_has_gone() {
    let (lessons, merged) = (lessons(), read::<Vec<Value>>("merged"));
    for id in include_str!("lessons/published.txt").lines() {
        let old = merged.iter().find(|it| it["id"] == id);
        let present = old.map_or(id, |it| it["into"].as_str().unwrap());
        assert!(lessons.iter().any(|lesson| lesson.id == present), "links to {id} would break");
    }
    let practice = read::<Value>("practice");
    let cards =
        ["questions", "claims"].map(|kind| practice[kind].as_array().unwrap().clone()).concat();
    for id in include_str!("lessons/practised.txt").lines() {
        assert!(cards.iter().any(|card| card["id"] == id), "progress on {id} would be lost");
    }
    for mut old in merged {
        old["scenario"]["version"] = 1.into();
        let scenario = Scenario::from_bytes(old["scenario"].to_string().as_bytes()).unwrap();
        scenario.sweep(old["view"].as_str().unwrap(), &SweepOptions::default()).unwrap();
    }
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
