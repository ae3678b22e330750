//! A plot's numbers as rows and columns: for people, spreadsheets and programs.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Unit;
use crate::{dialect::PLAIN, units::Time, wording};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
    /// What people are told that summed time is counted in.
    pub work_unit: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    /// The stable snake_case name in CSV and JSON.
    pub name: String,
    /// None for a column that is only for programs.
    pub heading: Option<String>,
    pub unit: Unit,
}

impl Column {
    pub fn new(name: &str, unit: Unit) -> Self {
        Self {
            name: name.into(),
            heading: Some(wording::capitalized(&name.replace('_', " "))),
            unit,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cell {
    Empty,
    Number(f64),
    Text(String),
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        if value.is_finite() { Self::Number(value) } else { Self::Empty }
    }
}

impl<Value: Into<Self>> From<Option<Value>> for Cell {
    fn from(value: Option<Value>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

macro_rules! cells_from {
    ($($kind:ty: $cell:expr,)*) => {$(
        impl From<$kind> for Cell {
            fn from(value: $kind) -> Self {
                $cell(value)
            }
        }
    )*};
}

cells_from! {
    u32: |count| Self::Number(f64::from(count)),
    u64: |count| Self::Number(count as f64),
    Time: |time| Self::Number(Time::seconds(time)),
    &str: |text| Self::Text(String::from(text)),
    &String: |text| Self::Text(String::from(text)),
    String: Self::Text,
}

impl Cell {
    /// Whole numbers are written without a fraction, so that counts read as integers.
    fn value(&self) -> Value {
        match *self {
            Self::Empty => Value::Null,
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
                Value::from(number as i64)
            }
            Self::Number(number) => Value::from(number),
            Self::Text(ref text) => Value::from(text.as_str()),
        }
    }

    fn csv_field(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Number(_) => self.value().to_string(),
            // A spreadsheet would run these as formulas; an apostrophe keeps them text.
            Self::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{}", wording::printable(text))
            }
            Self::Text(text) => wording::printable(text),
        }
    }
}

impl Table {
    pub fn new(columns: &[(&str, Unit)]) -> Self {
        let columns = columns.iter().map(|&(name, unit)| Column::new(name, unit)).collect();
        Self { columns, rows: Vec::new(), work_unit: PLAIN.worker.time_unit() }
    }

    /// Each column that people are shown: its heading, what it is counted in, and its cells.
    fn in_words(&self, places: impl Iterator<Item = usize>, rows: usize) -> Vec<Vec<String>> {
        let column = |place: usize| {
            let Column { heading, unit, .. } = &self.columns[place];
            let counted_in = if *unit == Unit::WorkerSeconds { &self.work_unit } else { "" };
            let cells = self.rows.iter().take(rows).map(|row| match &row[place] {
                Cell::Empty => "–".into(),
                Cell::Number(number) => unit.say(*number),
                Cell::Text(text) => wording::printable(text),
            });
            Some([heading.clone()?, counted_in.into()].into_iter().chain(cells).collect())
        };
        places.filter_map(column).collect()
    }

    /// The headings and then each row, in words and human units.
    #[cfg(target_arch = "wasm32")]
    pub fn worded(&self) -> Vec<Vec<String>> {
        let mut lines = vec![Vec::new(); self.rows.len() + 1];
        for mut column in self.in_words(0..self.columns.len(), usize::MAX) {
            let unit = column.remove(1);
            column[0].extend((!unit.is_empty()).then(|| format!(", {unit}")));
            lines.iter_mut().zip(column).for_each(|(line, cell)| line.push(cell));
        }
        lines
    }

    /// Aligned columns for a terminal.
    pub fn text(&self) -> String {
        aligned(&self.in_words(0..self.columns.len(), usize::MAX), |_| false)
    }

    /// The first rows of the named columns for a terminal, with words to the left.
    pub fn excerpt(&self, names: &[&str], most: usize) -> String {
        let place = |name: &&str| self.columns.iter().position(|column| column.name == *name);
        let places: Vec<_> = names.iter().filter_map(place).collect();
        let has_words =
            |at: usize| self.rows.iter().any(|row| matches!(row[places[at]], Cell::Text(_)));
        let text = aligned(&self.in_words(places.iter().copied(), most), has_words);
        match self.rows.len().saturating_sub(most) as u64 {
            0 => text,
            rest => format!("{text}The CSV and JSON have {}.\n", wording::plural(rest, "more row")),
        }
    }

    /// Plain numbers in base units under the columns' names.
    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = self.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>();
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::csv_field).collect());
        for record in std::iter::once(names).chain(rows) {
            writer.write_record(&record).expect("writing to memory cannot fail");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// One object for each row, with plain numbers in base units.
    pub fn json(&self) -> Value {
        let object = |row: &Vec<Cell>| {
            let names = self.columns.iter().map(|column| column.name.clone());
            Value::Object(names.zip(row.iter().map(Cell::value)).collect())
        };
        self.rows.iter().map(object).collect()
    }
}

/// A line that every column leaves empty is left out.
fn aligned(columns: &[Vec<String>], is_to_the_left: impl Fn(usize) -> bool) -> String {
    let mut lines = vec![String::new(); columns.first().map_or(0, Vec::len)];
    for (at, column) in columns.iter().enumerate() {
        let width = column.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let is_left = is_to_the_left(at);
        for (line, cell) in lines.iter_mut().zip(column) {
            *line +=
                &if is_left { format!("{cell:width$}  ") } else { format!("{cell:>width$}  ") };
        }
    }
    lines
        .iter()
        .map(|line| line.trim_end())
        .filter(|line| !line.is_empty())
        .flat_map(|line| [line, "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounds(names: &[&str]) -> Table {
        let mut table = Table::new(&[("round", Unit::Number), ("owed_wait", Unit::Seconds)]);
        let waits = [Some(250.0), None, Some(-0.5)];
        table.rows =
            names.iter().zip(waits).map(|(&name, wait)| vec![name.into(), wait.into()]).collect();
        table
    }

    #[test]
    fn a_name_that_looks_like_a_formula_stays_text_in_csv() {
        let csv = rounds(&["=SUM(A1)", "\t@x", "a,\"b\""]).csv();
        assert_eq!(csv, "round,owed_wait\n'=SUM(A1),250\n' @x,\n\"a,\"\"b\"\"\",-0.5\n");
    }

    #[test]
    fn a_text_table_says_a_long_unit_once() {
        let mut table = Table::new(&[("cost", Unit::WorkerSeconds)]);
        table.rows = vec![vec![90.0.into()], vec![600.0.into()]];
        assert_eq!(
            table.text(),
            "          Cost\nworker-minutes\n           1.5\n            10\n"
        );
    }

    #[test]
    fn json_has_plain_numbers_and_null_where_there_is_none() {
        let expected = serde_json::json!([
            { "round": "scan", "owed_wait": 250 },
            { "round": "=x", "owed_wait": null },
        ]);
        assert_eq!(rounds(&["scan", "=x"]).json(), expected);
    }

    #[test]
    fn a_text_table_aligns_human_units_and_passes_no_escape_to_the_terminal() {
        let text = rounds(&["scan", "\u{1b}[2J"]).text();
        assert_eq!(text, "Round   Owed wait\n scan  4 min 10 s\n  [2J           –\n");
    }
}
