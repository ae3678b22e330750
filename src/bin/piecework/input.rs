//! From the files named on the command line to a scenario.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use piecework::{Log, LogFile, PoolEntry, Scenario, Scope};
use walkdir::WalkDir;

use crate::{Refusal, many::read_each, progress::Progress, remark};

/// Just past what a scenario may be, so that an endless input is refused and not swallowed.
const MOST_HELD_BYTES: u64 = (256 << 20) + 1;

#[derive(clap::Args, Default)]
pub struct Input {
    /// A scenario, or a Spark event log or MapReduce history as files, folders or archives; - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Replay all the logs on one pool, each from its recorded start and in its queue
    #[arg(long, conflicts_with_all = ["learn", "application", "query", "job"])]
    pool: bool,
    /// Take a pool's groups and policy from capacity-scheduler.xml, fair-scheduler.xml or queues.yaml; repeat it to add yarn-site.xml
    #[arg(long, value_name = "FILE")]
    queues: Vec<PathBuf>,
    /// Put this scenario's or log's job on the same pool; may be repeated
    #[arg(long, value_name = "FILE")]
    add_job: Vec<PathBuf>,
    /// Change a setting of Spark or Hadoop, as in spark.executor.cores=2; applied before --set
    #[arg(long, value_name = "KEY=VALUE")]
    conf: Vec<String>,
    /// Change a field, as in cluster.workers=8; the value is JSON or bare text
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Another run of the same job, to learn from; may be repeated
    #[arg(long, value_name = "LOG")]
    learn: Vec<PathBuf>,
    /// Which application or attempt, from 1, where the files hold several
    #[arg(long, value_name = "N")]
    application: Option<usize>,
    /// Only the log's SQL query with this id
    #[arg(long, value_name = "ID")]
    query: Option<u64>,
    /// Only the log's job with this id
    #[arg(long, value_name = "ID", conflicts_with = "query")]
    job: Option<u32>,
    /// A report tells of settings that do nothing. Other results have no place for that.
    #[arg(skip)]
    pub is_for_a_report: bool,
}

enum Content {
    Scenario(Vec<u8>),
    Log(Vec<LogFile>),
}

impl Input {
    pub fn scenario(&self) -> Result<Scenario, Refusal> {
        if self.pool {
            return self.patched(Scenario::pool(read_each(&self.files, PoolEntry::read)?)?);
        }
        match self.content()? {
            Content::Scenario(_)
                if self.application.is_some()
                    || self.scope() != Scope::Application
                    || !self.learn.is_empty() =>
            {
                Err("--application, --query, --job and --learn are for event logs, not scenarios"
                    .into())
            }
            Content::Scenario(text) => self.patched(Scenario::from_bytes(&text)?),
            Content::Log(files) => self.imported(files),
        }
    }

    fn scope(&self) -> Scope {
        match (self.query, self.job) {
            (Some(id), _) => Scope::Query(id),
            (_, Some(id)) => Scope::Job(id),
            _ => Scope::Application,
        }
    }

    fn imported(&self, files: Vec<LogFile>) -> Result<Scenario, Refusal> {
        let logs = read(files)?;
        let number = self.application.or((logs.len() == 1).then_some(1));
        let Some(log) = number.and_then(|number| logs.get(number.checked_sub(1)?)) else {
            let choices: Vec<_> =
                (1..).zip(&logs).map(|(n, log)| format!("\n  {n}  {log}")).collect();
            return Err(format!(
                "replay them all with --pool, or choose one of these with --application N:{}",
                choices.concat()
            )
            .into());
        };
        let mut others = Vec::new();
        for path in &self.learn {
            let logs = all_files(std::slice::from_ref(path)).and_then(read);
            others.extend(logs.map_err(|error| format!("--learn {}: {error}", path.display()))?);
        }
        self.patched(log.scenario_learning_from(self.scope(), &others)?)
    }

    fn patched(&self, mut scenario: Scenario) -> Result<Scenario, Refusal> {
        scenario.configure(&Vec::from_iter(self.conf.iter().map(String::as_str)))?;
        if !self.is_for_a_report {
            scenario.remarks().iter().for_each(|it| remark(format!("piecework: {it}")));
        }
        for path in &self.add_job {
            let other = Self { files: vec![path.clone()], ..Self::default() }.scenario();
            let added = other.and_then(|other| Ok(scenario.add_job(&other)?));
            added.map_err(|error| format!("--add-job {}: {error}", path.display()))?;
        }
        // Shares are of the size that is set, and what is set of them has the last word.
        let is_late =
            |it: &&String| !self.queues.is_empty() && it.trim_start().starts_with("share");
        let (late, early): (Vec<_>, Vec<_>) = self.set.iter().partition(is_late);
        early.iter().try_for_each(|assignment| scenario.set(assignment))?;
        if !self.queues.is_empty() {
            self.set_queues(&mut scenario).map_err(|error| format!("--queues: {error}"))?;
        }
        late.iter().try_for_each(|assignment| scenario.set(assignment))?;
        Ok(scenario)
    }

    fn set_queues(&self, scenario: &mut Scenario) -> Result<(), Refusal> {
        let mut files = vec![Vec::new(); self.queues.len()];
        for (path, bytes) in self.queues.iter().zip(&mut files) {
            let read =
                File::open(path).and_then(|file| file.take(MOST_HELD_BYTES).read_to_end(bytes));
            read.map_err(|error| format!("{}: {error}", path.display()))?;
        }
        Ok(scenario.set_queues(&Vec::from_iter(files.iter().map(Vec::as_slice)))?)
    }

    fn content(&self) -> Result<Content, Refusal> {
        match &self.files[..] {
            [path] if !path.is_dir() => {
                one_file(path).map_err(|error| format!("{}: {error}", path.display()).into())
            }
            paths => Ok(Content::Log(all_files(paths)?)),
        }
    }
}

pub fn read(files: Vec<LogFile>) -> Result<Vec<Log>, Refusal> {
    let progress = Progress::bar("Reading");
    Ok(Log::read_with_progress(files, |share| progress.show(share))?)
}

fn one_file(path: &Path) -> Result<Content, Refusal> {
    let is_stdin = path == Path::new("-");
    let mut file: Box<dyn Read> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    file.by_ref().take(LogFile::START_BYTES as u64).read_to_end(&mut bytes)?;
    let is_log = LogFile::is_log(&bytes);
    if is_log && !is_stdin && path.is_file() {
        return Ok(Content::Log(all_files(&[path.into()])?));
    }
    if bytes.is_empty() {
        return Err("it is empty".into());
    }
    if is_log {
        return Ok(Content::Log(vec![piped(path, Cursor::new(bytes).chain(file))?]));
    }
    file.take(MOST_HELD_BYTES - bytes.len() as u64).read_to_end(&mut bytes)?;
    Ok(Content::Scenario(bytes))
}

/// A pipe can be read only once, so its bytes are held.
fn piped(name: &Path, pipe: impl Read) -> Result<LogFile, Refusal> {
    let mut bytes = Vec::new();
    let len = pipe.take(MOST_HELD_BYTES).read_to_end(&mut bytes)? as u64;
    if len == MOST_HELD_BYTES {
        return Err("a piped log may be 256 MiB; name its file instead".into());
    }
    let bytes = Arc::<[u8]>::from(bytes);
    Ok(LogFile::new(name.display().to_string(), len, move || Ok(Cursor::new(bytes.clone()))))
}

pub fn all_files(paths: &[PathBuf]) -> Result<Vec<LogFile>, Refusal> {
    let mut files = Vec::new();
    for entry in
        paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name())
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            let (len, path) = (entry.metadata()?.len(), entry.into_path());
            let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            files.push(LogFile::new(name, len, move || File::open(&path)));
        } else if entry.depth() == 0 && !entry.file_type().is_dir() {
            files.push(piped(entry.path(), File::open(entry.path())?)?);
        }
    }
    Ok(files)
}
