//! The part of an application that is imported.

use std::collections::BTreeSet;

use crate::{
    error::Error,
    spark::recording::{Job, Millis, Recording},
    wording,
};

/// A menu shows only the longest so many queries, and as many jobs.
const MOST_OFFERED: usize = 100;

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
            Self::Query(_) => job.query,
            _ => Some(job.id.into()),
        });
        let advice = match ids.clone().min().zip(ids.max()) {
            Some((least, most)) => format!("; those that ran tasks lie between {least} and {most}"),
            None => ", nor any other".into(),
        };
        Error::new(format!("this log has no {}{advice}", self.id()))
    }

    pub(super) fn covers(self, job: &Job) -> bool {
        match self {
            Self::Application => true,
            Self::Query(id) => job.query == Some(id),
            Self::Job(id) => job.id == id,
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

/// The whole application, then its queries and its jobs, longest first, each with a label.
pub(crate) fn scopes(log: &Recording) -> Vec<(Scope, String)> {
    let length = |from: Option<Millis>, to: Option<Millis>| {
        Some(to.unwrap_or(log.application.last_seen).saturating_sub(from?))
    };
    let with_jobs: BTreeSet<_> = log.jobs.iter().filter_map(|job| job.query).collect();
    let queries =
        log.queries.iter().filter(|query| with_jobs.contains(&query.id)).filter_map(|query| {
            let name = format!("Query {}", query.id);
            Some((
                length(query.started, query.ended)?,
                Scope::Query(query.id),
                name,
                &*query.description,
            ))
        });
    let jobs = log.jobs.iter().filter(|_| log.jobs.len() > 1).filter_map(|job| {
        let last_stage = log.stage(*job.stages.last()?).map(|stage| stage.name.as_str());
        let about = job.description.as_deref().or(last_stage).unwrap_or_default();
        Some((
            length(job.submitted, job.ended)?,
            Scope::Job(job.id),
            format!("Job {}", job.id),
            about,
        ))
    });
    let mut all = vec![(Scope::Application, "The whole application".into())];
    for mut parts in [queries.collect::<Vec<_>>(), jobs.collect()] {
        parts.sort_by_key(|part| std::cmp::Reverse(part.0));
        all.extend(parts.into_iter().take(MOST_OFFERED).map(|(length, scope, name, about)| {
            let about: String = wording::printable(about).chars().take(60).collect();
            (scope, format!("{name} ({}) {about}", wording::duration(length as f64 / 1000.0)))
        }));
    }
    all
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
