//! A round named by what it does, and each of its operators.

use crate::{
    run::TableNames,
    scenario::{LoggedPlan, OperatorKind as Kind, PlanOperator},
    wording::printable,
};

/// A longer name keeps its first steps and its last.
const MOST_STEPS: usize = 5;

/// `orders` while the log is at hand, and `table 3` in a link.
pub(crate) fn table_name(table: u32, names: &TableNames) -> String {
    names.get(table).map_or_else(|| format!("table {}", u64::from(table) + 1), printable)
}

/// `scan orders → filter → join with items`, along the way that most of its rows take.
pub(crate) fn round_name(plan: &LoggedPlan, names: &TableNames) -> Option<String> {
    let (mut steps, mut next) = (Vec::new(), plan.operators.last());
    while let Some(operator) = next {
        next = plan.input(operator, main_side(plan, operator));
        let serves_another = match operator.kind {
            Kind::ShuffleWrite => true,
            Kind::Sort => !steps.is_empty(),
            _ => false,
        };
        if !serves_another || (next.is_none() && steps.is_empty()) {
            steps.push(operator_name(plan, operator, names));
        }
    }
    steps.dedup();
    steps.reverse();
    if steps.len() > MOST_STEPS {
        steps.splice(MOST_STEPS - 2..steps.len() - 1, ["…".to_owned()]);
    }
    (!steps.is_empty()).then(|| steps.join(" → "))
}

/// `scan orders`, `join with items`.
pub(crate) fn operator_name(
    plan: &LoggedPlan,
    operator: &PlanOperator,
    names: &TableNames,
) -> String {
    let (alone, before_table) = words(operator.kind);
    let named = match operator.kind.is_join() {
        true => plan.input(operator, 1 - main_side(plan, operator).min(1)),
        false => Some(operator),
    };
    match before_table.zip(named.and_then(|it| it.table)) {
        Some((words, table)) => format!("{words} {}", table_name(table, names)),
        None => alone.into(),
    }
}

/// What makes much work of a round's few rows.
pub(super) fn costly_step(plan: Option<&LoggedPlan>) -> &'static str {
    let has = |kind: &Kind| plan.is_some_and(|plan| plan.has(*kind));
    let likeliest = [Kind::Explode, Kind::NestedLoopJoin, Kind::Python].into_iter().find(has);
    likeliest.map_or("costly step", |kind| words(kind).0)
}

/// The input that is not broadcast, or else the one with the most rows.
fn main_side(plan: &LoggedPlan, operator: &PlanOperator) -> usize {
    let weight = |&side: &usize| {
        plan.input(operator, side).map(|input| (input.kind != Kind::BroadcastRead, input.rows))
    };
    (0..operator.inputs.len()).rev().max_by_key(weight).unwrap_or(0)
}

/// Without a table, and before one.
fn words(kind: Kind) -> (&'static str, Option<&'static str>) {
    match kind {
        Kind::Scan => ("scan files", Some("scan")),
        Kind::DatabaseScan => ("query a database", Some("query the database for")),
        Kind::CacheScan => ("read the cache", Some("read cached")),
        Kind::Source => ("take in rows", Some("read")),
        Kind::ShuffleRead => ("read a shuffle", Some("read shuffled")),
        Kind::BroadcastRead => ("read a broadcast", Some("read broadcast")),
        Kind::Filter => ("filter", None),
        Kind::Map => ("map", None),
        Kind::Python => ("Python function", None),
        Kind::PythonBatches => ("Python on batches", None),
        Kind::Aggregate => ("aggregate", None),
        Kind::Sort => ("sort", None),
        Kind::Window => ("window", None),
        Kind::Explode => ("explode", None),
        Kind::ShuffleJoin | Kind::BroadcastJoin => ("join", Some("join with")),
        Kind::NestedLoopJoin => ("nested-loop join", Some("nested-loop join with")),
        Kind::Union => ("union", None),
        Kind::Coalesce => ("coalesce", None),
        Kind::Limit => ("limit", None),
        Kind::State => ("update state", None),
        Kind::ShuffleWrite => ("shuffle", None),
        Kind::Broadcast => ("broadcast", None),
        Kind::Write => ("write", Some("write")),
        Kind::Sample => ("sample for a sort", None),
        Kind::InferSchema => ("infer the schema", None),
        Kind::ListFiles => ("list files", None),
    }
}

/// Python's calls, and those that Spark makes on threads of its own, are placed in Java's libraries.
pub(crate) fn telling_site(call_site: Option<&str>) -> Option<&str> {
    const LIBRARIES: [&str; 4] =
        [".java:0", "<unknown>", "CompletableFuture.java", "FutureTask.java"];
    call_site.filter(|site| !LIBRARIES.iter().any(|library| site.contains(library)))
}
