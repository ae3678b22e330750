//! Writes the manual's tables of fields, findings and levers from the code's own, so that they
//! cannot drift. Each stands in its page between two comments that name it.

use std::{env, fmt::Write, fs};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use crate::{
    diagnose::{Cause, FindingId},
    improve::levers::LeverId,
    report::{Advice, Report},
    scenario::{FailureCause, Scenario},
};

/// What an import writes, and nobody does by hand. The JSON Schema describes these.
const OF_IMPORTS: [&str; 3] = ["Recorded", "Imported", "LoggedPlan"];

fn keep(page: &str, name: &str, table: &str) {
    let path = format!("{}/docs/{page}.md", env!("CARGO_MANIFEST_DIR"));
    let (text, opening) = (fs::read_to_string(&path).unwrap(), format!("<!-- {name} -->\n"));
    let (before, rest) = text.split_once(&opening).unwrap();
    let (listed, after) = rest.split_once("<!-- end -->").unwrap();
    if env::var_os("UPDATE_SCHEMA").is_some() {
        return fs::write(path, format!("{before}{opening}{table}<!-- end -->{after}")).unwrap();
    }
    assert!(listed == table, "{page}.md is behind the code: run UPDATE_SCHEMA=1 cargo test schema");
}

fn schema_of<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn meaning(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn choices(schema: &Value) -> Vec<&str> {
    let all = schema["oneOf"].as_array().map_or(std::slice::from_ref(schema), Vec::as_slice);
    let names =
        all.iter().flat_map(|it| it["enum"].as_array().into_iter().flatten().chain([&it["const"]]));
    names.filter_map(Value::as_str).collect()
}

/// A row for each choice, all of which must say what they mean.
fn table_of_choices<T: JsonSchema>(heading: &str, name: fn(&str) -> String) -> String {
    let schema = schema_of::<T>(SchemaSettings::draft07());
    let rows = schema["oneOf"].as_array().unwrap().iter().map(|it| {
        let choice = it["const"].as_str().unwrap_or_else(|| panic!("{it} needs a doc comment"));
        format!("| {} | {} |\n", name(choice), meaning(it))
    });
    format!("| {heading} |\n|---|---|\n{}", rows.collect::<String>())
}

/// The same for choices whose names only the code uses.
fn list_of_choices<T: JsonSchema>() -> String {
    let schema = schema_of::<T>(SchemaSettings::draft07());
    schema["oneOf"].as_array().unwrap().iter().map(|it| format!("- {}\n", meaning(it))).collect()
}

/// The tables of an object and of those within it, each under the first path that reaches it.
struct Tables<'a> {
    definitions: &'a Value,
    seen: Vec<&'a str>,
    text: String,
    /// Defaults and choices matter only in what people write.
    is_written: bool,
}

impl<'a> Tables<'a> {
    /// The name of a field's type, and whether it holds a list of that.
    fn kind(&self, field: &'a Value) -> Option<(&'a str, bool)> {
        let places = [field, &field["allOf"][0], &field["anyOf"][0], &field["items"]];
        let name = places.iter().find_map(|it| it["$ref"].as_str())?.rsplit('/').next()?;
        Some((name, field["items"].is_object()))
    }

    fn add(&mut self, path: &str, object: &'a Value) {
        let (mut rows, mut plain, mut inner) = (String::new(), Vec::new(), Vec::new());
        for (name, field) in object["properties"].as_object().unwrap() {
            let (kind, is_list) = self.kind(field).unwrap_or_default();
            let definition = &self.definitions[kind];
            let is_new = definition["properties"].is_object() && !self.seen.contains(&kind);
            if is_new {
                self.seen.push(kind);
                inner.push((
                    format!("{path}{name}{}.", if is_list { "[]" } else { "" }),
                    definition,
                ));
            }
            let mut said = meaning(field);
            if self.is_written {
                said = with_choices_and_default(
                    said,
                    field,
                    definition,
                    object["required"]
                        .as_array()
                        .is_some_and(|all| all.contains(&name.as_str().into())),
                );
            }
            match said.trim() {
                "" => plain.extend((!is_new).then(|| format!("`{name}`"))),
                said => writeln!(rows, "| `{name}` | {said} |").unwrap(),
            }
        }
        if !path.is_empty() {
            let said = if self.is_written { meaning(object) + "\n\n" } else { String::new() };
            write!(self.text, "### `{}`\n\n{}", path.trim_end_matches('.'), said.trim_start())
                .unwrap();
        }
        if !rows.is_empty() {
            writeln!(self.text, "| Field | Meaning |\n|---|---|\n{rows}").unwrap();
        }
        if !plain.is_empty() {
            let also = if rows.is_empty() { "" } else { " also" };
            writeln!(self.text, "It{also} has {}.\n", crate::wording::list(&plain)).unwrap();
        }
        inner.into_iter().for_each(|(path, object)| self.add(&path, object));
    }
}

fn with_choices_and_default(
    mut said: String,
    field: &Value,
    kind: &Value,
    is_required: bool,
) -> String {
    let choices: Vec<_> = choices(kind).iter().map(|it| format!("`{it}`")).collect();
    if (1..=5).contains(&choices.len()) {
        said = format!("One of {}. {said}", choices.join(", "));
    }
    let is_size = field.to_string().contains("/Bytes");
    let default = match &field["default"] {
        _ if is_required => return said + " Required.",
        Value::Number(number) => match number.as_f64().unwrap() {
            0.0 => return said,
            bytes if is_size => crate::wording::bytes(bytes),
            number if field.to_string().contains("/Time") => crate::wording::duration(number),
            number => number.to_string(),
        },
        Value::Bool(true) => "true".into(),
        Value::String(choice) => choice.clone(),
        _ => return said,
    };
    format!("{said} Default: {default}.")
}

fn fields<T: JsonSchema>(is_written: bool, passed_over: &[&str]) -> String {
    let settings = SchemaSettings::draft07();
    let schema = schema_of::<T>(if is_written { settings } else { settings.for_serialize() });
    let (definitions, seen) = (&schema["definitions"], passed_over.to_vec());
    let mut tables = Tables { definitions, seen, text: String::new(), is_written };
    tables.add("", &schema);
    tables.text
}

#[test]
fn the_manuals_tables_are_those_of_the_schemas() {
    let code = |name: &str| format!("`{name}`");
    keep("scenario", "fields", &fields::<Scenario>(true, &OF_IMPORTS));
    keep("results", "report", &fields::<Report>(false, &[]));
    keep("results", "advice", &fields::<Advice>(false, &["Range"]));
    keep("findings", "findings", &table_of_choices::<FindingId>("`id` | It is found when", code));
    keep("findings", "causes", &table_of_choices::<Cause>("`cause` | Meaning", code));
    keep("findings", "levers", &list_of_choices::<LeverId>());
    keep("logs", "failures", &table_of_choices::<FailureCause>("`cause` | It is seen as", code));
}
