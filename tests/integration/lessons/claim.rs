//! Claims about a lesson's reports, such as `late.elapsed = 240 + 2 * 30`.

use serde_json::Value;

/// Times are whole microseconds, so nothing that a lesson means is closer than this.
const TOLERANCE: f64 = 1e-4;

/// Each variant's report, by its name.
pub struct Reports(Value);

impl Reports {
    pub fn from(reports: impl IntoIterator<Item = (String, Value)>) -> Self {
        Self(Value::Object(reports.into_iter().collect()))
    }

    /// A claim that cannot be worked out is an error, whichever way it was expected to go.
    pub fn expect(&self, claim: &str, expected: bool) -> Result<(), String> {
        let mut holds = true;
        let mut figures = Vec::new();
        for comparison in claim.split(" and ") {
            let (is_true, worked_out) = self.compare(comparison)?;
            holds &= is_true;
            figures.push(worked_out);
        }
        if holds == expected {
            return Ok(());
        }
        Err(format!("`{claim}` should be {expected}, and is `{}`", figures.join(" and ")))
    }

    /// A placeholder is one field, or the difference of two, and must give a number or words.
    pub fn quote(&self, placeholder: &str) -> Result<(), String> {
        let terms = placeholder.split(" - ").map(|term| self.field(term));
        match &terms.collect::<Result<Vec<_>, _>>()?[..] {
            [Value::Number(_) | Value::String(_)] | [Value::Number(_), Value::Number(_)] => Ok(()),
            _ => Err(format!("{{{placeholder}}} has no figure")),
        }
    }

    fn compare(&self, comparison: &str) -> Result<(bool, String), String> {
        let split = |sign| Some((sign, comparison.split_once(sign)?));
        let (sign, (left, right)) = ([" = ", " < ", " > "].into_iter().find_map(split))
            .ok_or(format!("`{comparison}` compares nothing"))?;
        let (left, right) = (self.sum(left)?, self.sum(right)?);
        let holds = match (sign, left.as_f64().zip(right.as_f64())) {
            (" = ", None) => left == right,
            (" = ", Some((left, right))) => (left - right).abs() <= TOLERANCE,
            (" < ", Some((left, right))) => left < right - TOLERANCE,
            (_, Some((left, right))) => left > right + TOLERANCE,
            (_, None) => return Err(format!("`{comparison}` needs numbers: {left}{sign}{right}")),
        };
        Ok((holds, format!("{left}{sign}{right}")))
    }

    fn sum(&self, text: &str) -> Result<Value, String> {
        if !text.contains(' ') {
            return self.term(text);
        }
        let number = |term: &str| self.term(term)?.as_f64().ok_or(format!("{term} is no number"));
        let product = |text: &str| text.split(" * ").map(number).product::<Result<f64, String>>();
        let terms = text.replace(" - ", " + -1 * ");
        terms.split(" + ").map(product).sum::<Result<f64, _>>().map(Value::from)
    }

    /// A JSON value, a report's field or a bare word.
    fn term(&self, text: &str) -> Result<Value, String> {
        match serde_json::from_str(text) {
            Ok(value) => Ok(value),
            Err(_) if text.contains('.') => self.field(text),
            Err(_) => Ok(text.into()),
        }
    }

    fn field(&self, path: &str) -> Result<Value, String> {
        let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
        self.0.pointer(&pointer).cloned().ok_or(format!("no report has {path}"))
    }
}
