//! A document that is patched over and over, as when a control moves.
//!
//! Nearly all of a large one is its rounds' lists. They are read once, and shared by every
//! variation whose patches leave them alone.

use serde_json::Value;

use super::{
    Document, Patch, Round, Scenario,
    path::{self, Step},
    round::BULK,
};
use crate::error::Error;

pub(crate) struct Original {
    document: Document,
    /// The document without those fields, and each job's rounds as read, if they can be.
    parts: Option<(Document, Vec<Vec<Round>>)>,
}

impl Original {
    pub fn new(mut document: Document) -> Self {
        let parts = document.rounds().map(|rounds| (outline(&mut document), rounds));
        Self { document, parts }
    }

    pub fn patched(&self, patches: &[Patch]) -> Result<Document, Error> {
        self.document.patched(patches)
    }

    /// The same as the patched document's checked scenario.
    pub fn scenario(&self, patches: &[Patch]) -> Result<Scenario, Error> {
        let spares_lists = patches.iter().all(|(path, _)| spares_lists(path));
        let Some((outline, rounds)) = self.parts.as_ref().filter(|_| spares_lists) else {
            return self.patched(patches)?.scenario();
        };
        let mut scenario = outline.patched(patches)?.unchecked()?;
        let jobs = scenario.all_jobs().zip(rounds);
        for (round, read) in jobs.flat_map(|(job, read)| job.rounds.iter_mut().zip(read)) {
            round.share_bulk_of(read);
        }
        scenario.validate().map(|()| scenario)
    }
}

/// A copy with null for each list. They are taken out meanwhile, so as not to be copied.
fn outline(document: &mut Document) -> Document {
    let lists: Vec<Value> = lists_in(document).map(Value::take).collect();
    let outline = document.clone();
    lists_in(document).zip(lists).for_each(|(place, list)| *place = list);
    outline
}

fn lists_in(document: &mut Document) -> impl Iterator<Item = &mut Value> {
    let fields = document.written_rounds().flatten().filter_map(Value::as_object_mut).flatten();
    fields.filter(|(name, _)| BULK.contains(&name.as_str())).map(|(_, value)| value)
}

/// Whether a patch at this path leaves every list as it is and where it is.
fn spares_lists(path: &str) -> bool {
    match path::within_job(&path::steps(path).unwrap_or_default()) {
        Some([Step::Field("rounds"), _, Step::Field(field), ..]) => !BULK.contains(field),
        Some([] | [Step::Field("rounds"), ..]) => false,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_two_patches_give_what_the_whole_document_gives() {
        let text = r#"{"version": 1, "cluster": {"workers": 2}, "job": {"rounds": [
            {"name": "scan", "times": [1, 2], "bytes": [3, 4], "records": 5, "output_bytes": [6, 7]},
            {"name": "join", "times": [8], "memory": {"working_set": [9]}},
            {"name": "write", "pieces": 2, "time": 1}]}}"#;
        let patches = [
            ("cluster.workers", json!(8)),
            ("job.scale", json!(2)),
            ("job.rounds[0].recut", json!(4)),
            ("job.rounds[0].pieces", json!(3)),
            ("job.rounds[0].times[1]", json!(20)),
            ("job.rounds[0].bytes", Value::Null),
            ("job.rounds[0].records", json!([1])),
            ("job.rounds[1].memory.spills", json!(false)),
            ("job.rounds[2].output_bytes", json!("1g")),
            ("job.rounds[0]", Value::Null),
            ("job.rounds[3]", json!({"name": "more", "times": [1]})),
            ("job.rounds[3].name", json!("bare")),
            ("job.rounds", json!([{"name": "only", "times": [2]}])),
            ("job", json!({"rounds": [{"name": "only", "times": [2]}]})),
        ];
        let job = &serde_json::from_str::<Value>(text).unwrap()["job"];
        let jobs = json!([{"name": "one", "job": job}, {"name": "other", "job": job}]);
        let pool = json!({"version": 1, "cluster": {"workers": 2}, "jobs": jobs}).to_string();
        let flawed = text.replace("[8]", "[\"soon\"]");
        for (text, job) in [(text, "job"), (&flawed, "job"), (&pool, "jobs[0].job")] {
            let patches =
                patches.clone().map(|(path, value)| (path.replacen("job", job, 1), value));
            let document = Document::from_text(text).unwrap();
            let original = Original::new(document.clone());
            assert_eq!(original.patched(&[]).unwrap(), document);
            for pair in patches.iter().flat_map(|a| patches.iter().map(|b| [a.clone(), b.clone()]))
            {
                let whole = document.patched(&pair).and_then(|it| it.scenario());
                if let Ok(scenario) = document.scenario() {
                    let varied = crate::scenario::Variations::of(&scenario).with(&pair);
                    assert_eq!(varied.ok(), whole.clone().ok(), "{pair:?}");
                }
                assert_eq!(original.scenario(&pair), whole, "{pair:?}");
            }
        }
    }
}
