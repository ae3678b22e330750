//! Where the time went, with each stage's operators.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    diagnose::findings,
    dialect::operator_name,
    order,
    report::{
        Stages,
        stages::{Part, rows},
    },
    run::{Run, TableNames},
    scenario::LoggedPlan,
    wording::{capitalized, duration, percent, plural, roughly},
};

/// More stages than this are left to the CSV.
const MOST_STAGES: usize = 200;
/// An operator's time is shown from this share of its stage's.
const NOTABLE: f64 = 0.005;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct StageTable {
    heading: String,
    spending: Vec<Part>,
    /// The costliest first.
    stages: Vec<Stage>,
    /// What those that are left out come to.
    rest: Option<String>,
    csv: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Stage {
    name: String,
    about: Option<String>,
    /// Of the cost, as a number and in words.
    share: (f64, String),
    /// Each with its heading.
    figures: Vec<(String, String)>,
    /// Each comes after its inputs.
    operators: Vec<Operator>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Operator {
    name: String,
    figures: Vec<String>,
    inputs: Vec<u32>,
    /// A finding names it.
    is_blamed: bool,
}

impl StageTable {
    /// `run` is the one that the stages are of.
    pub fn of(stages: &Stages, run: &Run) -> Self {
        let rounds: BTreeMap<_, _> = run.rounds.iter().map(|round| (&round.name, round)).collect();
        let blamed = findings(run).into_iter().filter_map(|finding| {
            Some((&run.rounds[finding.subject.round()?].name, finding.subject.operator?))
        });
        let blamed = order::set_of(blamed);
        let stage = |row: &rows::Row| {
            let filled = rows::IN_FULL.into_iter().filter(|&column| row.has(column));
            let is_blamed = |place| blamed.contains(&(&row.name, place));
            let plan = rounds[&row.name].plan.as_deref();
            Stage {
                name: capitalized(&row.name),
                about: row.about.clone(),
                share: (row.share, percent(row.share)),
                figures: filled
                    .map(|column| (stages.headings[column].clone(), row.say(column)))
                    .collect(),
                operators: plan
                    .map(|plan| operators(plan, &run.tables, is_blamed))
                    .unwrap_or_default(),
            }
        };
        Self {
            heading: stages.heading(),
            spending: stages.spending.clone(),
            stages: stages.rows.iter().take(MOST_STAGES).map(stage).collect(),
            rest: stages.rest(MOST_STAGES),
            csv: stages.csv(),
        }
    }
}

fn operators(
    plan: &LoggedPlan,
    names: &TableNames,
    is_blamed: impl Fn(usize) -> bool,
) -> Vec<Operator> {
    let all = plan.operators.iter().enumerate().map(|(place, operator)| {
        let figures = [
            operator.rows.map(|rows| {
                if rows == 1 { "1 row".into() } else { format!("{} rows", roughly(rows as f64)) }
            }),
            operator.bytes.map(|bytes| bytes.said()),
            operator.files.map(|files| plural(files, "file")),
            operator
                .time
                .filter(|&time| time > plan.work.scaled(NOTABLE))
                .map(|it| duration(it.seconds())),
        ];
        Operator {
            name: capitalized(&operator_name(plan, operator, names)),
            figures: figures.into_iter().flatten().collect(),
            inputs: operator.inputs.clone(),
            is_blamed: is_blamed(place),
        }
    });
    all.collect()
}
