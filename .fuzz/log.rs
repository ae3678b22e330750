//! Any bytes are refused, or become a scenario that is simulated, and never panic.
#![no_main]

use std::io::Cursor;

use piecework::{Log, LogFile, Scope};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = bytes.to_vec();
    let file =
        LogFile::new("log".into(), bytes.len() as u64, move || Ok(Cursor::new(bytes.clone())));
    for log in Log::read(vec![file]).unwrap_or_default() {
        if let Ok(report) = log.scenario(Scope::Application).and_then(|scenario| scenario.run()) {
            assert!(!report.to_string().is_empty());
        }
    }
});
