//! The part of an application that is imported.

use std::{collections::BTreeSet, fmt, str::FromStr};

use crate::{
    error::{Error, quoted},
    spark::recording::{Job, Millis, Recording},
    wording,
};

/// A menu shows only the longest so many queries, and as many jobs.
const MOST_OFFERED: usize = 100;

/// Written `application`, `query:7` or `job:3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scope {
    #[default]
    Application,
    Query(u64),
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
        Error::new(format!("this log has no {}{advice}", self.to_string().replace(':', " ")))
    }

    pub(super) fn covers(self, job: &Job) -> bool {
        match self {
            Self::Application => true,
            Self::Query(id) => job.query == Some(id),
            Self::Job(id) => job.id == id,
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Application => out.write_str("application"),
            Self::Query(id) => write!(out, "query:{id}"),
            Self::Job(id) => write!(out, "job:{id}"),
        }
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let scope = match text.split_once(':') {
            Some(("query", id)) => id.parse().ok().map(Self::Query),
            Some(("job", id)) => id.parse().ok().map(Self::Job),
            _ => (text == "application").then_some(Self::Application),
        };
        let advice = "is no part of an application; write query:7 or job:3";
        scope.ok_or_else(|| Error::new(format!("{} {advice}", quoted(text))))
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
