//! What the plans of the logs in `tests/fixtures/advice` put in their scenarios.

use super::*;
use crate::{
    fixture::imported,
    scenario::{CountedBy, Document, FixedBy, Language, OperatorKind},
};

fn advice(name: &str) -> Import {
    imported(&format!("advice/{name}"))
}

#[test]
fn a_join_has_the_rows_of_its_sides_and_the_names_of_their_tables() {
    let Import { run, .. } = advice("join-explodes");
    let plans = run.rounds.iter().filter_map(|round| round.plan.as_ref());
    let plan = plans.into_iter().find(|plan| plan.has(OperatorKind::ShuffleJoin)).unwrap();
    let (_, join) = plan.all(OperatorKind::ShuffleJoin).next().unwrap();
    let side = |side| plan.input(join, side).map(|it| (it.rows, run.tables.get(it.table.unwrap())));
    assert_eq!(join.rows, Some(6_000_000_000));
    assert_eq!(side(0), Some((Some(120_000_002), Some("sales"))));
    assert_eq!(side(1), Some((Some(89_999_991), Some("inventory"))));
}

#[test]
fn plans_travel_in_the_scenario_and_the_names_of_tables_do_not() {
    let Import { scenario, run, .. } = advice("join-explodes");
    let sent = serde_json::to_string(&scenario).unwrap();
    assert!(["inventory", "calendar", "hdfs"].iter().all(|name| !sent.contains(name)));
    let received = sim::simulate(&Document::from_text(&sent).unwrap().scenario().unwrap()).unwrap();
    assert!(
        run.rounds.iter().zip(&received.rounds).all(|(a, b)| a.plan.is_some() && a.plan == b.plan)
    );
}

#[test]
fn a_count_follows_a_setting_only_where_the_setting_decided_it() {
    for (name, counted_by, fixed_by, is_sized) in [
        ("gzip-input", CountedBy::Unsplittable, FixedBy::Files, false),
        ("gzip-files", CountedBy::Unsplittable, FixedBy::Files, false),
        ("coalesce-above-work", CountedBy::Coalesce, FixedBy::Author, false),
        ("partition-count-in-code", CountedBy::Repartition, FixedBy::Author, false),
        ("window-without-partition", CountedBy::Window, FixedBy::Author, false),
        ("jdbc-one-partition", CountedBy::Jdbc, FixedBy::Author, false),
        ("state-grows", CountedBy::Checkpoint, FixedBy::Author, false),
        ("three-keys", CountedBy::Keys, FixedBy::Author, false),
        ("merged-before-explode", CountedBy::Adaptive, FixedBy::Engine, true),
        ("partition-count-in-setting", CountedBy::Setting, FixedBy::Default, true),
    ] {
        let scenario = advice(name).scenario;
        let longest = |round: &&Round| round.times.iter().flat_map(|it| it.iter().copied()).max();
        let round = scenario.job.rounds.iter().max_by_key(longest).unwrap();
        assert_eq!(
            (round.plan.as_ref().unwrap().counted_by, round.fixed_by, round.sizing.is_some()),
            (Some(counted_by), Some(fixed_by), is_sized),
            "{name}"
        );
    }
}

#[test]
fn a_smaller_split_does_not_divide_a_row_group() {
    // Its 48 Parquet files are of 109 MiB each.
    let mut scenario = advice("repartition-before-write").scenario;
    scenario.job.piece_count.as_mut().unwrap().split = Bytes::mebibytes(8);
    assert_eq!(sim::simulate(&scenario).unwrap().rounds[0].pieces, 48);
}

#[test]
fn the_submit_command_gives_the_language() {
    let language = |name| advice(name).scenario.setup().unwrap().language;
    assert_eq!(language("python-function"), Some(Language::Python));
    assert_eq!(language("join-explodes"), Some(Language::Scala));
}

#[test]
fn a_python_query_is_offered_by_its_tables() {
    let log = read(Path::new("tests/fixtures/ailments/python-udf.jsonl.zst")).unwrap().remove(0);
    let path = "tests/fixtures/ailments/coalesce-one.jsonl.zst";
    let labels = |log| crate::logs::scopes(log).0.into_iter().map(|it| it.1).collect::<Vec<_>>();
    assert!(labels(&log).iter().any(|it| it.contains("collect at")));
    let written = read(Path::new(path)).unwrap().remove(0);
    assert!(labels(&written).iter().any(|it| it.ends_with("write audit_sample from orders")));
}

#[test]
fn the_job_that_opens_parquets_footers_is_known_for_what_it_is() {
    let rounds = imported("ailments/join-order").run.rounds;
    let kinds = rounds[0].plan.as_ref().unwrap().operators.iter().map(|it| it.kind);
    assert_eq!(Vec::from_iter(kinds), [OperatorKind::InferSchema]);
}
