//! Checks a folder of other people's logs against the `index.json` in it.

use serde_json::Value;

use super::*;

#[test]
#[ignore = "needs a folder of logs: ./build.sh accuracy FOLDER"]
fn a_folder_of_logs_imports_and_simulates_as_recorded() {
    let folder = std::env::var("PIECEWORK_LOGS").expect("PIECEWORK_LOGS names the folder");
    let index = std::fs::read(Path::new(&folder).join("index.json")).unwrap();
    let (mut errors, mut refused) = (Vec::new(), 0);
    for entry in serde_json::from_slice::<Vec<Value>>(&index).unwrap() {
        let file = entry["file"].as_str().unwrap();
        let version = entry["spark_version"].as_str().unwrap_or("1.2");
        let logs = read(&Path::new(&folder).join(file));
        if entry["jobs"] == 0 || version < "1.3" {
            assert!(logs.is_err(), "{file} should be refused");
            refused += 1;
            continue;
        }
        let import = whole(&logs.unwrap_or_else(|error| panic!("{file}: {error}"))[0]);
        for (name, found) in serde_json::to_value(import.totals()).unwrap().as_object().unwrap() {
            let stated = &entry[if name == "elapsed" { "elapsed_seconds" } else { name }];
            let millis = |figure: &Value| figure.as_f64().map(|figure| (figure * 1000.0).round());
            assert_eq!(millis(found), millis(stated), "{file}: {name}");
        }
        let recorded = import.run.summary.end.seconds();
        errors.push((error(elapsed(&import.scenario), recorded), file.to_owned()));
    }
    let typical = median(errors.iter().map(|it| it.0)).unwrap();
    let far: Vec<_> = errors.iter().filter(|it| it.0 > 5.0).collect();
    println!(
        "\n{refused} logs are refused, as they should be, and the rest have the stated totals."
    );
    println!("Over {} logs the median error is {typical:.1}%. Beyond 5%:", errors.len());
    far.iter().for_each(|(error, file)| println!("  {error:.1}% {file}"));
    assert!(typical < 2.0 && far.iter().filter(|it| it.0 > 10.0).count() * 10 <= errors.len());
    assert!(far.iter().all(|it| it.0 < 15.0));
}
