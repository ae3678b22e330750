//! What the manual quotes of the command's output is what it prints, and its links lead somewhere.

use std::{fs, path::Path, process::Command};

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn printed(folder: &str, arguments: &str) -> String {
    let words = arguments.split(' ').map(|word| word.trim_matches('\''));
    let mut command = Command::new(env!("CARGO_BIN_EXE_piecework"));
    let output = command.current_dir(folder).args(words).output().unwrap();
    on_one_line(&String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn each_guide_quotes_real_output() {
    for guide in ["slow", "size", "budget", "policy", "flink"] {
        let text = fs::read_to_string(format!("docs/guide-{guide}.md")).unwrap();
        let folder = text.split_once("`cd ").unwrap().1.split_once('`').unwrap().0;
        let blocks = text.split("\n\n").filter_map(|it| it.strip_prefix("    $ piecework "));
        let quotes: Vec<_> = blocks.map(|block| block.split_once('\n').unwrap()).collect();
        assert!(!quotes.is_empty(), "{guide} quotes nothing");
        for (arguments, quoted) in quotes {
            let output = printed(folder, arguments);
            for part in quoted.split("\n    …") {
                assert!(
                    output.contains(&on_one_line(part)),
                    "{guide}: {arguments} prints {output}"
                );
            }
        }
    }
}

fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    title.chars().filter(|&it| it.is_alphanumeric() || it == '-' || it == '_').collect()
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let docs = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "CHANGELOG.md"].map(Into::into));
    for page in pages.filter(|it| it.extension().is_some_and(|it| it == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let folder = page.parent().unwrap_or(Path::new(""));
            let target = if file.is_empty() { page.clone() } else { folder.join(file) };
            assert!(target.exists(), "{page:?} links to {link}");
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{page:?} links to {link}");
        }
    }
}
