//! Over every example, every lesson's variants and generated scenarios, a report agrees with the
//! run that it is compared with.

use serde_json::json;

use crate::{api::Study, fixture::cases, scenario::Patch, trial::Measures};

#[test]
fn the_run_that_an_answer_is_compared_with_is_the_one_that_its_patches_give() {
    let mut compared = 0;
    for cases::Case { document, scenario, .. } in
        cases::examples().chain(cases::lessons()).chain(cases::generated())
    {
        let Ok(report) = Study::new(&scenario, None).quick_report() else { continue };
        let other = &json!(report)["compared_with"];
        let Ok(patches) = serde_json::from_value::<Vec<Patch>>(other["patches"].clone()) else {
            continue;
        };
        let rerun = Measures::of(document.patched(&patches).and_then(|it| it.scenario())).whole;
        assert_eq!(
            [&other["elapsed"], &other["worker_seconds"]],
            [&json!(rerun.elapsed), &json!(rerun.worker_seconds)]
        );
        compared += 1;
    }
    assert!(compared > 100, "only {compared} answers were compared with another run");
}
