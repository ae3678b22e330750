use serde_json::{Value, json};

use super::{Account, AdviceStep, Overview, Remedies, StageTable};
use crate::{
    api::Study,
    fixture::{imported, study_of},
};

fn explosion() -> Study {
    study_of(imported("advice/join-explodes"))
}

fn column<'a>(rows: &'a Value, name: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[name]).collect()
}

#[test]
fn a_finished_log_is_headed_by_its_first_finding_and_a_failed_one_by_its_failure() {
    for (study, has_finished) in
        [(explosion(), true), (study_of(imported("recorded/hotkey-w2-oom")), false)]
    {
        let report = study.quick_report().unwrap();
        let account = Account::recorded(study.described().unwrap(), study.scenario(), &report);
        let title = format!("{}.", report.findings[0].told.telling.title);
        assert_eq!(
            (account.headline == title, account.fate.is_some()),
            (has_finished, has_finished)
        );
        let overview = Overview::of(study.scenario(), study.simulated().unwrap(), &report, None);
        assert_eq!(json!(overview.unwrap())["account"]["headline"], account.headline);
    }
}

#[test]
fn a_stage_opens_to_its_operators_with_the_one_at_fault_marked() {
    let study = explosion();
    let table = json!(StageTable::of(&study.stages().unwrap(), study.described().unwrap()));
    let operators = &table["stages"][0]["operators"];
    let marks = column(operators, "is_blamed");
    let blamed: Vec<_> = (0..marks.len()).filter(|&place| marks[place] == true).collect();
    // It comes after the read and the sort of each of its sides.
    assert_eq!((blamed, &operators[4]["inputs"]), (vec![4], &json!([1, 3])));
    assert_eq!(operators[4]["figures"], json!(["6 billion rows"]));
}

#[test]
fn the_first_remedy_on_the_page_is_the_findings_fix() {
    let study = explosion();
    let remedies =
        Remedies::ranked(&study.runner, study.simulated().unwrap(), study.described().unwrap(), 0);
    let fix = &json!(study.report(false).unwrap())["findings"][0]["patches"];
    assert_eq!(
        (&json!(remedies)["rows"][0]["patches"], &fix[0][0]),
        (fix, &json!("job.rounds[3].work_share"))
    );
}

#[test]
fn a_search_first_asks_for_the_job_as_it_is() {
    let step = json!(AdviceStep::of(&explosion().search().unwrap(), None, None));
    assert_eq!((&step["points"], &step["advice"]), (&json!(["[]"]), &Value::Null));
}
