//! The part of an application that is imported.

#[cfg(any(test, feature = "page-logs"))]
pub(super) mod menu;

use super::recording::{Job, Query, Recording};
use crate::{error::Error, scenario::Part, wording};

/// How much of a Spark application to import.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    #[default]
    Application,
    /// The SQL query with this id.
    Query(u64),
    /// The job with this id.
    Job(u32),
}

impl Scope {
    pub(super) fn absent_from(self, log: &Recording) -> Error {
        let ids = log.jobs.iter().filter_map(|job| match self {
            Self::Query(_) => log.statement_of(job),
            _ => Some(job.id.into()),
        });
        let advice = match ids.clone().min().zip(ids.max()) {
            Some((least, most)) => format!("; those that ran tasks lie between {least} and {most}"),
            None => ", nor any other".into(),
        };
        Error::new(format!("this log has no {}{advice}", self.id()))
    }

    pub(super) fn without_tasks(self, jobs: &[&Job]) -> Error {
        let whose = if self == Self::Application { "the log".into() } else { self.id() };
        let mut messages = jobs.iter().filter_map(|job| Some(&job.failure.as_ref()?.message));
        let said = messages.find(|it| !it.is_empty()).map_or(String::new(), |message| {
            format!("; the log says \"{}\"", wording::printable(message))
        });
        Error::new(format!("no task of {whose} had started, so there is nothing to simulate{said}"))
    }

    /// A statement covers the jobs of its child executions.
    pub(super) fn covers(self, log: &Recording, job: &Job) -> bool {
        match self {
            Self::Application => true,
            Self::Query(id) => job.query == Some(id) || log.statement_of(job) == Some(id),
            Self::Job(id) => job.id == id,
        }
    }

    pub(super) fn covers_query(self, query: &Query) -> bool {
        match self {
            Self::Application => true,
            Self::Query(id) => query.id == id || query.root == Some(id),
            Self::Job(_) => false,
        }
    }

    pub(super) fn part(self) -> Option<Part> {
        match self {
            Self::Application => None,
            Self::Query(id) => Some(Part::Query(id)),
            Self::Job(id) => Some(Part::Job(id)),
        }
    }

    /// What the page's menu calls it.
    pub(crate) fn id(self) -> String {
        match self {
            Self::Application => "application".into(),
            Self::Query(id) => format!("query {id}"),
            Self::Job(id) => format!("job {id}"),
        }
    }
}

impl Recording {
    /// Tells this application or attempt from the others in the same files.
    pub(crate) fn label(&self) -> String {
        let application = &self.application;
        let attempt = application.attempt.as_ref().map(|attempt| format!("attempt {attempt}"));
        let words = [application.name.clone(), application.id.clone(), attempt];
        wording::printable(&words.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
