//! Small scenarios that would take without end are refused by name.

use super::*;

fn refusal(case: &Case) -> String {
    sim::summarize(&case.0.scenario().unwrap()).unwrap_err().to_string()
}

#[test]
fn time_past_a_century_is_refused() {
    let years = |pieces| Case::even(1, pieces, 365 * 86_400);
    assert!(sim::summarize(&years(100).0.scenario().unwrap()).is_ok());
    assert!(refusal(&years(101)).ends_with("100 years of simulated time"));
}

#[test]
fn files_count_even_when_they_are_read_by_one_piece() {
    let data = json!({ "files": { "size": 1, "count": 5_000_000 }, "rate": 1 });
    let rounds = json!([{ "name": "scan", "pieces": 1, "data": data, "repeat": 7 }]);
    let case = Case::new(json!({ "workers": 1 }), rounds);
    assert!(refusal(&case).ends_with("30 million files and pieces planned"));
}
