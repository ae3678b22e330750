//! The changes that a Spark job's code needs, each with its place and a line to write.

use super::SPARK;
use crate::{
    dialect::{
        Change, Terms,
        operators::{costly_step, telling_site},
    },
    error::quoted,
    improve::levers::{
        code::{Cure, Rewrite},
        pieces::Recut,
        pins::Pins,
    },
    order,
    scenario::{CountedBy, Language, Round},
    wording::plural,
};

/// In Python, Scala and SQL. A language that has no such line has an empty one.
type Line<'a> = [&'a str; 3];
const NO_LINE: Line = [""; 3];

fn write(terms: &mut Terms, change: Change, [python, scala, sql]: Line) {
    let line = match change.before.setup().and_then(|setup| setup.language) {
        Some(Language::Python) => python,
        Some(Language::Sql) => sql,
        Some(Language::R) => "",
        Some(Language::Scala) | None => scala,
    };
    terms.lines.extend((!line.is_empty()).then(|| line.into()));
}

fn place(round: &Round) -> String {
    match telling_site(round.description.as_deref()) {
        Some(site) => format!("{} ({site})", round.name),
        None => round.name.to_string(),
    }
}

pub(super) fn rewrite(terms: &mut Terms, change: Change, rewrite: &Rewrite) {
    let round = rewrite.round.and_then(|round| change.round(round));
    let (step, line) = cure(rewrite.cure, &round.map_or("that stage".into(), place));
    terms.step(step);
    // An RDD has none of these functions.
    let is_of_a_query =
        round.and_then(|it| it.plan.as_ref()).is_some_and(|plan| plan.query.is_some());
    write(
        terms,
        change,
        if is_of_a_query || rewrite.cure == Cure::GiveSchema { line } else { NO_LINE },
    );
}

fn cure(cure: Cure, at: &str) -> (String, Line<'static>) {
    let alike = |line, sql| [line, line, sql];
    match cure {
        Cure::SpreadKey => (
            format!(
                "Spread the hot key before {at}: salt it, or reduce in place of grouping. For a \
                 shuffled join, spark.sql.adaptive.skewJoin.enabled=true does it."
            ),
            NO_LINE,
        ),
        Cure::DivideWindow => (
            format!(
                "Keep the hot key's rows out of the window in {at}, as is often right for nulls, or \
                 partition it by a further column."
            ),
            NO_LINE,
        ),
        Cure::EvenInput => (
            format!("Store what {at} reads in files of even sizes, or in a form that splits."),
            NO_LINE,
        ),
        Cure::MoreKeys => (
            format!("Divide {at} by a further column, such as the day, and combine the parts afterwards."),
            NO_LINE,
        ),
        Cure::FindCostlyRecords => (format!("Look for costly records in that task of {at}."), NO_LINE),
        Cure::KeepInput => (
            "Persist the rows that are used again, with only the columns and rows that their uses \
             need, or ask for all their figures in one query."
                .into(),
            ["rows = rows.persist()", "val kept = rows.persist()", "CACHE TABLE kept AS SELECT …"],
        ),
        Cure::KeepResult => (
            "Persist the result that these queries share, or ask for all their figures in one. \
             Coalesce a small result first, since a cache keeps every partition of its shuffle."
                .into(),
            ["shared = shared.persist()", "val kept = shared.persist()", "CACHE TABLE kept AS SELECT …"],
        ),
        Cure::StoreInput => (
            "It is too large to cache, so write the columns that are used once as Parquet, and read that.".into(),
            alike("rows.write.parquet(path)", "CREATE TABLE kept USING parquet AS SELECT …"),
        ),
        Cure::MergeBranches => (
            "Scan it once for all the query's branches, and give each aggregate its own condition.".into(),
            [
                "rows.agg(F.count(F.when(first, 1)), F.count(F.when(second, 1)))",
                "rows.agg(count(when(first, 1)), count(when(second, 1)))",
                "SELECT count(*) FILTER (WHERE first), count(*) FILTER (WHERE second) …",
            ],
        ),
        Cure::GiveSchema => (
            format!("Give the reader in {at} its schema."),
            alike(r#"spark.read.schema("id long, name string, …")"#, "CREATE TABLE rows (id long, name string, …) USING …"),
        ),
        Cure::JoinSooner => (
            "Apply the join or the filter that drops the rows first, so that there are few to multiply.".into(),
            alike("rows.join(selective, …).join(multiplying, …)", "FROM rows JOIN selective ON … JOIN multiplying ON …"),
        ),
        Cure::CheckJoinKeys => (
            "If that is not meant, add the missing key to the condition, or aggregate one side first.".into(),
            NO_LINE,
        ),
        Cure::JoinOnEquality => (
            "Add an equality to the condition. For ranges, join on a bucket such as the day, with a \
             copy of each range for every bucket that it covers."
                .into(),
            [
                "a.join(b, (a.bucket == b.bucket) & condition)",
                r#"a.join(b, a("bucket") === b("bucket") && condition)"#,
                "ON a.bucket = b.bucket AND condition",
            ],
        ),
        Cure::Broadcast => (
            "Broadcast the small table.".into(),
            alike("large.join(broadcast(small), …)", "SELECT /*+ BROADCAST(small) */ …"),
        ),
        Cure::BuiltInFunction => (
            "Write it with Spark's built-in functions. A pandas_udf would save less.".into(),
            [r#"rows.withColumn("result", F.expr("…"))"#, "", ""],
        ),
        Cure::CompactInput => (
            "Rewrite the table once in files of about 128 MiB, and have its writer do the same.".into(),
            alike(r#"rows.hint("rebalance").write.parquet(path)"#, "INSERT INTO compact SELECT /*+ REBALANCE */ * FROM rows"),
        ),
        Cure::GatherOutput { by_folder: true } => (
            "Gather each folder's rows in one task before the write.".into(),
            [
                r#"rows.repartition("column").write.partitionBy("column")"#,
                r#"rows.repartition($"column").write.partitionBy("column")"#,
                "SELECT /*+ REPARTITION(column) */ …",
            ],
        ),
        Cure::GatherOutput { by_folder: false } => (
            "Gather the rows in fewer tasks before the write.".into(),
            alike("rows.repartition(files).write", "SELECT /*+ REPARTITION(files) */ …"),
        ),
        Cure::CutPlan => (
            "Cut the plan every few turns of the loop.".into(),
            ["rows = rows.localCheckpoint()", "rows = rows.localCheckpoint()", ""],
        ),
        Cure::ListLess => (
            "Read only the folders that are needed, keep fewer of them, or use a table format that \
             keeps a list of them, such as Iceberg or Delta Lake."
                .into(),
            NO_LINE,
        ),
        Cure::CommitFaster => (
            "On an object store, use its own committer or a table format such as Iceberg or Delta \
             Lake, which move no files. Fewer files help too."
                .into(),
            NO_LINE,
        ),
        Cure::ShareFairly => (
            "Set spark.scheduler.mode=FAIR, and give the small query's thread a pool of its own.".into(),
            alike(
                r#"spark.sparkContext.setLocalProperty("spark.scheduler.pool", "small")"#,
                "SET spark.sql.thriftserver.scheduler.pool=small",
            ),
        ),
        Cure::DropOldState => (
            "Give the stream a watermark, and make its time column part of the state's key.".into(),
            alike(r#"rows.withWatermark("time", "1 hour")"#, ""),
        ),
        Cure::ShortenCoordinator => (format!("Shorten what the driver does before {at}."), NO_LINE),
        Cure::CollectLess => (
            format!("Have Spark do what the driver does with the rows of {at}, and collect only the result."),
            alike(r#"rows.groupBy("column").agg(…).collect()"#, ""),
        ),
        Cure::FewerQueries => (
            "Each query is planned on its own. Where a loop runs one for each value, run one for all.".into(),
            alike(r#"rows.groupBy("column").agg(…)"#, "SELECT column, … GROUP BY column"),
        ),
        Cure::LargerHeap | Cure::LargerContainer => {
            ("Give each executor more memory, or choose machines that have more.".into(), NO_LINE)
        }
        Cure::LargerCoordinator => (
            "Collect or broadcast less, or raise spark.driver.memory and spark.driver.maxResultSize.".into(),
            NO_LINE,
        ),
        Cure::LongerTimeout => ("Unless it hung, raise spark.network.timeout.".into(), NO_LINE),
    }
}

pub(super) fn recut(terms: &mut Terms, change: Change, recut: &Recut) {
    let (round, count) = recut.counts[0];
    let round = change.round(round);
    let (at, partitions) =
        (round.map(place).unwrap_or_default(), plural(count.into(), "partition"));
    let (call, hint) =
        (format!("rows.repartition({count})"), format!("SELECT /*+ REPARTITION({count}) */ …"));
    let bounds = format!(
        r#".option("partitionColumn", "id").option("lowerBound", …).option("upperBound", …).option("numPartitions", {count})"#
    );
    let repartition = [&*call, &call, &hint];
    let (step, line) = match round.and_then(|round| round.plan.as_ref()?.counted_by) {
        Some(CountedBy::Unsplittable) => (
            format!(
                "Store what {at} reads in at least {}, or in a form that splits: uncompressed \
                 text with a record to a line, or Parquet with small row groups. If the files \
                 are not yours, a repartition just after the read spreads the rest of the work.",
                plural(count.into(), "file")
            ),
            NO_LINE,
        ),
        Some(CountedBy::Coalesce) => (
            format!(
                "Take the coalesce out of {at}. If one file is needed, repartition(1) leaves only \
                 the write to one task."
            ),
            NO_LINE,
        ),
        Some(CountedBy::Window) => (
            format!("Give the window in {at} a key to partition by, if its result allows one."),
            [
                r#"Window.partitionBy("key").orderBy(…)"#,
                r#"Window.partitionBy("key").orderBy(…)"#,
                "OVER (PARTITION BY key ORDER BY …)",
            ],
        ),
        Some(CountedBy::Jdbc) => (
            format!(
                "Read it in {partitions} of an indexed column, if the database can serve that many at once."
            ),
            [&*bounds, &bounds, ""],
        ),
        Some(CountedBy::Checkpoint) => {
            return terms.step(format!(
                "Set spark.sql.shuffle.partitions to {count}, and start the stream from a new \
                 checkpoint, without its state. An old checkpoint keeps its own count."
            ));
        }
        Some(CountedBy::Repartition) => {
            (format!("Ask for {partitions} in the repartition before {at}."), repartition)
        }
        Some(CountedBy::Adaptive) => (
            format!(
                "Ask for {partitions} before the {} of {at}. Spark does not merge those.",
                costly_step(round.and_then(|round| round.plan.as_deref()))
            ),
            repartition,
        ),
        _ => (format!("Ask for {partitions} in the code that leads to {at}."), NO_LINE),
    };
    // A table is stored anew once, however many stages read it.
    let stored = |&(place, _): &(usize, u32)| {
        let plan = change.round(place).and_then(|round| round.plan.as_deref());
        let plan = plan.filter(|plan| plan.counted_by == Some(CountedBy::Unsplittable));
        plan.and_then(|plan| plan.operators[plan.counting_operator()?].table).ok_or(place)
    };
    let places = order::set_of(recut.counts.iter().map(stored));
    terms.step_for_each(step, places.len(), SPARK.round);
    write(terms, change, line);
}

pub(super) fn caches(terms: &mut Terms, change: Change, pins: &Pins) {
    let (changed, job) = (pins.changed(change.before), &change.before.job);
    let (pin, rounds) = (&job.pins[changed[0]], job.all_rounds());
    let producer = rounds.iter().find(|round| round.name == pin.producer);
    let last_reader = rounds.iter().rfind(|round| round.uses.contains(&pin.name)).or(producer);
    let [made, read] =
        [producer, last_reader].map(|round| round.map(|it| place(it)).unwrap_or_default());
    let name = quoted(&pin.name);
    let step = match pins {
        Pins::Release => format!("Call unpersist() on {name} after {read}."),
        Pins::Narrow(_) => format!("Keep only half the bytes of {name}, before {made}."),
        Pins::Drop(_) => format!("Do not persist {name} before {made}."),
        Pins::Keep(_) => format!("Persist {name} before {made}."),
        Pins::Overflow(_) => format!("Persist {name} with MEMORY_AND_DISK before {made}."),
    };
    terms.step_for_each(step, changed.len(), SPARK.pin);
}
