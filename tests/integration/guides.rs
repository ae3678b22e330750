//! What the manual's guides quote of the command's output is what it prints.

use std::{fs, process::Command};

/// Where the files that the guides call by their bare names are.
const FOLDERS: [&str; 2] = ["tests/fixtures/recorded", "www/site/examples"];

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn printed(arguments: &str) -> String {
    let located = |word: &str| {
        let mut paths = FOLDERS.iter().map(|folder| format!("{folder}/{word}"));
        paths.find(|path| fs::exists(path).unwrap()).unwrap_or(word.into())
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_piecework"));
    let output = command.args(arguments.split(' ').map(located)).output().unwrap();
    on_one_line(&String::from_utf8(output.stdout).unwrap())
}

#[test]
fn each_guide_quotes_real_output() {
    for guide in ["docs/guide-size.md", "docs/guide-policy.md"] {
        let text = fs::read_to_string(guide).unwrap();
        let blocks = text.split("\n\n").filter_map(|it| it.strip_prefix("    $ piecework "));
        let quotes: Vec<_> = blocks.map(|block| block.split_once('\n').unwrap()).collect();
        assert!(!quotes.is_empty(), "{guide} quotes nothing");
        for (arguments, quoted) in quotes {
            let output = printed(arguments);
            assert!(output.contains(&on_one_line(quoted)), "{guide}: {arguments} prints {output}");
        }
    }
}
