//! The crate's modules import each other one way, and facts hold no words.

use std::{fs, path::Path};

use walkdir::WalkDir;

/// Each may import only those before it.
const LAYERS: [&str; 20] = [
    "order", "parallel", "error", "units", "wording", "scenario", "run", "sim", "trial", "logs",
    "diagnose", "improve", "dialect", "figure", "chart", "plots", "controls", "report", "api",
    "web",
];

/// A module's source, without its tests or comments, file by file.
fn source_of(module: &str) -> Vec<(String, String)> {
    let folder = WalkDir::new(Path::new("src").join(module)).into_iter().flatten();
    let files = folder.map(|entry| entry.into_path()).chain([format!("src/{module}.rs").into()]);
    let files = files
        .filter(|path| path.is_file() && !path.iter().any(|it| it == "tests" || it == "tests.rs"));
    let read = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        (
            path.display().to_string(),
            lines.filter(|it| !it.trim_start().starts_with("//")).collect(),
        )
    };
    files.map(read).collect()
}

/// The modules that follow each `crate::`, alone or in braces.
fn imports(source: &str) -> Vec<String> {
    let mut names = Vec::new();
    for path in source.split("crate::").skip(1) {
        let (mut depth, mut is_first) = (0, true);
        for word in path.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
            let name = word.trim_end_matches(|it: char| !it.is_alphanumeric());
            names.extend((is_first && !name.is_empty()).then(|| name.to_owned()));
            depth += i32::from(word.ends_with('{')) - i32::from(word.ends_with('}'));
            is_first = (is_first && name.is_empty()) || (depth == 1 && word.ends_with(','));
            if depth == 0 || !path.starts_with('{') {
                break;
            }
        }
    }
    names
}

#[test]
fn imports_are_found_in_braces_and_in_paths() {
    assert_eq!(imports("use crate::{a::{x, y}, b};let c = crate::c::z(d);"), ["a", "b", "c"]);
}

#[test]
fn imports_point_one_way() {
    for (place, module) in LAYERS.iter().enumerate() {
        for (file, source) in source_of(module) {
            let is_later = |name: &String| LAYERS[place + 1..].contains(&name.as_str());
            assert_eq!(imports(&source).into_iter().find(is_later), None, "{file}");
        }
    }
}

#[test]
fn every_module_has_its_place() {
    let apart = ["lib", "bin", "bench", "fixture", "reference"];
    for entry in fs::read_dir("src").unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(LAYERS.contains(&name) || apart.contains(&name), "{name}");
    }
}

#[test]
fn facts_are_not_worded() {
    for (file, source) in
        ["run", "sim", "trial", "diagnose", "improve"].into_iter().flat_map(source_of)
    {
        assert!(!imports(&source).contains(&"wording".into()), "{file}");
    }
}

#[test]
fn only_trials_and_the_application_layer_run_the_simulator_for_users() {
    for module in ["diagnose", "improve", "dialect", "plots", "controls", "report", "web"] {
        for (file, source) in source_of(module) {
            assert!(!imports(&source).contains(&"sim".into()), "{file}");
        }
    }
}

#[test]
fn only_the_command_knows_of_files_and_only_the_boundary_of_a_browser() {
    for (file, source) in LAYERS.into_iter().flat_map(source_of) {
        let is_web = file.starts_with("src/web");
        let of_browsers = ["wasm_bindgen", "js_sys", "web_sys"].into_iter().filter(|_| !is_web);
        for name in ["fs::", "Instant", "SystemTime", "env::"].into_iter().chain(of_browsers) {
            // These two have switches that exist only in tests.
            let has_a_switch = file.ends_with("schema.rs") || file.ends_with("tuned.rs");
            assert!(!source.contains(name) || has_a_switch, "{name} in {file}");
        }
    }
}
