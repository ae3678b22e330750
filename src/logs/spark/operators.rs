//! What Spark's operators do, by their names in plans and in the scopes of RDDs.

use crate::{
    logs::recording::{CountOrigin, Partitioning},
    scenario::{JoinSide, Language, OperatorKind as Kind},
};

/// What a node of a plan is to the stages that run it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Role {
    Does(Kind),
    /// The stages on its two sides are different ones.
    Shuffle,
    Broadcast,
    /// A plan of its own, whose result is only a value in its parent.
    Subquery,
    /// It wraps others, does little, or is unknown.
    #[default]
    PassedOver,
}

/// Accelerators give Spark's operators names of their own, by putting these in front.
const VENDORS: [&str; 6] = ["Photon", "Gpu", "Comet", "Velox", "Columnar", "Native"];

pub(super) fn of_plan(name: &str) -> Role {
    let name = name.strip_prefix("Execute ").unwrap_or(name);
    let name = VENDORS.iter().fold(name, |name, it| name.strip_prefix(it).unwrap_or(name));
    let (word, rest) = name.split_once(' ').unwrap_or((name, ""));
    let word = ["ExecTransformer", "Transformer", "Exec"]
        .iter()
        .fold(word, |word, ending| word.strip_suffix(ending).unwrap_or(word));
    let has = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
    Role::Does(match word {
        "Exchange" | "ShuffleExchange" | "ShuffleExchangeSink" => return Role::Shuffle,
        "BroadcastExchange" => return Role::Broadcast,
        _ if has(&["Subquery"]) => return Role::Subquery,
        "Scan" if rest.starts_with("JDBCRelation") || rest.contains(".jdbc.") => Kind::DatabaseScan,
        "Scan" if rest.is_empty() || rest.starts_with("ExistingRDD") => Kind::Source,
        "Scan" if rest.starts_with("OneRowRelation") => Kind::Source,
        "Scan" | "FileScan" | "BatchScan" | "HiveTableScan" => Kind::Scan,
        "InMemoryTableScan" => Kind::CacheScan,
        "Range" | "LocalTableScan" | "MicroBatchScan" | "ExistingRDD" => Kind::Source,
        "Filter" => Kind::Filter,
        "Sort" => Kind::Sort,
        "Window" | "RunningWindow" | "RunningWindowFunction" | "WindowInPandas" => Kind::Window,
        "Generate" => Kind::Explode,
        "Union" => Kind::Union,
        "Coalesce" => Kind::Coalesce,
        "CollectLimit" | "GlobalLimit" | "TakeOrderedAndProject" | "TopK" | "TopN" => Kind::Limit,
        "MapElements" | "MapPartitions" | "MapGroups" => Kind::Map,
        "BatchEvalPython" | "BatchEvalPythonUDTF" => Kind::Python,
        "StateStoreSave" | "StreamingDeduplicate" | "StreamingSymmetricHashJoin" => Kind::State,
        _ if has(&["WithState"]) => Kind::State,
        _ if has(&["ArrowEvalPython", "InPandas", "InArrow"]) => Kind::PythonBatches,
        "CartesianProduct" | "BroadcastNestedLoopJoin" => Kind::NestedLoopJoin,
        "BroadcastHashJoin" => Kind::BroadcastJoin,
        _ if has(&["SortMergeJoin", "ShuffledHashJoin", "SymmetricHashJoin"]) => Kind::ShuffleJoin,
        "Agg" | "GroupingAgg" => Kind::Aggregate,
        _ if word.ends_with("Aggregate") => Kind::Aggregate,
        "AppendData" | "ReplaceData" | "WriteDelta" | "WriteToDataSourceV2" => Kind::Write,
        _ if has(&["InsertInto", "Overwrite", "AsSelect", "SaveInto", "WriteInto"]) => Kind::Write,
        _ => return Role::PassedOver,
    })
}

/// What an RDD does, by its class or given name and by the call or operator that made it.
pub(super) fn of_rdd(name: &str, scope: &str, has_parents: bool) -> Option<Kind> {
    const READERS: [&str; 7] = [
        "textFile",
        "hadoopFile",
        "newAPIHadoopFile",
        "sequenceFile",
        "objectFile",
        "wholeTextFiles",
        "binaryFiles",
    ];
    Some(match (name, scope) {
        ("JDBCRDD" | "JdbcRDD", _) => Kind::DatabaseScan,
        ("FileScanRDD" | "HadoopRDD" | "NewHadoopRDD" | "BinaryFileRDD", _) => Kind::Scan,
        _ if name.starts_with("Shuffled") => Kind::ShuffleRead,
        _ if !has_parents && READERS.contains(&scope) => Kind::Scan,
        _ if !has_parents && of_plan(scope) == Role::Does(Kind::Scan) => Kind::Scan,
        _ if !has_parents => Kind::Source,
        ("CoalescedRDD", "coalesce" | "Coalesce") => Kind::Coalesce,
        ("CoGroupedRDD", _) => Kind::ShuffleJoin,
        ("CartesianRDD", _) => Kind::NestedLoopJoin,
        ("UnionRDD", _) => Kind::Union,
        ("PythonRDD", _) | (_, "map" | "flatMap" | "mapValues" | "mapPartitions") => Kind::Map,
        (_, "filter") => Kind::Filter,
        (_, "treeAggregate" | "treeReduce") => Kind::Aggregate,
        _ if scope.starts_with("saveAs") => Kind::Write,
        _ => match of_plan(scope) {
            // Their own RDDs stand for these.
            Role::Does(Kind::Scan | Kind::DatabaseScan | Kind::Source | Kind::CacheScan) => {
                return None;
            }
            Role::Does(kind) => kind,
            _ => return None,
        },
    })
}

/// From such as `Exchange hashpartitioning(key#1, 200), ENSURE_REQUIREMENTS, [plan_id=20]`.
pub(super) fn partitioning(text: &str) -> Option<Partitioning> {
    let text = text.to_ascii_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_single = says(&["singlepartition"]);
    let origin = match () {
        () if says(&["repartition_by_num", "repartition_with_num", "), false, [id="]) => {
            CountOrigin::Code
        }
        () if is_single => CountOrigin::Operator,
        () if says(&["ensure_requirements", ", repartition", ", rebalance", "), true, [id="]) => {
            CountOrigin::Setting
        }
        () if says(&["roundrobin"]) => CountOrigin::Code,
        () => CountOrigin::Unstated,
    };
    let count = if is_single { 1 } else { last_argument(text.split_once("partitioning(")?.1)? };
    Some(Partitioning { count, origin, is_by_range: says(&["rangepartitioning("]) })
}

/// The number before the bracket that closes these arguments.
fn last_argument(arguments: &str) -> Option<u32> {
    let mut depth = 1;
    let end = arguments.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    })?;
    arguments[..end].rsplit(' ').next()?.parse().ok()
}

/// A side whose unmatched rows are kept, or that is only tested, cannot be the one in memory.
pub(super) fn streamed(join: &str) -> Option<JoinSide> {
    [
        ("], Left", JoinSide::Left),
        ("], Existence", JoinSide::Left),
        ("], RightOuter", JoinSide::Right),
        ("], FullOuter", JoinSide::Both),
    ]
    .into_iter()
    .find_map(|(words, side)| join.contains(words).then_some(side))
}

/// What a submit command, a call site or the stack of a call shows the job to be written in.
pub(super) fn language(text: &str) -> Option<Language> {
    let signs: [(&[&str], _); 4] = [
        (&["py4j.", "PythonRunner", "pyspark-shell", ".py:", ".py "], Language::Python),
        (&["spark.api.r.", "RRunner", "sparkr-shell", "sparklyr", ".R "], Language::R),
        (&["SparkSQLCLIDriver", "hive.thriftserver", "SQLDriverLocal"], Language::Sql),
        (&["repl.Main", "<console>:", "$read$", ".jar "], Language::Scala),
    ];
    let text = format!("{text} ");
    signs.into_iter().find(|(signs, _)| signs.iter().any(|it| text.contains(it))).map(|it| it.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendors_operator_is_known_by_the_one_that_it_replaces() {
        for (name, role) in [
            ("PhotonScan parquet sales.orders", Role::Does(Kind::Scan)),
            ("PhotonShuffleExchangeSink", Role::Shuffle),
            ("GpuColumnarExchange", Role::Shuffle),
            ("SortMergeJoin(skew=true)", Role::Does(Kind::ShuffleJoin)),
            ("FilterExecTransformer", Role::Does(Kind::Filter)),
            ("Execute GpuInsertIntoHadoopFsRelationCommand", Role::Does(Kind::Write)),
            ("GpuCoalesceBatches", Role::PassedOver),
            ("Teleport", Role::PassedOver),
        ] {
            assert_eq!(of_plan(name), role, "{name}");
        }
    }

    #[test]
    fn each_version_says_who_chose_a_shuffles_count() {
        use CountOrigin::*;
        for (text, expected) in [
            ("hashpartitioning(f(a#1, 3), 200), ENSURE_REQUIREMENTS, [plan_id=2]", (200, Setting)),
            ("hashpartitioning(a#1, 8), REPARTITION_BY_COL, [plan_id=2]", (8, Setting)),
            ("hashpartitioning(a#1, 8), REPARTITION_WITH_NUM, [id=#2]", (8, Code)),
            ("SinglePartition, REPARTITION_BY_NUM, [plan_id=2]", (1, Code)),
            ("SinglePartition, ENSURE_REQUIREMENTS, [plan_id=2]", (1, Operator)),
            ("hashpartitioning(a#1, 8), false, [id=#2]", (8, Code)),
            ("RoundRobinPartitioning(4)", (4, Code)),
            ("hashpartitioning(a#1, 8)", (8, Unstated)),
        ] {
            let found = partitioning(&format!("Exchange {text}")).unwrap();
            assert_eq!((found.count, found.origin), expected, "{text}");
        }
    }
}
