//! Any text is refused as a scheduler's configuration, or gives a pool that runs and is advised.
#![no_main]

use piecework::Scenario;

const POOL: &str = r#"{"version": 1, "cluster": {"workers": 6, "memory": {"size": "4g"}}, "jobs": [
    {"name": "one", "group": "a", "job": {"rounds": [{"name": "scan", "pieces": 8, "time": 10}]}},
    {"name": "two", "group": "root.b.c", "at": 5, "deadline": 12, "workers": 2,
     "job": {"rounds": [{"name": "scan", "pieces": 2, "time": 10}]}}]}"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut pool = Scenario::from_bytes(POOL.as_bytes()).expect("it is a pool");
    // A form feed parts one file from the next.
    if pool.set_queues(&Vec::from_iter(bytes.split(|&byte| byte == 0x0c))).is_ok() {
        pool.run().expect("queues that are taken give a pool that runs").to_string();
        pool.advise(None, |_| {}).expect("and that is advised").to_string();
    }
});
