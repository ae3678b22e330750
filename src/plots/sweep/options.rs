//! The settings that belong to a sweep and not to the scenario.

use serde::{Deserialize, Serialize};

use crate::{
    dialect::Noun,
    error::{Error, quoted, require, suggestion},
    plots::Kind,
    units::Time,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "SweepOptions"))]
#[serde(default)]
pub(crate) struct Options {
    /// In seconds. The `workers` and `risk` sweeps say what it takes to meet it.
    pub deadline: Option<f64>,
    /// The `remaining` and `pieces` sweeps keep to the round of this name.
    pub round: Option<String>,
    /// The `share` sweep varies the group of this name.
    pub group: Option<String>,
}

impl Options {
    /// In seconds, from a time written as in a scenario.
    pub fn read_deadline(text: &str) -> Result<f64, Error> {
        let time = Time::deserialize(serde_json::Value::from(text));
        let deadline = time.map_err(|error| Error::at("deadline", error.to_string()))?.seconds();
        Self { deadline: Some(deadline), ..Self::default() }.check().map(|()| deadline)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let is_time = |deadline: f64| deadline > 0.0 && deadline.is_finite();
        require(self.deadline.is_none_or(is_time), "deadline", "must be more than 0")
    }

    /// Refuses an option that the plot would pass over.
    pub fn require_use_by(&self, kind: Kind) -> Result<(), Error> {
        let options = [
            self.deadline.map(|_| "deadline"),
            self.group.as_ref().map(|_| "group"),
            self.round.as_ref().map(|_| "round"),
        ];
        options.into_iter().flatten().try_for_each(|option| kind.require_option(option))
    }
}

/// The place among `names` of the one that an option gives, if it gives one.
pub(in crate::plots) fn place_of<'a>(
    name: &Option<String>,
    noun: Noun,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<Option<usize>, Error> {
    let Some(name) = name else { return Ok(None) };
    names.clone().position(|other| other == name).map(Some).ok_or_else(|| {
        let advice = suggestion(name, names).unwrap_or_default();
        Error::new(format!("no {noun} is named {}{advice}", quoted(name)))
    })
}

impl super::Basis<'_> {
    /// The place among the run's rounds of the one that the options name.
    pub(super) fn chosen_round(&self) -> Result<Option<usize>, Error> {
        let names = self.run.rounds.iter().map(|round| round.name.as_str());
        place_of(&self.options.round, crate::dialect::Dialect::of(self.scenario).round, names)
    }
}
