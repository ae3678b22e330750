//! The glossary, and the marks by which a lesson's text names its terms.

use serde_json::Value;

use super::{
    catalog::{chapters, lessons, read},
    practice::{cards, practice},
};

/// What the dialects have their own nouns for.
const NOUNS: [&str; 8] =
    ["worker", "piece", "round", "thread", "coordinator", "pin", "recovery point", "output server"];

fn glossary() -> Vec<Value> {
    read("glossary")
}

/// Each text that a reader sees, and whether it is a paragraph, where a mark may have other words.
fn texts() -> Vec<(String, bool)> {
    let mut texts = Vec::new();
    for lesson in lessons().into_iter().chain(cards()) {
        texts.extend(lesson.prose().map(|text| (text.into(), true)));
        texts.extend(lesson.plain_text().map(|text| (text.into(), false)));
    }
    for question in practice().questions {
        texts.push((question.question, false));
        texts.extend(question.points.into_iter().map(|point| (point.text, true)));
    }
    let headings = chapters().into_iter().flat_map(|chapter| [chapter.title, chapter.summary]);
    let meanings = glossary().into_iter().map(|term| term["meaning"].as_str().unwrap().into());
    texts.extend(headings.chain(meanings).map(|text| (text, false)));
    texts
}

/// What lies outside and inside each pair of these delimiters.
fn apart(text: &str, delimiters: [char; 2]) -> (String, Vec<String>) {
    let parts = || text.split(delimiters);
    (parts().step_by(2).collect(), parts().skip(1).step_by(2).map(str::to_lowercase).collect())
}

#[test]
fn every_mark_names_a_term_and_no_noun_of_ours_is_unmarked() {
    let terms =
        Vec::from_iter(glossary().iter().map(|it| it["term"].as_str().unwrap().to_lowercase()));
    for (text, is_paragraph) in texts() {
        let words = apart(&apart(&text, ['{', '}']).0, ['`', '`']).0;
        let (mut unmarked, marks) = apart(&words, ['[', ']']);
        for mark in marks {
            let (other_words, name) = mark.split_once('|').unwrap_or(("", &mark));
            let name = name.strip_prefix("a ").or(name.strip_prefix("an ")).unwrap_or(name);
            let is_named = |term: &String| name == term || name.strip_suffix('s') == Some(term);
            assert!(terms.iter().any(is_named), "[{mark}] is not in the glossary: {text}");
            assert!(is_paragraph || other_words.is_empty(), "[{mark}] needs a paragraph: {text}");
            unmarked += &format!(" {other_words}");
        }
        // Spark's own name for a process.
        let unmarked = unmarked.replace("Python workers", "").to_lowercase();
        let spaced = format!(" {} ", unmarked.replace(|it: char| !it.is_alphabetic(), " "));
        for noun in NOUNS {
            let is_bare = [" ", "s "].iter().any(|end| spaced.contains(&format!(" {noun}{end}")));
            assert!(!is_bare, "write [{noun}], so that it follows the reader's words: {text}");
            assert!(!words.contains(&format!(" a [{noun}]")), "write [a {noun}]: {text}");
        }
    }
}

#[test]
fn the_glossary_leads_to_lessons() {
    let lessons = lessons();
    for term in glossary() {
        assert!(lessons.iter().any(|lesson| term["lesson"] == lesson.id), "{term}");
    }
}
