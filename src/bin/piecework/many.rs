//! The `compare` and `rank` subcommands.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use piecework::{Log, LogFile, Ranking, Scope};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{
    Refusal,
    input::{all_files, read},
    progress::Progress,
    sweep::Format,
};

#[derive(clap::Args)]
pub struct Compare {
    /// The earlier run's event log or history: a file, a folder or an archive
    before: PathBuf,
    /// The run to judge against it
    after: PathBuf,
    /// Only the SQL query with this id, in both
    #[arg(long, value_name = "ID")]
    query: Option<u64>,
    /// Exit with status 1 if the second run's elapsed time or cost passes the first's by more, as in 10%
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    budget: Option<f64>,
    #[command(flatten)]
    format: Format,
}

/// A bare 0.1 could mean a tenth or a thousandth, so the sign is needed.
fn share(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().strip_suffix('%').and_then(|it| it.trim().parse::<f64>().ok());
    let percent = percent.filter(|it| it.is_finite() && *it >= 0.0);
    percent.map(|it| it / 100.0).ok_or("give a percentage with its sign, such as 10%")
}

impl Compare {
    /// The comparison, and how it breaks the budget if it does.
    pub fn output(self) -> Result<(String, Option<String>), Refusal> {
        let named = |path: &Path| one_log(path).map_err(|it| format!("{}: {it}", path.display()));
        let scope = self.query.map_or(Scope::Application, Scope::Query);
        let (before, after) = (named(&self.before)?, named(&self.after)?);
        let (plot, breach) = match self.budget {
            Some(budget) => before.compare_within(&after, scope, budget)?,
            None => (before.compare(&after, scope)?, None),
        };
        Ok((self.format.output(&plot)?, breach))
    }
}

fn one_log(path: &Path) -> Result<Log, Refusal> {
    let logs = <[Log; 1]>::try_from(read(all_files(&[path.into()])?)?);
    let several = |logs: Vec<Log>| format!("it holds {} applications; name one's log", logs.len());
    Ok(logs.map(|[log]| log).map_err(several)?)
}

#[derive(clap::Args)]
pub struct Rank {
    /// Event logs or histories, or folders of them
    #[arg(value_name = "FOLDER", required = true)]
    paths: Vec<PathBuf>,
    /// Give a rate, as in cluster.billing.core_hour=0.04; may be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    format: Format,
}

impl Rank {
    pub fn output(self) -> Result<String, Refusal> {
        let ranking = Ranking::new(&self.set)?;
        let runs = read_each(&self.paths, |name, files| ranking.read(name, files))?;
        let plot = ranking.plot(runs.concat());
        self.format.output(&plot)
    }
}

/// Reads the logs one by one on all cores, so that only what is made of them is held.
pub fn read_each<T: Send>(
    roots: &[PathBuf],
    read: impl Fn(&str, Result<Vec<LogFile>, String>) -> T + Sync,
) -> Result<Vec<T>, Refusal> {
    let (logs, progress, done) = (logs_in(roots)?, Progress::bar("Reading"), AtomicUsize::new(0));
    let made = logs.par_iter().map(|(name, paths)| {
        let made = read(name, all_files(paths).map_err(|error| error.to_string()));
        progress.show((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / logs.len() as f64);
        made
    });
    Ok(made.collect())
}

/// Each log's name and files. One that cannot be opened is kept, so that it is listed.
fn logs_in(roots: &[PathBuf]) -> Result<Vec<(String, Vec<PathBuf>)>, Refusal> {
    let mut families = BTreeMap::<String, Vec<PathBuf>>::new();
    for root in roots {
        root.metadata().map_err(|error| format!("{}: {error}", root.display()))?;
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            let path = match entry {
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) => error.path().unwrap_or(root).into(),
            };
            let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            if !LogFile::is_litter(&name) {
                families.entry(LogFile::family(&name)).or_default().push(path);
            }
        }
    }
    if families.is_empty() {
        return Err("there is no event log here".into());
    }
    let named = |paths: Vec<PathBuf>| {
        let whole = paths[0].parent().filter(|_| paths.len() > 1).unwrap_or(&paths[0]);
        let within = whole.strip_prefix(&roots[0]).ok();
        let within = within.filter(|it| roots.len() == 1 && *it != Path::new(""));
        (within.unwrap_or(whole).display().to_string(), paths)
    };
    Ok(families.into_values().map(named).collect())
}
