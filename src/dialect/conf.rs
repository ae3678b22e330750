//! An engine's own settings, read as a what-if. It undoes what the dialect's `terms` say.

use std::{cell::RefCell, collections::BTreeMap, str::FromStr};

use serde::{Serialize, de::DeserializeOwned};

use super::Dialect;
use crate::{
    error::{Error, quoted},
    scenario::{Engine, LogEngine, Patch, Scenario, set},
};

/// What some settings do to a job.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Configured {
    pub patches: Vec<Patch>,
    /// A sentence for each that does nothing to this job, or not what it seems to.
    pub remarks: Vec<String>,
}

/// The settings that were given. They are read together, since one may depend on another.
pub(super) struct Conf<'a> {
    pub job: &'a Scenario,
    given: BTreeMap<&'a str, &'a str>,
    /// The names that the dialect has asked for, which are all that it knows.
    known: RefCell<Vec<&'static str>>,
    configured: Configured,
}

/// Each is `KEY=VALUE`. Of two with one key the later counts, as it does for the engine.
pub(crate) fn configure(job: &Scenario, settings: &[&str]) -> Result<Configured, Error> {
    if job.is_pool() {
        return Err(Error::new(
            "an engine's settings are for one job; change a pool by its fields or its scheduler's file",
        ));
    }
    let mut conf = Conf {
        job,
        given: BTreeMap::new(),
        known: RefCell::default(),
        configured: Configured::default(),
    };
    for setting in settings {
        let malformed = || Error::new(format!("{} is not of the form KEY=VALUE", quoted(setting)));
        let (key, value) = setting.split_once('=').ok_or_else(malformed)?;
        conf.given.insert(key.trim(), value.trim());
    }
    // A job that was written by hand is taken to run on Spark, or on Flink if it never ends.
    let dialect = match job.job.engine {
        Engine::Continuous => super::flink::FLINK,
        _ => Dialect::of_engine(job.log_engine().unwrap_or(LogEngine::Spark)),
    };
    (dialect.read)(&mut conf)?;

    let known = conf.known.take();
    let Some(unknown) = conf.given.keys().find(|key| !known.contains(key)) else {
        return Ok(conf.configured);
    };
    let near = known.iter().min_by_key(|it| strsim::damerau_levenshtein(it, unknown));
    let near = near.filter(|it| strsim::damerau_levenshtein(it, unknown) <= 3);
    let hint = near.map(|it| format!("; did you mean {it}?")).unwrap_or_default();
    Err(Error::new(format!("the setting {} cannot be simulated{hint}", quoted(unknown))))
}

impl Conf<'_> {
    /// `expected` says what `read` takes.
    pub fn value<T>(
        &self,
        key: &'static str,
        expected: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        self.known.borrow_mut().push(key);
        let refusal =
            |text| Error::new(format!("{key} must be {expected}, and not {}", quoted(text)));
        self.given.get(key).map(|&text| read(text).ok_or_else(|| refusal(text))).transpose()
    }

    pub fn flag(&self, key: &'static str) -> Result<Option<bool>, Error> {
        self.value(key, "true or false", |text| text.to_ascii_lowercase().parse().ok())
    }

    pub fn number<T: FromStr>(&self, key: &'static str) -> Result<Option<T>, Error> {
        self.value(key, "a number", |text| text.parse().ok())
    }

    pub fn count(&self, key: &'static str) -> Result<Option<u32>, Error> {
        self.value(key, "a whole number from 1", |text| text.parse().ok().filter(|&it| it > 0))
    }

    /// A size or a time, where a bare number has the unit `bare`. As for the engines, `mb` is MiB.
    pub fn quantity<T: DeserializeOwned>(
        &self,
        key: &'static str,
        bare: &str,
    ) -> Result<Option<T>, Error> {
        self.value(key, "a whole number with its unit, such as 4g or 60s", |text| {
            let text = text.to_ascii_lowercase().replace(' ', "");
            let (number, unit) =
                text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
            let unit = if unit.is_empty() { bare } else { unit.strip_suffix('b').unwrap_or(unit) };
            serde_json::from_value(format!("{}{unit}", number.parse::<u64>().ok()?).into()).ok()
        })
    }

    pub fn set(&mut self, path: impl Into<String>, value: impl Serialize) {
        self.configured.patches.push(set(path, value));
    }

    pub fn remark(&mut self, remark: String) {
        self.configured.remarks.push(remark);
    }

    /// Says why they do nothing, of those among these keys that were given.
    pub fn in_vain(&mut self, keys: &[&'static str], why: &str) {
        self.known.borrow_mut().extend(keys);
        let given = keys.iter().filter(|key| self.given.contains_key(*key));
        self.configured
            .remarks
            .extend(given.map(|key| format!("{key} does nothing to this job: {why}.")));
    }
}
