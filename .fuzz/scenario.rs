//! Any text is refused or simulated, and never panics.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(report) = piecework::Scenario::from_bytes(text).and_then(|scenario| scenario.run()) {
        assert!(!report.to_string().is_empty());
    }
});
