//! Spark event logs, for programs.

use std::{
    fmt,
    io::{self, Read, Seek},
};

use super::Scenario;
use crate::{
    error::{Error, require},
    logs::{self, Scope, Source, recording::Recording},
    scenario::Document,
};

/// A log, a part of one, or an archive of them.
pub struct LogFile(pub(super) Source);

impl LogFile {
    /// How much of a file's start [`Self::is_log`] needs.
    pub const START_BYTES: usize = logs::SNIFF_BYTES;

    /// `name` is a relative path with `/`, which groups the parts of a rolled log. The file is
    /// opened only when its turn comes.
    pub fn new<R: Read + Seek + 'static>(
        name: String,
        len: u64,
        open: impl Fn() -> io::Result<R> + 'static,
    ) -> Self {
        Self(Source { name, len, open: Box::new(move || Ok(Box::new(open()?))) })
    }

    /// Tells a log or an archive from a scenario, by the file's start.
    pub fn is_log(start: &[u8]) -> bool {
        logs::looks_like_log(start)
    }
}

/// One attempt of one Spark application, one MapReduce job or one Flink job. It displays as its name.
pub struct Log(pub(super) Recording);

impl Log {
    /// Every application attempt in these files; at least one.
    pub fn read(files: Vec<LogFile>) -> Result<Vec<Self>, Error> {
        Self::read_with_progress(files, |_| {})
    }

    /// As [`Self::read`]. `on_progress` is told the share of the files that has been read.
    pub fn read_with_progress(
        files: Vec<LogFile>,
        on_progress: impl Fn(f64),
    ) -> Result<Vec<Self>, Error> {
        let sources = files.into_iter().map(|file| file.0).collect();
        let recordings =
            logs::read(sources, &mut |done, all| on_progress(done as f64 / all.max(1) as f64));
        Ok(recordings
            .map_err(|error| Error::new(error.to_string()))?
            .into_iter()
            .map(Self)
            .collect())
    }

    /// Its reports also describe the recorded run.
    pub fn scenario(&self, scope: Scope) -> Result<Scenario, Error> {
        self.scenario_learning_from(scope, &[])
    }

    /// As [`Self::scenario`], with what further runs of the same job teach. Logs of another job are
    /// refused.
    pub fn scenario_learning_from(&self, scope: Scope, others: &[Self]) -> Result<Scenario, Error> {
        if let Some(stream) = logs::flink::scenario(&self.0) {
            let is_whole = scope == Scope::Application && others.is_empty();
            require(
                is_whole,
                "",
                "a Flink job has no queries or jobs to choose, and learns from no other run",
            )?;
            return Ok(Scenario {
                document: Document::of(&stream?),
                log: None,
                remarks: Vec::new(),
            });
        }
        let others: Vec<_> = others.iter().map(|other| &other.0).collect();
        let import = crate::dialect::with_notes(logs::import(&self.0, scope, &others)?);
        Ok(Scenario {
            document: Document::of(&import.scenario),
            log: Some(import.into()),
            remarks: Vec::new(),
        })
    }
}

impl fmt::Debug for LogFile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("LogFile").field(&self.0.name).finish()
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Log").field(&self.0.label()).finish()
    }
}

impl fmt::Display for Log {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.label())
    }
}
