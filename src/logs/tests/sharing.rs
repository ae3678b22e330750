//! Every log of the fixtures, as its link is opened by somebody else.

use serde_json::json;

use super::*;
use crate::{
    scenario::Document,
    trial::{Likely, is_what_if},
};

fn reopened(document: &Document) -> Scenario {
    Document::from_text(&document.text()).unwrap().scenario().unwrap()
}

/// The title, the call sites and the names that the job gave to its caches.
fn users_text(log: &Recording, scenario: &Scenario) -> Vec<String> {
    let sites = scenario.job.rounds.iter().flat_map(|round| &round.description);
    let caches = log.rdds.iter().map(|rdd| format!("{} (rdd", rdd.name));
    // With its quotes, since a title may be a part of one of the format's own words.
    let title = scenario.name.iter().map(|name| json!(name).to_string());
    title.chain(sites.map(ToString::to_string)).chain(caches).collect()
}

#[test]
fn without_its_names_each_log_is_the_same_run_and_no_what_if() {
    let fixtures = Path::new(RECORDED).parent().unwrap();
    let files = walkdir::WalkDir::new(fixtures).into_iter().map(|it| it.unwrap().into_path());
    let is_log = |path: &Path| path.extension().is_some_and(|it| it == "zst" || it == "gz");
    let (mut opened, mut failed) = (0, 0);
    for path in files.filter(|path| is_log(path)) {
        let log = read(&path).unwrap().remove(0);
        let sent = whole(&log).scenario;
        let mut nameless = sent.clone();
        nameless.leave_out_names();
        let mut link = Document::of(&nameless);
        let (text, received) = (link.text(), reopened(&link));
        let kept = users_text(&log, &sent).into_iter().find(|it| text.contains(it));
        assert_eq!(kept, None, "{path:?}");
        assert_eq!(elapsed(&received), elapsed(&sent), "{path:?}");
        assert!(!is_what_if(&received), "{path:?}");
        assert_eq!(Likely::of(&received, 16, 10.0), Likely::of(&sent, 16, 10.0), "{path:?}");
        assert_eq!(received.setup(), sent.setup(), "{path:?}");
        opened += 1;

        // The second release spoilt such links in this way.
        if let Some(place) = sent.job.rounds.iter().position(|round| round.failure.is_some()) {
            link.set(&format!("job.rounds[{place}].failure.after"), json!("round-9")).unwrap();
            assert_eq!(reopened(&link), received, "{path:?}");
            failed += 1;
        }
    }
    assert!(opened > 80 && failed > 5, "{opened} logs, of which {failed} failed");
}

#[test]
fn the_notes_that_travel_name_no_file() {
    let mut log = recording("tiny-lz4");
    log.gaps = vec![
        Gap::DamagedFile { name: "secret.lz4".into() },
        Gap::OthersLeftOut { count: 1, reason: "secret.txt is not a log.".into() },
    ];
    let import = whole(&log);
    assert_eq!(import.scenario.provenance().unwrap().gaps.len(), 2);
    assert!(!Document::of(&import.scenario).text().contains("secret"));
    assert!(crate::dialect::gaps_of(&import).iter().all(|gap| gap.contains("secret")));
}
