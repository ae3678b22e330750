//! The tables that a plan or an RDD names.

use std::{
    collections::BTreeMap,
    hash::{Hash, Hasher},
    sync::Arc,
};

use rustc_hash::FxHasher;

use crate::{
    logs::{read::lenient::Text, recording::Table},
    scenario::FileFormat,
    wording::shortened,
};

const LONGEST_NAME: usize = 60;
/// Hadoop can start reading in the middle of a bzip2 file, and of none of these.
const UNSPLITTABLE: [&str; 6] = [".gz", ".gzip", ".deflate", ".zst", ".lz4", ".snappy"];
/// A last part of a path that is no longer than this, such as `gz` or `v2`, names nothing alone.
const TOO_SHORT: usize = 3;

/// `name` is such as `Scan parquet sales.orders`, and ends in a space for files with no table.
pub(super) fn scanned(name: &str, text: &str, metadata: &BTreeMap<Text, Text>) -> Arc<Table> {
    let stated = |key: &str| {
        let found = metadata.iter().find(|(other, _)| other.bytes() == key.as_bytes());
        found.map(|(_, value)| value.whole().into_owned())
    };
    let location = stated("Location").or_else(|| Some(text.split_once("Location: ")?.1.into()));
    let paths = location.as_deref().and_then(|it| it.split(['[', ']']).nth(1));
    let mut table = named_by(name, paths.unwrap_or_default());
    // Text is parsed whole, whatever is asked of it.
    let asked = match table.format {
        Some(FileFormat::Text) => &["PartitionFilters"][..],
        _ => &["PartitionFilters", "PushedFilters", "ReadSchema"],
    };
    let mut hasher = FxHasher::default();
    (name, &location).hash(&mut hasher);
    for part in asked.iter().map(|key| stated(key).unwrap_or_else(|| text.into())) {
        // A column's number differs each time that its table is opened.
        let pieces = part.split('#').map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
        pieces.for_each(|piece| piece.hash(&mut hasher));
    }
    table.selection = Some(hasher.finish());
    Arc::new(table)
}

/// An RDD that reads files through Hadoop is named by their path.
pub(super) fn of_rdd(name: &str, scope: &str) -> Arc<Table> {
    Arc::new(named_by(scope, if name.ends_with("RDD") { "" } else { name }))
}

pub(super) fn written(name: &str, text: &str) -> Option<Arc<Table>> {
    let target = text.strip_prefix(name)?.split(',').next()?.trim();
    let name = match () {
        () if target.starts_with('`') => of_catalog(&target.replace('`', "")),
        () if target.contains(":/") && !target.contains(' ') => of_path(target),
        () => return None,
    };
    Some(Arc::new(Table { name: shortened(&name, LONGEST_NAME).into(), ..Table::default() }))
}

fn named_by(operator: &str, paths: &str) -> Table {
    let (path, others) = paths.split_once(',').unwrap_or((paths, ""));
    let folder = path.rsplit_once('/').filter(|(_, file)| file.contains('.')).map(|it| it.0);
    let words: Vec<_> = operator.split_whitespace().take(3).collect();
    let format = match words.get(1).map(|it| it.to_ascii_lowercase()).as_deref() {
        Some("csv" | "json" | "text" | "xml") => Some(FileFormat::Text),
        Some("parquet" | "orc") => Some(FileFormat::Columnar),
        _ => (operator == "textFile").then_some(FileFormat::Text),
    };
    let name = match (operator.split_once("JDBCRelation("), words.as_slice()) {
        // What stands in brackets there is a whole query.
        (Some((_, relation)), _) => relation.split(['(', ')']).next().unwrap_or_default().into(),
        (_, [_, _, table]) if table.contains(":/") => of_path(table),
        (_, [_, _, table] | ["BatchScan", table]) if !table.starts_with('[') => of_catalog(table),
        _ => of_path(folder.filter(|_| !others.is_empty()).unwrap_or(path)),
    };
    let is_packed =
        format != Some(FileFormat::Columnar) && UNSPLITTABLE.iter().any(|it| path.ends_with(it));
    let short = |name: &str| shortened(name, LONGEST_NAME).into();
    let folder = folder.filter(|_| name == of_path(path)).map(|it| short(&of_path(it)));
    Table { name: short(&name), folder, format, is_packed, selection: None }
}

fn of_catalog(table: &str) -> String {
    let usual = ["spark_catalog.", "hive_metastore.", "default."];
    usual.iter().fold(table, |name, part| name.strip_prefix(part).unwrap_or(name)).into()
}

/// Without the folders of its partitions, patterns of files, and the names that writers give them.
fn of_path(path: &str) -> String {
    let parts = path
        .split('/')
        .take_while(|part| !part.contains(['=', '*', '{']) && !part.starts_with("part-"));
    let parts: Vec<_> = parts.filter(|part| !part.is_empty() && !part.ends_with(':')).collect();
    let is_telling = |last: &&str| last.len() > TOO_SHORT && last.contains(char::is_alphabetic);
    let kept = if parts.last().is_some_and(is_telling) { 1 } else { 2 };
    parts[parts.len().saturating_sub(kept)..].join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_called_by_the_last_words_that_tell() {
        for (operator, path, name) in [
            ("Scan parquet spark_catalog.default.orders", "s3://lake/a", "orders"),
            ("Scan parquet ", "s3://lake/orders/year=2024/month=1", "orders"),
            ("Scan csv ", "s3://lake/delays/gz", "delays/gz"),
            ("Scan text ", "s3://lake/orders/part-00000-0741-c000.csv", "orders"),
            ("Scan json ", "file:/inbox/m0.json, file:/inbox/m1.json", "inbox"),
            ("Scan json ", "file:/inbox/m0.json", "m0.json"),
            ("textFile", "hdfs://host/clicks/*.gz", "clicks"),
            ("Scan JDBCRelation(public.orders) [numPartitions=1]", "", "public.orders"),
            ("Scan JDBCRelation((select secret from t) q) [numPartitions=1]", "", ""),
        ] {
            assert_eq!(&*named_by(operator, path).name, name);
        }
        assert_eq!(named_by("Scan json ", "file:/inbox/m0.json").folder.as_deref(), Some("inbox"));
        assert!(named_by("textFile", "hdfs://host/clicks/*.gz").is_packed);
        assert!(!named_by("Scan parquet ", "hdfs://host/part.snappy").is_packed);
    }
}
