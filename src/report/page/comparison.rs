//! A run beside the baseline: their figures, and the fields in which their scenarios differ.

use serde::Serialize;

use super::account::{KeyFigure, key_figures};
use crate::{controls::differences, run::Run, scenario::Scenario, wording};

const MOST_DIFFERENCES: usize = 6;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Comparison {
    figures: Vec<ComparedFigure>,
    /// Such as `cluster.workers: 4 → 8`.
    differences: Vec<String>,
    /// How many more there are.
    unlisted: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ComparedFigure {
    label: String,
    baseline: String,
    now: String,
    /// Empty where the two cannot be compared.
    change: String,
}

impl Comparison {
    pub fn of(baseline: (&Scenario, &Run), now: (&Scenario, &Run)) -> Self {
        // Minutes of workers of different sizes cannot be compared.
        let is_resized = baseline.1.summary.threads != now.1.summary.threads;
        let [before, after] =
            [baseline, now].map(|(scenario, run)| key_figures(scenario, run, is_resized));
        let only_before = before.iter().filter(|it| after.iter().all(|now| now.label != it.label));

        let compare = |KeyFigure { label, .. }: &KeyFigure| {
            let [from, to] = [&before, &after].map(|all| all.iter().find(|it| it.label == *label));
            let value =
                |figure: Option<&KeyFigure>| figure.map_or("–".into(), |it| it.value.clone());
            ComparedFigure {
                label: label.clone(),
                baseline: value(from),
                now: value(to),
                change: from.zip(to).and_then(|(from, to)| change(from, to)).unwrap_or_default(),
            }
        };
        let mut differences = differences(baseline.0, now.0);
        let unlisted = differences.len().saturating_sub(MOST_DIFFERENCES);
        differences.truncate(MOST_DIFFERENCES);
        Self {
            figures: after.iter().chain(only_before).map(compare).collect(),
            differences,
            unlisted,
        }
    }
}

fn change(from: &KeyFigure, to: &KeyFigure) -> Option<String> {
    let (before, after) = from.amount.zip(to.amount)?;
    let sign = if after < before { '−' } else { '+' };
    match (before, after) {
        // Less than this would be written as 0%.
        _ if (after - before).abs() <= before * 0.0005 => Some("none".into()),
        (0.0, _) => Some(format!("+{}", to.value)),
        _ => Some(format!("{sign}{}", wording::percent((after / before - 1.0).abs()))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{scenario::Document, sim};

    fn compared(text: &str, assignments: &[&str]) -> Value {
        let mut document = Document::from_text(text).unwrap();
        let before = document.scenario().unwrap();
        assignments.iter().for_each(|assignment| document.assign(assignment).unwrap());
        let after = document.scenario().unwrap();
        let runs = [&before, &after].map(|scenario| sim::simulate(scenario).unwrap());
        json!(Comparison::of((&before, &runs[0]), (&after, &runs[1])))
    }

    fn change_in(comparison: &Value, label: &str) -> Value {
        let figures = comparison["figures"].as_array().unwrap();
        figures.iter().find(|figure| figure["label"] == label).unwrap()["change"].clone()
    }

    const SCAN: &str = r#"{"version": 1, "cluster": {"workers": 4, "price": 60},
        "job": {"rounds": [{"name": "scan", "pieces": 8, "time": "1m"}]},
        "changes": [{"at": "5m", "reclaim": 1}]}"#;

    #[test]
    fn the_same_threads_in_fewer_workers_cost_the_same() {
        let comparison = compared(SCAN, &["cluster.workers=1", "cluster.threads=4"]);
        assert_eq!(change_in(&comparison, "Cost"), "none");
    }

    #[test]
    fn work_lost_is_compared_in_threads_where_workers_differ() {
        // A worker goes with one thread's 30 s, or with 20 s on each of two.
        let text = SCAN.replace("5m", "30s");
        let comparison = compared(&text, &["cluster.threads=2", "changes[0].at=20"]);
        assert_eq!(change_in(&comparison, "Work lost"), "+33%");
    }

    #[test]
    fn each_figure_has_its_own_change() {
        // Three workers for 3 min at a price of 15, against four for 2 min at 60.
        let comparison = compared(SCAN, &["cluster.workers=3", "cluster.price=15"]);
        assert_eq!(change_in(&comparison, "Elapsed"), "+50%");
        assert_eq!(change_in(&comparison, "Price"), "−72%");
    }

    #[test]
    fn a_continuous_job_is_compared_by_when_it_catches_up() {
        let text = r#"{"version": 1, "cluster": {"workers": 4}, "changes": [{"at": 100, "reclaim": 1}],
            "job": {"engine": "continuous", "until": "1h", "input_rate": 1000, "key_groups": 120,
            "recovery_interval": 60, "restart": 20, "operators": [{"name": "count", "rate": 500}]}}"#;
        // 160 s against 240 s.
        assert_eq!(change_in(&compared(text, &["changes[0].policy=warn"]), "Caught up at"), "−33%");
    }

    #[test]
    fn the_same_value_written_otherwise_or_spelt_out_is_no_difference() {
        let same = ["changes[0].at=300", "changes[0].policy=immediate", "job.rounds[0].spread=0"];
        assert_eq!(compared(SCAN, &same)["differences"], json!([]));
        assert_eq!(
            compared(SCAN, &["changes[0].at=90", "changes[0].policy=warn"])["differences"],
            json!(["changes[0].at: 5 min → 1 min 30 s", "changes[0].policy: immediate → warn"])
        );
    }
}
