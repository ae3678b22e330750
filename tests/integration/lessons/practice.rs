//! The practice file, whose follow-ups and claims are settled by the lessons' runs.

use serde::Deserialize;

use super::catalog::{Choice, Lesson, Step, lessons, read};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Practice {
    pub questions: Vec<Question>,
    pub claims: Vec<Claim>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub id: String,
    pub question: String,
    pub points: Vec<Point>,
    pub follow_ups: Vec<FollowUp>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub text: String,
    pub lesson: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FollowUp {
    id: String,
    question: String,
    choices: Vec<Choice>,
    lesson: String,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    id: String,
    claim: String,
    #[serde(rename = "if")]
    test: String,
    pub holds: bool,
    lesson: String,
    steps: Vec<Step>,
}

pub fn practice() -> Practice {
    read("practice")
}

/// Each follow-up and claim as a lesson, so that it is held to the same.
pub fn cards() -> Vec<Lesson> {
    let (Practice { questions, claims }, lessons) = (practice(), lessons());
    let source =
        |id: &str| lessons.iter().find(|it| it.id == id).unwrap_or_else(|| panic!("no {id}"));
    let follow_ups = questions.iter().flat_map(|question| &question.follow_ups);
    let follow_ups = follow_ups
        .map(|it| source(&it.lesson).asking(&it.id, &it.question, &it.choices, &it.steps));
    let claims = claims.iter().map(|it| {
        let choice = Choice { text: String::new(), claim: it.test.clone(), right: it.holds };
        source(&it.lesson).asking(&it.id, &it.claim, &[choice], &it.steps)
    });
    follow_ups.chain(claims).collect()
}
