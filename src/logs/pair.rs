//! Two runs of one job, as the plain facts by which they are compared.

use std::collections::BTreeSet;

use super::{
    fit::matching_stages,
    import::{Bearing, Difference, Pair, Side, StageFacts},
    measure::measure,
    measurements::{Attempt, CacheRead, Ending, Measurements, Stage},
    recording::{Particulars, REDUCE, Recording},
    scope::Scope,
};
use crate::{
    error::Error,
    order,
    scenario::LogEngine,
    trial::tuned::lessons::SAME_JOB,
    wording::{self, percent, plural},
};

pub(crate) fn pair(before: &Recording, after: &Recording, scope: Scope) -> Result<Pair, Error> {
    let runs = [measure(before, scope)?, measure(after, scope)?];
    let matches = matching_stages(&runs[0], &runs[1]);
    let sides = [side(before, &runs[0]), side(after, &runs[1])];
    let shared = |side: &Side, place: fn(&(usize, usize)) -> usize| {
        let time = |stage: &StageFacts| stage.task_time + 0.001;
        matches.iter().map(|it| time(&side.stages[place(it)])).sum::<f64>()
            / side.stages.iter().map(time).sum::<f64>()
    };
    // A run that died early, or gained a step, is still the same job.
    let most = shared(&sides[0], |it| it.0).max(shared(&sides[1], |it| it.1));
    // So is one whose code was cured, if it has kept its name.
    let is_namesake = runs[0].title.is_some() && runs[0].title == runs[1].title;
    let tables = runs.each_ref().map(tables_scanned);
    let is_related = !matches.is_empty() || (!tables[0].is_empty() && tables[0] == tables[1]);
    if most < SAME_JOB && !(is_namesake && is_related) {
        return Err(Error::new(format!(
            "these logs are of different jobs: the stages that they share hold {} of the task \
             time at most",
            percent(most)
        )));
    }
    let differences = differences([before, after], &runs);
    let [was, is] = runs
        .each_ref()
        .map(|run| run.stages.iter().map(|it| it.total(|it| it.input_records.into())).sum::<u64>());
    Ok(Pair {
        sides,
        matches,
        differences,
        has_same_input: was > 0 && was == is,
        engine: after.engine(),
    })
}

fn tables_scanned<'a>(run: &'a Measurements) -> BTreeSet<&'a str> {
    let scans = run.stages.iter().flat_map(|stage| &stage.operators).filter(|it| it.is_scan());
    let names = scans.filter_map(|scan| Some(&*scan.table.as_ref()?.name));
    order::set_of(names.filter(|name| !name.is_empty()))
}

fn side(log: &Recording, run: &Measurements) -> Side {
    let stages = run.stages.iter().zip(shares_of_the_clock(run));
    Side {
        label: log.label(),
        elapsed: run.since_start(run.end).seconds(),
        mishap: match run.ending {
            Ending::Finished => None,
            Ending::CutOff => Some("is cut off"),
            Ending::Failed(_) => Some("failed"),
        },
        stages: stages.map(|(stage, time)| facts(run, stage, time)).collect(),
    }
}

/// By stage, in seconds. Each instant is divided among the tasks that were running.
fn shares_of_the_clock(run: &Measurements) -> Vec<f64> {
    let mut steps = Vec::new();
    for (place, stage) in run.stages.iter().enumerate() {
        let ends = stage.attempts.iter().flat_map(|it| [(it.task.launched, 1.0), (it.end, -1.0)]);
        steps.extend(ends.map(|(at, step)| (at.clamp(run.start, run.end), place, step)));
    }
    order::sort_by_key(&mut steps, |step| step.0);
    // `due` is what a task would have been given, had it run from the start.
    let (mut shares, mut due, mut running, mut last) = (vec![0.0; run.stages.len()], 0.0, 0.0, 0);
    for (at, place, step) in steps {
        due += if running > 0.0 { (at - last) as f64 / 1000.0 / running } else { 0.0 };
        shares[place] -= step * due;
        (running, last) = (running + step, at);
    }
    shares
}

fn facts(run: &Measurements, stage: &Stage, time: f64) -> StageFacts {
    let seconds = |millis: f64| millis / 1000.0;
    let read = |piece| stage.metrics(piece).input_bytes + stage.metrics(piece).shuffle_read_bytes;
    let done = || stage.pieces.iter().filter(|piece| stage.succeeded(piece));
    let (from, until) = (stage.started, stage.finished.max(stage.started + 1));
    let slot_time = run.executors.iter().map(|executor| {
        let left = executor.left.map_or(until, |left| left.0.min(until));
        left.saturating_sub(executor.added.max(from)) as f64 * f64::from(executor.slots)
    });
    let misses = stage.pieces.iter().filter(|piece| piece.cache == Some(CacheRead::Miss));
    let whole = run.input_whole(stage).unwrap_or(0);
    let early = |it: &Attempt| whole.min(it.end).saturating_sub(it.task.launched) as f64;
    StageFacts {
        id: stage.id,
        name: stage.name.clone(),
        call_site: stage.call_site.clone(),
        time: time.max(0.0),
        tasks: stage.pieces.len() as f64,
        is_unfinished: done().count() < stage.pieces.len(),
        slots: slot_time.sum::<f64>()
            / (until - from) as f64
            / f64::from(stage.slots_a_task.max(1)),
        task_time: seconds(stage.attempts.iter().map(|attempt| attempt.length()).sum()),
        useful_time: seconds(done().map(|piece| stage.attempt(piece).length()).sum()),
        early_time: seconds(done().map(|piece| early(stage.attempt(piece))).sum()),
        collection: seconds(stage.total(|it| it.garbage_collection_millis.into()) as f64),
        read: done().map(read).sum::<u64>() as f64,
        largest_read: done().map(read).max().unwrap_or(0) as f64,
        written: stage.total(|it| it.shuffle_write_bytes + it.output_bytes) as f64,
        rows: stage.operators.iter().filter_map(|it| it.shared.rows).max().unwrap_or(0) as f64,
        spill: stage.total(|it| it.disk_spill_bytes) as f64,
        cache_misses: misses.count() as f64,
    }
}

fn differences(logs: [&Recording; 2], runs: &[Measurements; 2]) -> Vec<Difference> {
    let mut all = Vec::new();
    let mut add = |name: String, bearing, [before, after]: [String; 2]| {
        all.extend((before != after).then_some(Difference { name, before, after, bearing }));
    };
    let of_runs = |say: fn(&Measurements) -> String| runs.each_ref().map(say);
    let peak = |run: &Measurements| wording::count(run.totals.executors_peak as u64);
    let workers = match logs[0].engine() {
        LogEngine::Spark => "executors",
        LogEngine::Hadoop => "containers",
    };
    add(format!("{workers} at most"), Bearing::Size, of_runs(peak));
    let reducers = |run: &Measurements| {
        let reducers =
            run.stages.iter().find(|it| run.engine == LogEngine::Hadoop && it.id == REDUCE);
        wording::count(reducers.map_or(0, |it| it.planned.into()))
    };
    add("reducers".into(), Bearing::Counts, of_runs(reducers));
    let first_reducer =
        |run: &Measurements| match run.stages.iter().find_map(|it| run.input_whole(it)) {
            Some(_) => "beside the maps".into(),
            None => "after the maps".into(),
        };
    add("reducers started".into(), Bearing::Overlap, of_runs(first_reducer));
    let masters = |run: &Measurements| match run.particulars {
        Particulars::Hadoop(history) => wording::count(history.masters.into()),
        _ => wording::count(0),
    };
    add("application masters".into(), Bearing::Other, of_runs(masters));
    let cores = |run: &Measurements| {
        plural(run.executors.iter().map(|it| it.cores).max().unwrap_or(0).into(), "core")
    };
    add("largest executor".into(), Bearing::Size, of_runs(cores));
    let lost = |run: &Measurements| {
        let is_hit = |task: &&Attempt| task.task.output_lost || !task.succeeded();
        wording::count(run.attempts().filter(is_hit).count() as u64)
    };
    add("task attempts that failed or were lost".into(), Bearing::Other, of_runs(lost));
    let version = |log: &Recording| log.application.version.clone().unwrap_or("unknown".into());
    add("Spark".into(), Bearing::Other, logs.map(version));
    for key in order::set_of(logs.iter().flat_map(|log| log.settings.keys())) {
        let name = format!("spark.{key}");
        let values = logs.map(|log| log.settings.text(&name).unwrap_or("not set").to_owned());
        add(name, bearing(key), values);
    }
    all
}

fn bearing(key: &str) -> Bearing {
    match key {
        "driver.memory" => Bearing::Other,
        "executor.cores" | "executor.instances" => Bearing::Size,
        _ if key.contains("memory") => Bearing::Memory,
        _ if key.starts_with("sql.") || key == "default.parallelism" => Bearing::Counts,
        _ => Bearing::Other,
    }
}
