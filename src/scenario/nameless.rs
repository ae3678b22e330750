//! A scenario without its author's words: each [`Name`] is replaced, and all [`super::Prose`] goes.

use std::collections::HashMap;

use super::{Job, Name, Recorded, Round, Scenario};

/// Each of these has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Named {
    Round,
    Pin,
    Operator,
    Job,
    Group,
}

/// The names that were given in place of the author's.
pub(crate) struct Aliases {
    given: HashMap<Named, HashMap<Name, Name>>,
    /// Makes one from a name, and from how many of its kind were met before it.
    alias: fn(Named, &str, usize) -> String,
}

impl Scenario {
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn leave_out_names(&mut self) -> Aliases {
        self.rename(|named, name, place| {
            // A loop's turns are told apart by a space and a number, so an alias has no space.
            let kind = match named {
                Named::Round | Named::Pin if is_imported(name) => return name.into(),
                Named::Round => "round",
                Named::Pin => "pin",
                Named::Operator => "operator",
                Named::Job => "job",
                Named::Group => "group",
            };
            format!("{kind}-{}", place + 1)
        })
    }

    /// Things are met in the order in which they are declared.
    pub(super) fn rename(&mut self, alias: fn(Named, &str, usize) -> String) -> Aliases {
        let mut aliases = Aliases { given: HashMap::new(), alias };
        (self.name, self.schema) = (None, None);
        self.cluster.kinds.iter_mut().for_each(|kind| kind.name = None);
        for group in self.share.iter_mut().flat_map(|share| &mut share.groups) {
            aliases.replace(Named::Group, [&mut group.name]);
            group.queue = None;
        }
        aliases.in_job(&mut self.job, &mut self.recorded);
        for pooled in &mut self.jobs {
            aliases.replace(Named::Job, [&mut pooled.name]);
            aliases.replace(Named::Group, &mut pooled.group);
            aliases.in_job(&mut pooled.job, &mut pooled.recorded);
        }
        if let Some(imported) = &mut self.imported {
            imported.unread.fill_with(Default::default);
            aliases.replace(Named::Job, imported.replay.iter_mut().map(|it| &mut it.furthest));
        }
        aliases
    }
}

impl Aliases {
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn of(&self, named: Named, name: &str) -> Option<&Name> {
        self.given.get(&named)?.get(name)
    }

    fn replace<'a>(&mut self, named: Named, names: impl IntoIterator<Item = &'a mut Name>) {
        let given = self.given.entry(named).or_default();
        for name in names {
            let place = given.len();
            let alias = given.entry(std::mem::take(name));
            *name = alias.or_insert_with_key(|it| (self.alias)(named, it, place).into()).clone();
        }
    }

    fn in_job(&mut self, job: &mut Job, recorded: &mut Option<Recorded>) {
        self.replace(Named::Operator, job.operators.iter_mut().map(|it| &mut it.name));
        self.replace(Named::Pin, job.pins.iter_mut().map(|pin| &mut pin.name));
        each_round(&mut job.rounds, &mut |round| self.replace(Named::Round, [&mut round.name]));
        each_round(&mut job.rounds, &mut |round| {
            round.description = None;
            self.replace(Named::Round, round.reads.iter_mut().chain(&mut round.after).flatten());
            self.replace(Named::Pin, &mut round.uses);
        });
        for pin in &mut job.pins {
            let rounds = pin.reads.iter_mut().flatten().chain(&mut pin.release_after);
            self.replace(Named::Round, rounds.chain([&mut pin.producer]));
            self.replace(Named::Pin, pin.uses.iter_mut().flatten());
        }
        if let Some(Recorded { log, .. }) = recorded {
            self.replace(Named::Round, log.check.iter_mut().flat_map(|check| &mut check.parted));
        }
    }
}

fn each_round(rounds: &mut [Round], visit: &mut impl FnMut(&mut Round)) {
    for round in rounds {
        visit(round);
        each_round(&mut round.rounds, visit);
    }
}

/// An import's own names tell nothing, and its notes and the engine's own pages use them.
#[cfg(any(test, target_arch = "wasm32"))]
fn is_imported(name: &str) -> bool {
    match name.split_once(' ') {
        Some((kind, number)) => ["stage", "rdd"].contains(&kind) && number.parse::<u32>().is_ok(),
        None => ["map", "reduce", "end"].contains(&name),
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::{Value, json};

    use super::*;
    use crate::scenario::{Document, reader::Reader, schema};

    const SECRET: &str = "secret";
    /// The ends of the only paths whose text is not a user's: a currency, and what an import says.
    const PLAIN_TEXT: [&str; 11] = [
        "flink.vertices",
        "submission.by_flag",
        "submission.in_code",
        "submission.unexplained",
        "billing.currency",
        "log.fingerprint",
        "log.events",
        "log.gaps",
        "log.assumptions.text",
        "log.assumptions.switch.label",
        "log.assumptions.switch.path",
    ];

    /// A value with every field that this part of the schema allows.
    fn fullest(schema: &Value, part: &Value, path: &str) -> Value {
        if let Some(reference) = part["$ref"].as_str() {
            return match reference {
                "#/definitions/Name" | "#/definitions/Prose" => json!(SECRET),
                _ => fullest(schema, schema.pointer(&reference[1..]).unwrap(), path),
            };
        }
        if let Some(first) = ["allOf", "anyOf", "oneOf"].iter().find_map(|key| part[key].get(0)) {
            return fullest(schema, first, path);
        }
        if let Some(choice) = part.get("const").or(part["enum"].get(0)) {
            return choice.clone();
        }
        match part["type"].get(0).unwrap_or(&part["type"]).as_str().unwrap() {
            "object" => (part["properties"].as_object().into_iter().flatten())
                .map(|(name, field)| (name, fullest(schema, field, &format!("{path}.{name}"))))
                .collect(),
            "array" if path.ends_with("rounds.rounds.rounds") => json!([]),
            "array" => match part["items"].as_array() {
                Some(items) => items.iter().map(|item| fullest(schema, item, path)).collect(),
                None => json!([fullest(schema, &part["items"], path)]),
            },
            "string" => {
                let is_known = PLAIN_TEXT.iter().any(|end| path.ends_with(end));
                assert!(is_known, "{path} must be a Name or Prose, if it can hold a user's text");
                json!("plain")
            }
            "boolean" => json!(true),
            _ => json!(1),
        }
    }

    #[test]
    fn no_field_of_the_format_keeps_a_users_text() {
        let schema = schema::of_the_types();
        let json = fullest(&schema, &schema, "");
        let mut scenario = Scenario::deserialize(Reader(&json)).unwrap();
        let secrets = |text: String| text.matches(SECRET).count();
        assert_eq!(secrets(Document::of(&scenario).text()), secrets(json.to_string()));
        scenario.leave_out_names();
        let text = Document::of(&scenario).text();
        let kept: Vec<_> = text.lines().filter(|line| line.contains(SECRET)).collect();
        assert!(kept.is_empty(), "`rename` must see to {kept:#?}");
    }

    #[test]
    fn mentions_follow_their_names_and_a_failures_time_is_no_name() {
        let scenario = |[scan, turns, step, table]: [&str; 4]| {
            let failure = json!({ "cause": "crash", "after": "2s" });
            let step =
                json!({ "name": step, "after": [scan, step], "uses": [table], "times": [1] });
            let json = json!({ "version": 1, "cluster": { "workers": 1 }, "job": {
                "rounds": [
                    { "name": scan, "times": [1], "failure": failure },
                    { "name": turns, "repeat": 2, "rounds": [step] }],
                "pins": [{ "name": table, "producer": scan, "size": 1, "release_after": turns }] } });
            Document::from_text(&json.to_string()).unwrap().scenario().unwrap()
        };
        let mut named = scenario(["2s", "round-1", "stage of ours", "2s"]);
        let aliases = named.leave_out_names();
        assert_eq!(named, scenario(["round-1", "round-2", "round-3", "pin-1"]));
        assert_eq!(aliases.of(Named::Round, "round-1").unwrap(), "round-2");
    }
}
