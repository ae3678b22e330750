//! Names that may go into a scenario. People share scenarios, and Spark's names often hold hosts,
//! paths and SQL.

use crate::logs::recording::Rdd;

const LONGEST: usize = 60;

/// The name itself, if it is only a few plain words.
pub(super) fn if_harmless(name: &str) -> Option<String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    let is_short = name.len() <= LONGEST && (1..=3).contains(&name.split_whitespace().count());
    (is_plain && is_short).then(|| name.into())
}

/// A stage's call site, such as "collect at job.py:12", without the file's folder.
pub(super) fn call_site(name: &str) -> Option<String> {
    let is_code = |text: &str| {
        text.len() <= LONGEST && text.chars().all(|c| c.is_alphanumeric() || "_-.:$<>".contains(c))
    };
    let (operation, place) = name.split_once(" at ")?;
    let file = place.rsplit(['/', '\\']).next()?;
    (is_code(operation) && is_code(file)).then(|| format!("{operation} at {file}"))
}

pub(super) fn of_dataset(rdd: &Rdd, times_cached_before: usize) -> String {
    let given = if_harmless(&rdd.name).filter(|name| !name.ends_with("RDD"));
    let name = given.map_or(format!("rdd {}", rdd.id), |name| format!("{name} (rdd {})", rdd.id));
    match times_cached_before {
        0 => name,
        times => format!("{name}, cached again {times}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_paths_and_sql_are_left_out() {
        assert_eq!(call_site("collect at /srv/team/job.py:12").unwrap(), "collect at job.py:12");
        assert_eq!(call_site("select a from b where c at d"), None);
        assert_eq!(if_harmless("points").unwrap(), "points");
        for name in ["s3://bucket/key", "SparkSQL::10.0.0.1", "select a from b", "db.example.org"] {
            assert_eq!(if_harmless(name), None);
        }
    }
}
