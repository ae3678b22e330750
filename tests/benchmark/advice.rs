//! Advice on a log against one plain run of it, each from the file to the text.

use std::{fs::File, path::Path};

use piecework::{Log, LogFile, Scenario, Scope};

use crate::measure::side_by_side;

pub fn opened(path: &Path) -> Scenario {
    let (len, own) = (path.metadata().expect("the log is there").len(), path.to_owned());
    let logs = Log::read(vec![LogFile::new("log".into(), len, move || File::open(&own))]);
    logs.and_then(|logs| logs[0].scenario(Scope::Application)).expect("it imports")
}

pub fn against_one_run(path: &Path) {
    let [run, advice] =
        side_by_side([&|| opened(path).run().expect("it runs").to_string().len() as u64, &|| {
            opened(path).advise(None, |_| {}).expect("it is advised").to_string().len() as u64
        }]);
    println!(
        "\nAdvice on {} takes {:.0} ms: {:.1}× one run of it.",
        path.file_name().unwrap_or_default().display(),
        advice * 1e3,
        advice / run
    );
}
